"""Sentence embeddings from an ONNX model on the CPU, cached on disk. It needs the `dense` extra."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tdtlab import storage
from tdtlab.errors import InputError, how_to_install
from tdtlab.interfaces import Encoder, Floats, Parameter
from tdtlab.models.embedding_cache import cached_embeddings
from tdtlab.models.model_files import find_file, model_settings, revision_of

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENS = 256
_CHARACTERS = 2000  # more than that many tokens take
_POOLINGS = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
}


class OnnxEncoder(Encoder):
    """A sentence encoder in ONNX form. It pools and cuts a text as its files say, or else averages 256 tokens."""

    model: str = Parameter(DEFAULT_ENCODER, "Its name on Hugging Face, or a folder with its files.")

    def embed(self, texts: Sequence[str]) -> Floats:
        return load_model(self.model).embed(texts)

    @property
    def digest(self) -> str:
        return load_model(self.model).digest

    def models(self) -> dict[str, str]:
        return {self.model: load_model(self.model).revision}


@functools.cache
def load_model(name: str) -> OnnxModel:
    """Load a model by its name on Hugging Face, or from a folder with tokenizer.json and an ONNX model."""
    # Read as it is imported. Otherwise ONNX Runtime stores an id in the home folder and reports to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import huggingface_hub  # noqa: F401
        import onnxruntime  # noqa: F401
        import tokenizers
    except ImportError:
        raise InputError(
            f"an encoder needs ONNX Runtime. {how_to_install('dense')}. A model with no ONNX file needs the "
            "sentence-transformers extra instead"
        ) from None
    if not tokenizers.__version__.startswith("0."):  # pip leaves it in place unless the extra is named
        raise InputError(
            f"an encoder needs tokenizers below 1.0, but {tokenizers.__version__} is installed. "
            + how_to_install("dense")
        )
    try:
        files = find_file(name, ["tokenizer.json"]), find_file(name, MODEL_FILES)
    except InputError as error:
        raise InputError(
            f"{error}. A model with no ONNX file needs another library. {how_to_install('sentence-transformers')}"
        ) from None
    if name == DEFAULT_ENCODER:
        return OnnxModel(*files)
    length = (model_settings(name, "sentence_bert_config.json") or {}).get("max_seq_length")
    return OnnxModel(*files, _pooling_of(name), length or _TOKENS)


def _pooling_of(name: str) -> str:
    settings = model_settings(name, "1_Pooling/config.json") or {}
    modes = [key.split("_")[2] for key, is_on in settings.items() if key.startswith("pooling_mode_") and is_on]
    pooling = settings.get("pooling_mode") or "+".join(modes) or "mean"
    if pooling not in _POOLINGS:
        raise InputError(f"{name} pools by {pooling}, which needs the sentence-transformers extra")
    return pooling


class OnnxModel:
    """Embeds a text by pooling the last layer over its first tokens, scaled to length 1."""

    def __init__(self, tokenizer: Path, model: Path, pooling: str = "mean", tokens: int = _TOKENS) -> None:
        import onnxruntime
        import tokenizers

        self._pool, self._tokens = _POOLINGS[pooling], tokens
        contents = tokenizer.read_bytes().replace(b"\r\n", b"\n"), model.read_bytes()
        self.digest = storage.digest(*contents, tokens, pooling)[:16]
        self.revision = revision_of(model) or f"digest {self.digest}"
        code = Path(__file__).read_text(encoding="utf-8")
        self._cache_name = storage.digest(self.digest, code, onnxruntime.__version__)[:16]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(tokens)
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._size = len(self._embed_one("news"))
        except Exception as error:  # both libraries raise the bare class
            raise InputError(f"cannot use {model.parent} as a sentence encoder: {error}") from None

    def embed(self, texts: Sequence[str]) -> Floats:
        openings = [text[: _CHARACTERS * self._tokens // _TOKENS] for text in texts]
        return cached_embeddings(self._cache_name, openings, self._embed_one, self._size, os.cpu_count() or 1)

    def _embed_one(self, text: str) -> Floats:
        """Embed one text alone. A quantised model scales by the whole batch, which would leak between stories."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {node.name: inputs[node.name] for node in self._session.get_inputs()})[0][0]
        vector = self._pool(np.atleast_2d(output))
        return (vector / np.linalg.norm(vector)).astype(np.float32)
