"""The agglomeration step that UMass proposed and did not test (section 2.2), on `query_clustering`'s margins."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.detectors.inverted_index import add_postings, remove_postings
from tdtlab.detectors.lists import END, START, Lists, empty_lists, with_space
from tdtlab.detectors.query_clustering import QueryClustering, Theta
from tdtlab.detectors.query_pool import (
    NONE,
    OLDEST,
    QUERIES,
    Arrivals,
    Pool,
    beats,
    compare,
    place_story,
    retire_oldest,
)
from tdtlab.interfaces import Detections
from tdtlab.text.block import Block
from tdtlab.text.queries import lowest

_UNIT = 2.0**32  # weights are summed as whole multiples of 1 / _UNIT, so a story can be taken out exactly


class Centroid(QueryClustering):
    """A cluster's queries are merged into one: the heaviest terms of their sum.

    Its threshold is the mean of their thresholds, with time counted from the cluster's latest story.
    """

    theta: float = Theta(0.16)

    def prepare(self, background: Block | None) -> None:
        super().prepare(background)
        self._members, self._sums = empty_lists(), empty_lists()

    def cluster(self, pool: Pool, index: Lists, arrivals: Arrivals, found: Detections) -> Lists:
        members, sums = self._members.with_keys(len(pool.queries)), self._sums.with_keys(len(pool.clusters))
        state = _Centroids(index, members, sums, np.zeros(len(index.segments)), self.query_size)
        index, self._members, self._sums, *_ = _cluster(pool, state, arrivals, found)
        return index

    def _make_room(self, stories: int) -> None:
        before = self._pool
        super()._make_room(stories)
        if self._pool is not before:
            live = slice(before.ends[OLDEST], before.ends[QUERIES])
            self._members = self._members._replace(segments=self._members.segments[live].copy())
            self._sums = self._sums._replace(segments=self._sums.segments[np.unique(before.queries["cluster"][live])])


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
def _cluster(pool: Pool, state: _Centroids, arrivals: Arrivals, found: Detections) -> _Centroids:
    for story in range(len(arrivals.times)):
        while True:
            left = retire_oldest(pool, arrivals, story)
            if left == NONE:
                break
            segment = state.members.segments[pool.ends[OLDEST] - 1]
            entries, newest = slice(segment[START], segment[END]), pool.clusters[left].newest
            state = _merge(state, left, state.members.items[entries], -state.members.values[entries], newest, newest)
        matched = compare(pool, state.postings, arrivals, story)
        row = place_story(
            pool, arrivals, story, matched, _best(pool, matched, arrivals.times[story], arrivals.beta), found
        )

        entries = slice(arrivals.queries.indptr[story], arrivals.queries.indptr[story + 1])
        terms, units = (
            arrivals.queries.terms[entries].astype(np.int32),
            np.ceil(arrivals.queries.weights[entries] * _UNIT),
        )
        if min(arrivals.window_days, arrivals.window_stories) < np.inf:
            state = _Centroids(
                state.postings,
                _extended(state.members, row, terms, units),
                state.sums,
                state.scratch,
                state.size,
            )
        state = _merge(state, pool.queries[row].cluster, terms, units, pool.queries[row].previous, row)
    return state


@kernel
def _best(pool: Pool, matched: Ints, now: float, beta: float) -> tuple[int, float]:
    queries, clusters, evidence = pool.queries, pool.clusters, pool.evidence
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
    count = 0
    for k in range(end - start):
        items[count], values[count] = items[k], values[k] + change[items[k]]
        change[items[k]] = 0
        count += values[count] > 0
    for term in terms:
        if change[term]:
            items[count], values[count] = term, change[term]
            change[term] = 0
            count += 1
    sums.segments[cluster, END] = start + count

    front, total = 0, 0.0
    chosen = lowest((-values[:count]).astype(np.int64), items[:count].astype(np.int64), size)
    for k in range(count):
        if chosen[k]:
            items[front], items[k], values[front], values[k] = (
                items[k],
                items[front],
                values[k],
                values[front],
            )
            total += values[front]
            front += 1
    index = add_postings(index, new_row, items[:front], values[:front] / total, 0)
    return _Centroids(index, members, sums, change, size)


@kernel
def _extended(lists: Lists, key: int, items: Ints, values: Floats) -> Lists:
    lists = with_space(lists, np.full(1, key), len(items), 0)
    for k in range(len(items)):
        end = lists.segments[key, END]
        lists.items[end], lists.values[end] = items[k], values[k]
        lists.segments[key, END] = end + 1
    return lists
