"""An inverted index that grows as stories arrive: for each term, a list of (row, weight).

Where rows are added in rising order, those before the oldest live one are dropped when their list is next
visited, so that a window costs nothing to keep.
"""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints, grown
from tdtlab.compiled import kernel
from tdtlab.prefetching import prefetch

START, END, LIMIT = range(3)


class Lists(NamedTuple):
    """Many growing lists of (item, value) in flat arrays, for compiled loops.

    The list of a key is `items[start:end]` and `values[start:end]`, where `segments[key]` is (start, end, limit).
    A list that reaches its limit moves to the free space, which begins at `used[0]`.
    """

    segments: Ints
    items: Ints
    values: Floats
    used: Ints

    def with_keys(self, count: int) -> Lists:
        return self._replace(segments=grown(self.segments, count))


def empty_lists() -> Lists:
    return Lists(np.zeros((0, 3), np.int64), np.empty(0, np.int32), np.empty(0), np.zeros(1, np.int64))


@kernel
def with_space(lists: Lists, keys: Ints, extra: int, oldest: int) -> Lists:
    """Lists in which each of `keys` can take `extra` more items. Leading items under `oldest` may be dropped."""
    segments = lists.segments
    needed = at_most = 0
    for key in keys:
        size = _capacity(segments[key, END] - segments[key, START]) + extra
        at_most += size
        needed += size * (segments[key, END] + extra > segments[key, LIMIT])
    if needed:
        if lists.used[0] + needed > len(lists.items):
            lists = _repacked(lists, oldest, at_most)
        _, items, values, used = lists
        for key in keys:
            if segments[key, END] + extra > segments[key, LIMIT]:
                used[0] = _move(segments[key], items, values, items, values, used[0], extra)
    return lists


@kernel
def _capacity(size: int) -> int:
    return 2 * size + 1


@kernel
def _move(
    segment: Ints, items: Ints, values: Floats, new_items: Ints, new_values: Floats, start: int, extra: int
) -> int:
    """Copy a list to `start`, with room to grow, and return where that room ends."""
    size = segment[END] - segment[START]
    for k in range(size):
        new_items[start + k], new_values[start + k] = items[segment[START] + k], values[segment[START] + k]
    segment[START], segment[END], segment[LIMIT] = start, start + size, start + _capacity(size) + extra
    return segment[LIMIT]


@kernel
def _repacked(lists: Lists, oldest: int, spare: int) -> Lists:
    """Copy the lists into new arrays with `spare` free space, leaving out leading items under `oldest`."""
    segments, items, values, used = lists
    needed = 0
    for key in range(len(segments)):
        while segments[key, START] < segments[key, END] and items[segments[key, START]] < oldest:
            segments[key, START] += 1
        needed += _capacity(segments[key, END] - segments[key, START])
    size = needed + needed // 2 + spare  # the free space grows with the keys, so that walking them all is rare
    new_items, new_values = np.zeros(size, np.int32), np.zeros(size)
    used[0] = 0
    for key in range(len(segments)):
        if segments[key, START] < segments[key, END]:
            used[0] = _move(segments[key], items, values, new_items, new_values, used[0], 0)
        else:
            segments[key, START] = segments[key, END] = segments[key, LIMIT] = 0
    return Lists(segments, new_items, new_values, used)


class Accumulators(NamedTuple):
    """Working space for `match`: each row's dot product with the latest story, and the rows that have one."""

    values: Floats
    rows: Ints
    row_count: Ints


def new_accumulators(rows: int) -> Accumulators:
    return Accumulators(np.zeros(rows), np.zeros(rows + 1, np.uint32), np.zeros(1, np.int64))


def shift_rows(index: Lists, dropped: int) -> None:
    """Renumber the rows after the first ones were dropped."""
    np.maximum(index.items - dropped, -1, out=index.items)


@kernel
def add_postings(index: Lists, row: int, terms: Ints, weights: Floats, oldest: int) -> Lists:
    """Add a row, and return the index, whose arrays may have been replaced."""
    index = with_space(index, terms, 1, oldest)
    segments, rows, values, _ = index
    for k in range(len(terms)):
        end = segments[terms[k], END]
        rows[end], values[end] = row, weights[k]
        segments[terms[k], END] = end + 1
    return index


@kernel
def remove_postings(index: Lists, row: int, terms: Ints) -> None:
    """Take out a row that has these terms. The order of the lists is not kept."""
    segments, rows, values, _ = index
    for term in terms:
        posting = last = segments[term, END] - 1
        while rows[posting] != row:
            posting -= 1
        rows[posting], values[posting] = rows[last], values[last]
        segments[term, END] = last


@kernel
def match(index: Lists, terms: Ints, values: Floats, oldest: int, end_row: int, accumulators: Accumulators) -> Ints:
    """Put each live row's dot product with a story in `accumulators.values`, and list the rows that share a term."""
    evidence, matched, last_count = accumulators
    for earlier in matched[: last_count[0]]:
        evidence[earlier] = 0
    segments, all_rows, all_weights, _ = index
    for term in terms:
        prefetch(all_rows, segments[term, START])
        prefetch(all_weights, segments[term, START])
    hits = 0
    for term in terms:
        while segments[term, START] < segments[term, END] and all_rows[segments[term, START]] < oldest:
            segments[term, START] += 1
        hits += segments[term, END] - segments[term, START]

    # A long story meets most queries, and then one sweep finds them for less than noting each would cost.
    sweep = hits > end_row - oldest
    count = np.uint64(0)
    for k in range(len(terms)):
        start, end, value = np.uint64(segments[terms[k], START]), np.uint64(segments[terms[k], END]), values[k]
        if sweep:
            for posting in range(start, end):
                evidence[np.uint32(all_rows[posting])] += all_weights[posting] * value
        else:
            for posting in range(start, end):
                row = np.uint32(all_rows[posting])
                matched[count] = row
                count += np.uint64(evidence[row] == 0)
                evidence[row] += all_weights[posting] * value
    if sweep:
        for live in range(np.uint64(oldest), np.uint64(end_row)):
            matched[count] = live
            count += np.uint64(evidence[live] > 0)
    last_count[0] = count
    return matched[:count]
