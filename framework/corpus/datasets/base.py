"""A named data set: its source, its conversion to a corpus, and its splits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from tdtlab.corpus.datasets.cache import converted
from tdtlab.corpus.datasets.kept_copy import KeptCopy
from tdtlab.corpus.datasets.sources import Files, Source
from tdtlab.corpus.in_memory import given_records
from tdtlab.corpus.model import Corpus, Split
from tdtlab.corpus.records import corpus_from_records
from tdtlab.corpus.spec import Layout
from tdtlab.registry import DATASETS


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """A corpus that is known by name, with its splits.

    Args:
        name: The name under which it is registered.
        summary: What `tdtlab data list` says it holds. `credit`, `terms` and `limits` are listed too.
        convert: Makes the stories, in any form that `load_corpus` takes from memory, of the source's files by name.
        source: Where its files are downloaded from. With none, `convert` is given no files.
        splits: For `dev`, `test` and `all`, a function that makes the split of the whole corpus.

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

    @property
    def copy(self) -> KeptCopy | None:
        """Its files on this machine, if it has a source."""
        return KeptCopy(self.name, self.source) if self.source else None

    def load(self) -> Corpus:
        """The whole corpus, fetched and converted if need be."""
        # A plugin's converter may use any code or file, so no key could tell when its result has gone stale.
        if not getattr(self.convert, "__module__", "").startswith(f"{__package__}."):
            return self._converted()
        return converted(self.name, [self.source, self.convert.__module__], self._converted)

    def _converted(self) -> Corpus:
        made = self.convert(self.copy.files() if self.copy else {})
        return (
            made
            if isinstance(made, Corpus)
            else corpus_from_records(self.name, given_records(made, self.name), Layout())
        )
