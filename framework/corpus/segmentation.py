"""Automatic story boundaries: the units that a method sees, and NIST's majority mapping back onto stories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, offsets, rows_of, spans

NO_OUTPUT = -9e99
"""NIST's score for a story that no unit covers."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Story i shares `overlap[k]` tokens with unit `unit[k]`, for k in `indptr[i]:indptr[i + 1]`."""

    indptr: Ints
    unit: Ints
    overlap: Floats

    @classmethod
    def of(cls, story_spans: Floats, unit_spans: Floats) -> Self:
        """Find the overlaps of spans, which are rows of half-open (start, end). Units are in order and disjoint."""
        first = np.searchsorted(unit_spans[:, 1], story_spans[:, 0], "right")
        counts = np.maximum(np.searchsorted(unit_spans[:, 0], story_spans[:, 1]) - first, 0)
        unit, story = spans(first, counts), np.repeat(np.arange(len(counts)), counts)
        overlap = np.minimum(unit_spans[unit, 1], story_spans[story, 1]) - np.maximum(
            unit_spans[unit, 0], story_spans[story, 0]
        )
        kept = overlap > 0
        return cls(offsets(np.bincount(story[kept], minlength=len(counts))), unit[kept], overlap[kept].astype(float))

    def take(self, rows: Ints) -> tuple[Segmentation, Ints]:
        """Return the segmentation of some of the stories, and the units that cover them."""
        sizes = np.diff(self.indptr)[rows]
        entries = spans(self.indptr[rows], sizes)
        kept, unit = np.unique(self.unit[entries], return_inverse=True)
        return Segmentation(offsets(sizes), unit, self.overlap[entries]), kept

    def first_unit(self, story: int) -> int:
        """Return the first unit that covers this story or a later one."""
        later = self.unit[self.indptr[story] :]
        return int(later[0]) if len(later) else int(self.unit.max(initial=-1)) + 1

    def decisions(self, scores: Floats, accepted: Bools, first_story: int | None = None) -> tuple[Floats, Bools]:
        """Give each story the mean score by overlap, and YES if accepted units cover half of it or more.

        With `first_story`, the arguments start at its first unit, and the results at that story.
        """
        first_unit, first_story = (0, 0) if first_story is None else (self.first_unit(first_story), first_story)
        sizes = np.diff(self.indptr[first_story:])
        story, entries = np.repeat(np.arange(len(sizes)), sizes), slice(self.indptr[first_story], None)
        unit, overlap = self.unit[entries] - first_unit, self.overlap[entries]
        length = np.bincount(story, overlap, len(sizes))
        mean = np.bincount(story, overlap / length[story] * scores[unit], len(sizes))
        covered = np.bincount(story, overlap * accepted[unit], len(sizes))
        return np.where(length > 0, mean, NO_OUTPUT), (length > 0) & (2 * covered >= length)

    def clusters(self, clusters: Ints, scores: Floats, accepted: Bools) -> Ints:
        """Give each story the cluster that covers most of it, and of equals the one with the larger scores.

        It has none (-1) if more of that cluster's part is rejected than accepted.
        """
        assigned = np.full(len(self.indptr) - 1, -1)
        story = rows_of(self.indptr)
        pairs, which = np.unique(np.stack([story, clusters[self.unit]], axis=1), axis=0, return_inverse=True)
        size, score, yes = (
            np.bincount(which.ravel(), self.overlap * weight, len(pairs))
            for weight in (1, scores[self.unit], accepted[self.unit])
        )
        order = np.lexsort((-score, -size, pairs[:, 0]))
        best = order[np.unique(pairs[order, 0], return_index=True)[1]]
        assigned[pairs[best, 0]] = np.where(2 * yes[best] >= size[best], pairs[best, 1], -1)
        return assigned


def join_segmentations(parts: Sequence[tuple[Segmentation | None, int]]) -> Segmentation:
    """Join those of consecutive corpora, each with its number of units. Where there is none, a story is a unit."""
    filled = [part or Segmentation(np.arange(units + 1), np.arange(units), np.ones(units)) for part, units in parts]
    first_units = offsets([units for _, units in parts])
    return Segmentation(
        offsets(np.concatenate([np.diff(part.indptr) for part in filled])),
        np.concatenate([part.unit + first for part, first in zip(filled, first_units, strict=False)]),
        np.concatenate([part.overlap for part in filled]),
    )
