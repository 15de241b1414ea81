"""How each story relates to the recent stream: how ordinary it is, its nearest neighbours, and its embedding."""

from typing import Any

import numpy as np

from tdtlab.arrays import grown
from tdtlab.index.growing_index import (
    Accumulators,
    Lists,
    empty_lists,
    new_accumulators,
    shift_rows,
)
from tdtlab.interfaces import Block, Encoder, Floats, Ints, kernel
from tdtlab.models.neighbours import add_neighbour, find_neighbours
from tdtlab.models.salience import GRID, Salience, Vectors
from tdtlab.text.context import Context
from tdtlab.text.weighting import dense_dot

REACH = 4000
"""How many stories back a neighbour may be."""
_HALF_LIFE = 300  # stories
_PRIOR_STORIES = 5
_PRIOR_EMBEDDINGS = 20


def note(stories: Block, name: str, label: str) -> np.ndarray:
    """One of the notes that `Surroundings` made under a label."""
    return stories.context(name + label)


class Surroundings(Context):
    """Notes `ordinariness`, a story's mean cosine to the recent ones; `embedding`, which has no columns without an
    encoder; and, if asked, the `ages` and `cosines` of its nearest earlier `neighbours`, and whether it
    `arrived` in the stream, and so can be one itself.
    """

    def __init__(self, label: str, salience: Salience, encoder: Encoder | None, *, neighbours: int) -> None:
        self._label, self._salience, self._encoder, self._neighbours = label, salience, encoder, neighbours
        self._recent, self._scale = np.zeros(0), np.array([1.0, 0.0])
        self._index, self._accumulators, self._rows = empty_lists(), new_accumulators(0), 0
        self._embedding_sum, self._embedded = np.zeros(0), 0

    @property
    def key(self) -> str:
        return f"surroundings{self._label} {self._encoder.digest if self._encoder else None}"

    def observe(self, stories: Block, *, arriving: bool) -> dict[str, Any]:
        vectors, _ = stories.shared(self._salience)
        self._recent = grown(self._recent, stories.term_limit)
        notes = {
            "ordinariness": _ordinariness(vectors, self._recent, self._scale, arriving),
            "embedding": self._embed(stories, arriving),
        }
        shape = len(stories), self._neighbours
        ages, cosines = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        if self._neighbours and arriving:
            if self._rows + len(stories) > len(self._accumulators.values):
                shift_rows(self._index, max(0, self._rows - REACH))
                self._rows, self._accumulators = min(self._rows, REACH), new_accumulators(4 * REACH + len(stories))
            index = self._index.with_keys(stories.term_limit)
            self._index = _nearest(vectors, stories.term_order, index, self._accumulators, self._rows, ages, cosines)
            self._rows += len(stories)
        if self._neighbours:
            notes |= {"ages": ages, "cosines": cosines, "arrived": np.full(len(stories), arriving)}
        return {name + self._label: values for name, values in notes.items()}

    def _embed(self, stories: Block, arriving: bool) -> Floats:
        """Embeddings less the mean of the stream so far, which takes out what all news has in common."""
        if self._encoder is None:
            return np.zeros((len(stories), 0), np.float32)
        embeddings = np.array(self._encoder.embed_stories(stories), float)
        self._embedding_sum = grown(self._embedding_sum, embeddings.shape[1])
        for embedding, length in zip(embeddings, stories.lengths, strict=True):
            if arriving and length:
                self._embedding_sum, self._embedded = self._embedding_sum + embedding, self._embedded + 1
            embedding -= self._embedding_sum / (self._embedded + _PRIOR_EMBEDDINGS)
            embedding *= 1 / (np.sqrt(np.sum(embedding**2)) or 1) if length else 0
        return (np.rint(embeddings * GRID) / GRID).astype(np.float32)


@kernel
def _ordinariness(vectors: Vectors, recent: Floats, scale: Floats, arriving: bool) -> Floats:
    """Each story's mean cosine to the recent ones, whose weighted sum is `recent`.

    Rather than decay every term of the sum, each story is added with a larger weight than the last. `scale` holds the
    next weight and the total so far.
    """
    indptr, terms, weights, _ = vectors
    ordinariness, growth = np.zeros(len(indptr) - 1), 2 ** (1 / _HALF_LIFE)
    for story in range(len(ordinariness)):
        weight, total, dot = scale[0], scale[1], 0.0
        for entry in range(indptr[story], indptr[story + 1]):
            dot += recent[terms[entry]] * weights[entry]
            recent[terms[entry]] += weight * weights[entry] * arriving
        ordinariness[story] = dot / (total + _PRIOR_STORIES * weight)
        if arriving:
            scale[0], scale[1] = weight * growth, total + weight
            if weight > 2.0**100:  # rescale before it overflows; a power of two loses no bits
                recent *= 2.0**-100
                scale *= 2.0**-100
    return ordinariness


@kernel
def _nearest(
    vectors: Vectors,
    term_order: Ints,
    index: Lists,
    accumulators: Accumulators,
    first_row: int,
    ages: Ints,
    cosines: Floats,
) -> Lists:
    """Fill in the `ages` and `cosines` of each story's nearest earlier stories, and add it to the index."""
    for story in range(len(ages)):
        row, entries = first_row + story, slice(vectors.indptr[story], vectors.indptr[story + 1])
        terms, weights, oldest = vectors.terms[entries], vectors.weights[entries], max(0, row - REACH)
        find_neighbours(index, terms, weights, oldest, row, accumulators, ages[story], cosines[story])
        index = add_neighbour(index, terms, weights, term_order[entries], oldest, row)
    return index


@kernel
def dense_similarity(embedding: Floats, summed: Floats) -> float:
    """The squared cosine, which is on about the scale of a cosine of terms."""
    return max(0.0, dense_dot(embedding, summed)) ** 2 / (dense_dot(summed, summed) + 1e-9)
