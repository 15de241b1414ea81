"""Analysis and statistics together: corpora in, blocks out."""

from typing import Any, Literal

import numpy as np

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError, Unsupported
from tdtlab.interfaces import Context, Method
from tdtlab.text.analysed import Analysed
from tdtlab.text.analysis import Analyser
from tdtlab.text.bags import Bags
from tdtlab.text.block import Block
from tdtlab.text.statistics import Known, Statistics

StatisticsKind = Literal["fixed", "incremental", "whole-file"]


class StreamReader:
    """Reads a stream, all at once or piece by piece, against an optional background corpus."""

    def __init__(
        self,
        analyser: Analyser,
        statistics: StatisticsKind,
        background: Corpus | None = None,
        context: Context | None = None,
    ) -> None:
        self._analyser = analyser
        self._kind = statistics
        self._statistics = Statistics()
        self._context = context
        self.stories_read = 0
        self.background: Block | None = None
        if background is not None:
            bags = self._analyser.bags(background)
            if statistics == "fixed" and not len(bags.terms):
                raise InputError(f"the background {background.name} has no terms to take statistics from")
            self._statistics.add(bags)
            self.background = Block(self._analysed(background, bags, self._statistics.look_up(bags), -len(background)))

    def read(self, corpus: Corpus) -> Block:
        """The next stories of the stream."""
        bags = self._analyser.bags(corpus)
        if self._kind == "whole-file":
            self._statistics.add(bags)
        known = self._statistics.add(bags) if self._kind == "incremental" else self._statistics.look_up(bags)
        analysed = self._analysed(corpus, bags, known, self.stories_read)
        self.stories_read += len(corpus)
        if self._context:
            analysed.context = self._context.observe(Block(analysed), arriving=True)
        return Block(analysed)

    def read_aside(self, corpus: Corpus, *, with_context: bool = False) -> Block:
        """Stories that are not now arriving, under the statistics so far. They are numbered as the latest."""
        bags = self._analyser.bags(corpus)
        analysed = self._analysed(corpus, bags, self._statistics.look_up(bags), self.stories_read - len(corpus))
        if self._context and with_context:
            analysed.context = self._context.observe(Block(analysed), arriving=False)
        return Block(analysed)

    def count_in(self, corpus: Corpus) -> None:
        """Add stories from outside the stream to incremental statistics."""
        if self._kind != "fixed":
            self._statistics.add(self._analyser.bags(corpus))

    def _analysed(self, corpus: Corpus, bags: Bags, known: Known, first: int) -> Analysed:
        stories = [(story.id, story.title, story.text, story.source) for story in corpus.stories]
        numbers = np.arange(first, first + len(corpus))
        return Analysed(bags, known, stories, numbers, corpus.days, self._analyser.vocabulary, self._analyser.stemmer)


def analyser_settings(method: Method) -> dict[str, Any]:
    own = {"stopping": method.stopping, "stemming": method.stemming, "language": method.language}
    return own | {"word_order": "word order" in method.needs()}


def statistics_of(method: Method, background: Corpus | None) -> StatisticsKind:
    if method.statistics == "fixed" and background is None:
        raise Unsupported("fixed statistics need a background, and there is none")
    usual: StatisticsKind = "incremental" if background is None else "fixed"
    return usual if method.statistics == "auto" else method.statistics
