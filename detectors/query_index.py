"""An inverted index of queries that grows as stories arrive."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel

START, END, LIMIT = range(3)


class QueryIndex(NamedTuple):
    """Term t is in the queries `rows[start:end]`, oldest first, where `segments[t]` is (start, end, limit).

    A segment that reaches its limit moves to the free space, which begins at `used[0]`. Queries before the
    oldest live row are dropped whenever their segment is next visited.
    """

    segments: Ints
    rows: Ints
    weights: Floats
    used: Ints


def empty_index() -> QueryIndex:
    return QueryIndex(np.zeros((0, 3), np.int64), np.empty(0, np.int32), np.empty(0), np.zeros(1, np.int64))


@kernel
def add_query(index: QueryIndex, row: int, terms: Ints, weights: Floats, oldest: int) -> QueryIndex:
    """Add a query, and return the index, whose arrays may have been replaced."""
    needed = 0
    for term in terms:
        if index.segments[term, END] == index.segments[term, LIMIT]:
            needed += _roomy(index.segments[term, END] - index.segments[term, START])
    if index.used[0] + needed > len(index.rows):
        index = _repacked(index, oldest, needed + _roomy(0) * len(terms))
    segments, rows, stored_weights, used = index
    for k in range(len(terms)):
        term = terms[k]
        if segments[term, END] == segments[term, LIMIT]:
            used[0] = _move(segments[term], rows, stored_weights, rows, stored_weights, used[0])
        rows[segments[term, END]], stored_weights[segments[term, END]] = row, weights[k]
        segments[term, END] += 1
    return index


@kernel
def match(
    index: QueryIndex, terms: Ints, values: Floats, oldest: int, end_row: int, evidence: Floats, matched: Ints
) -> Ints:
    """Add each live query's evidence on a story to `evidence`, and list the queries that have any."""
    segments, all_rows, all_weights, _ = index
    hits = 0
    for term in terms:
        while segments[term, START] < segments[term, END] and all_rows[segments[term, START]] < oldest:
            segments[term, START] += 1
        hits += segments[term, END] - segments[term, START]

    # A long story meets most queries, and then one sweep finds them for less than noting each would cost.
    sweep = hits > end_row - oldest
    count = np.uint64(0)
    for k in range(len(terms)):
        start, end, value = (
            np.uint64(segments[terms[k], START]),
            np.uint64(segments[terms[k], END]),
            values[k],
        )
        if sweep:
            for place in range(start, end):
                evidence[np.uint32(all_rows[place])] += all_weights[place] * value
        else:
            for place in range(start, end):
                row = np.uint32(all_rows[place])
                matched[count] = row
                count += np.uint64(evidence[row] == 0)
                evidence[row] += all_weights[place] * value
    if sweep:
        for live in range(np.uint64(oldest), np.uint64(end_row)):
            matched[count] = live
            count += np.uint64(evidence[live] > 0)
    return matched[:count]


@kernel
def _roomy(size: int) -> int:
    return 2 * size + 2


@kernel
def _move(segment: Ints, rows: Ints, weights: Floats, new_rows: Ints, new_weights: Floats, place: int) -> int:
    """Copy a segment to `place`, with room to grow, and return where that room ends."""
    size = segment[END] - segment[START]
    for k in range(size):
        new_rows[place + k], new_weights[place + k] = rows[segment[START] + k], weights[segment[START] + k]
    segment[START], segment[END], segment[LIMIT] = place, place + size, place + _roomy(size)
    return segment[LIMIT]


@kernel
def _repacked(index: QueryIndex, oldest: int, spare: int) -> QueryIndex:
    segments, rows, weights, used = index
    needed = 0
    for term in range(len(segments)):
        while segments[term, START] < segments[term, END] and rows[segments[term, START]] < oldest:
            segments[term, START] += 1
        if segments[term, START] == segments[term, END]:
            segments[term, LIMIT] = segments[term, END]
        else:
            needed += _roomy(segments[term, END] - segments[term, START])
    size = 3 * needed + len(segments) + spare  # enough that walking the vocabulary is rare
    new_rows, new_weights = np.zeros(size, np.int32), np.empty(size)
    used[0] = 0
    for term in range(len(segments)):
        if segments[term, START] < segments[term, END]:
            used[0] = _move(segments[term], rows, weights, new_rows, new_weights, used[0])
        else:
            segments[term, START] = segments[term, END] = segments[term, LIMIT] = 0
    return QueryIndex(segments, new_rows, new_weights, used)
