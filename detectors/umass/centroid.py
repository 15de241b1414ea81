"""The agglomeration step that UMass proposed and did not test (section 2.2), on the margins that base.py defines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import grown
from tdtlab.compiled import borrowing_kernel
from tdtlab.detectors.query_index import Arrivals
from tdtlab.detectors.umass.base import QueryDetector, assign_story
from tdtlab.detectors.window import NONE, OLDEST, STORIES, Pool, beats, blank_detections, oldest_has_left, retire_oldest
from tdtlab.index.growing_index import (
    END,
    START,
    Accumulators,
    Lists,
    add_postings,
    empty_lists,
    match,
    remove_postings,
    with_space,
)
from tdtlab.index.top_k import lowest
from tdtlab.interfaces import Block, Detections, Floats, Ints, kernel

_UNIT = 2.0**32  # weights are summed as whole multiples of 1 / _UNIT, so a story can be taken out exactly


class Centroid(QueryDetector):
    """A cluster's queries are merged into one: the heaviest terms of their sum.

    Its threshold is the mean of their thresholds, with time counted from the cluster's latest story.
    """

    theta = 0.16

    @classmethod
    def decision_parameters(cls) -> list[str]:
        """None: what a story is matched against depends on the clusters, so no two settings can share a run."""
        return []

    def prepare(self, background: Block | None) -> None:
        super().prepare(background)
        self._members, self._sums, self._scratch = empty_lists(), empty_lists(), np.zeros(0)

    @classmethod
    def cluster(cls, detectors: Sequence[Centroid], stories: Block) -> list[Detections]:
        return [detector._by_centroids(stories) for detector in detectors]

    def _by_centroids(self, stories: Block) -> Detections:
        index, detections = self.index, blank_detections(len(stories))
        if moved := index.make_room(len(stories)):
            self._members = self._members._replace(segments=self._members.segments[moved.stories].copy())
            self._sums = self._sums._replace(segments=self._sums.segments[moved.clusters])
        postings = index.postings.with_keys(stories.term_limit)
        members, sums = self._members.with_keys(len(index.pool.stories)), self._sums.with_keys(len(index.pool.clusters))
        self._scratch = grown(self._scratch, len(postings.segments))
        state = _Centroids(postings, members, sums, self._scratch, self.query_size)
        state = _cluster(index.pool, state, index.accumulators, self.arrivals(stories), detections)
        index.postings, self._members, self._sums = state.postings, state.members, state.sums
        return detections


class _Centroids(NamedTuple):
    postings: Lists
    """Each centroid is indexed under the row of its cluster's newest query."""
    members: Lists
    """Each query's terms, for when it leaves the window."""
    sums: Lists
    """Each cluster's summed queries, with the centroid's terms first."""
    scratch: Floats
    size: int


@kernel
def _cluster(
    pool: Pool, state: _Centroids, accumulators: Accumulators, arrivals: Arrivals, detections: Detections
) -> _Centroids:
    for story in range(len(arrivals.window.times)):
        while oldest_has_left(pool, arrivals.window, story):
            left = retire_oldest(pool)
            segment = state.members.segments[pool.ends[OLDEST] - 1]
            entries, newest = slice(segment[START], segment[END]), pool.clusters[left].newest
            state = _merge(state, left, state.members.items[entries], -state.members.values[entries], newest, newest)
        entries = slice(arrivals.indptr[story], arrivals.indptr[story + 1])
        matched = match(
            state.postings, arrivals.terms[entries], arrivals.evidence[entries], 0, pool.ends[STORIES], accumulators
        )
        best, margin = _best(pool, accumulators.values, matched, arrivals.window.times[story], arrivals.beta)
        row = assign_story(pool, arrivals, story, best, margin, detections)

        entries = slice(arrivals.queries.indptr[story], arrivals.queries.indptr[story + 1])
        terms = arrivals.queries.terms[entries].astype(np.int32)
        units = np.ceil(arrivals.queries.weights[entries] * _UNIT)
        if min(arrivals.window.most_days, arrivals.window.most_stories) < np.inf:  # the query may have to be taken out
            state = _Centroids(
                state.postings,
                _extended(state.members, row, terms, units),
                state.sums,
                state.scratch,
                state.size,
            )
        state = _merge(state, pool.stories[row].cluster, terms, units, pool.stories[row].previous, row)
    return state


@kernel
def _best(pool: Pool, evidence: Floats, matched: Ints, now: float, beta: float) -> tuple[int, float]:
    """The cluster of the largest margin, and that margin."""
    queries, clusters = pool.stories, pool.clusters
    best, best_margin = NONE, -np.inf
    for row in matched:
        newest = queries[row]
        cluster = clusters[newest.cluster]
        margin = evidence[row] - cluster.thresholds / cluster.size - beta * (now - newest.time)
        if beats(margin, newest.cluster, best_margin, best):
            best, best_margin = newest.cluster, margin
    return best, best_margin


@kernel
def _merge(state: _Centroids, cluster: int, terms: Ints, units: Floats, old_row: int, new_row: int) -> _Centroids:
    """Add a query to a cluster's sum, or with negative units take it out, and index the new centroid."""
    index, members, sums, change, size = state
    sums = with_space(sums, np.full(1, cluster), len(terms), 0)
    start, end = sums.segments[cluster, START], sums.segments[cluster, END]
    items, values = sums.items[start:], sums.values[start:]
    remove_postings(index, old_row, items[: min(size, end - start)])

    for k in range(len(terms)):
        change[terms[k]] = units[k]
    # The centroid's terms set a bar, which nearly all the others stay under.
    count, bar = end - start, np.inf if end - start >= size else 0.0
    for k in range(min(size, count)):
        bar = min(bar, values[k] + change[items[k]])
    contenders, emptied = 0, False
    for k in range(count):
        if change[np.uint32(items[k])]:
            values[k] += change[items[k]]
            change[items[k]] = 0
            if values[k] <= 0:
                values[k] = -1  # under any bar
                emptied = True
        if values[k] >= bar:
            _swap(items, values, contenders, k)
            contenders += 1
    for k in range(count - 1 if emptied else -1, contenders - 1, -1):
        if values[k] < 0:
            count -= 1
            items[k], values[k] = items[count], values[count]
    for term in terms:
        if change[term] > 0:
            items[count], values[count] = term, change[term]
            _swap(items, values, contenders, count)
            count, contenders = count + 1, contenders + 1
        change[term] = 0
    sums.segments[cluster, END] = start + count

    front, total = 0, 0.0
    chosen = lowest((-values[:contenders]).astype(np.int64), items[:contenders].astype(np.int64), size)
    for k in range(contenders):
        if chosen[k]:
            _swap(items, values, front, k)
            total += values[front]
            front += 1
    index = add_postings(index, new_row, items[:front], values[:front] / total, 0)
    return _Centroids(index, members, sums, change, size)


@borrowing_kernel
def _swap(items: Ints, values: Floats, one: int, other: int) -> None:
    items[one], items[other], values[one], values[other] = items[other], items[one], values[other], values[one]


@kernel
def _extended(lists: Lists, key: int, items: Ints, values: Floats) -> Lists:
    lists = with_space(lists, np.full(1, key), len(items), 0)
    for k in range(len(items)):
        end = lists.segments[key, END]
        lists.items[end], lists.values[end] = items[k], values[k]
        lists.segments[key, END] = end + 1
    return lists
