"""An inverted index over analysed stories, shared by all the topics that are tracked in them."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel


class Postings(NamedTuple):
    """Term t is in the stories `rows[indptr[t]:indptr[t + 1]]`, in rising order, with those `values`."""

    indptr: Ints
    rows: Ints
    values: Floats


def invert(indptr: Ints, terms: Ints, values: Floats) -> Postings:
    rows, by_term = np.empty(len(terms), np.uint32), np.empty(len(terms))
    return Postings(_invert(indptr, terms, values, rows, by_term), rows, by_term)


@kernel
def _invert(indptr: Ints, terms: Ints, values: Floats, rows: Ints, by_term: Floats) -> Ints:
    limit = 0
    for term in terms:
        limit = max(limit, term + 1)
    cursors = np.zeros(limit + 2, np.int64)
    for term in terms:
        cursors[term + 2] += 1
    for term in range(limit):
        cursors[term + 2] += cursors[term + 1]
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            place = cursors[terms[entry] + 1]
            rows[place], by_term[place] = row, values[entry]
            cursors[terms[entry] + 1] = place + 1
    return cursors[:-1]


@kernel
def places(postings: Postings, term: int, first_row: int, end_row: int) -> tuple[int, int]:
    """Where the postings of a term within a range of rows start and end."""
    if term + 1 >= len(postings.indptr):
        return 0, 0
    end = postings.indptr[term + 1]
    start = _first_at_least(postings.rows, postings.indptr[term], end, first_row)
    return start, _first_at_least(postings.rows, start, end, end_row)


@kernel
def _first_at_least(rows: Ints, low: int, high: int, row: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if rows[middle] < row:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def dot(postings: Postings, terms: Ints, weights: Floats, first_row: int, end_row: int) -> Floats:
    """The dot product of a sparse vector with each row of a range."""
    sums = np.zeros(end_row - first_row)
    for k in range(len(terms)):
        start, end = places(postings, terms[k], first_row, end_row)
        rows, values, weight = postings.rows[start:end], postings.values[start:end], weights[k]
        for place in range(len(rows)):
            sums[np.uint64(rows[place] - first_row)] += weight * values[place]
    return sums
