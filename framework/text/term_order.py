"""The order in which a stream first used its terms, which breaks ties between them.

Terms are numbered in that order, until a seed from outside the stream takes numbers for words of its own. Ties
must not follow those numbers, or one topic's seeds would change the scores of the others.
"""

import numpy as np

from tdtlab.arrays import Ints, grown
from tdtlab.compiled import kernel
from tdtlab.text.bags import Bags


class TermOrder:
    """Gives each entry its term's place in the order, or None for as long as that is the term's number."""

    def __init__(self) -> None:
        self._used = 0
        self._places: Ints | None = None
        """By term, counted from 1. A term that the stream has not used has 0."""

    def add(self, bags: Bags) -> Ints | None:
        """For the next stories of the background or the stream."""
        if self._places is None:
            self._used = max(self._used, bags.term_limit)
            return None
        self._places = grown(self._places, bags.term_limit)
        self._used = _place_new_terms(bags.terms, self._places, self._used)
        return self.look_up(bags)

    def admit_outside_words(self) -> None:
        if self._places is None:
            self._places = np.arange(1, self._used + 1, dtype=np.uint32)

    def look_up(self, bags: Bags) -> Ints | None:
        """Terms that the stream has not used share the last place, to which 0 wraps round."""
        if self._places is None:
            return None
        self._places = grown(self._places, bags.term_limit)
        return self._places[bags.terms] - np.uint32(1)


@kernel
def _place_new_terms(terms: Ints, places: Ints, used: int) -> int:
    for term in terms:
        if places[term] == 0:
            used += 1
            places[term] = used
    return used
