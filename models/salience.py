"""The story vectors of `contrast` and `nearest-event`, which stress what an event is known by."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.interfaces import Block, Bools, Floats, Ints, kernel

GRID = 2.0**20
"""Weights are multiples of 1 / GRID, so that their sums are exact and a story can be taken out of one again."""
_IDF_POWER = 1.2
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

        weight = (1 + log t) * idf^1.2 * ((cf + 1) / (df + 1))^burstiness * (1 + name_weight, for a name)

    The third factor favours terms that are repeated in the stories that use them at all, as subjects are.
    """

    name_weight: float
    burstiness: float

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
    weights: Floats,
) -> None:
    one = np.float32(1)
    for story in range(len(indptr) - 1):
        entries = range(np.uint64(indptr[story]), np.uint64(indptr[story + 1]))
        stories, squares = totals[story, 0] + 0.5, 0.0
        for k in entries:
            idf, repeats = np.log(np.float32(stories / max(df[k], 1))), np.float32(cf[k] + 1) / np.float32(df[k] + 1)
            weight = np.exp(
                np.float32(_IDF_POWER) * np.log(max(idf, np.float32(_LEAST_IDF)))
                + np.float32(burstiness) * np.log(repeats)
            )
            weights[k] = weight * (one + np.log(np.float32(counts[k]))) * (1 + name_weight * names[k])
            squares += np.float64(weights[k]) ** 2
        for k in entries:
            weights[k] = np.ceil(weights[k] * (GRID / np.sqrt(squares))) / GRID
