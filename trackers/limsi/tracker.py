"""The unigram tracker (section 3), with optional expansion (section 4) and adaptation (section 5)."""

from typing import Any, ClassVar

import numpy as np

from tdtlab.index.postings import Postings, postings_range
from tdtlab.interfaces import Block, Bools, Floats, Ints, Need, Parameter, SettingError, Tracker, Training, kernel
from tdtlab.text.weighting import sum_by_term, sum_entries, term_counts
from tdtlab.trackers.limsi.adaptation import Adaptation, AdaptingTopic, confidence_map
from tdtlab.trackers.limsi.expansion import Expansion, expanded


class Limsi(Tracker):
    """The likelihood ratio of a unigram topic model to a general model, per term of the story.

        S(d, T) = 1/L_d * sum_w tf(w, d) * log((lambda P(w|T) + (1 - lambda) P(w)) / P(w))

    P(w|T) is the term's share of the on-topic training stories. Off-topic stories are not used.
    """

    strictness_step: ClassVar = 0.4
    check_settings: ClassVar = (
        {},
        {"expansion": True, "adaptation": {"threshold": 0.2, "steps": 3}},
        {"adaptation": {"threshold": 0.2, "weight": "confidence", "confidence": [[0, 0], [1, 0.8]]}},
    )

    topic_weight: float = Parameter(
        0.25, "Lambda, the weight of the topic model.", above=0, below=1, tune=(0.05, 0.1, 0.25, 0.5)
    )
    threshold = 0.2
    expansion: Expansion | None = Parameter(None, "Add related terms from past stories to the topic.")
    adaptation: Adaptation | None = Parameter(None, "Add confident stories to the topic as they arrive.")

    def train(self, training: Training) -> None:
        self._terms, self._counts = sum_by_term(training.on_topic, training.on_topic.counts)
        if self.expansion and training.archive:
            self._terms, self._counts = expanded(self._terms, self._counts, training.archive, self.expansion)
        self._adapting = AdaptingTopic(self._terms, self._counts, self.adaptation) if self.adaptation else None

    def score(self, stories: Block) -> Floats:
        # Each term's ratio is (1 - lambda) * (1 + odds * P(w|T) / P(w)). The second factor is 1 for terms
        # that the topic lacks, so only the topic's own terms need to be visited.
        floor, odds = np.log(1 - self.topic_weight), self.topic_weight / (1 - self.topic_weight)
        if self._adapting:
            return self._adapting.score(stories, stories.weights(inverse_probability), floor, odds)
        boosts = odds * self._counts / self._counts.sum()
        gains = stories.search(_log_gains, [term_counts, inverse_probability], self._terms, boosts)
        return floor + gains / np.maximum(stories.lengths, 1)

    def learn(self, story: Block, on_topic: bool) -> bool:
        """Add an on-topic story's counts, as training would. Expansion and adaptation need training again."""
        if self.expansion or self.adaptation:
            return False
        if on_topic:
            terms, counts = np.concatenate([self._terms, story.terms]), np.concatenate([self._counts, story.counts])
            self._terms, self._counts = sum_entries(terms, counts)
        return True

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        terms, counts = self._adapting.model() if self._adapting else (self._terms, self._counts)
        shared, in_story, in_topic = np.intersect1d(story.terms, terms, assume_unique=True, return_indices=True)
        ratio = counts[in_topic] / counts.sum() * story.weights(inverse_probability)[in_story]
        gains = np.log1p(self.topic_weight / (1 - self.topic_weight) * ratio)
        return shared, story.counts[in_story] * gains / story.lengths

    def check_parameters(self) -> None:
        if self.adaptation and self.adaptation.threshold < self.threshold:
            problem = (
                f"found {self.adaptation.threshold}, but it cannot be under the decision threshold {self.threshold}"
            )
            raise SettingError(("adaptation", "threshold"), problem)

    def needs(self) -> dict[Need, str]:
        return {"background": "expansion (name a corpus of past stories as expansion.corpus)"} if self.expansion else {}

    def archive(self) -> str | None:
        return self.expansion.corpus if self.expansion else None

    def pilot(self) -> Tracker | None:
        """This tracker without adaptation, if the confidence map is to be learned from its scores."""
        unmapped = self.adaptation and self.adaptation.weight == "confidence" and not self.adaptation.confidence
        return self.fresh(adaptation=None) if unmapped else None

    def calibrate(self, scores: Floats, targets: Bools) -> dict[str, Any]:
        return {"adaptation": self.parameters["adaptation"] | {"confidence": confidence_map(scores, targets)}}


def inverse_probability(stories: Block) -> Floats:
    """1 / P(w) in the general model. P(w) = (count + 0.5) / (total + 0.5 (V + 1)) leaves room for unseen terms."""
    _, total, distinct = stories.totals.T
    inverse = np.repeat(total + 0.5 * (distinct + 1), np.diff(stories.indptr))
    inverse /= stories.cf + 0.5
    return inverse


@kernel
def _log_gains(
    tf: Postings, inverse_probabilities: Postings, terms: Ints, boosts: Floats, first_row: int, end_row: int
) -> Floats:
    """For each story, the sum of tf * log(1 + boost / P(w)) over the topic's terms."""
    gains = np.zeros(end_row - first_row)
    for k in range(len(terms)):
        start, end = postings_range(tf, terms[k], first_row, end_row)
        rows, counts, inverse = tf.rows[start:end], tf.values[start:end], inverse_probabilities.values[start:end]
        previous = gain = 0.0
        for posting in range(len(rows)):
            if inverse[posting] != previous:  # with fixed statistics, once for each term
                previous = inverse[posting]
                gain = np.log(1 + boosts[k] * previous)
            gains[np.uint64(rows[posting] - first_row)] += counts[posting] * gain
    return gains
