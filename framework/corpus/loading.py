"""Finding a corpus by its name or its path."""

import os
from pathlib import Path

from tdtlab.corpus.jsonl import read_jsonl
from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError, unknown
from tdtlab.registry import DATASETS


def locate(name: str, folder: Path = Path()) -> str:
    """A data set's name as it is, or else the absolute path of a file, looked for from `folder`."""
    if name in DATASETS:
        return name
    path = folder / Path(name).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError(f"there is no file {path}, and it is an {unknown('data set', name, DATASETS.names())}")
    return str(path.resolve())


def load_corpus(name_or_path: str | os.PathLike[str]) -> Corpus:
    """A named data set, fetched if need be, or a file of stories."""
    name = locate(os.fspath(name_or_path))
    return DATASETS[name].load() if name in DATASETS else read_jsonl(Path(name_or_path).expanduser())
