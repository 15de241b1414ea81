"""A named data set: its source, its cached conversion to a corpus, and its splits."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import orjson

from tdtlab import storage
from tdtlab.corpus.collecting import corpus_from_records
from tdtlab.corpus.datasets.sources import Files, LocalCopy, Source
from tdtlab.corpus.model import Corpus, LabelledPair, Split, Story
from tdtlab.corpus.records import given_records
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.stories import StoryMaker
from tdtlab.errors import Unsupported
from tdtlab.registry import DATASETS


class MissingExtra(Unsupported):
    """A data set's files are sound, but the package that reads them is not installed."""


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """A corpus that is known by name, with its splits.

    Args:
        name: The name under which it is registered.
        summary: What `tdtlab data list` says it holds. `credit`, `terms` and `limits` are listed too.
        convert: Makes the stories, in any form that `load_corpus` takes from memory, of the source's files by name.
        source: Where its files are downloaded from. With none, `convert` is given no files.
        splits: For `dev`, `test`, `all` and `whole`, a function that makes the split from the corpus.
        family: Shared by sets so alike that training on one is no fair test on another. By default, its own name.
        level: What a topic is: an `event` (one happening) or a `storyline` (a run of them). Empty if it is neither.
        parent_of: Where labels have two levels, gives the broader label of a topic. Methods are never shown it.

    >>> tiny = tdtlab.Dataset(name="tiny", summary="Two headlines", convert=lambda files: ["Ferry aground", "Strike"])
    >>> _ = tdtlab.register("tiny")(tiny)
    >>> tdtlab.load_corpus("tiny")
    <Corpus tiny: 2 stories, 0 topics>
    """

    _registry: ClassVar = DATASETS
    name: str
    summary: str
    credit: str = ""
    terms: str = ""
    limits: str = ""
    source: Source | None = None
    convert: Callable[[Files], Any]
    splits: Mapping[str, Callable[[Corpus], Split]] = field(default_factory=lambda: {"all": Split})
    companions: tuple[str, ...] = ()
    """Other data sets that its splits use."""
    family: str = ""
    level: Literal["event", "storyline", ""] = ""
    parent_of: Callable[[str], str] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "family", self.family or self.name)  # the class is frozen

    @property
    def copy(self) -> LocalCopy | None:
        """Its files on this machine, if it has a source."""
        return LocalCopy(self.name, self.source) if self.source else None

    def load(self) -> Corpus:
        """Return the whole corpus, fetching and converting it if need be."""
        # A plugin's converter may use any code or file, so no key could tell when its result has gone stale.
        if not getattr(self.convert, "__module__", "").startswith(f"{__package__}."):
            return self._convert()
        return _cached(self.name, [self.source, self.convert.__module__], self._convert)

    def _convert(self) -> Corpus:
        stories = self.convert(self.copy.files() if self.copy else {})
        if isinstance(stories, Corpus):
            return stories
        return corpus_from_records(self.name, given_records(stories, self.name), StoryMaker(Layout()))


def _cached(name: str, inputs: Any, convert: Callable[[], Corpus]) -> Corpus:
    """Cache the result of `convert`, which may depend only on `inputs`, on tdtlab's code and on its libraries."""
    path = storage.home() / "cache" / "corpora" / f"{name}-{storage.digest(inputs, _code_version())[:16]}.npz"
    with contextlib.suppress(*storage.DAMAGED):
        return _decode(*storage.read_arrays(path))
    corpus = convert()
    header, arrays = _encode(corpus)
    # The file holds only some fields, so a corpus that uses others is not cached.
    if vars(_decode(orjson.loads(orjson.dumps(header)), {})) == vars(replace(corpus, counts=None)):
        with contextlib.suppress(OSError):  # in a read-only home, converting each time costs only seconds
            storage.write_arrays(path, header, arrays)
    return corpus


@functools.cache
def _code_version() -> list[str]:
    return [storage.code_digest(Path(storage.__file__).parent), *map(version, ("lxml", "numpy", "scipy"))]


def _encode(corpus: Corpus) -> tuple[Any, dict[str, np.ndarray]]:
    counts = corpus.counts
    header = {
        "about": {"name": corpus.name, "caveat": corpus.caveat, "licensed": corpus.licensed},
        "stories": [
            (each.id, each.text, each.title, each.time, each.source, each.topics, each.main_topic, each.language)
            for each in corpus.stories
        ],
        "pairs": [tuple(pair) for pair in corpus.pairs],
        "shape": None if counts is None else counts.shape,
    }
    return header, {} if counts is None else {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}


def _decode(header: Any, arrays: dict[str, np.ndarray]) -> Corpus:
    stories = []
    for id, text, title, written, source, topics, main_topic, language in header["stories"]:
        time = datetime.fromisoformat(written) if written else None
        stories.append(Story(id, text, title, time, source, tuple(topics), main_topic, language=language))
    pairs = tuple(LabelledPair(*pair) for pair in header["pairs"])
    counts = None
    if arrays:
        from scipy.sparse import csr_array

        counts = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), header["shape"])
    return Corpus(stories=stories, counts=counts, pairs=pairs, **header["about"])
