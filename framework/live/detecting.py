"""Detection as stories arrive."""

from typing import NamedTuple

import numpy as np

from tdtlab import contract
from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.corpus.model import Corpus
from tdtlab.interfaces import UNCLUSTERED, Detector
from tdtlab.live.engine import Engine

BANDS, _HASHES_IN_A_BAND = 4, 8
_SALTS = np.random.default_rng(0).integers(1 << 31, 1 << 32, BANDS * _HASHES_IN_A_BAND, np.uint32) | np.uint32(1)


class Placed(NamedTuple):
    clusters: Ints
    novelty: Floats
    sketches: Ints
    """A row for each story. Two stories that agree in any column are nearly the same: syndicated copies."""


class ClusterNames:
    """Public ids for a detector's own. While it counts 0, 1, 2... as we do, nothing needs to be kept."""

    def __init__(self) -> None:
        self._next = 0
        self._same_below = 0
        self._others: dict[int, int] = {}

    def public(self, own: int) -> tuple[int, bool]:
        """The id, and whether it is new."""
        if own < self._same_below or own in self._others:
            return self._others.get(own, own), False
        self.adopt(own, self._next)
        return self._next - 1, True

    def adopt(self, own: int, public: int) -> None:
        self._next = max(self._next, public + 1)
        if own < self._same_below or own in self._others or public == UNCLUSTERED:
            return
        if own == public == self._same_below:
            self._same_below += 1
        else:
            self._others[own] = public


class Detecting(Engine):
    def __init__(self, method: Detector, background: Corpus | None) -> None:
        super().__init__(method, background)
        self.names = ClusterNames()
        self.detector = method.fresh()
        self.detector.prepare(self.reader.background)

    def process(self, corpus: Corpus) -> Placed:
        stories = self.read(corpus)
        return Placed(*contract.detect(self.detector, stories), _sketches(stories.indptr, stories.terms))


@kernel
def _sketches(indptr: Ints, terms: Ints) -> Ints:
    """MinHash bands. Stories with 95% of their terms in common nearly always share one; with 50%, 1 in 60 do."""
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
