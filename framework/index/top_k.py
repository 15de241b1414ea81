"""Choosing the k lowest items inside a compiled loop."""

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.compiled import kernel


@kernel
def lowest(rank: Ints, tie_break: Ints, size: int) -> Bools:
    """Mark the `size` items of lowest rank, and among equals those of lowest (distinct) tie-break."""
    chosen = np.ones(len(rank), np.bool_)
    if len(rank) > size:
        cut = _kth_lowest(rank, size)
        tied, tie_count, still_needed = np.empty(len(rank), np.int64), 0, size
        for k in range(len(rank)):
            tied[tie_count] = tie_break[k]
            tie_count += rank[k] == cut
            still_needed -= rank[k] < cut
        last = _kth_lowest(tied[:tie_count], still_needed) if tie_count else 0  # the cut may lie between ranks
        for k in range(len(rank)):
            chosen[k] = (rank[k] < cut) | ((rank[k] == cut) & (tie_break[k] <= last))
    return chosen


@kernel
def _kth_lowest(values: Ints, k: int) -> int:
    """A bound with the k lowest values at or under it. Bisection vectorises, and beats sorting here."""
    low = high = values[0]
    for value in values:
        low, high = min(low, value), max(high, value)
    while low < high:
        middle = low + (high - low) // 2
        count = 0
        for item in range(len(values)):
            count += values[item] <= middle
        if count == k:
            return middle
        low, high = (low, middle) if count > k else (middle + 1, high)
    return low
