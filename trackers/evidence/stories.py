"""What the tracker reads of a story. None of it depends on the topic, so it is made once for all."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.interfaces import Block, Floats, Ints, kernel
from tdtlab.models.salience import LEAD_TERMS, Salience, Vectors
from tdtlab.models.surroundings import note

HEADLINE_TERMS = 10
"""How many of its first distinct terms stand for a story's headline."""
_EARLY_TERMS = 8


class Emphasis(NamedTuple):
    """For each entry, how much its story stresses the term."""

    prominence: Floats
    """From 0 to 1, by its count, its place and its capital. It has no idf, so it holds however common a topic gets."""
    leads: Floats
    """The story's vector cut to its lead, at length 1 again."""


class Stories(NamedTuple):
    """Story i is row `rows[i]` of the other fields."""

    rows: Ints
    vectors: Vectors
    emphasis: Emphasis
    name_shares: Floats
    """The share of the vector's squared length that is on names."""
    numbers: Ints
    days: Floats
    """Empty on an undated stream."""
    ordinariness: Floats
    neighbour_ages: Ints
    neighbour_cosines: Floats
    embeddings: Floats
    headline_terms: int
    """`HEADLINE_TERMS`, or 0 for counts, which have no order."""


@dataclass(frozen=True)
class Emphasised:
    """Derives the `vectors`, `emphasis` and `name_shares` of `Stories`."""

    salience: Salience

    def __call__(self, stories: Block) -> tuple[Vectors, Emphasis, Floats]:
        vectors, _ = stories.shared(self.salience)
        emphasis = Emphasis(*np.zeros((2, len(vectors.terms)), np.float32))
        return vectors, emphasis, _emphasise(vectors, stories.counts, stories.has_text, emphasis)


@dataclass(frozen=True)
class Gathered:
    """Derives all of `Stories`, with the notes that `Surroundings` made under a label."""

    salience: Salience
    label: str

    def __call__(self, stories: Block) -> Stories:
        emphasised, rows = stories.shared(Emphasised(self.salience))
        days = read_only(np.zeros(0)) if stories.days is None else stories.days
        ordinariness, ages, cosines, embeddings = (
            note(stories, name, self.label) for name in ("ordinariness", "ages", "cosines", "embedding")
        )
        headline_terms = HEADLINE_TERMS if stories.has_text else 0
        return Stories(
            rows, *emphasised, stories.numbers, days, ordinariness, ages, cosines, embeddings, headline_terms
        )


@kernel
def _emphasise(vectors: Vectors, counts: Ints, has_text: bool, emphasis: Emphasis) -> Floats:
    indptr, _, weights, is_name = vectors
    prominence, leads = emphasis
    name_shares = np.zeros(len(indptr) - 1)
    for story in range(len(name_shares)):
        entries = range(np.uint64(indptr[story]), np.uint64(indptr[story + 1]))
        highest = lead_squares = 0.0
        for k in entries:
            rank = np.int64(k) - indptr[story] if has_text else 0
            early = 1 + 3 / (1 + (rank / _EARLY_TERMS) ** 2)
            repeated = 1 + np.log(counts[k]) if counts[k] > 1 else 1.0
            prominence[k] = early * repeated * (1 + 0.3 * is_name[k])
            leads[k] = weights[k] * (rank < LEAD_TERMS)
            highest = max(highest, prominence[k])
            lead_squares += leads[k] ** 2
            name_shares[story] += weights[k] ** 2 * is_name[k]
        for k in entries:
            prominence[k] = np.sqrt(prominence[k] / highest)
            leads[k] /= np.sqrt(lead_squares)
    return name_shares
