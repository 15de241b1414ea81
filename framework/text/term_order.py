"""The order in which a stream first used its terms, which breaks ties between them.

Terms are numbered in that order, until a seed from outside the stream takes numbers for words of its own. Ties
must not follow those numbers, or one topic's seeds would change the scores of the others.
"""

import numpy as np

from tdtlab.arrays import Ints, grown
from tdtlab.compiled import kernel
from tdtlab.text.bags import Bags


class TermOrder:
    """Gives each entry its term's rank in the order, or None for as long as that is the term's number."""

    def __init__(self) -> None:
        self._used = 0
        self._ranks: Ints | None = None
        """By term, counted from 1. A term that the stream has not used has 0."""

    def add(self, bags: Bags) -> Ints | None:
        """Rank the new terms of the next stories of the background or the stream, and look them up."""
        if self._ranks is None:
            self._used = max(self._used, bags.term_limit)
            return None
        self._ranks = grown(self._ranks, bags.term_limit)
        self._used = _rank_new_terms(bags.terms, self._ranks, self._used)
        return self.look_up(bags)

    def start_ranking(self) -> None:
        """Keep ranks apart from term numbers from now on. Call it before analysing a story from outside the stream."""
        if self._ranks is None:
            self._ranks = np.arange(1, self._used + 1, dtype=np.uint32)

    def look_up(self, bags: Bags) -> Ints | None:
        """Each entry's rank, from 0. Terms that the stream has not used come last, as their 0 wraps round."""
        if self._ranks is None:
            return None
        self._ranks = grown(self._ranks, bags.term_limit)
        return self._ranks[bags.terms] - np.uint32(1)


@kernel
def _rank_new_terms(terms: Ints, ranks: Ints, used: int) -> int:
    for term in terms:
        if ranks[term] == 0:
            used += 1
            ranks[term] = used
    return used
