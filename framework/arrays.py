"""Names for the array types, and small operations on arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def read_only[Array: np.ndarray](array: Array) -> Array:
    """Lock an array that several methods or topics share."""
    array.flags.writeable = False
    return array


def grown[Array: np.ndarray](array: Array, size: int, slack: float = 2) -> Array:
    """The array, or a zero-padded copy if it has fewer than `size` rows. The slack keeps growth linear."""
    if len(array) >= size:
        return array
    larger: Any = np.zeros((max(size, int(slack * len(array))), *array.shape[1:]), array.dtype)  # untouched until used
    larger[: len(array)] = array
    return larger


def offsets(sizes: Any) -> NDArray[np.int64]:
    """The CSR index pointer for rows of these sizes: [2, 3] gives [0, 2, 5]."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:], dtype=np.int64)
    return bounds


def rows_of(indptr: Ints) -> Ints:
    """The row of each entry of a CSR array: [0, 2, 5] gives [0, 0, 1, 1, 1]."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


def spans(starts: Ints, sizes: Ints) -> Ints:
    """Concatenate ranges of indices: the starts [0, 7] and sizes [2, 3] give [0, 1, 7, 8, 9]."""
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def lowest_first(values: Floats | Ints, count: int) -> Ints:
    """The positions of the lowest values, the lowest first, and of equals the earliest."""
    bound = np.partition(values, count - 1)[count - 1] if len(values) > count else np.inf
    contenders = np.flatnonzero(values <= bound)
    return contenders[np.argsort(values[contenders], kind="stable")[:count]]


def evenly(values: np.ndarray, most: int) -> np.ndarray:
    """An evenly spaced sample of at most `most` values."""
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).astype(int)]
