"""Sentence embeddings from an ONNX model on the CPU, cached on disk. It needs the `dense` extra."""

import contextlib
import functools
import hashlib
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab import storage
from tdtlab.arrays import Floats
from tdtlab.errors import InputError
from tdtlab.messages import progress

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENS = 256
_CHARACTERS = 2000  # more than that many tokens take


@functools.cache
def load_encoder(name: str) -> "Encoder":
    """By its name on Hugging Face, or from a folder with tokenizer.json and an ONNX model."""
    try:
        import huggingface_hub.errors
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError:
        raise InputError(
            'an encoder needs the dense extra. In a clone of tdtlab, run: pip install ".[dense]"'
        ) from None

    def find(candidates: Sequence[str]) -> Path:
        folder = Path(name).expanduser()
        for offline in (True, False):
            for candidate in candidates:
                if folder.is_dir():
                    if (folder / candidate).is_file():
                        return folder / candidate
                    continue
                with contextlib.suppress(OSError, ValueError, huggingface_hub.errors.EntryNotFoundError):
                    return Path(huggingface_hub.hf_hub_download(name, candidate, local_files_only=offline))
        raise InputError(
            f"cannot find {' or '.join(candidates)} for the encoder {name}, on Hugging Face or as a folder. "
            "Offline, give the path of a folder that has the model's files"
        )

    return Encoder(find(["tokenizer.json"]), find(_MODEL_FILES))


class Encoder:
    """The mean of the last layer over a text's first tokens, scaled to length 1."""

    def __init__(self, tokenizer: Path, model: Path) -> None:
        import onnxruntime
        import tokenizers

        self.digest = storage.digest(tokenizer.read_bytes(), model.read_bytes(), _TOKENS)[:16]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            settings: Any = tokenizers.Tokenizer.from_file(str(tokenizer))
            settings.padding, settings.truncation = None, tokenizers.Truncation(max_length=_TOKENS)
            self._tokenizer = settings.compile()
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._size = len(self._embed_one("news"))
        except Exception as error:  # both libraries raise the bare class
            raise InputError(f"cannot use {model.parent} as a sentence encoder: {error}") from None
        self._caches: dict[Path, sqlite3.Connection] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        starts = [text[:_CHARACTERS].encode("utf-8", "replace").decode() for text in texts]
        keys = [hashlib.blake2b(start.encode(), digest_size=16).digest() for start in starts]
        cache, found = self._cache(), {}
        for key in keys:
            if row := cache.execute("SELECT vector FROM embeddings WHERE key = ?", [key]).fetchone():
                found[key] = row[0]
        missing = {key: start for key, start in zip(keys, starts, strict=True) if key not in found}
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            made = threads.map(self._embed_one, missing.values())
            try:
                for key, vector in zip(
                    missing, progress(made, len(missing) * (len(missing) > 200), "Embedding"), strict=True
                ):
                    found[key] = vector.tobytes()
                    cache.execute("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", [key, found[key]])
            finally:
                threads.shutdown(cancel_futures=True)
        return np.frombuffer(b"".join(found[key] for key in keys), np.float32).reshape(len(keys), self._size)

    def _embed_one(self, text: str) -> Floats:
        """One text at a time: a quantised model scales by the whole batch, so a batch would leak between stories."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {each.name: given[each.name] for each in self._session.get_inputs()})[0][0]
        vector = np.atleast_2d(output).mean(axis=0)
        return (vector / np.linalg.norm(vector)).astype(np.float32)

    def _cache(self) -> sqlite3.Connection:
        path = storage.home() / "cache" / "embeddings" / f"{self.digest}.sqlite"
        if path not in self._caches:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._caches[path] = cache = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            cache.execute("PRAGMA journal_mode = WAL")
            cache.execute("PRAGMA synchronous = NORMAL")
            cache.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB)")
        return self._caches[path]
