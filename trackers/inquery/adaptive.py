"""Adaptive tracking (section 3.1, "Adaptive Query Formulation")."""

from typing import ClassVar, Literal, Self

import numpy as np

from tdtlab.interfaces import Block, Floats, Parameter, SettingError, Training
from tdtlab.models.inquery import TopicTerms, times_in
from tdtlab.trackers.inquery.base import THETAS, InqueryTracker
from tdtlab.trackers.inquery.query import Fit

_LOOK_AT_ONCE = 2048  # stories scored before we look for one to learn from; it changes no result
_MOST_BLOCKS = 64  # of saved off-topic stories, before they are joined and trimmed; it only bounds memory


class InqueryAdaptive(InqueryTracker):
    """The static query, made again whenever a story beats a second, higher threshold.

    That story is saved as on-topic, and rejected stories are saved as off-topic. The new query is backtested
    on the saved stories, and is discarded if its TDT2 cost there is higher than the old query's.
    """

    check_settings: ClassVar = (
        {},
        {
            "theta": 0.1,
            "agglomeration_theta": 0.2,
            "beta": 0.001,
            "saved_off_topic": 9,
            "backtest": "optimized",
        },
        {
            "theta": 0.1,
            "agglomeration_theta": 0.3,
            "multiword": True,
            "adapted_query_size": 5,
            "backtest": "none",
        },
    )

    theta: float | None = Parameter(
        None,
        "Scales the optimised threshold for decisions. none follows Table 1.",
        at_least=0,
        tune=(None, *(theta for theta in THETAS if theta <= 0.6)),
    )
    agglomeration_theta: float | None = Parameter(
        None,
        "Scales it for learning. Never below theta. none rises with Nt, from the paper's 0.85 at 1 to 1.2 at 4.",
        at_least=0,
        tune=(0.4, 0.55, 0.7, 0.85, 1.2),
    )
    adapted_query_size: int = Parameter(
        10, "The number of terms in a query that is made again.", at_least=1, tune=(10, 20, 50)
    )
    keeps_sigma: bool = Parameter(
        True, "Scale scores as the first query did, so that topics stay comparable as they learn. The paper does not."
    )
    backtest: Literal["decision", "optimized", "none"] = Parameter(
        "decision", "The threshold at which old and new queries are compared, or none to keep every new one."
    )
    saved_off_topic: int = Parameter(1000, "How many of the latest off-topic stories are kept.", at_least=0)

    @classmethod
    def decision_parameters(cls) -> list[str]:
        """All but beta, which here also changes which stories are learned from."""
        return [name for name in super().decision_parameters() if name != "beta"]

    def train(self, training: Training) -> None:
        super().train(training)
        self._on_topic, self._off_topic = training.on_topic, [training.off_topic]
        self._background = training.background
        self._seeds = len(training.on_topic)
        self.reformulations = self.reversions = 0

    def take_over(self, earlier: Self, rejected: Block) -> bool:
        """The saved off-topic stories are always kept, and the query too unless a seed or a match has changed."""
        confirmed = np.isin(earlier._saved_off_topic().numbers, self._on_topic.numbers)
        self._off_topic = [earlier._saved_off_topic()[~confirmed], rejected]
        if len(rejected) or self._seeds != earlier._seeds:
            return False
        if earlier.reformulations:
            self._query, self._fit = earlier._query, earlier._fit
        self._on_topic, self._topic, self._formulated_at = earlier._on_topic, earlier._topic, earlier._formulated_at
        self.reformulations = earlier.reformulations
        return True

    def score(self, stories: Block) -> Floats:
        scores, done = np.empty(len(stories)), 0
        while done < len(stories):
            ahead = stories[done : done + _LOOK_AT_ONCE]
            evidence = self._query.evidence(ahead, self.evidence)
            margins = evidence - self.thresholds(ahead, self.decision_theta)
            confident = (evidence > self.thresholds(ahead, self._learning_theta)) & (margins > 0)
            seen = int(confident.argmax()) + 1 if confident.any() else len(ahead)
            scores[done : done + seen] = margins[:seen] / self._fit.sigma
            self._off_topic.append(ahead[np.flatnonzero(margins[:seen] <= 0)])
            if len(self._off_topic) > _MOST_BLOCKS:
                self._saved_off_topic()
            if confident.any():
                self._reformulate(ahead[seen - 1 : seen])
            done += seen
        return scores

    @property
    def _learning_theta(self) -> float:
        """It rises with Nt for the reason that theta does: the optimised threshold falls as examples are added."""
        usual = np.interp(self._nt, (1, 4), (0.85, 1.2))
        return float(usual) if self.agglomeration_theta is None else self.agglomeration_theta

    def _saved_off_topic(self) -> Block:
        """Join the off-topic stories into one block, and keep only the latest."""
        joined = Block.join(self._off_topic)
        self._off_topic = [joined[max(0, len(joined) - self.saved_off_topic) :]]
        return self._off_topic[0]

    def _reformulate(self, story: Block) -> None:
        self._on_topic = Block.join([self._on_topic, story])
        self._topic = TopicTerms.of(story, self._topic)
        self._formulated_at = float(times_in(self.clock, story)[0])
        saved = Training(self._on_topic, self._saved_off_topic(), self._background)
        query = self.formulate(self._topic, saved, self.adapted_query_size)
        fit = self.fit(query, saved)
        if self._costs_more(fit, saved):
            self.reversions += 1
        else:
            self._query = query
            self._fit = fit._replace(sigma=self._fit.sigma) if self.keeps_sigma else fit
            self.reformulations += 1

    def _costs_more(self, new: Fit, saved: Training) -> bool:
        if self.backtest == "none":
            return False
        old = self.fit(self._query, saved)
        if self.backtest == "optimized":
            return new.cost(new.optimized) > old.cost(old.optimized)
        return new.cost(self.decision_theta * new.optimized) > old.cost(self.decision_theta * self._fit.optimized)

    def check_parameters(self) -> None:
        if self.theta is not None and self.agglomeration_theta is not None and self.agglomeration_theta < self.theta:
            problem = f"found {self.agglomeration_theta}, but it should not be below theta, {self.theta}"
            raise SettingError(("agglomeration_theta",), problem)
