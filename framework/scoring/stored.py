"""Outcomes on disk, as .npz files. Run folders and the cache both use this form."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab import storage
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials

_KINDS: dict[str, Any] = {"trials": Trials, "clustering": Clustering}
_FACT = "fact-"


def write_outcome(path: Path, outcome: Outcome, extra: Any = None) -> None:
    values = {field.name: getattr(outcome, field.name) for field in fields(outcome)}
    arrays = {name: values.pop(name) for name, value in list(values.items()) if isinstance(value, np.ndarray)}
    arrays |= {_FACT + name: array for name, array in values.pop("facts", {}).items()}
    if "stories" in arrays:  # steps of 1 compress to almost nothing
        arrays["story-steps"] = np.diff(arrays.pop("stories"), prepend=0).astype(np.int32)
    kind = "trials" if isinstance(outcome, Trials) else "clustering"
    storage.write_arrays(path, {"kind": kind, "fields": values, "extra": extra}, arrays)


def read_outcome(path: Path) -> tuple[Outcome, Any]:
    header, arrays = storage.read_arrays(path)
    if header["kind"] == "trials":
        header["fields"]["facts"] = {
            name.removeprefix(_FACT): arrays.pop(name) for name in list(arrays) if name.startswith(_FACT)
        }
        arrays["stories"] = arrays.pop("story-steps").cumsum(dtype=np.int32)
    return _KINDS[header["kind"]](**header["fields"], **arrays), header["extra"]
