"""Noticing syndicated copies by MinHash. Two stories whose sketches agree in any band are nearly the same."""

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.compiled import kernel

BANDS, _HASHES_IN_A_BAND = 4, 8
_SALTS = np.random.default_rng(0).integers(1 << 31, 1 << 32, BANDS * _HASHES_IN_A_BAND, np.uint32) | np.uint32(1)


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
