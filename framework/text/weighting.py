"""General term weightings, each of which gives a weight for every entry of a block, and sums of sparse vectors."""

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel, reordering_kernel
from tdtlab.text.block import Block


def term_counts(stories: Block) -> Floats:
    return stories.counts.astype(np.float64)


def scaled_idf(stories: Block) -> Floats:
    """`log((C + 0.5) / df) / log(C + 1)`, for a corpus of C stories."""
    idf = np.empty(len(stories.terms))
    _fill_idf(stories.indptr, stories.df, stories.totals, idf)
    return idf


def unit_tfidf(stories: Block) -> Floats:
    """`(1 + log t) * idf`, scaled so that each story's vector has length 1. It is a weighting for `Block.matrix`.

    Args:
        stories: The block whose entries are weighted.

    >>> tdtlab.analyse(["floods in Varn", "floods again"]).matrix(tdtlab.unit_tfidf).toarray().round(2).tolist()
    [[0.71, 0.71], [1.0, 0.0]]
    """
    weights = scaled_idf(stories)
    _scale_to_unit_length(stories.indptr, stories.counts, weights)
    return weights


def sum_by_term(stories: Block, values: np.ndarray) -> tuple[Ints, Floats]:
    """The distinct terms of a block in the order of their first use, and the sum of each one's entries."""
    return sum_entries(stories.terms, values, stories.term_order)


def sum_entries(terms: Ints, values: np.ndarray, order: Ints | None = None) -> tuple[Ints, Floats]:
    """A sparse vector from entries in which a term may come more than once. See `distinct_terms` for its order."""
    firsts, inverse = distinct_terms(terms, order)
    return terms[firsts].astype(np.int64), np.bincount(inverse, values, len(firsts)).astype(np.float64)


def distinct_terms(terms: Ints, order: Ints | None = None) -> tuple[Ints, Ints]:
    """The first entry of each distinct term, and for each entry which of those terms it has.

    Terms go by the `order` of their first entries, and otherwise as they come, but never by their numbers.
    """
    _, firsts, inverse = np.unique(terms, return_index=True, return_inverse=True)
    ranking = np.argsort(firsts) if order is None else np.lexsort((firsts, order[firsts]))
    ranks = np.empty_like(ranking)
    ranks[ranking] = np.arange(len(ranking))
    return firsts[ranking], ranks[inverse]


@kernel
def idf(df: int, corpus_size: int) -> float:
    """Inquery's scaled idf. A term that the corpus lacks counts as being in one story."""
    return np.log((corpus_size + 0.5) / max(df, 1)) / np.log(corpus_size + 1.0)


@kernel
def _fill_idf(indptr: Ints, df: Ints, totals: Ints, weights: Floats) -> None:
    for story in range(len(indptr) - 1):
        corpus_size = totals[story, 0]
        for entry in range(indptr[story], indptr[story + 1]):
            weights[entry] = idf(df[entry], corpus_size)


@kernel
def _scale_to_unit_length(indptr: Ints, counts: Ints, weights: Floats) -> None:
    log_tf = 1 + np.log(np.arange(1, 65))  # nearly every count is small, and a look-up beats a logarithm
    for story in range(len(indptr) - 1):
        squares = 0.0
        for entry in range(indptr[story], indptr[story + 1]):
            count = counts[entry]
            weights[entry] *= log_tf[count - 1] if count <= len(log_tf) else 1 + np.log(count)
            squares += weights[entry] ** 2
        for entry in range(indptr[story], indptr[story + 1]):
            weights[entry] /= np.sqrt(squares)


@reordering_kernel
def dense_dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for k in range(len(one)):
        total += one[k] * other[k]
    return total
