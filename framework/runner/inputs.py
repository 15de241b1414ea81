"""Analysing each stream once, for all the systems and conditions that read it in the same way."""

import copy
import functools
from dataclasses import dataclass
from typing import Any

from tdtlab import dependencies
from tdtlab.corpus.model import Corpus, Split
from tdtlab.errors import Unsupported
from tdtlab.interfaces import Context, Method, Tracker
from tdtlab.runner.splits import Splits
from tdtlab.storage import digest
from tdtlab.tasks.base import Inputs
from tdtlab.text.analysis import Analyser
from tdtlab.text.bags import Bags
from tdtlab.text.reader import StatisticsKind, StreamReader, analyser_settings, statistics_of


@dataclass(frozen=True, eq=False)
class Reading:
    """What a system's inputs are made from."""

    stream: Corpus
    background: Corpus | None
    archive: Corpus | None
    analysis: dict[str, Any]
    statistics: StatisticsKind
    context: Context | None = None
    code: str = ""
    """The version of the context's code."""

    @classmethod
    def of(cls, method: Method, split: Split, splits: Splits, code: str, *, may_be_fixed: bool) -> "Reading":
        """Also checks that the data has what the method needs. `may_be_fixed` is for `statistics: auto`."""
        background = splits.background(method.background, split)
        named = method.archive() if isinstance(method, Tracker) else None
        archive = splits.background(named, split) if named else None
        check_needs(method, split.stream, background or archive)
        statistics = statistics_of(method, background) if may_be_fixed else "incremental"
        settings, context = (analyser_settings(method), statistics), method.context()
        return cls(split.stream, background, archive, *settings, context, code if context else "")

    @classmethod
    def plain(cls, split: Split) -> "Reading":
        """For describing the stories of a system that has no method here."""
        return cls(split.stream, split.background, None, {}, "incremental")

    @functools.cached_property
    def analysis_key(self) -> str:
        """Terms are numbered as they are met, so the corpora that are read first are part of it."""
        return digest(
            [corpus and corpus.digest for corpus in (self.background, self.archive, self.stream)],
            self.analysis,
        )

    @property
    def key(self) -> str:
        return digest(self.analysis_key, self.statistics, self.context and self.context.key, self.code)


def check_needs(method: Method, stream: Corpus, background: Corpus | None) -> None:
    has_text = stream.counts is None
    lacks = {
        "times": "" if stream.dated else "has no times",
        "text": "" if has_text else "has only term counts",
        "word order": "" if has_text else "has only term counts, with no word positions",
        "background": "" if background else "has no background",
    }
    for need, setting in method.needs().items():
        if lacks[need]:
            raise Unsupported(f"{stream.name} {lacks[need]}, which rules out {setting}")
    if not has_text and not (method.stopping and method.stemming):
        raise Unsupported(f"{stream.name} has only term counts, so stopping and stemming cannot be changed")


class _RememberingAnalyser(Analyser):
    def __init__(self, analysis: dict[str, Any]) -> None:
        super().__init__(**analysis)
        self._bags: dict[str, Bags] = {}

    def bags(self, corpus: Corpus) -> Bags:
        if corpus.digest not in self._bags:
            self._bags[corpus.digest] = super().bags(corpus)
        return self._bags[corpus.digest]


class InputStore:
    def __init__(self) -> None:
        self._analysers: dict[str, Analyser] = {}
        self._inputs: dict[str, Inputs] = {}

    def __getitem__(self, reading: Reading) -> Inputs:
        if reading.key not in self._inputs:
            if reading.analysis_key not in self._analysers:
                self._analysers[reading.analysis_key] = _RememberingAnalyser(reading.analysis)
            analyser = self._analysers[reading.analysis_key]

            def new_reader() -> StreamReader:
                return StreamReader(analyser, reading.statistics, reading.background, copy.deepcopy(reading.context))

            reader = new_reader()
            archive = reader.read_aside(reading.archive) if reading.archive else reader.background
            with dependencies.watching(bool(reading.context) and dependencies.is_foreign(type(reading.context))):
                stream = reader.read(reading.stream)
            units = reading.stream.segments and reading.stream.segments.units
            cut = new_reader().read(units) if units else None
            self._inputs[reading.key] = Inputs(stream, reader.background, archive, cut)
        return self._inputs[reading.key]
