"""Corpus statistics, as they stood when each story arrived."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Ints, grown
from tdtlab.compiled import kernel
from tdtlab.spilling import spilled
from tdtlab.text.bags import Bags

_MOST_OCCURRENCES = 2**32 - 2


class ArrivalStatistics(NamedTuple):
    """What was known on each story's arrival. No later story is in it, so no weighting can look ahead."""

    df: Ints
    """For each entry: the stories that hold its term."""
    cf: Ints
    """For each entry: the occurrences of its term."""
    totals: Ints
    """For each story, a row of three: stories, term occurrences and distinct terms."""


class CorpusStatistics:
    """Counts over a background corpus and, if they are incremental, over the stream so far."""

    def __init__(self) -> None:
        self._by_term = np.zeros((0, 2), np.int64)  # df, cf
        self._totals = np.zeros(3, np.int64)

    def add(self, bags: Bags) -> ArrivalStatistics:
        """Count the stories in, one at a time. Each counts toward its own statistics."""
        return self._read(bags, counting=True)

    def look_up(self, bags: Bags) -> ArrivalStatistics:
        """The statistics for some stories, which leave them unchanged."""
        return self._read(bags, counting=False)

    def look_up_with_itself(self, story: Bags) -> ArrivalStatistics:
        """The statistics that one story would have on arrival, without counting it in for any other."""
        df, cf, totals = self.look_up(story)
        added = np.array([1, story.counts.sum(), np.count_nonzero(df == 0)], np.int64)
        return ArrivalStatistics(df + 1, cf + story.counts.astype(cf.dtype), totals + added)

    def _read(self, bags: Bags, counting: bool) -> ArrivalStatistics:
        self._by_term = grown(self._by_term, bags.term_limit)
        size = len(bags.terms)
        statistics = ArrivalStatistics(
            np.empty(size, np.int32), np.empty(size, np.uint32), np.empty((len(bags.indptr) - 1, 3), np.int64)
        )
        _fill_statistics(bags.indptr, bags.terms, bags.counts, self._by_term, self._totals, counting, *statistics)
        return ArrivalStatistics(*map(spilled, statistics))


@kernel
def _fill_statistics(
    indptr: Ints,
    terms: Ints,
    counts: Ints,
    by_term: Ints,
    totals: Ints,
    counting: bool,
    df: Ints,
    cf: Ints,
    totals_then: Ints,
) -> None:
    stories, occurrences, distinct = totals[0], totals[1], totals[2]
    for story in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[story]), np.uint64(indptr[story + 1])):
            term = terms[entry]
            if counting:
                distinct += by_term[term, 0] == 0
                occurrences += counts[entry]
                by_term[term, 0] += 1
                by_term[term, 1] += counts[entry]
            df[entry], cf[entry] = by_term[term, 0], min(by_term[term, 1], _MOST_OCCURRENCES)
        stories += counting
        totals_then[story, 0], totals_then[story, 1], totals_then[story, 2] = stories, occurrences, distinct
    totals[0], totals[1], totals[2] = stories, occurrences, distinct
