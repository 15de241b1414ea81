"""An inverted index over analysed stories, shared by all the topics that are tracked in them."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel


class Postings(NamedTuple):
    """`terms[k]` is in the stories `rows[indptr[k]:indptr[k + 1]]`, with those `values`. Terms and rows rise."""

    terms: Ints
    indptr: Ints
    rows: Ints
    values: Floats


def invert(indptr: Ints, terms: Ints, values: Floats) -> Postings:
    """Turn entries by story into entries by term."""
    rows, by_term = np.empty(len(terms), np.uint32), np.empty(len(terms))
    bounds = _invert(indptr, terms, values, rows, by_term)
    present = np.flatnonzero(bounds[1:] > bounds[:-1])
    return Postings(present, np.append(bounds[present], len(terms)), rows, by_term)


@kernel
def _invert(indptr: Ints, terms: Ints, values: Floats, rows: Ints, by_term: Floats) -> Ints:
    """Fill `rows` and `by_term` by a counting sort, and return where each term's postings start."""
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
            posting = cursors[terms[entry] + 1]
            rows[posting], by_term[posting] = row, values[entry]
            cursors[terms[entry] + 1] = posting + 1
    return cursors[:-1]


@kernel
def postings_range(postings: Postings, term: int, first_row: int, end_row: int) -> tuple[int, int]:
    """Where the postings of a term within a range of rows start and end."""
    k = _count_under(postings.terms, term)
    if k == len(postings.terms) or postings.terms[k] != term:
        return 0, 0
    start = postings.indptr[k]
    rows = postings.rows[start : postings.indptr[k + 1]]
    return start + _count_under(rows, first_row), start + _count_under(rows, end_row)


@kernel
def _count_under(rising: Ints, bound: int) -> int:
    """As `np.searchsorted`, for which Numba would import SciPy's linear algebra at every start."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rising[middle] < bound else (low, middle)
    return low


@kernel
def dot(postings: Postings, terms: Ints, weights: Floats, first_row: int, end_row: int) -> Floats:
    """The dot product of a sparse vector with each row of a range."""
    sums = np.zeros(end_row - first_row)
    for k in range(len(terms)):
        start, end = postings_range(postings, terms[k], first_row, end_row)
        rows, values, weight = postings.rows[start:end], postings.values[start:end], weights[k]
        for posting in range(len(rows)):
            sums[np.uint64(rows[posting] - first_row)] += weight * values[posting]
    return sums


@kernel
def count_pairs(positions: Postings, pairs: Ints, runs: Ints, counts: Ints) -> None:
    """Count Inquery's #UWn(a b) for rows (a, b, n) of `pairs`: both words within n positions, in any order.

    No occurrence is used twice. `runs` are ranges of rows, and `counts` has a column for each row in them.
    """
    rows, at = positions.rows, positions.values
    for pair in range(len(pairs)):
        column = 0
        for run in range(len(runs)):
            first_row, end_row = runs[run, 0], runs[run, 1]
            a, a_end = postings_range(positions, pairs[pair, 0], first_row, end_row)
            b, b_end = postings_range(positions, pairs[pair, 1], first_row, end_row)
            while a < a_end and b < b_end:
                if rows[a] == rows[b] and abs(at[a] - at[b]) < pairs[pair, 2]:
                    counts[pair, column + rows[a] - first_row] += 1
                    a, b = a + 1, b + 1
                elif at[a] < at[b]:
                    a += 1
                else:
                    b += 1
            column += end_row - first_row
