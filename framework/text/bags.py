"""Stories as integer terms in flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Ints, offsets

STOPPED = -1
"""Stands for a stop word in a sequence of terms, so that distances between words are kept."""


class Bags(NamedTuple):
    """Term counts in CSR form: story i has the entries `indptr[i]:indptr[i + 1]` of `terms` and `counts`.

    `names` marks the entries whose word has a capital wherever the story uses it. When word order is kept,
    `sequence` holds the terms as they were written, cut by `sequence_indptr`.
    """

    indptr: Ints
    terms: Ints
    counts: Ints
    names: Bools
    sequence_indptr: Ints | None = None
    sequence: Ints | None = None

    @property
    def term_limit(self) -> int:
        """One more than the highest term."""
        return int(self.terms.max()) + 1 if len(self.terms) else 0


def join_bags(parts: Sequence[Bags]) -> Bags:
    if len(parts) == 1:
        return parts[0]

    def joined(field: str) -> np.ndarray:
        return np.concatenate([getattr(part, field) for part in parts])

    def bounds(field: str) -> Ints:
        return offsets(np.concatenate([np.diff(getattr(part, field)) for part in parts]))

    bags = Bags(bounds("indptr"), joined("terms"), joined("counts"), joined("names"))
    return (
        bags
        if parts[0].sequence is None
        else bags._replace(sequence_indptr=bounds("sequence_indptr"), sequence=joined("sequence"))
    )
