"""Matching each story against the queries of the earlier ones, through an inverted index. It decides nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tdtlab.detectors.window import (
    OLDEST,
    STORIES,
    Moved,
    Pool,
    Window,
    blank_detections,
    empty_pool,
    has_left,
    oldest_has_left,
    retire_oldest,
    with_room,
)
from tdtlab.index.growing_index import (
    Accumulators,
    Lists,
    add_postings,
    empty_lists,
    match,
    new_accumulators,
    shift_rows,
)
from tdtlab.interfaces import Detections, Floats, Ints, kernel
from tdtlab.models.inquery import StoryQueries

_MATCHES_AT_ONCE = 200_000  # few enough to stay in the processor's cache


class Arrivals(NamedTuple):
    """The stories of a block, and the parameters that say how they are treated."""

    indptr: Ints
    terms: Ints
    evidence: Floats
    queries: StoryQueries
    window: Window
    theta: float
    beta: float


class QueryIndex:
    """The queries of the stories in a window, their clusters, and an inverted index of their terms."""

    def __init__(self) -> None:
        self.pool, self.postings, self.accumulators = empty_pool(), empty_lists(), new_accumulators(0)

    def make_room(self, arriving: int) -> Moved | None:
        """Get ready for some more stories. If old rows were dropped for that, say which remain."""
        self.pool, moved = with_room(self.pool, arriving)
        if moved:
            shift_rows(self.postings, moved.stories.start)
            self.accumulators = new_accumulators(len(self.pool.stories))
        return moved


class Compared(NamedTuple):
    """The stories from `first` up to `end`, each with the earlier queries that share a term with it.

    Story `first + i` has the evidence `values[k]` for the query `rows[k]`, for k in `indptr[i]:indptr[i + 1]`.
    """

    first: int
    end: int
    indptr: Ints
    rows: Ints
    values: Floats


def cluster_by_link(detectors: Sequence[Any], arrivals: Arrivals, term_limit: int) -> list[Detections]:
    """Match the arrivals against the earlier queries once, and let each detector's `link` cluster them.

    Matching does not depend on the clusters, so one pass of it serves every `theta` and `beta` of a grid. Each
    detector has its own `index`, but only the first one's postings are filled.
    """
    count, shared, done = len(arrivals.window.numbers), detectors[0].index, 0
    for detector in detectors:
        detector.index.make_room(count)
    detections = [blank_detections(count) for _ in detectors]
    postings, rows = shared.postings.with_keys(term_limit), len(shared.pool.stories)
    size = rows + min(_MATCHES_AT_ONCE, count * rows)
    buffers = np.zeros(count + 1, np.int64), np.empty(size, np.uint32), np.empty(size)
    while done < count:
        postings, compared = _compare(shared.pool, postings, shared.accumulators, arrivals, done, *buffers)
        for detector, output in zip(detectors, detections, strict=True):
            settings = arrivals._replace(theta=detector.theta, beta=detector.beta)
            detector.link(detector.index.pool, settings, compared, output)
        done = compared.end
    shared.postings = postings
    return detections


@kernel
def _compare(
    pool: Pool,
    index: Lists,
    accumulators: Accumulators,
    arrivals: Arrivals,
    first: int,
    indptr: Ints,
    rows: Ints,
    values: Floats,
) -> tuple[Lists, Compared]:
    """Match and index stories from `first` on, for as long as their matches are sure to fit."""
    window, queries, evidence = arrivals.window, arrivals.queries, accumulators.values
    oldest, row, story, used = pool.ends[OLDEST], pool.ends[STORIES], first, 0
    while story < len(window.numbers) and used + row - oldest <= len(rows):
        while oldest < row and has_left(pool.stories[oldest], window, story):
            oldest += 1
        entries = slice(arrivals.indptr[story], arrivals.indptr[story + 1])
        for earlier in match(index, arrivals.terms[entries], arrivals.evidence[entries], oldest, row, accumulators):
            rows[np.uint64(used)], values[np.uint64(used)] = earlier, evidence[earlier]
            used += 1
        entries = slice(queries.indptr[story], queries.indptr[story + 1])
        index = add_postings(index, row, queries.terms[entries], queries.weights[entries], oldest)
        pool.stories[row].day, pool.stories[row].number = window.days[story], window.numbers[story]
        row, story = row + 1, story + 1
        indptr[story - first] = used
    return index, Compared(first, story, indptr, rows, values)


@kernel
def matches_of(pool: Pool, arrivals: Arrivals, compared: Compared, story: int) -> tuple[Ints, Floats]:
    """Move the window up to a story, and give the queries that share a term with it and their evidence."""
    while oldest_has_left(pool, arrivals.window, story):
        retire_oldest(pool)
    entries = slice(compared.indptr[story - compared.first], compared.indptr[story - compared.first + 1])
    return compared.rows[entries], compared.values[entries]
