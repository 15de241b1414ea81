"""Very large arrays that wait in temporary files, and are in memory only while they are used."""

import mmap
import tempfile
from typing import Any
from weakref import WeakSet

import numpy as np

_LARGE = 50_000_000  # bytes
_mapped: WeakSet[mmap.mmap] = WeakSet()


def spilled[Array: np.ndarray](array: Array) -> Array:
    """An equal array that is mapped from a file. A small one stays as it is, and so does any if the disk is full."""
    if array.nbytes < _LARGE:
        return array
    try:
        with tempfile.TemporaryFile() as file:
            array.tofile(file)
            pages = mmap.mmap(file.fileno(), array.nbytes)
    except OSError:
        return array
    _mapped.add(pages)
    mapped: Any = np.frombuffer(pages, array.dtype).reshape(array.shape)
    return mapped


def release_pages() -> None:
    """Give back the memory of all that was read from spilled arrays. Windows does so by itself."""
    if hasattr(mmap, "MADV_DONTNEED"):
        for pages in _mapped:
            pages.madvise(mmap.MADV_DONTNEED)
