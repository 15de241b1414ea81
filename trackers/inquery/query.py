"""A #WSUM query of terms and multiword features, and the threshold that is estimated for it."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import rows_of
from tdtlab.interfaces import Block, Floats, Ints
from tdtlab.models.inquery import TopicTerms
from tdtlab.scoring.cost import TDT2
from tdtlab.text.block import Weighting
from tdtlab.trackers.inquery.multiword import Pairs

_NO_SPREAD = 1e-12


class Query(NamedTuple):
    """A weighted sum of terms and pairs. The weights, of the terms and then of the pairs, sum to 1."""

    terms: Ints
    weights: Floats
    pairs: Pairs | None = None

    def evidence(self, stories: Block, weighting: Weighting) -> Floats:
        """Each story's belief less 0.4."""
        evidence = stories.dot(self.terms, self.weights[: len(self.terms)], weighting)
        if self.pairs:
            for weight, feature in zip(self.weights[len(self.terms) :], self.pairs.evidence(stories), strict=True):
                evidence += weight * feature
        return evidence

    def evidence_by_feature(self, stories: Block, weighting: Weighting) -> Floats:
        """Each term's and pair's evidence, as an array of stories by features."""
        order = np.argsort(self.terms)
        held = np.isin(stories.terms, self.terms)
        rows = rows_of(stories.indptr)[held]
        evidence = np.zeros((len(stories), len(self.terms)))
        columns = order[np.searchsorted(self.terms[order], stories.terms[held])]
        evidence[rows, columns] = stories.weights(weighting)[held]
        return np.hstack([evidence, self.pairs.evidence(stories).T]) if self.pairs else evidence


def frequent_terms(topic: TopicTerms, size: int) -> tuple[Ints, Floats]:
    """The paper's query: the most frequent terms, each weighted by its summed tf."""
    best = topic.ranked(topic.counts, size)
    return topic.terms[best], topic.tf[best]


def contrasting_terms(topic: TopicTerms, size: int, nt: int, off_topic: Block) -> tuple[Ints, Floats]:
    """Terms ranked by r/R - nr/NR, and weighted by their mean tf on the topic less that off it."""
    others, scale = TopicTerms.of(off_topic), nt / max(len(off_topic), 1)
    _, in_topic, in_others = np.intersect1d(topic.terms, others.terms, assume_unique=True, return_indices=True)
    merit, weights = topic.stories.copy(), topic.tf.copy()
    merit[in_topic] -= scale * others.stories[in_others]
    weights[in_topic] -= scale * others.tf[in_others]
    merit[weights <= 0] = 0
    best = topic.ranked(merit, size)
    return topic.terms[best[merit[best] > 0]], weights[best[merit[best] > 0]]


class Fit(NamedTuple):
    """A query's evidence on its training stories."""

    on_topic: Floats
    off_topic: Floats
    optimized: float
    """b_optimized less 0.4: the threshold of lowest TDT2 cost on these stories."""
    sigma: float

    @classmethod
    def of(cls, on_topic: Floats, off_topic: Floats) -> Fit:
        optimized = TDT2.best_threshold(on_topic, off_topic)
        return cls(on_topic, off_topic, optimized, spread(np.concatenate([on_topic, off_topic]), optimized or 1.0))

    def cost(self, threshold: float) -> float:
        """The TDT2 cost of accepting the training stories at or above a threshold."""
        false_alarms = np.count_nonzero(self.off_topic >= threshold) / max(len(self.off_topic), 1)
        return TDT2.of(np.count_nonzero(self.on_topic < threshold) / len(self.on_topic), false_alarms)


def spread(evidence: Floats, otherwise: float) -> float:
    """The standard deviation, unless there is none to divide by, as with a single story."""
    sigma = float(evidence.std()) if len(evidence) else 0.0
    return sigma if sigma > _NO_SPREAD else otherwise
