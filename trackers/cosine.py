"""The vector-space baseline."""

from typing import Literal

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.interfaces import Tracker, Training
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.weighting import sum_by_term, unit_tfidf


class Cosine(Tracker):
    """The cosine between a story's tf-idf vector and the centroid of the training stories.

    A term's weight is (1 + log t) * idf, with Inquery's idf as it stood when the story arrived.
    """

    threshold: float = Parameter(0.1, "A story is accepted if its cosine is higher.", decides=True)
    statistics: Literal["auto", "fixed", "incremental", "whole-file"] = Parameter(
        "incremental", "Where term statistics come from. Unlike the papers' methods, it follows the stream."
    )

    def train(self, training: Training) -> None:
        self._terms, summed = sum_by_term(training.on_topic, training.on_topic.weights(unit_tfidf))
        self._centroid = summed / np.sqrt(np.sum(summed**2))

    def score(self, stories: Block) -> Floats:
        return stories.dot(self._terms, self._centroid, unit_tfidf)

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        shared, in_story, in_topic = np.intersect1d(story.terms, self._terms, assume_unique=True, return_indices=True)
        return shared, story.weights(unit_tfidf)[in_story] * self._centroid[in_topic]
