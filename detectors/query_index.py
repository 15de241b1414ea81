"""Detectors that make a query of each story, and match later stories against an inverted index of the queries."""

from abc import abstractmethod
from typing import NamedTuple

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
    retire_oldest,
    with_room,
)
from tdtlab.interfaces import Detections
from tdtlab.text.block import Block
from tdtlab.text.growing_index import Matches, add_postings, match, no_matches, shift_rows
from tdtlab.text.lists import Lists, empty_lists
from tdtlab.text.queries import StoryQueries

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

    @abstractmethod
    def cluster(self, pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
        """Place each arrival in turn, filling `found`, and return the index."""

    def rows_moved(self, moved: Moved) -> None:
        shift_rows(self._index, moved.stories.start)
        self._matches = no_matches(len(self._pool.stories))

    def prepare(self, background: Block | None) -> None:
        self._pool, self._index, self._matches = empty_pool(), empty_lists(), no_matches(0)

    def detect(self, stories: Block) -> Detections:
        self._pool, moved = with_room(self._pool, len(stories))
        if moved:
            self.rows_moved(moved)
        found = Detections(np.empty(len(stories), np.int64), np.empty(len(stories)))
        index = self._index.with_keys(stories.term_limit)
        self._index = self.cluster(self._pool, index, self._matches, self.arrivals(stories), found)
        return found


@kernel
def compare(pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, story: int) -> Ints:
    """Move the window up to a story and score the live queries on it. Returns those that share a term."""
    while retire_oldest(pool, arrivals.window, story) != NONE:
        pass
    entries = slice(arrivals.indptr[story], arrivals.indptr[story + 1])
    return match(
        index, arrivals.terms[entries], arrivals.evidence[entries], pool.ends[OLDEST], pool.ends[STORIES], matches
    )


@kernel
def place_story(pool: Pool, arrivals: Arrivals, story: int, best: tuple[int, float], found: Detections) -> int:
    """Put a story in the best cluster if its margin is positive, or else in a new one. Returns its row."""
    chosen, margin = best
    threshold = arrivals.theta * arrivals.queries.self_evidence[story]
    row = admit(pool, arrivals.window, story, chosen if margin > 0 else NONE, threshold)
    found.clusters[story] = pool.clusters[pool.stories[row].cluster].name
    found.novelty[story] = min(-margin, UNRELATED_NOVELTY)
    return row


@kernel
def index_story(pool: Pool, index: Lists, arrivals: Arrivals, story: int, row: int) -> Lists:
    queries = arrivals.queries
    entries = slice(queries.indptr[story], queries.indptr[story + 1])
    return add_postings(index, row, queries.terms[entries], queries.weights[entries], pool.ends[OLDEST])
