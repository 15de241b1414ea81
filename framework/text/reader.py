"""Analysis and statistics together: corpora in, blocks out."""

from typing import Literal

import numpy as np

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError
from tdtlab.text.analysed import Analysed, Unlabelled
from tdtlab.text.analysis import Analyser
from tdtlab.text.bags import Bags
from tdtlab.text.block import Block
from tdtlab.text.statistics import Known, Statistics

StatisticsKind = Literal["fixed", "incremental", "whole-file"]


class StreamReader:
    """Reads a stream, all at once or piece by piece, against an optional background corpus."""

    def __init__(self, analyser: Analyser, statistics: StatisticsKind, background: Corpus | None = None) -> None:
        self._analyser = analyser
        self._kind = statistics
        self._statistics = Statistics()
        self._stories_read = 0
        self.background: Block | None = None
        if background is not None:
            bags = self._analyser.bags(background)
            if statistics == "fixed" and not len(bags.terms):
                raise InputError(f"the background {background.name} has no terms to take statistics from")
            self._statistics.add(bags)
            self.background = self._block(background, bags, self._statistics.look_up(bags), -len(background))

    def read_aside(self, corpus: Corpus) -> Block:
        """Stories that are no part of the stream, under the statistics so far."""
        bags = self._analyser.bags(corpus)
        return self._block(corpus, bags, self._statistics.look_up(bags), -len(corpus))

    def read(self, corpus: Corpus) -> Block:
        """The next stories of the stream."""
        bags = self._analyser.bags(corpus)
        if self._kind == "whole-file":
            self._statistics.add(bags)
        known = self._statistics.add(bags) if self._kind == "incremental" else self._statistics.look_up(bags)
        first = self._stories_read
        self._stories_read += len(corpus)
        return self._block(corpus, bags, known, first)

    def _block(self, corpus: Corpus, bags: Bags, known: Known, first: int) -> Block:
        stories = [Unlabelled(story.id, story.title, story.text, story.source) for story in corpus.stories]
        numbers = np.arange(first, first + len(corpus))
        return Block(
            Analysed(bags, known, stories, numbers, corpus.days, self._analyser.vocabulary, self._analyser.stemmer)
        )
