"""The parameters that `contrast` and `nearest-event` share."""

import os
from typing import Annotated, Any

from pydantic import BeforeValidator

from tdtlab.interfaces import Method, Need, Statistics, StatisticsChoice
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.encoder import DEFAULT_ENCODER
from tdtlab.text.salience import Salience

_STORIES_IN_A_DAY = 20


def _encoder_name(given: Any) -> Any:
    word = str(given).casefold()
    if word in {"true", "yes", "on", "false", "no", "off"}:
        return DEFAULT_ENCODER if word in {"true", "yes", "on"} else None
    return os.path.abspath(given) if isinstance(given, str) and os.path.isdir(given) else given  # noqa: PTH100, PTH112


class SalientMethod(Method):
    name_weight: float
    burstiness: float = Parameter(0.4, "How much to favour terms that stories repeat.", at_least=0, at_most=2)
    recency_days: float = Parameter(
        5.0, f"When the recency bonus has halved. With no times, {_STORIES_IN_A_DAY} stories count as a day.", above=0
    )
    encoder: Annotated[str | None, BeforeValidator(_encoder_name)] = Parameter(
        None, f"A sentence encoder to use beside the terms: a hub name, a folder, or true for {DEFAULT_ENCODER}."
    )
    statistics: StatisticsChoice = Statistics("incremental")

    @property
    def salience(self) -> Salience:
        return Salience(self.name_weight, self.burstiness)

    def recency_scale(self, stories: Block) -> float:
        """`recency_days` on the stream's own clock."""
        return self.recency_days * (_STORIES_IN_A_DAY if stories.days is None else 1)

    def needs(self) -> dict[Need, str]:
        encoded: dict[Need, str] = {"text": "an encoder"} if self.encoder else {}
        return super().needs() | encoded
