"""A story's nearest earlier stories, found through an index of each one's heaviest terms."""

import numpy as np

from tdtlab.index.growing_index import Accumulators, Lists, add_postings, match
from tdtlab.index.top_k import lowest
from tdtlab.interfaces import Floats, Ints, kernel
from tdtlab.models.salience import GRID

_INDEXED_TERMS = 40


@kernel
def find_neighbours(
    index: Lists,
    terms: Ints,
    weights: Floats,
    oldest: int,
    row: int,
    accumulators: Accumulators,
    ages: Ints,
    cosines: Floats,
) -> None:
    """Fill the zeroed `ages` and `cosines` for the story at `row`, nearest first. Of equals the later comes first."""
    values, count, furthest = accumulators.values, len(ages), np.float32(0)
    # Latest first, or in a flood of copies each would push all the others down.
    for earlier in match(index, terms, weights, oldest, row, accumulators)[::-1]:
        cosine = np.float32(values[earlier])
        if cosine < furthest:
            continue
        age, rank = row - earlier, count
        while rank and (cosine > cosines[rank - 1] or (cosine == cosines[rank - 1] and age < ages[rank - 1])):
            rank -= 1
            if rank + 1 < count:
                ages[rank + 1], cosines[rank + 1] = ages[rank], cosines[rank]
        if rank < count:
            ages[rank], cosines[rank] = age, cosine
            furthest = cosines[count - 1]


@kernel
def add_neighbour(index: Lists, terms: Ints, weights: Floats, term_order: Ints, oldest: int, row: int) -> Lists:
    """Index a story's heaviest terms, and return the index, whose arrays may have been replaced."""
    heaviest = lowest((weights * -GRID).astype(np.int64), term_order.astype(np.int64), _INDEXED_TERMS)
    return add_postings(index, row, terms[heaviest], weights[heaviest], oldest)
