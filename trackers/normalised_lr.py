"""The likelihood ratio with scores standardised for each topic, after TNO (Spitters and Kraaij) and BBN."""

from typing import ClassVar

from tdtlab.interfaces import Block, Floats, Ints, Parameter, Tracker, Training
from tdtlab.trackers.limsi.tracker import Limsi

_PRIOR_STORIES, _PRIOR_VARIANCE = 5, 0.01


class NormalisedLikelihoodRatio(Tracker):
    """LIMSI's score, less its mean on the off-topic training stories and over its deviation there.

    The variance is smoothed by a few imagined stories, so that it is defined with no off-topic story at all.
    """

    strictness_step: ClassVar = 2.0
    learns_from_off_topic: ClassVar = True

    topic_weight: float = Parameter(
        0.15, "Lambda, the weight of the topic model.", above=0, below=1, tune=(0.05, 0.15, 0.3, 0.5)
    )
    threshold: float = Parameter(2.5, "Standard deviations by which a story must exceed the mean.", decides=True)

    def train(self, training: Training) -> None:
        self._ratio = Limsi(topic_weight=self.topic_weight)
        self._ratio.train(training)
        scores = self._ratio.score(training.off_topic)
        self._mean = float(scores.sum() / max(len(scores), 1))
        squares = float(((scores - self._mean) ** 2).sum()) + _PRIOR_STORIES * _PRIOR_VARIANCE
        self._deviation = (squares / (len(scores) + _PRIOR_STORIES)) ** 0.5

    def score(self, stories: Block) -> Floats:
        return (self._ratio.score(stories) - self._mean) / self._deviation

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        terms, gains = self._ratio.explain(story)
        return terms, gains / self._deviation
