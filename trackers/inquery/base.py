"""Query formulation (section 3): term selection, weight assignment and threshold estimation."""

from typing import ClassVar, Literal

import numpy as np

from tdtlab.interfaces import Block, Floats, Ints, Learner, Need, Parameter, Tracker, Training
from tdtlab.models.inquery import (
    BETAS,
    DEFAULT_BELIEF,
    TimeUnit,
    TopicTerms,
    inquery_evidence,
    inquery_evidence_without_idf,
    needs_of_beta,
    times_in,
)
from tdtlab.plugins import calls
from tdtlab.text.block import Weighting
from tdtlab.trackers.inquery.multiword import Multiword, choose_pairs
from tdtlab.trackers.inquery.query import Fit, Query, contrasting_terms, frequent_terms

THETA_BY_NT = {1: 0.2, 2: 0.3, 4: 0.4, 8: 0.6, 16: 0.8}  # Table 1
QUERY_SIZES = (10, 20, 50, 100, 200, 600, 10_000)
THETAS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


class InqueryTracker(Tracker):
    """What the static and the adaptive tracker share: making a query, and estimating its threshold."""

    strictness_step: ClassVar = 2.0
    learns_from_off_topic: ClassVar = True
    theta: float | None

    query_size: int = Parameter(50, "The number of terms in the query.", at_least=1, tune=QUERY_SIZES)
    selection: Literal["frequency", "contrast"] = Parameter(
        "frequency", "Choose terms by their count, or by how much commoner they are on the topic than off it."
    )
    multiword: Multiword | None = Parameter(None, "Add pairs of terms that fall within a window.")
    learner: Learner | None = Parameter(None, "A weight learner: its name, or a mapping of `name` and its parameters.")
    threshold: float = Parameter(
        0.0, "Standard deviations by which a story must beat its threshold. The paper has 0.", decides=True
    )
    beta: float = Parameter(
        0.0, "How much a threshold rises with each tick of the clock.", at_least=0, tune=BETAS, decides=True
    )
    clock: TimeUnit = Parameter("days", "What beta counts. Undated streams need stories.")
    idf: bool = Parameter(True, "Weight the terms of stories by idf.")

    @property
    def evidence(self) -> Weighting:
        return inquery_evidence if self.idf else inquery_evidence_without_idf

    def formulate(self, topic: TopicTerms, training: Training, size: int) -> Query:
        """Select the terms, add any pairs, and weight them all."""
        if self.selection == "frequency":
            terms, weights = frequent_terms(topic, size)
        else:
            terms, weights = contrasting_terms(topic, size, len(training.on_topic), training.off_topic)
        pairs = None
        if self.multiword:
            pairs, pair_weights = choose_pairs(terms, training, self.multiword, self.idf)
            weights = np.concatenate([weights, pair_weights])
        query = Query(terms, weights / weights.sum(), pairs)
        return self._learned(query, training, self.learner.fresh()) if self.learner and len(terms) else query

    def _learned(self, query: Query, training: Training, learner: Learner) -> Query:
        evidence = np.concatenate(
            [query.evidence_by_feature(stories, self.evidence) for stories in (training.on_topic, training.off_topic)]
        )
        on_topic = np.arange(len(evidence)) < len(training.on_topic)
        return query._replace(weights=calls.learn(learner, query.weights, DEFAULT_BELIEF + evidence, on_topic))

    def fit(self, query: Query, training: Training) -> Fit:
        return Fit.of(
            query.evidence(training.on_topic, self.evidence),
            query.evidence(training.off_topic, self.evidence),
        )

    def train(self, training: Training) -> None:
        self._nt = len(training.on_topic)
        self._topic = TopicTerms.of(training.on_topic)
        self._query = self.formulate(self._topic, training, self.query_size)
        self._fit = self.fit(self._query, training)
        self._formulated_at = float(times_in(self.clock, training.on_topic)[-1])

    @property
    def decision_theta(self) -> float:
        usual = np.interp(self._nt, list(THETA_BY_NT), list(THETA_BY_NT.values()))
        return float(usual) if self.theta is None else self.theta

    def thresholds(self, stories: Block, theta: float) -> Floats:
        """Each story's threshold by equation 3, less 0.4."""
        elapsed = np.maximum(times_in(self.clock, stories) - self._formulated_at, 0)
        return theta * self._fit.optimized + self.beta * elapsed

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        terms, weights, pairs = self._query
        shares = weights * self._query.evidence_by_feature(story, self.evidence)[0] / self._fit.sigma
        if pairs is None:
            return terms, shares
        halves = shares[len(terms) :].repeat(2) / 2  # for the two words of each pair
        return np.concatenate([terms, pairs.pairs[:, :2].ravel()]), np.concatenate([shares[: len(terms)], halves])

    def needs(self) -> dict[Need, str]:
        return needs_of_beta(self.beta, self.clock) | ({"word order": "multiword features"} if self.multiword else {})
