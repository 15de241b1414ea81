"""The baseline for tracking from keywords."""

import numpy as np

from tdtlab.interfaces import Block, Floats, Need, Tracker, Training
from tdtlab.plugins.driving import reading_of
from tdtlab.text.queries.parsing import parse_plain


class Literal(Tracker):
    """A literal search: 1 if a story's title and text fit the topic's keywords, or else its name, and otherwise 0."""

    def train(self, training: Training) -> None:
        self._query = training.query or parse_plain(training.topic, reading_of(self))

    def score(self, stories: Block) -> Floats:
        return self._query.fits(stories).astype(float) if self._query else np.zeros(len(stories))

    def needs(self) -> dict[Need, str]:
        return {"text": "a literal search"}
