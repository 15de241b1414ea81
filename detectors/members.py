"""The vectors of the stories that a detector remembers."""

from typing import Any

import numpy as np

from tdtlab.arrays import grown, offsets, spans
from tdtlab.interfaces import Floats, Ints
from tdtlab.models.salience import Vectors

_BY_ENTRY = ("terms", "weights", "names")


class Members:
    """The vectors of a pool's stories, by their rows there."""

    def __init__(self) -> None:
        self.vectors = Vectors(
            np.zeros(1, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.float32), np.zeros(0, np.uint8)
        )
        self.embeddings = np.zeros((0, 0), np.float32)
        self._count = 0

    def __getstate__(self) -> dict[str, Any]:
        """A snapshot need not hold the room to grow."""
        return vars(self) | {"vectors": self._from(0)}

    def extend(self, vectors: Vectors, rows: Ints, embeddings: Floats) -> None:
        sizes = vectors.indptr[rows + 1] - vectors.indptr[rows]
        contiguous = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        entries = (
            slice(vectors.indptr[rows[0]], vectors.indptr[rows[-1] + 1])
            if contiguous
            else spans(vectors.indptr[rows], sizes)
        )
        first, used = self._count, self.vectors.indptr[self._count]
        self._count += len(rows)
        indptr = grown(self.vectors.indptr, self._count + 1)
        indptr[first : self._count + 1] = used + offsets(sizes)
        end = indptr[self._count]
        self.vectors = Vectors(indptr, *(grown(getattr(self.vectors, field), end) for field in _BY_ENTRY))
        for field in _BY_ENTRY:
            getattr(self.vectors, field)[used:end] = getattr(vectors, field)[entries]
        self.embeddings = grown(self.embeddings.reshape(len(self.embeddings), embeddings.shape[1]), self._count)
        self.embeddings[first : self._count] = embeddings

    def drop_before(self, row: int) -> None:
        """The later stories move up within the same arrays, so a full window needs no new memory."""
        if row:
            for array, kept in zip(self.vectors, self._from(row), strict=True):
                array[: len(kept)] = kept
            self._count -= row
            self.embeddings[: self._count] = self.embeddings[row : row + self._count]

    def _from(self, row: int) -> Vectors:
        indptr = self.vectors.indptr[row : self._count + 1]
        entries = slice(indptr[0], indptr[-1])
        return Vectors(indptr - indptr[0], *(getattr(self.vectors, field)[entries] for field in _BY_ENTRY))
