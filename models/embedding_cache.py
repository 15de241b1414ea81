"""Embeddings on disk, so that each text is encoded once."""

import contextlib
import zlib
from pathlib import Path

from tdtlab.messages import warn

_CHECKSUM_BYTES = 4


class EmbeddingCache:
    """A file for each vector. Its checksum makes a damaged or half-written file a miss, so writers need no lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unwritten: dict[str, bytes] = {}
        """What could not be written is still kept for as long as the process lasts."""

    def get(self, key: str) -> bytes | None:
        with contextlib.suppress(OSError), open(self._path(key), "rb", buffering=0) as file:  # noqa: PTH123
            content = file.read()
            checksum, vector = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(key, vector):
                return vector
        return self._unwritten.get(key)

    def put(self, key: str, vector: bytes) -> None:
        path = Path(self._path(key))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_checksum(key, vector) + vector)
        except OSError as error:
            if not self._unwritten:
                folder, reason = self._folder.parent, error.strerror
                warn(f"Cannot write to the cache in {folder} ({reason}), so embeddings are not kept.")
            self._unwritten[key] = vector

    def _path(self, key: str) -> str:
        """A vector's file, in one of 256 subfolders. A string is much quicker to make than a `Path`."""
        return f"{self._folder}/{key[:2]}/{key[2:]}"


def _checksum(key: str, vector: bytes) -> bytes:
    return zlib.crc32(key.encode() + vector).to_bytes(_CHECKSUM_BYTES)
