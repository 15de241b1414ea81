"""Analysis and statistics together: corpora in, blocks out."""

from typing import Literal

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.on_demand import OnDemand
from tdtlab.errors import InputError
from tdtlab.text.analyser import Analyser
from tdtlab.text.bags import Bags
from tdtlab.text.block import Block
from tdtlab.text.block_data import BlockData, Unlabelled
from tdtlab.text.context import Context
from tdtlab.text.statistics import ArrivalStatistics, CorpusStatistics
from tdtlab.text.term_order import TermOrder

StatisticsKind = Literal["fixed", "incremental", "whole-file"]


class StreamReader:
    """Reads a stream, all at once or piece by piece, against an optional background corpus."""

    def __init__(
        self,
        analyser: Analyser,
        statistics: StatisticsKind,
        background: Corpus | None = None,
        context: Context | None = None,
        *,
        with_columns: bool = False,
    ) -> None:
        self.with_columns = with_columns
        self.analyser = analyser
        self._kind = statistics
        self._statistics = CorpusStatistics()
        self._term_order = TermOrder()
        self._context = context
        self.stories_read = 0
        self.background: Block | None = None
        if background is not None:
            bags = self.analyser.bags(background)
            if statistics == "fixed" and not len(bags.terms):
                raise InputError(f"the background {background.name} has no terms to take statistics from")
            self._statistics.add(bags)
            self._term_order.add(bags)
            self.background = Block(
                self._data(background, bags, self._statistics.look_up(bags), np.arange(-len(background), 0))
            )

    def read(self, corpus: Corpus) -> Block:
        """The next stories of the stream."""
        bags = self.analyser.bags(corpus)
        if self._kind == "whole-file":
            self._statistics.add(bags)
        on_arrival = self._statistics.add(bags) if self._kind == "incremental" else self._statistics.look_up(bags)
        first, self.stories_read = self.stories_read, self.stories_read + len(corpus)
        return self._observed(self._data(corpus, bags, on_arrival, np.arange(first, self.stories_read)), arriving=True)

    def read_uncounted(self, corpus: Corpus) -> Block:
        """Stories that are not now arriving, under the statistics so far. They are numbered as the latest."""
        bags = self.analyser.bags(corpus)
        numbers = np.arange(self.stories_read - len(corpus), self.stories_read)
        return Block(self._data(corpus, bags, self._statistics.look_up(bags), numbers))

    def read_again(self, corpus: Corpus, numbers: Ints) -> Block:
        """Earlier stories of the stream or the background, under the statistics so far."""
        bags = self.analyser.bags(corpus)
        return self._observed(self._data(corpus, bags, self._statistics.look_up(bags), numbers), arriving=False)

    def read_outside(self, story: Story, number: int) -> Block:
        """A story from outside the stream. It counts toward its own statistics, and changes nothing for any other."""
        corpus, statistics = Corpus("seed", [story]), self._statistics
        self._term_order.start_ranking()
        bags = self.analyser.bags(corpus)
        on_arrival = statistics.look_up(bags) if self._kind == "fixed" else statistics.look_up_with_itself(bags)
        return self._observed(self._data(corpus, bags, on_arrival, np.array([number])), arriving=False)

    def _observed(self, data: BlockData, *, arriving: bool) -> Block:
        """Make a block with the order of its terms and the context's notes. Only `arriving` stories change those."""
        data.term_order = self._term_order.add(data.bags) if arriving else self._term_order.look_up(data.bags)
        if self._context:
            data.context = self._context.observe(Block(data), arriving=arriving)
            if data.is_huge:
                data.derived.clear()  # each piece derives its own
        return Block(data)

    def _data(self, corpus: Corpus, bags: Bags, on_arrival: ArrivalStatistics, numbers: Ints) -> BlockData:
        def unlabelled(story: Story) -> Unlabelled:
            return story.id, story.title, story.text, story.source, story.extra if self.with_columns else None

        on_demand = OnDemand(unlabelled, corpus.stories)
        stories = on_demand if isinstance(corpus.stories, OnDemand) else list(on_demand)
        analyser = self.analyser
        about = corpus.days, analyser.vocabulary, analyser.stemmer, analyser.languages(corpus)
        return BlockData(bags, on_arrival, stories, numbers, *about)
