"""Inquery's beliefs and its clock, which UMass's trackers and detectors share.

The belief that a story is about a term is `0.4 + 0.6 * tf * idf`, where

    tf  = t / (t + 0.5 + 1.5 * dl / avg_dl)
    idf = log((C + 0.5) / df) / log(C + 1)

A term that the story lacks has belief 0.4. We work with *evidence*, the belief less 0.4, which is zero
for such terms: sums over it are sparse, and an inverted index gives them exactly.
"""

from typing import Literal

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.interfaces import Block, Floats, Need
from tdtlab.text.weighting import scaled_idf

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
