"""A parsed query, and what it says of stories."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools
from tdtlab.text.block import Block
from tdtlab.text.queries.parts import Phrase, Reading
from tdtlab.text.queries.search import Search

Side = tuple[Phrase, ...]
"""One side of an OR: phrases that must all be there."""


class Verdicts(NamedTuple):
    """What a query settles of some stories. No story is both."""

    sure: Bools
    """The headline fits."""
    excluded: Bools


class Query(NamedTuple):
    """Text fits if it has every phrase of one side, and none that is excluded."""

    sides: tuple[Side, ...]
    exclusions: tuple[Phrase, ...]
    reading: Reading

    @classmethod
    def any_of(cls, queries: Sequence[Query]) -> Query:
        """Several queries as if OR stood between them."""
        sides = tuple(side for query in queries for side in query.sides)
        return cls(sides, tuple(phrase for query in queries for phrase in query.exclusions), queries[0].reading)

    @property
    def wanted_words(self) -> str:
        """The query as a very short story, without its operators and exclusions."""
        return " ".join(phrase.typed.strip('"').replace("*", "") for side in self.sides for phrase in side)

    def verdicts(self, stories: Block) -> Verdicts:
        search = Search(stories, self.reading)
        excluded = self._excluded(search, len(stories))
        return Verdicts(_with_any(search.in_headline, self.sides, ~excluded), excluded)

    def fits(self, stories: Block) -> Bools:
        """Which stories fit, with title and text taken together."""
        search = Search(stories, self.reading)
        return _with_any(search.anywhere, self.sides, ~self._excluded(search, len(stories)))

    def nearly_fits(self, stories: Block) -> Bools:
        """Like `fits`, but the words of a wanted phrase may stand anywhere, which takes far less reading."""
        search = Search(stories, self.reading)
        return _with_any(search.with_words, self.sides, ~self._excluded(search, len(stories)))

    def reason(self, story: Block) -> str:
        """Why one story is excluded or a sure hit. It is empty if the story is neither."""
        search, this_story = Search(story, self.reading), np.ones(1, bool)
        for phrase in self.exclusions:
            if search.anywhere((phrase,), this_story).any():
                return f"excluded by -{phrase.typed}"
        ((title, _),) = story.titles_and_texts
        for side in self.sides:
            if search.in_headline(side, this_story).any():
                return f"{'headline' if title.strip() else 'opening'} has {' '.join(each.typed for each in side)}"
        return ""

    def _excluded(self, search: Search, count: int) -> Bools:
        return _with_any(search.anywhere, [(phrase,) for phrase in self.exclusions], np.ones(count, bool))


def _with_any(find: Callable[[Side, Bools], Bools], sides: Sequence[Side], among: Bools) -> Bools:
    found = np.zeros_like(among)
    for side in sides:
        found |= find(side, among & ~found)
    return found
