"""Converted data sets, kept under a digest of their source and of the code. The folder is safe to delete."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from tdtlab import storage
from tdtlab.corpus.model import Corpus, Story


def converted(name: str, inputs: Any, convert: Callable[[], Corpus]) -> Corpus:
    """The result of `convert`, which may depend only on `inputs`, on tdtlab's code and on its libraries."""
    path = storage.home() / "cache" / "corpora" / f"{name}-{storage.digest(inputs, _code_version())[:16]}.npz"
    with contextlib.suppress(*storage.DAMAGED):
        return _decoded(*storage.read_arrays(path))
    corpus = convert()
    header, arrays = _encoded(corpus)
    if _same(corpus, _decoded(orjson.loads(orjson.dumps(header)), arrays)):
        with contextlib.suppress(OSError):  # in a read-only home, converting each time costs only seconds
            storage.write_arrays(path, header, arrays)
    return corpus


@functools.cache
def _code_version() -> list[str]:
    return [storage.code_digest(Path(storage.__file__).parent), *map(version, ("lxml", "numpy", "scipy"))]


def _encoded(corpus: Corpus) -> tuple[Any, dict[str, np.ndarray]]:
    counts = corpus.counts
    header = {
        "about": {"name": corpus.name, "caveat": corpus.caveat, "licensed": corpus.licensed},
        "stories": [
            (story.id, story.text, story.title, story.time, story.source, story.topics, story.main_topic)
            for story in corpus.stories
        ],
        "shape": None if counts is None else counts.shape,
    }
    return header, {} if counts is None else {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}


def _decoded(header: Any, arrays: dict[str, np.ndarray]) -> Corpus:
    stories = [
        Story(id, text, title, time and datetime.fromisoformat(time), source, tuple(topics), main_topic)
        for id, text, title, time, source, topics, main_topic in header["stories"]
    ]
    counts = None
    if arrays:
        from scipy.sparse import csr_array

        counts = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), header["shape"])
    return Corpus(stories=stories, counts=counts, **header["about"])


def _same(fresh: Corpus, stored: Corpus) -> bool:
    """The file holds only some fields, so a corpus that uses others is not kept. Counts are stored as they are."""
    names = [field.name for field in dataclasses.fields(Corpus) if field.name != "counts"]
    return all(getattr(fresh, name) == getattr(stored, name) for name in names)
