"""What tdtlab's own methods share: their story vectors, the notes on the stream, and the encoder."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from pydantic import BeforeValidator

from tdtlab.interfaces import Block, Encoder, Method, Need, Parameter
from tdtlab.models.encoders import chosen_encoder, encoder_named
from tdtlab.models.onnx_encoder import DEFAULT_ENCODER
from tdtlab.models.salience import Salience
from tdtlab.models.surroundings import Surroundings, note
from tdtlab.text.context import Context

_STORIES_IN_A_DAY = 20


class SalientMethod(Method):
    """A method that works on `Salience` vectors and the notes of `Surroundings`."""

    noted_neighbours: ClassVar[int] = 0
    encoder: Annotated[str | Encoder | None, BeforeValidator(chosen_encoder)] = Parameter(
        None,
        "A sentence encoder to use beside the terms: a model's hub name or folder, column:NAME, a plugin, an object "
        f"with `encode`, or true for {DEFAULT_ENCODER}.",
    )
    statistics = "incremental"

    @property
    @abstractmethod
    def salience(self) -> Salience:
        """How it weights terms."""

    def context(self) -> Context:
        return Surroundings(self._label, self.salience, self._encoder, neighbours=self.noted_neighbours)

    def models(self) -> dict[str, str]:
        return self._encoder.models() if self._encoder else {}

    @property
    def _encoder(self) -> Encoder | None:
        return encoder_named(self.encoder) if isinstance(self.encoder, str) else self.encoder

    def noted(self, stories: Block, name: str) -> np.ndarray:
        """One of the notes that `Surroundings` made for this method."""
        return note(stories, name, self._label)

    @cached_property
    def _label(self) -> str:
        """A suffix that keeps its notes apart from those of another method in the same wrapper."""
        return f" {self.salience} {self.noted_neighbours} {self.encoder!r}"

    def needs(self) -> dict[Need, str]:
        encoded: dict[Need, str] = {"text": "an encoder"} if self.encoder else {}
        if isinstance(self.encoder, Encoder) and self.encoder.reads_columns:
            encoded["columns"] = "an encoder"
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
