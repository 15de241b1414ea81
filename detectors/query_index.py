"""Matching each story against the queries of the earlier ones, through an inverted index. It decides nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tdtlab.detectors.window import (
    NONE,
    OLDEST,
    STORIES,
    Moved,
    Pool,
    Window,
    admit,
    blank_detections,
    empty_pool,
    has_left,
    retire_oldest,
    with_room,
)
from tdtlab.index.growing_index import Accumulators, add_postings, match, new_accumulators, shift_rows
from tdtlab.index.growing_lists import Lists, empty_lists
from tdtlab.interfaces import Detections, Floats, Ints, kernel
from tdtlab.models.queries import StoryQueries

_MATCHES_AT_ONCE = 200_000  # few enough to stay in the processor's cache
UNRELATED_NOVELTY = 1.0
"""The novelty of a story that shares no term with any query, and the highest of all."""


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
    """Story `first + i` has the evidence `values[k]` for the query `rows[k]`, for k in `indptr[i]:indptr[i + 1]`."""

    first: int
    indptr: Ints
    rows: Ints
    values: Floats


def cluster_by_link(detectors: Sequence[Any], arrivals: Arrivals, term_limit: int) -> list[Detections]:
    """Match the arrivals against the earlier queries once, and let each detector's `link` place them.

    Matching does not depend on the clusters, so one pass of it serves every `theta` and `beta` of a grid. Each
    detector has its own `index`, but only the first one's postings are filled.
    """
    count, shared, done = len(arrivals.window.numbers), detectors[0].index, 0
    for detector in detectors:
        detector.index.make_room(count)
    found = [blank_detections(count) for _ in detectors]
    postings, rows = shared.postings.with_keys(term_limit), len(shared.pool.stories)
    size = rows + min(_MATCHES_AT_ONCE, count * rows)
    space = np.zeros(count + 1, np.int64), np.empty(size, np.uint32), np.empty(size)
    while done < count:
        postings, compared = _compare(shared.pool, postings, shared.accumulators, arrivals, done, *space)
        for detector, own in zip(detectors, found, strict=True):
            settings = arrivals._replace(theta=detector.theta, beta=detector.beta)
            detector.link(detector.index.pool, settings, compared, own)
        done += len(compared.indptr) - 1
    shared.postings = postings
    return found


@kernel
def _compare(
    pool: Pool,
    index: Lists,
    matches: Accumulators,
    arrivals: Arrivals,
    first: int,
    indptr: Ints,
    rows: Ints,
    values: Floats,
) -> tuple[Lists, Compared]:
    """Match and index stories from `first` on, for as long as their matches are sure to fit."""
    window, queries, evidence = arrivals.window, arrivals.queries, matches.values
    oldest, row, story, used = pool.ends[OLDEST], pool.ends[STORIES], first, 0
    while story < len(window.numbers) and used + row - oldest <= len(rows):
        while oldest < row and has_left(pool.stories[oldest], window, story):
            oldest += 1
        entries = slice(arrivals.indptr[story], arrivals.indptr[story + 1])
        for earlier in match(index, arrivals.terms[entries], arrivals.evidence[entries], oldest, row, matches):
            rows[np.uint64(used)], values[np.uint64(used)] = earlier, evidence[earlier]
            used += 1
        entries = slice(queries.indptr[story], queries.indptr[story + 1])
        index = add_postings(index, row, queries.terms[entries], queries.weights[entries], oldest)
        pool.stories[row].day, pool.stories[row].number = window.days[story], window.numbers[story]
        row, story = row + 1, story + 1
        indptr[story - first] = used
    return index, Compared(first, indptr[: story - first + 1], rows, values)


@kernel
def matches_of(pool: Pool, arrivals: Arrivals, compared: Compared, story: int) -> tuple[Ints, Floats]:
    """Move the window up to a story, and give the queries that share a term with it and their evidence."""
    while retire_oldest(pool, arrivals.window, story) != NONE:
        pass
    own = slice(compared.indptr[story - compared.first], compared.indptr[story - compared.first + 1])
    return compared.rows[own], compared.values[own]


@kernel
def place_story(pool: Pool, arrivals: Arrivals, story: int, best: tuple[int, float], found: Detections) -> int:
    """Put a story in the best cluster if its margin is positive, or else in a new one. Returns its row."""
    chosen, margin = best
    threshold = arrivals.theta * arrivals.queries.self_evidence[story]
    row = admit(pool, arrivals.window, story, chosen if margin > 0 else NONE, threshold)
    found.clusters[story] = pool.clusters[pool.stories[row].cluster].name
    found.novelty[story] = min(-margin, UNRELATED_NOVELTY)
    return row
