"""Analysing each stream once, for all the systems and conditions that read it in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from tdtlab.corpus.model import Corpus, Split
from tdtlab.interfaces import Method, Tracker
from tdtlab.plugins import dependencies
from tdtlab.plugins.driving import Inputs, analyser_settings, check_needs, new_reader, reads_columns, statistics_of
from tdtlab.plugins.versions import has_foreign_code
from tdtlab.runner.planning.splits import Splits
from tdtlab.spilling import spilled
from tdtlab.storage import digest
from tdtlab.tasks.base import OutsideStory
from tdtlab.text.analyser import Analyser
from tdtlab.text.bags import Bags
from tdtlab.text.block import Block
from tdtlab.text.reader import StatisticsKind, StreamReader


@dataclass(frozen=True, eq=False)
class InputSpec:
    """What a system's inputs are made from."""

    stream: Corpus
    background: Corpus | None
    archive: Corpus | None
    method: Method
    """One of the methods that read the stream in this way."""
    statistics: StatisticsKind
    code: str = ""
    """The version of the method's code, which matters if it has a context."""
    outside: Sequence[OutsideStory] = ()
    """Stories from outside the stream. They are read under the background's statistics alone."""

    @classmethod
    def of(cls, method: Method, split: Split, splits: Splits, code: str, *, may_be_fixed: bool) -> InputSpec:
        """Also checks that the data has what the method needs. `may_be_fixed` is for `statistics: auto`."""
        background = splits.background(method.background, split)
        named = method.archive() if isinstance(method, Tracker) else None
        archive = splits.background(named, split) if named else None
        check_needs(method, split.stream, background or archive)
        statistics = statistics_of(method, background) if may_be_fixed else "incremental"
        return cls(split.stream, background, archive, method, statistics, code)

    @property
    def _corpora(self) -> list[Corpus | None]:
        return [self.background, self.archive, self.stream]

    @cached_property
    def analysis_key(self) -> str:
        """Terms are numbered as they are met, so the corpora that are read first are part of it."""
        corpora = [*self._corpora, Corpus("outside", [story for story, _ in self.outside])]
        return digest(
            [(corpus.digest, corpus.languages_digest) if corpus else None for corpus in corpora],
            analyser_settings(self.method),
        )

    @cached_property
    def key(self) -> str:
        context = self.method.context()
        columns = reads_columns(self.method) and [corpus.columns_digest for corpus in self._corpora if corpus]
        notes = context and [context.key, self.code, self.method.digest]
        numbers = [number for _, number in self.outside]
        return digest(self.analysis_key, self.statistics, notes, columns, numbers)


class _RememberingAnalyser(Analyser):
    def __init__(self, analysis: dict[str, Any]) -> None:
        super().__init__(**analysis)
        self._bags: dict[str, Bags] = {}

    def bags(self, corpus: Corpus) -> Bags:
        if (key := corpus.digest + corpus.languages_digest) not in self._bags:
            self._bags[key] = Bags._make(field if field is None else spilled(field) for field in super().bags(corpus))
        return self._bags[key]


class InputStore:
    def __init__(self) -> None:
        self._analysers: dict[str, Analyser] = {}
        self._inputs: dict[str, Inputs] = {}

    def __getitem__(self, spec: InputSpec) -> Inputs:
        if spec.key not in self._inputs:
            if spec.analysis_key not in self._analysers:
                self._analysers[spec.analysis_key] = _RememberingAnalyser(analyser_settings(spec.method))
            start = partial(
                new_reader, spec.method, spec.background, spec.statistics, self._analysers[spec.analysis_key]
            )
            with dependencies.watching(has_foreign_code(spec.method)):
                reader = start()
                archive = reader.read_uncounted(spec.archive) if spec.archive else reader.background
                stream = reader.read(spec.stream)
                segments = start().read(spec.stream.segments) if spec.stream.segments else None
                outside = _read_outside(spec.outside, start()) if spec.outside else {}
            self._inputs[spec.key] = Inputs(stream, reader.background, archive, segments, outside)
        return self._inputs[spec.key]


def _read_outside(stories: Sequence[OutsideStory], reader: StreamReader) -> dict[str, Block]:
    return {story.id: reader.read_outside(story, number) for story, number in stories}
