"""Noticing syndicated copies by MinHash. Two stories whose sketches agree in any band are nearly the same."""

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.compiled import kernel
from tdtlab.text.block import Block

BANDS, _HASHES_IN_A_BAND = 4, 8
_SALTS = np.random.default_rng(0).integers(1 << 31, 1 << 32, BANDS * _HASHES_IN_A_BAND, np.uint32) | np.uint32(1)
_SLOT_BITS = 20


class Copies:
    """Remembers the bands of the stream's stories in a table of fixed size, where later ones overwrite a few.

    A band is still there 1,000 stories later with a chance of 99.6%, and 100,000 stories later with one of 68%.
    """

    def __init__(self) -> None:
        self._table = np.zeros(1 << _SLOT_BITS, np.uint32)

    def among(self, stories: Block, clusters: Ints) -> Bools:
        """Which of the next stories are nearly the same as an earlier one of their cluster."""
        return _note(self._table, sketches_of(stories.indptr, stories.terms), clusters.astype(np.int64))


@kernel
def _note(table: Ints, sketches: Ints, clusters: Ints) -> Bools:
    copies = np.zeros(len(sketches), np.bool_)
    for story in range(len(sketches)):
        for band in range(BANDS if clusters[story] >= 0 else 0):
            mixed = np.uint64(sketches[story, band] + clusters[story] * BANDS + band) * np.uint64(0x9E3779B97F4A7C15)
            slot, mark = mixed >> np.uint64(64 - _SLOT_BITS), np.uint32(mixed >> np.uint64(8)) | np.uint32(1)
            copies[story] |= table[slot] == mark
            table[slot] = mark
    return copies


@kernel
def sketches_of(indptr: Ints, terms: Ints) -> Ints:
    """Return each story's bands. Stories with 95% of terms in common nearly always share one; with 50%, 1 in 60 do."""
    sketches = np.zeros((len(indptr) - 1, BANDS), np.int64)
    lowest = np.empty(len(_SALTS), np.uint32)
    for story in range(len(sketches)):
        lowest[:] = 0xFFFFFFFF
        for term in terms[indptr[story] : indptr[story + 1]]:
            mixed = np.uint64(term + 1) * np.uint64(0x9E3779B97F4A7C15)
            seed = np.uint32((mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32))
            for k in range(len(lowest)):
                lowest[k] = min(lowest[k], np.uint32(seed * _SALTS[k]))
        for k in range(len(lowest)):
            sketches[story, k // _HASHES_IN_A_BAND] = (
                sketches[story, k // _HASHES_IN_A_BAND] * 0x100000001B3 + lowest[k]
            )
    return sketches
