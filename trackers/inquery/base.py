"""Query formulation (section 3): term selection, weight assignment and threshold estimation."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import AfterValidator

from tdtlab import contract
from tdtlab.arrays import Floats, Ints
from tdtlab.interfaces import Learner, Need, Tracker, Training
from tdtlab.parameters import Parameter
from tdtlab.registry import LEARNERS
from tdtlab.text.block import Block
from tdtlab.text.inquery import InqueryModel
from tdtlab.text.queries import TopicTerms
from tdtlab.text.weighting import DEFAULT_BELIEF
from tdtlab.trackers.inquery.multiword import Multiword, choose_pairs
from tdtlab.trackers.inquery.query import Fit, Query, contrasting_terms, frequent_terms

THETA_BY_NT = {1: 0.2, 2: 0.3, 4: 0.4, 8: 0.6, 16: 0.8}  # Table 1
QUERY_SIZES = (10, 20, 50, 100, 200, 600, 10_000)
THETAS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def _learner(choice: str | dict[str, Any]) -> Learner:
    settings = {"name": choice} if isinstance(choice, str) else dict(choice)
    return LEARNERS[str(settings.pop("name", None))](**settings)


def _checked_learner(choice: str | dict[str, Any] | None) -> dict[str, Any] | None:
    if choice is None:
        return None
    return {"name": choice if isinstance(choice, str) else choice.get("name")} | _learner(choice).parameters


class InqueryTracker(InqueryModel, Tracker):
    """What the static and the adaptive tracker share: making a query, and estimating its threshold."""

    strictness_step: ClassVar = 2.0
    learns_from_off_topic: ClassVar = True
    theta: float | None

    query_size: int = Parameter(50, "The number of terms in the query.", at_least=1, tune=QUERY_SIZES)
    selection: Literal["frequency", "contrast"] = Parameter(
        "frequency", "Choose terms by their count, or by how much commoner they are on the topic than off it."
    )
    multiword: Multiword | None = Parameter(None, "Add pairs of terms that fall within a window.")
    learner: Annotated[str | dict[str, Any] | None, AfterValidator(_checked_learner)] = Parameter(
        None, "A weight learner: its name, or a mapping of `name` and its parameters."
    )
    threshold: float = Parameter(
        0.0, "Standard deviations by which a story must beat its threshold. The paper has 0.", decides=True
    )

    def formulate(self, topic: TopicTerms, training: Training, size: int) -> Query:
        if self.selection == "frequency":
            terms, weights = frequent_terms(topic, size)
        else:
            terms, weights = contrasting_terms(topic, size, len(training.on_topic), training.off_topic)
        pairs = None
        if self.multiword:
            pairs, pair_weights = choose_pairs(terms, training, self.multiword, self.idf)
            weights = np.concatenate([weights, pair_weights])
        query = Query(terms, weights / weights.sum(), pairs)
        return self._learned(query, training, _learner(self.learner)) if self.learner and len(terms) else query

    def _learned(self, query: Query, training: Training, learner: Learner) -> Query:
        evidence = np.concatenate([query.evidence_by_feature(stories, self.evidence) for stories in training[:2]])
        on_topic = np.arange(len(evidence)) < len(training.on_topic)
        return query._replace(weights=contract.learn(learner, query.weights, DEFAULT_BELIEF + evidence, on_topic))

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
        self._formulated_at = float(self.times(training.on_topic)[-1])

    @property
    def decision_theta(self) -> float:
        usual = np.interp(self._nt, list(THETA_BY_NT), list(THETA_BY_NT.values()))
        return float(usual) if self.theta is None else self.theta

    def thresholds(self, stories: Block, theta: float) -> Floats:
        """Equation 3, less 0.4."""
        return theta * self._fit.optimized + self.beta * np.maximum(self.times(stories) - self._formulated_at, 0)

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        terms, weights, pairs = self._query
        shares = weights * self._query.evidence_by_feature(story, self.evidence)[0] / self._fit.sigma
        if pairs is None:
            return terms, shares
        halves = shares[len(terms) :].repeat(2) / 2  # for the two words of each pair
        return np.concatenate([terms, pairs.pairs[:, :2].ravel()]), np.concatenate([shares[: len(terms)], halves])

    def needs(self) -> dict[Need, str]:
        return super().needs() | ({"word order": "multiword features"} if self.multiword else {})

    def helpers(self) -> dict[str, type]:
        return {self.learner["name"]: LEARNERS[self.learner["name"]]} if isinstance(self.learner, dict) else {}
