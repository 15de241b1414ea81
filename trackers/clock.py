"""A tracker that reads no text. It shows how much of another's gain could be merely time."""

from typing import ClassVar

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.interfaces import Tracker, Training
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block


class Clock(Tracker):
    """Minus log(1 + the days since the last training story). On an undated stream it counts stories."""

    strictness_step: ClassVar = 0.5

    threshold: float = Parameter(-1.0, "A story is accepted if its score is higher.", decides=True)

    def train(self, training: Training) -> None:
        self._start = float(training.on_topic.clock.max())

    def score(self, stories: Block) -> Floats:
        return -np.log1p(np.maximum(stories.clock - self._start, 0))
