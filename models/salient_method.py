"""What tdtlab's own methods share: their story vectors, the notes on the stream, and the encoder."""

import os
from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator

from tdtlab.interfaces import Block, Encoder, Method, Need, Parameter
from tdtlab.models.onnx_encoder import DEFAULT_ENCODER, OnnxEncoder
from tdtlab.models.salience import Salience
from tdtlab.models.surroundings import Surroundings
from tdtlab.registry import ENCODERS
from tdtlab.settings.configurable import instance_of
from tdtlab.text.context import Context

_STORIES_IN_A_DAY = 20


def _chosen_encoder(value: Any) -> Any:
    """Read the `encoder` parameter as a plugin's instance, or else the name or folder of an ONNX model."""
    word = str(value).casefold()
    if word in {"true", "yes", "on", "false", "no", "off", "none"}:
        return DEFAULT_ENCODER if word in {"true", "yes", "on"} else None
    if not isinstance(value, str) or value in ENCODERS:
        return instance_of(Encoder, value)
    return os.path.abspath(value) if os.path.isdir(value) else value  # noqa: PTH100, PTH112


class SalientMethod(Method):
    """A method that works on `Salience` vectors and the notes of `Surroundings`."""

    noted_neighbours: ClassVar[int] = 0
    encoder: Annotated[str | Encoder | None, BeforeValidator(_chosen_encoder)] = Parameter(
        None,
        "A sentence encoder to use beside the terms: a plugin, an ONNX model's hub name or folder, or true for "
        f"{DEFAULT_ENCODER}.",
    )
    statistics = "incremental"

    @property
    @abstractmethod
    def salience(self) -> Salience:
        """How it weights terms."""

    def context(self) -> Context:
        encoder = OnnxEncoder(model=self.encoder) if isinstance(self.encoder, str) else self.encoder
        return Surroundings(self._label, self.salience, encoder, neighbours=self.noted_neighbours)

    def noted(self, stories: Block, name: str) -> np.ndarray:
        """One of the notes that `Surroundings` made for this method."""
        return stories.context(name + self._label)

    @cached_property
    def _label(self) -> str:
        """A suffix that keeps its notes apart from those of another method in the same wrapper."""
        return f" {self.salience} {self.noted_neighbours} {self.encoder!r}"

    def needs(self) -> dict[Need, str]:
        encoded: dict[Need, str] = {"text": "an encoder"} if self.encoder else {}
        return super().needs() | encoded


class HandTunedMethod(SalientMethod):
    """The parameters that `contrast` and `nearest-event` share."""

    name_weight: float
    burstiness: float = Parameter(0.4, "How much to favour terms that stories repeat.", at_least=0, at_most=2)
    recency_days: float = Parameter(
        5.0, f"When the recency bonus has halved. With no times, {_STORIES_IN_A_DAY} stories count as a day.", above=0
    )

    @property
    def salience(self) -> Salience:
        return Salience(self.name_weight, self.burstiness)

    def recency_scale(self, stories: Block) -> float:
        """`recency_days` on the stream's own clock."""
        return self.recency_days * (_STORIES_IN_A_DAY if stories.days is None else 1)
