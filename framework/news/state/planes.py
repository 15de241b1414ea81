"""Arrays as planes of bytes. Stored answers use them too, so unlike a snapshot they are part of the format."""

import numpy as np


def planes_of(items: np.ndarray) -> bytes:
    """Numbers compress better with all their first bytes together, then all their second, and so on."""
    return items.view(np.uint8).reshape(len(items), items.itemsize).T.tobytes()


def from_planes(planes: bytes, dtype: np.dtype) -> np.ndarray:
    by_plane = np.frombuffer(planes, np.uint8).reshape(dtype.itemsize, len(planes) // dtype.itemsize)
    return by_plane.T.copy().view(dtype).ravel()
