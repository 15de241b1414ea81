"""Detectors that make a query of each story, and match later stories against an inverted index of the queries."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.detectors.pool import (
    NONE,
    OLDEST,
    STORIES,
    Moved,
    Pool,
    Window,
    WindowedDetector,
    admit,
    empty_pool,
    has_left,
    retire_oldest,
    with_room,
)
from tdtlab.interfaces import Detections
from tdtlab.text.block import Block
from tdtlab.text.growing_index import Matches, add_postings, match, no_matches, shift_rows
from tdtlab.text.lists import Lists, empty_lists
from tdtlab.text.queries import StoryQueries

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


class IndexingDetector(WindowedDetector):
    @abstractmethod
    def arrivals(self, stories: Block) -> Arrivals: ...

    def rows_moved(self, moved: Moved) -> None:
        shift_rows(self._index, moved.stories.start)
        self._matches = no_matches(len(self._pool.stories))

    def prepare(self, background: Block | None) -> None:
        self._pool, self._index, self._matches = empty_pool(), empty_lists(), no_matches(0)

    def make_room(self, stories: Block) -> Detections:
        """Get ready for some stories, and return the arrays for their answers."""
        self._pool, moved = with_room(self._pool, len(stories))
        if moved:
            self.rows_moved(moved)
        return Detections(np.empty(len(stories), np.int64), np.empty(len(stories)))


class Compared(NamedTuple):
    """Story `first + i` has the evidence `values[k]` for the query `rows[k]`, for k in `indptr[i]:indptr[i + 1]`."""

    first: int
    indptr: Ints
    rows: Ints
    values: Floats


class LinkDetector(IndexingDetector):
    """Matching does not depend on the clusters, so one pass of it serves every theta and beta of a grid."""

    theta: float
    beta: float

    @abstractmethod
    def link(self, pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
        """Place each of the compared stories in turn."""

    def detect(self, stories: Block) -> Detections:
        return LinkDetector.detect_together([self], stories)[0]

    @classmethod
    def detect_together(cls, detectors: Sequence[Any], stories: Block) -> list[Detections]:
        found = [detector.make_room(stories) for detector in detectors]
        lead, done = detectors[0], 0
        arrivals, index = lead.arrivals(stories), lead._index.with_keys(stories.term_limit)
        size = len(lead._pool.stories) + min(_MATCHES_AT_ONCE, len(stories) * len(lead._pool.stories))
        space = np.zeros(len(stories) + 1, np.int64), np.empty(size, np.uint32), np.empty(size)
        while done < len(stories):
            index, compared = _compare(lead._pool, index, lead._matches, arrivals, done, *space)
            for detector, own in zip(detectors, found, strict=True):
                detector.link(
                    detector._pool, arrivals._replace(theta=detector.theta, beta=detector.beta), compared, own
                )
            done += len(compared.indptr) - 1
        lead._index = index
        return found


@kernel
def _compare(
    pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, first: int, indptr: Ints, rows: Ints, values: Floats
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
