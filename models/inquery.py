"""Inquery's beliefs, queries and clock, which UMass's trackers and detectors share.

The belief that a story is about a term is `0.4 + 0.6 * tf * idf`, where

    tf  = t / (t + 0.5 + 1.5 * dl / avg_dl)
    idf = log((C + 0.5) / df) / log(C + 1)

A term that the story lacks has belief 0.4. We work with *evidence*, the belief less 0.4, which is zero
for such terms: sums over it are sparse, and an inverted index gives them exactly.

A #WSUM query is made from the most frequent terms of some stories. Ties go to the rarer term in the corpus, and
then to the one seen first.
"""

from typing import Literal, NamedTuple

import numpy as np

from tdtlab.arrays import offsets, read_only
from tdtlab.index.top_k import lowest
from tdtlab.interfaces import Block, Bools, Floats, Ints, Need, kernel
from tdtlab.text.block import Weighting
from tdtlab.text.weighting import distinct_terms, scaled_idf

DEFAULT_BELIEF = 0.4
BETAS = (0, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01)
"""The values that are tried for beta, the rise of a threshold with time."""
TimeUnit = Literal["days", "stories"]


def inquery_tf(stories: Block) -> Floats:
    tf = np.repeat(length_penalty(stories), np.diff(stories.indptr))
    tf += stories.counts
    return np.divide(stories.counts, tf, out=tf)


def length_penalty(stories: Block) -> Floats:
    """Each story's `0.5 + 1.5 * dl / avg_dl`."""
    corpus_size, occurrences, _ = stories.totals.T
    return 0.5 + 1.5 * stories.lengths * corpus_size / np.maximum(occurrences, 1)


def inquery_evidence(stories: Block) -> Floats:
    evidence = scaled_idf(stories)
    evidence *= stories.weights(inquery_tf)
    evidence *= 1 - DEFAULT_BELIEF
    return evidence


def inquery_evidence_without_idf(stories: Block) -> Floats:
    return (1 - DEFAULT_BELIEF) * stories.weights(inquery_tf)


def times_in(unit: TimeUnit, stories: Block) -> Floats:
    """Each story's time. Counted in days, an undated stream stands still."""
    if unit == "stories":
        return read_only(stories.numbers.astype(float))
    return read_only(np.zeros(len(stories))) if stories.days is None else stories.days


def needs_of_beta(beta: float, unit: TimeUnit) -> dict[Need, str]:
    return {"times": "beta (with `clock: stories` it needs no times)"} if beta and unit == "days" else {}


class StoryQueries(NamedTuple):
    """A query for each story, in CSR form, and its evidence on the story that it was made from.

    A query's weights sum to 1, so their dot product with a story's evidence is the #WSUM belief less 0.4.
    """

    indptr: Ints
    terms: Ints
    weights: Floats
    self_evidence: Floats


class TopicTerms(NamedTuple):
    """Sums over a topic's stories, for each of their distinct terms."""

    terms: Ints
    counts: Floats
    tf: Floats
    stories: Floats
    df: Ints
    order: Ints

    @classmethod
    def of(cls, stories: Block, earlier: TopicTerms | None = None) -> TopicTerms:
        """Sum over some stories, and add the sums of `earlier` ones."""
        new = cls(
            stories.terms.astype(np.int64),
            stories.counts.astype(float),
            stories.weights(inquery_tf),
            np.ones(len(stories.terms)),
            stories.df,
            stories.term_order,
        )
        both = cls._make(map(np.concatenate, zip(earlier, new, strict=True))) if earlier else new
        firsts, inverse = distinct_terms(both.terms, both.order)
        terms = both.terms[firsts]
        df = np.zeros(len(terms), np.int32)
        np.maximum.at(df, inverse, both.df)
        counts, tf, holders = (
            np.bincount(inverse, values, len(terms)).astype(float) for values in (both.counts, both.tf, both.stories)
        )
        return cls(terms, counts, tf, holders, df, both.order[firsts])

    def ranked(self, merit: Floats, size: int) -> Ints:
        """The positions of the best terms, best first."""
        contenders = np.flatnonzero(merit >= np.sort(merit)[-size]) if len(merit) > size else np.arange(len(merit))
        return contenders[np.lexsort((np.maximum(self.df[contenders], 1), -merit[contenders]))[:size]]


def story_queries(stories: Block, size: int, evidence: Weighting) -> StoryQueries:
    """Make each story's query: its `size` most frequent terms, weighted by tf."""
    indptr = offsets(np.minimum(np.diff(stories.indptr), size))
    queries = StoryQueries(indptr, np.empty(indptr[-1], np.uint32), np.empty(indptr[-1]), np.zeros(len(stories)))
    tf, beliefs = stories.weights(inquery_tf), stories.weights(evidence)
    _fill_queries(stories.indptr, stories.terms, stories.counts, stories.df, tf, beliefs, size, queries)
    return queries


@kernel
def _fill_queries(
    indptr: Ints,
    terms: Ints,
    counts: Ints,
    df: Ints,
    tf: Floats,
    evidence: Floats,
    size: int,
    queries: StoryQueries,
) -> None:
    for story in range(len(indptr) - 1):
        start, end = indptr[story], indptr[story + 1]
        chosen = _most_frequent(terms[start:end], counts[start:end], df[start:end], size)
        total = 0.0
        for entry in range(start, end):
            total += tf[entry] * chosen[entry - start]
        position = queries.indptr[story]
        for entry in range(start, end):
            if chosen[entry - start]:
                queries.terms[position], queries.weights[position] = terms[entry], tf[entry] / total
                queries.self_evidence[story] += queries.weights[position] * evidence[entry]
                position += 1


@kernel
def _most_frequent(terms: Ints, counts: Ints, df: Ints, size: int) -> Bools:
    rank, tie_break = np.empty(len(terms), np.int64), np.empty(len(terms), np.int64)
    for k in range(len(terms)):
        rank[k], tie_break[k] = -counts[k], max(df[k], 1) << 32 | terms[k]
    return lowest(rank, tie_break, size)
