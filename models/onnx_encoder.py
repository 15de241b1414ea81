"""Sentence embeddings from an ONNX model on the CPU, cached on disk. It needs the `dense` extra."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab import storage
from tdtlab.errors import InputError
from tdtlab.interfaces import Encoder, Floats, Parameter
from tdtlab.messages import one_line, progress, warn
from tdtlab.models.embedding_cache import EmbeddingCache

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENS = 256
_CHARACTERS = 2000  # more than that many tokens take
_QUICK_TEXTS = 200  # so few need no progress bar
_cache_in = functools.cache(EmbeddingCache)
_INSTALL = 'In a clone of tdtlab, run: pip install ".[dense]"'


class OnnxEncoder(Encoder):
    """A sentence encoder in ONNX form, with mean pooling."""

    model: str = Parameter(DEFAULT_ENCODER, "Its name on Hugging Face, or a folder with its files.")

    def embed(self, texts: Sequence[str]) -> Floats:
        return load_model(self.model).embed(texts)

    @property
    def digest(self) -> str:
        return load_model(self.model).digest


@functools.cache
def load_model(name: str) -> "OnnxModel":
    """Load a model by its name on Hugging Face, or from a folder with tokenizer.json and an ONNX model."""
    # Read as it is imported. Otherwise ONNX Runtime stores an id in the home folder and reports to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import huggingface_hub  # noqa: F401
        import onnxruntime  # noqa: F401
        import tokenizers
    except ImportError:
        raise InputError(f"an encoder needs the dense extra. {_INSTALL}") from None
    if not tokenizers.__version__.startswith("0."):  # pip leaves it in place unless the extra is named
        raise InputError(
            f"an encoder needs tokenizers below 1.0, but {tokenizers.__version__} is installed. {_INSTALL}"
        )
    return OnnxModel(_find(name, ["tokenizer.json"]), _find(name, _MODEL_FILES))


def _find(name: str, candidates: Sequence[str]) -> Path:
    """The first of the files that the model has."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        path = next((folder / file for file in candidates if (folder / file).is_file()), None)
    else:
        path = _from_hub(name, candidates)
    if path is None:
        raise InputError(f"cannot find {' or '.join(candidates)} for the encoder {name}")
    return path


def _from_hub(name: str, candidates: Sequence[str]) -> Path | None:
    """Get the first of the files that the model has, from Hugging Face's cache or by download.

    Each file gives different embeddings, so a failed download is no reason to fetch the next.
    """
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    cached: dict[str, Any] = {}  # a path, a mark that the model has no such file, or None
    for candidate in candidates:
        with contextlib.suppress(OSError, ValueError):
            cached[candidate] = try_to_load_from_cache(name, candidate)
    for candidate in candidates:
        if isinstance(cached.get(candidate), str):
            return Path(cached[candidate])
        if cached.get(candidate) is not None:
            continue
        try:
            return Path(hf_hub_download(name, candidate))
        except Exception as error:  # its HTTP library's errors come through too, and it changes that library
            cause = error.__cause__ or error
            status = getattr(getattr(cause, "response", None), "status_code", None)
            if status == 404 and not isinstance(error, errors.RepositoryNotFoundError):
                continue
            reason = one_line(str(cause)).rstrip(".")
            problem = f"cannot find {candidate} for the encoder {name}, as a folder or on Hugging Face: {reason}"
            if fallback := next((path for path in cached.values() if isinstance(path, str)), None):
                warn(f"Using {fallback}, because tdtlab {problem}.")
                return Path(fallback)
            raise InputError(
                f"{problem}. Offline, give the path of a folder that has the model's files. HF_HOME moves downloads"
            ) from None
    return None


class OnnxModel:
    """Embeds a text as the mean of the last layer over its first tokens, scaled to length 1."""

    def __init__(self, tokenizer: Path, model: Path) -> None:
        import onnxruntime
        import tokenizers

        self.digest = storage.digest(tokenizer.read_bytes().replace(b"\r\n", b"\n"), model.read_bytes(), _TOKENS)[:16]
        code = Path(__file__).read_text(encoding="utf-8")
        self._cache_name = storage.digest(self.digest, code, onnxruntime.__version__)[:16]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_TOKENS)
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._size = len(self._embed_one("news"))
        except Exception as error:  # both libraries raise the bare class
            raise InputError(f"cannot use {model.parent} as a sentence encoder: {error}") from None

    def embed(self, texts: Sequence[str]) -> Floats:
        openings = [text[:_CHARACTERS].encode("utf-8", "replace").decode() for text in texts]
        keys = [hashlib.blake2b(opening.encode(), digest_size=16).hexdigest() for opening in openings]
        cache = _cache_in(storage.home() / "cache" / "embeddings" / self._cache_name)
        vectors = {key: vector for key in keys if (vector := cache.get(key))}
        missing = {key: opening for key, opening in zip(keys, openings, strict=True) if key not in vectors}
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            embeddings = threads.map(self._embed_one, missing.values())
            shown = progress(embeddings, len(missing), "Embedding") if len(missing) > _QUICK_TEXTS else embeddings
            try:
                for key, embedding in zip(missing, shown, strict=True):
                    vectors[key] = embedding.tobytes()
                    cache.put(key, vectors[key])
            finally:
                threads.shutdown(cancel_futures=True)
        return np.frombuffer(b"".join(vectors[key] for key in keys), np.float32).reshape(len(keys), self._size)

    def _embed_one(self, text: str) -> Floats:
        """Embed one text alone. A quantised model scales by the whole batch, which would leak between stories."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {node.name: inputs[node.name] for node in self._session.get_inputs()})[0][0]
        vector = np.atleast_2d(output).mean(axis=0)
        return (vector / np.linalg.norm(vector)).astype(np.float32)
