"""Inquery's #WSUM queries, made from the most frequent terms of some stories.

Terms are ranked by count. Ties go to the rarer term in the corpus, and then to the one seen first.
"""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import offsets
from tdtlab.index.top_k import lowest
from tdtlab.interfaces import Block, Bools, Floats, Ints, kernel
from tdtlab.models.inquery import inquery_tf
from tdtlab.text.block import Weighting
from tdtlab.text.weighting import distinct_terms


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
    def of(cls, stories: Block, earlier: "TopicTerms | None" = None) -> "TopicTerms":
        new = cls(
            stories.terms.astype(np.int64),
            stories.counts.astype(float),
            stories.weights(inquery_tf),
            np.ones(len(stories.terms)),
            stories.df,
            stories.term_order,
        )
        both = cls._make(map(np.concatenate, zip(earlier, new, strict=True))) if earlier else new
        firsts, which = distinct_terms(both.terms, both.order)
        terms = both.terms[firsts]
        df = np.zeros(len(terms), np.int32)
        np.maximum.at(df, which, both.df)
        counts, tf, holders = (np.bincount(which, values, len(terms)).astype(float) for values in both[1:4])
        return cls(terms, counts, tf, holders, df, both.order[firsts])

    def ranked(self, merit: Floats, size: int) -> Ints:
        """The positions of the best terms, best first."""
        contenders = np.flatnonzero(merit >= np.sort(merit)[-size]) if len(merit) > size else np.arange(len(merit))
        return contenders[np.lexsort((np.maximum(self.df[contenders], 1), -merit[contenders]))[:size]]


def story_queries(stories: Block, size: int, evidence: Weighting) -> StoryQueries:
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
        place = queries.indptr[story]
        for entry in range(start, end):
            if chosen[entry - start]:
                queries.terms[place], queries.weights[place] = terms[entry], tf[entry] / total
                queries.self_evidence[story] += queries.weights[place] * evidence[entry]
                place += 1


@kernel
def _most_frequent(terms: Ints, counts: Ints, df: Ints, size: int) -> Bools:
    rank, tie_break = np.empty(len(terms), np.int64), np.empty(len(terms), np.int64)
    for k in range(len(terms)):
        rank[k], tie_break[k] = -counts[k], max(df[k], 1) << 32 | terms[k]
    return lowest(rank, tie_break, size)
