"""A detector that reads no text. It shows how much of another's gain could be merely time."""

import numpy as np

from tdtlab.interfaces import Block, Detections, Detector, Parameter


class Periods(Detector):
    """Each run of consecutive stories is a cluster. The earlier a story comes in the stream, the more novel it is."""

    size: int = Parameter(30, "The stories in each cluster.", at_least=1, tune=(3, 10, 30, 100, 300))

    def detect(self, stories: Block) -> Detections:
        return Detections(stories.numbers // self.size, -np.log1p(stories.numbers))
