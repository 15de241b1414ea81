"""LIMSI's unigram tracker (Lo and Gauvain, "The LIMSI Topic Tracking System for TDT2001", section 3)."""

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.interfaces import Tracker, Training
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.postings import Postings, places
from tdtlab.text.weighting import sum_by_term, term_counts


class Limsi(Tracker):
    """The likelihood ratio of a unigram topic model to a general model, per term of the story.

        S(d, T) = 1/L_d * sum_w tf(w, d) * log((lambda P(w|T) + (1 - lambda) P(w)) / P(w))

    P(w|T) is the term's share of the on-topic training stories. Off-topic stories are not used.
    """

    topic_weight: float = Parameter(0.25, "Lambda, the weight of the topic model.", above=0, below=1)
    threshold: float = Parameter(0.2, "A story is accepted if its score is higher.", decides=True)

    def train(self, training: Training) -> None:
        self._terms, self._counts = sum_by_term(training.on_topic, training.on_topic.counts)

    def score(self, stories: Block) -> Floats:
        # Each term's ratio is (1 - lambda) * (1 + odds * P(w|T) / P(w)). The second factor is 1 for terms
        # that the topic lacks, so only the topic's own terms need to be visited.
        odds = self.topic_weight / (1 - self.topic_weight)
        boosts = odds * self._counts / self._counts.sum()
        gains = stories.search(_log_gains, [term_counts, rarity], self._terms, boosts)
        return np.log(1 - self.topic_weight) + gains / np.maximum(stories.lengths, 1)


def rarity(stories: Block) -> Floats:
    """1 / P(w), where P(w) = (count + 0.5) / (total + 0.5 (V + 1)) leaves room for unseen terms."""
    _, total, distinct = stories.totals.T
    inverse = np.repeat(total + 0.5 * (distinct + 1), np.diff(stories.indptr))
    inverse /= stories.cf + 0.5
    return inverse


@kernel
def _log_gains(
    tf: Postings, rarities: Postings, terms: Ints, boosts: Floats, first_row: int, end_row: int
) -> Floats:
    gains = np.zeros(end_row - first_row)
    for k in range(len(terms)):
        start, end = places(tf, terms[k], first_row, end_row)
        rows, counts, inverse = tf.rows[start:end], tf.values[start:end], rarities.values[start:end]
        previous = gain = 0.0
        for place in range(len(rows)):
            if inverse[place] != previous:  # with fixed statistics, once for each term
                previous = inverse[place]
                gain = np.log(1 + boosts[k] * previous)
            gains[np.uint64(rows[place] - first_row)] += counts[place] * gain
    return gains
