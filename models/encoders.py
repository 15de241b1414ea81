"""The encoders besides ONNX: a sentence-transformers model, any object with `encode`, and a column of vectors."""

import functools
import importlib.util
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from tdtlab import storage
from tdtlab.errors import InputError, how_to_install, quoted
from tdtlab.interfaces import Block, Encoder, Floats, Parameter
from tdtlab.messages import one_line
from tdtlab.models.embedding_cache import cached_embeddings
from tdtlab.models.model_files import find_file, model_settings, revision_of
from tdtlab.models.onnx_encoder import DEFAULT_ENCODER, MODEL_FILES, OnnxEncoder
from tdtlab.registry import ENCODERS
from tdtlab.settings.configurable import instance_of
from tdtlab.settings.values import as_switch

_CHARACTERS_IN_A_TOKEN = 20
"""More than any tokeniser averages, so that cutting a long text first changes nothing."""


class SentenceTransformer(Encoder):
    """A model of the sentence-transformers library, with its own pooling and length."""

    model: str = Parameter(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Its name on Hugging Face, or its folder."
    )
    revision: str | None = Parameter(None, "A commit, tag or branch on Hugging Face. none takes the latest.")

    def embed(self, texts: Sequence[str]) -> Floats:
        model, _ = _load(self.model, self.revision)

        def alone(text: str) -> Floats:
            """In a batch, the padding would let one story change another's last digits."""
            return np.asarray(model.encode(text, normalize_embeddings=True, show_progress_bar=False), np.float32)

        openings = [
            text[: _CHARACTERS_IN_A_TOKEN * min(model.max_seq_length or len(text), len(text))] for text in texts
        ]
        return cached_embeddings(self.digest, openings, alone, _size(model), threads=1)

    @property
    def digest(self) -> str:
        models = self.models()  # first, as it says what to install if the library is missing
        import sentence_transformers

        return storage.digest(models, sentence_transformers.__version__)[:16]

    def models(self) -> dict[str, str]:
        return {self.model: _load(self.model, self.revision)[1]}


@functools.cache
def _load(name: str, revision: str | None) -> tuple[Any, str]:
    """Return a model with its revision, or for a folder the digest of its files."""
    try:
        from huggingface_hub import try_to_load_from_cache
        from sentence_transformers import SentenceTransformer as Model
    except ImportError:
        raise InputError(
            f"the encoder {name} needs sentence-transformers. {how_to_install('sentence-transformers')}"
        ) from None
    try:
        model = Model(name, revision=revision)
    except Exception as error:  # several libraries' errors come through
        raise InputError(f"cannot load the encoder {name}: {one_line(str(error))}") from None
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).rglob("*") if path.is_file())
        return model, f"digest {storage.digest(list(map(storage.file_digest, files)))[:16]}"
    names = name, f"sentence-transformers/{name}"  # the library lets its own models go without the prefix
    cached = (
        try_to_load_from_cache(each, file, revision=revision)
        for each in names
        for file in ("modules.json", "config.json")
    )
    return model, next((revision_of(Path(path)) for path in cached if isinstance(path, str)), "unknown")


@functools.cache
def _size(model: Any) -> int:
    return len(model.encode("news", show_progress_bar=False))


class _Shared:
    """Holds a model that is too large to copy for each topic."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{type(self.model).__name__}>"


class EncodingObject(Encoder):
    """Any object whose `encode` turns a list of texts into a row of numbers for each."""

    model: Any = Parameter(None, "The object.")

    def embed(self, texts: Sequence[str]) -> Floats:
        return _unit_rows(self.model.model.encode(list(texts)), len(texts), f"{self.model!r}.encode")

    @property
    def digest(self) -> str:
        """Nothing tells what an object computes, so its results are kept only while it lives."""
        return f"{_THIS_PROCESS} {id(self.model.model)}"


_THIS_PROCESS = os.urandom(8).hex()


class VectorColumn(Encoder):
    """Vectors that came with the stories."""

    column: str = Parameter("embedding", "The column with a list of numbers for each story.")
    reads_columns = True

    def embed(self, texts: Sequence[str]) -> Floats:
        raise InputError(f"a text alone has no column {quoted(self.column)}")

    def embed_stories(self, stories: Block) -> Floats:
        cells = stories.column(self.column)
        vectors = [re.findall(r"[^\s,;\[\]()]+", cell) if isinstance(cell, str) else cell for cell in cells]
        for id, vector in zip(stories.ids, vectors, strict=True):
            if not hasattr(vector, "__len__") or not len(vector) or len(vector) != len(vectors[0]):
                raise InputError(
                    f"the story {quoted(id)} has {quoted(vector, 40)} in the column {quoted(self.column)}, but every "
                    "story needs a list of equally many numbers"
                )
        return _unit_rows(vectors, len(stories), f"the column {quoted(self.column)}")


def _unit_rows(vectors: Any, count: int, source: str) -> Floats:
    try:
        rows = np.array(vectors.tolist() if hasattr(vectors, "tolist") else vectors, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} should give a row of numbers for each story: {error}") from None
    if rows.ndim != 2 or len(rows) != count or not np.isfinite(rows).all():
        raise InputError(f"{source} should give {count} rows of finite numbers, but gave {quoted(rows)}")
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def chosen_encoder(value: Any) -> Any:
    """Read an `encoder` parameter as a plugin's instance, or else as a model's name or folder."""
    if (is_on := as_switch(value)) is not None:
        return DEFAULT_ENCODER if is_on else None
    if value is None or (isinstance(value, str) and value.casefold() == "none"):
        return None
    if isinstance(value, str) and value not in ENCODERS:
        if value.startswith("column:"):
            return VectorColumn(column=value.removeprefix("column:"))
        folder = os.path.expanduser(value)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
        return os.path.abspath(folder) if Path(folder).is_dir() else value  # noqa: PTH100
    if hasattr(value, "encode") and not isinstance(value, str | Encoder | type):
        return EncodingObject(model=_Shared(value))
    return instance_of(Encoder, value)


@functools.cache
def encoder_named(name: str) -> Encoder:
    """A model that was made for sentence-transformers runs there if that is installed, and otherwise as ONNX."""
    has_library = name != DEFAULT_ENCODER and importlib.util.find_spec("sentence_transformers")
    if has_library and (model_settings(name, "modules.json") or not _has_onnx_files(name)):
        return SentenceTransformer(model=name)
    return OnnxEncoder(model=name)


def _has_onnx_files(name: str) -> bool:
    try:
        find_file(name, MODEL_FILES)
    except InputError:
        return False
    return True
