"""The story vectors of tdtlab's own methods, which stress what an event is known by."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.interfaces import Block, Bools, Floats, Ints, kernel

GRID = 2.0**20
"""Weights are multiples of 1 / GRID, so that their sums are exact and a story can be taken out of one again."""
LEAD_TERMS = 20
"""How many of its first distinct terms are a story's lead."""
_LEAST_IDF = 1e-4  # keeps its logarithm finite


class Vectors(NamedTuple):
    """Unit vectors in CSR form."""

    indptr: Ints
    terms: Ints
    weights: Floats
    names: Bools


@dataclass(frozen=True)
class Salience:
    """Weights the terms of stories, and scales each story's vector to length 1.

        weight = (1 + log t) * idf^idf_power * ((cf + 1) / (df + 1))^burstiness * (1 + name_weight, for a name)
                 * (1 + lead_weight / (1 + rank in the story / 20))

    The third factor favours terms that are repeated in the stories that use them at all, as subjects are.
    """

    name_weight: float
    burstiness: float
    idf_power: float = 1.2
    lead_weight: float = 0.0

    def __call__(self, stories: Block) -> Vectors:
        weights = np.empty(len(stories.terms), np.float32)
        _weigh(
            stories.indptr,
            stories.counts,
            stories.names,
            stories.df,
            stories.cf,
            stories.totals,
            self.name_weight,
            self.burstiness,
            self.idf_power,
            self.lead_weight if stories.has_text else 0.0,
            weights,
        )
        return Vectors(stories.indptr, stories.terms, read_only(weights), stories.names)


@kernel
def _weigh(
    indptr: Ints,
    counts: Ints,
    names: Bools,
    df: Ints,
    cf: Ints,
    totals: Ints,
    name_weight: float,
    burstiness: float,
    idf_power: float,
    lead_weight: float,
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
            squares += np.float64(weights[k]) ** 2
        for k in entries:
            weights[k] = np.ceil(weights[k] * (GRID / np.sqrt(squares))) / GRID
