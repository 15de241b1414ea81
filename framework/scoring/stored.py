"""Outcomes on disk, as .npz files. Run folders and the cache both use this form."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab import storage
from tdtlab.arrays import offsets
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials
from tdtlab.spilling import spilled

_KINDS: dict[str, Any] = {"trials": Trials, "clustering": Clustering}
_FACT = "fact-"
_PIECE = 1 << 22


def write_outcome(path: Path, outcome: Outcome, extra: Any = None) -> None:
    values = {
        field.name: getattr(outcome, field.name)
        for field in fields(outcome)
        if getattr(outcome, field.name) is not None
    }
    arrays = {name: values.pop(name) for name, value in list(values.items()) if isinstance(value, np.ndarray)}
    arrays |= {_FACT + name: array for name, array in values.pop("facts", {}).items()}
    if "stories" in arrays:  # runs of consecutive stories, as rows of (first, length)
        stories = arrays.pop("stories")
        pieces = (
            at + 1 + np.flatnonzero(np.diff(stories[at : at + _PIECE + 1]) != 1)
            for at in range(0, len(stories), _PIECE)
        )
        starts = np.concatenate([np.zeros(min(len(stories), 1), int), *pieces])
        arrays["story-runs"] = np.stack([stories[starts], np.diff(starts, append=len(stories))], axis=1)
    kind = "trials" if isinstance(outcome, Trials) else "clustering"
    storage.write_arrays(path, {"kind": kind, "fields": values, "extra": extra}, arrays)


def read_outcome(path: Path) -> tuple[Outcome, Any]:
    header, arrays = storage.read_arrays(path)
    if header["kind"] == "trials":
        header["fields"]["facts"] = {
            name.removeprefix(_FACT): arrays.pop(name) for name in list(arrays) if name.startswith(_FACT)
        }
        runs = arrays.pop("story-runs")
        stories = np.empty(runs[:, 1].sum(), np.int32)
        for (first, length), at in zip(runs.tolist(), offsets(runs[:, 1]).tolist(), strict=False):
            stories[at : at + length] = np.arange(first, first + length)
        arrays["stories"] = spilled(stories)
    return _KINDS[header["kind"]](**header["fields"], **arrays), header["extra"]
