"""The story vectors of tdtlab's own methods, which stress what an event is known by."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.compiled import borrowing_kernel
from tdtlab.interfaces import Block, Floats, Ints, kernel

GRID = 2.0**20
"""Weights are multiples of 1 / GRID, so that their sums are exact and a story can be taken out of one again."""
LEAD_TERMS = 20
"""How many of its first distinct terms are a story's lead."""
_LEAST_IDF = 1e-4  # keeps its logarithm finite
_PHRASE_STORIES, _PHRASE_SLACK = 8, 0.2


class Vectors(NamedTuple):
    """Unit vectors in CSR form."""

    indptr: Ints
    terms: Ints
    weights: Floats
    names: Ints
    """1 for a name. Multiplying by a bool would compile to a branch, which is often mispredicted."""


@dataclass(frozen=True)
class Salience:
    """Weights the terms of stories, and scales each story's vector to length 1.

        weight = (1 + log t) * idf^idf_power * ((cf + 1) / (df + 1))^burstiness * (1 + name_weight, for a name)
                 * (1 + lead_weight / (1 + rank in the story / 20))

    The third factor favours terms that are repeated in the stories that use them at all, as subjects are.
    With `discounts_phrases`, the terms of a stock phrase, such as a photo credit, share the weight of two.
    """

    name_weight: float
    burstiness: float
    idf_power: float = 1.2
    lead_weight: float = 0.0
    discounts_phrases: bool = False

    def __call__(self, stories: Block) -> Vectors:
        weights, names = np.empty(len(stories.terms), np.float32), stories.names.view(np.uint8)
        _weigh(
            stories.indptr,
            stories.counts,
            names,
            stories.df,
            stories.cf,
            stories.totals,
            self.name_weight,
            self.burstiness,
            self.idf_power,
            self.lead_weight if stories.has_text else 0.0,
            self.discounts_phrases and stories.has_text,
            weights,
        )
        return Vectors(stories.indptr, stories.terms, read_only(weights), names)


@kernel
def _weigh(
    indptr: Ints,
    counts: Ints,
    names: Ints,
    df: Ints,
    cf: Ints,
    totals: Ints,
    name_weight: float,
    burstiness: float,
    idf_power: float,
    lead_weight: float,
    discounts_phrases: bool,
    weights: Floats,
) -> None:
    one = np.float32(1)
    for story in range(len(indptr) - 1):
        entries = range(np.uint64(indptr[story]), np.uint64(indptr[story + 1]))
        stories, squares = totals[story, 0] + 0.5, 0.0
        for k in entries:
            idf, repeats = np.log(np.float32(stories / max(df[k], 1))), np.float32(cf[k] + 1) / np.float32(df[k] + 1)
            weight = np.exp(
                np.float32(idf_power) * np.log(max(idf, np.float32(_LEAST_IDF)))
                + np.float32(burstiness) * np.log(repeats)
            )
            weights[k] = weight * (one + np.log(np.float32(counts[k]))) * (1 + name_weight * names[k])
            if lead_weight:
                weights[k] *= 1 + lead_weight / (1 + (np.int64(k) - indptr[story]) / LEAD_TERMS)
        if discounts_phrases:
            _discount_phrases(df, weights, indptr[story], indptr[story + 1])
        for k in entries:
            squares += np.float64(weights[k]) ** 2
        for k in entries:
            weights[k] = np.ceil(weights[k] * (GRID / np.sqrt(squares))) / GRID


@borrowing_kernel
def _discount_phrases(df: Ints, weights: Floats, start: int, end: int) -> None:
    """Terms that always come together are in the same number of stories, so a stock phrase is a run of like df."""
    while start < end:
        stop = start + 1
        while stop < end and df[start] >= _PHRASE_STORIES and abs(df[stop] - df[start]) <= _PHRASE_SLACK * df[start]:
            stop += 1
        if stop - start > 2:
            for k in range(start, stop):
                weights[k] *= 2 / (stop - start)
        start = stop
