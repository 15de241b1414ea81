"""How much some stories were covered: their volume over time, and their outlets."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.news.archive import Archive

Volume = Sequence[tuple[float, int]]
"""Moments, each with how many stories came at about that time."""


def volume_of(archive: Archive, numbers: Ints, earlier: Volume = (), most: int = 120) -> Volume:
    """Count stories by the day. If that gives more than `most` points, by two days, four, and so on."""
    if not len(numbers) and not earlier:
        return []
    moments = np.concatenate([[moment for moment, _ in earlier], archive.moments[numbers]])
    counts = np.concatenate([[count for _, count in earlier], np.ones(len(numbers))])
    step = 1
    while len(starts := np.unique(moments // step)) > most:
        step *= 2
    bins = np.searchsorted(starts, moments // step)
    totals = np.bincount(bins, counts)
    centres = np.bincount(bins, counts * np.floor(moments)) // totals
    return list(zip(centres.tolist(), totals.astype(int).tolist(), strict=True))


def outlets_of(archive: Archive, numbers: Ints, earlier: Mapping[str, int]) -> dict[str, int]:
    """How many stories each outlet has, the most first."""
    counts = Counter(earlier)
    counts.update(filter(None, map(archive.outlet, numbers.tolist())))
    return dict(counts.most_common())
