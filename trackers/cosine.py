"""The vector-space baseline."""

import numpy as np

from tdtlab.interfaces import Block, Floats, Ints, Parameter, Tracker, Training
from tdtlab.text.weighting import sum_by_term, unit_tfidf


class Cosine(Tracker):
    """The cosine between a story's tf-idf vector and the centroid of the training stories.

    A term's weight is (1 + log t) * idf, with Inquery's idf as it stood when the story arrived.
    """

    threshold: float = Parameter(0.1, "A story is accepted if its cosine is higher.", decides=True)
    statistics = "incremental"

    def train(self, training: Training) -> None:
        self._terms, profile = self.profile(training)
        self._centroid = profile / (np.sqrt(np.sum(profile**2)) or 1)

    def profile(self, training: Training) -> tuple[Ints, Floats]:
        return sum_by_term(training.on_topic, training.on_topic.weights(unit_tfidf))

    def score(self, stories: Block) -> Floats:
        return stories.dot(self._terms, self._centroid, unit_tfidf)

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        shared, in_story, in_topic = np.intersect1d(story.terms, self._terms, assume_unique=True, return_indices=True)
        return shared, story.weights(unit_tfidf)[in_story] * self._centroid[in_topic]
