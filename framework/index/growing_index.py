"""An inverted index that grows as stories arrive: for each term, a list of (row, weight).

Where rows are added in rising order, those before the oldest live one are dropped when their list is next
visited, so that a window costs nothing to keep.
"""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.index.growing_lists import END, START, Lists, with_space


class Accumulators(NamedTuple):
    """Working space for `match`: each row's dot product with the latest story, and the rows that have one."""

    values: Floats
    rows: Ints
    found: Ints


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
        place = last = segments[term, END] - 1
        while rows[place] != row:
            place -= 1
        rows[place], values[place] = rows[last], values[last]
        segments[term, END] = last


@kernel
def match(index: Lists, terms: Ints, values: Floats, oldest: int, end_row: int, matches: Accumulators) -> Ints:
    """Put each live row's dot product with a story in `matches.values`, and list the rows that share a term."""
    evidence, matched, last_count = matches
    for earlier in matched[: last_count[0]]:
        evidence[earlier] = 0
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
    last_count[0] = count
    return matched[:count]
