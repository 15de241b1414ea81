"""The arrays of a snapshot, laid end to end on shelves, which are compressed in pieces of about one size."""

import io
import zlib
from compression import zstd
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy

from tdtlab.news.state.planes import from_planes, planes_of

_LARGE_BYTES, _PIECE_BYTES = 1 << 16, 1 << 21


class Place(NamedTuple):
    shelf: int
    start: int
    shape: tuple[int, ...]

    def take(self, shelves: list[np.ndarray]) -> np.ndarray:
        """A copy of the array that was put here."""
        return shelves[self.shelf][self.start :][: prod(self.shape)].reshape(self.shape).copy()


class _Shelf:
    def __init__(self, number: int) -> None:
        self.number, self.length = number, 0
        self.arrays: list[np.ndarray] = []


class Shelves:
    """A large array has a shelf of its own. Small ones of one type share one, since they compress better together."""

    def __init__(self) -> None:
        self._shelves: list[_Shelf] = []
        self._shared: dict[np.dtype, _Shelf] = {}
        self._large: dict[tuple[np.dtype, int, int], _Shelf] = {}

    def put(self, array: np.ndarray) -> Place:
        """Equal large arrays are stored once."""
        items = array.ravel()
        if items.nbytes <= _LARGE_BYTES:
            shelf = self._shared[items.dtype] = self._shared.get(items.dtype) or self._new_shelf()
        else:
            key = items.dtype, len(items), zlib.crc32(items.view(np.uint8).data)
            if (twin := self._large.get(key)) and np.array_equal(twin.arrays[0].view(np.uint8), items.view(np.uint8)):
                return Place(twin.number, 0, array.shape)
            shelf = self._large[key] = self._new_shelf()
        shelf.arrays.append(items)
        shelf.length += len(items)
        return Place(shelf.number, shelf.length - len(items), array.shape)

    def pieces(self) -> list[list[np.ndarray]]:
        """Those of each shelf."""
        joined = (each.arrays[0] if len(each.arrays) == 1 else np.concatenate(each.arrays) for each in self._shelves)
        return [np.array_split(items, items.nbytes // _PIECE_BYTES + 1) for items in joined]

    def _new_shelf(self) -> _Shelf:
        self._shelves.append(_Shelf(len(self._shelves)))
        return self._shelves[-1]


def deflated(piece: np.ndarray) -> bytes:
    """An empty .npy, which gives the type, and then the compressed planes."""
    buffer = io.BytesIO()
    npy.write_array(buffer, piece[:0], allow_pickle=False)
    return buffer.getvalue() + zstd.compress(planes_of(piece), 2)


def inflated(part: bytes) -> np.ndarray:
    buffer = io.BytesIO(part)
    dtype = npy.read_array(buffer).dtype
    return from_planes(zstd.decompress(buffer.read()), dtype)
