"""Rocchio's profile, as CMU used it for tracking (Yang, Yoo, Zhang and Kisiel, 2005)."""

from typing import ClassVar

import numpy as np

from tdtlab.arrays import lowest_first
from tdtlab.interfaces import Floats, Ints, Parameter, Training
from tdtlab.text.weighting import sum_by_term, sum_entries, unit_tfidf
from tdtlab.trackers.cosine import Cosine


class Rocchio(Cosine):
    """The cosine to the on-topic centroid less that of the nearest off-topic stories.

    profile = mean(on-topic) - gamma * mean(the off-topic stories nearest to mean(on-topic))
    """

    learns_from_off_topic: ClassVar = True

    gamma: float = Parameter(0.5, "The weight of the off-topic centroid.", at_least=0, tune=(0.25, 0.5, 1.0, 2.0))
    negatives: int = Parameter(
        100, "How many of the nearest off-topic stories make it.", at_least=1, tune=(20, 100, 500)
    )
    threshold = 0.07

    def profile(self, training: Training) -> tuple[Ints, Floats]:
        terms, summed = super().profile(training)
        nearness = training.off_topic.dot(terms, summed, unit_tfidf)
        nearest = training.off_topic[np.sort(lowest_first(-nearness, self.negatives))]
        other_terms, others = sum_by_term(nearest, nearest.weights(unit_tfidf))
        parts = [summed / len(training.on_topic), -self.gamma * others / max(len(nearest), 1)]
        return sum_entries(np.concatenate([terms, other_terms]), np.concatenate(parts))
