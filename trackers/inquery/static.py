"""Static tracking (section 3.1): the query and its threshold are made once."""

from typing import ClassVar, Literal

from tdtlab.interfaces import Block, Decisions, Floats, Parameter, SettingError, TrainingFit
from tdtlab.models.inquery import DEFAULT_BELIEF
from tdtlab.trackers.inquery.base import THETAS, InqueryTracker
from tdtlab.trackers.inquery.query import spread


class InqueryStatic(InqueryTracker):
    """A #WSUM query of the topic's most frequent terms, with a threshold estimated from the training stories.

        threshold = 0.4 + theta * (b_optimized - 0.4) + beta * (days since the last training story)
        score     = (belief - threshold) / sigma

    b_optimized is the belief that gives the lowest TDT2 cost on the training stories, and sigma is the
    standard deviation of their beliefs.
    """

    check_settings: ClassVar = (
        {},
        {"beta": 0.001, "selection": "contrast", "normalisation": "off-topic", "learner": "dfo"},
        {
            "multiword": True,
            "idf": False,
            "normalisation": "on-topic",
            "learner": {"name": "eg", "steps": 2000},
        },
    )

    theta: float | None = Parameter(
        None,
        "Scales the optimised threshold. none takes the paper's value for Nt.",
        at_least=0,
        decides=True,
        tune=THETAS,
    )
    normalisation: Literal["threshold", "off-topic", "on-topic", "none"] = Parameter(
        "threshold",
        "What the score is measured from: the threshold, the mean belief off or on the topic, or nothing.",
        decides=True,
    )

    def score(self, stories: Block) -> Floats:
        return self._query.evidence(stories, self.evidence)

    def decide(self, stories: Block, scores: Floats) -> Decisions:
        """Normalise the scores by equation 6. The decisions are the same under every normalisation."""
        decided = super().decide(stories, (scores - self.thresholds(stories, self.decision_theta)) / self._fit.sigma)
        if self.normalisation == "threshold":
            return decided
        if self.normalisation == "none":
            return decided._replace(scores=DEFAULT_BELIEF + scores)
        sample = self._fit.on_topic if self.normalisation == "on-topic" else self._fit.off_topic
        mean = sample.sum() / max(len(sample), 1)
        return decided._replace(scores=(scores - mean) / spread(sample, self._fit.sigma))

    def training_fit(self) -> TrainingFit:
        return TrainingFit(
            separated=bool(self._fit.on_topic.min() > self._fit.off_topic.max(initial=0)), threshold=self._fit.optimized
        )

    def check_parameters(self) -> None:
        if self.threshold and self.normalisation != "threshold":
            raise SettingError(
                ("threshold",), "applies only under `normalisation: threshold`. Set or tune theta instead"
            )
