"""Embeddings on disk, so that each text is encoded once."""

import contextlib
import functools
import hashlib
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tdtlab import storage
from tdtlab.arrays import Floats
from tdtlab.messages import progress, warn

_CHECKSUM_BYTES = 4
_QUICK_TEXTS = 200  # so few need no progress bar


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


_cache_in = functools.cache(EmbeddingCache)


def cached_embeddings(
    model: str, texts: Sequence[str], embed: Callable[[str], Floats], size: int, threads: int
) -> Floats:
    """Embed each text that the cache named `model` lacks, as `size` 32-bit numbers."""
    storable = [text.encode("utf-8", "replace") for text in texts]
    keys = [hashlib.blake2b(text, digest_size=16).hexdigest() for text in storable]
    cache = _cache_in(storage.home() / "cache" / "embeddings" / model)
    vectors = {key: vector for key in keys if (vector := cache.get(key))}
    missing = {key: text.decode() for key, text in zip(keys, storable, strict=True) if key not in vectors}
    with ThreadPoolExecutor(threads) as pool:
        embeddings = pool.map(embed, missing.values())
        shown = progress(embeddings, len(missing), "Embedding") if len(missing) > _QUICK_TEXTS else embeddings
        try:
            for key, embedding in zip(missing, shown, strict=True):
                vectors[key] = embedding.tobytes()
                cache.put(key, vectors[key])
        finally:
            pool.shutdown(cancel_futures=True)
    return np.frombuffer(b"".join(vectors[key] for key in keys), np.float32).reshape(len(keys), size)


def _checksum(key: str, vector: bytes) -> bytes:
    return zlib.crc32(key.encode() + vector).to_bytes(_CHECKSUM_BYTES)
