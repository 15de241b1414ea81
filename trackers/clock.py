"""A tracker that reads no text. It shows how much of another's gain could be merely time."""

from typing import ClassVar

import numpy as np

from tdtlab.interfaces import Block, Floats, Tracker, Training


class Clock(Tracker):
    """Minus log(1 + the days since the last training story). On an undated stream it counts stories."""

    strictness_step: ClassVar = 0.5

    threshold = -1.0

    def train(self, training: Training) -> None:
        self._start = float(training.on_topic.clock.max())

    def score(self, stories: Block) -> Floats:
        return -np.log1p(np.maximum(stories.clock - self._start, 0))
