"""Names for the array types."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Array = TypeVar("_Array", bound=np.ndarray)


def read_only(array: _Array) -> _Array:
    """Lock an array that several methods or topics share."""
    array.flags.writeable = False
    return array


def grown(array: _Array, size: int, slack: float = 2) -> _Array:
    """The array, or a zero-padded copy if it has fewer than `size` rows. The slack keeps growth linear."""
    if len(array) >= size:
        return array
    larger: Any = np.zeros_like(array, shape=(max(size, int(slack * len(array))), *array.shape[1:]))
    larger[: len(array)] = array
    return larger


def offsets(sizes: Any) -> NDArray[np.int64]:
    """Where each of consecutive runs of these sizes starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:], dtype=np.int64)
    return bounds


def spans(starts: Ints, sizes: Ints) -> Ints:
    """The indices of several runs, joined: start, start + 1, ... for each."""
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def lowest_first(values: Floats, count: int) -> Ints:
    """The positions of the lowest values, the lowest first, and of equals the earliest."""
    bound = np.partition(values, count - 1)[count - 1] if len(values) > count else np.inf
    contenders = np.flatnonzero(values <= bound)
    return contenders[np.argsort(values[contenders], kind="stable")[:count]]


def evenly(values: np.ndarray, most: int) -> np.ndarray:
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).astype(int)]
