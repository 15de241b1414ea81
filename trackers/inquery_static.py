"""UMass's static tracker (Papka, Allan and Lavrenko, "UMass Approaches to Detection and Tracking at TDT2")."""

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.interfaces import Decisions, Tracker, Training
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.queries import topic_query
from tdtlab.text.weighting import inquery_evidence

THETA_BY_NT = {1: 0.2, 2: 0.3, 4: 0.4, 8: 0.6, 16: 0.8}  # Table 1


class InqueryStatic(Tracker):
    """A #WSUM query of the topic's most frequent terms, with a threshold estimated from the training stories.

        threshold = 0.4 + theta * (b_optimized - 0.4)
        score     = (belief - threshold) / sigma

    b_optimized is the belief that gives the lowest TDT2 cost on the training stories, and sigma is the
    standard deviation of their beliefs.
    """

    query_size: int = Parameter(50, "The number of terms in the query.", at_least=1)
    theta: float | None = Parameter(
        None, "Scales the optimised threshold. none takes the paper's value for Nt.", at_least=0, decides=True
    )
    threshold: float = Parameter(
        0.0, "Standard deviations by which a story must beat its threshold. The paper has 0.", decides=True
    )

    def train(self, training: Training) -> None:
        self._query = topic_query(training.on_topic, self.query_size)
        on_topic, off_topic = self.score(training.on_topic), self.score(training.off_topic)
        self._nt = len(on_topic)
        self._optimized = optimized_evidence(on_topic, off_topic)
        sigma = np.concatenate([on_topic, off_topic]).std()
        self._sigma = sigma if sigma > 1e-12 else self._optimized or 1.0

    def score(self, stories: Block) -> Floats:
        return stories.dot(*self._query, inquery_evidence)

    def decide(self, stories: Block, scores: Floats) -> Decisions:
        theta = (
            np.interp(self._nt, list(THETA_BY_NT), list(THETA_BY_NT.values()))
            if self.theta is None
            else self.theta
        )
        return super().decide(stories, (scores - theta * self._optimized) / self._sigma)


def optimized_evidence(on_topic: Floats, off_topic: Floats) -> float:
    candidates = np.sort(on_topic)[::-1]
    p_miss = np.mean(on_topic < candidates[:, None], axis=1)
    p_fa = np.sum(off_topic >= candidates[:, None], axis=1) / max(len(off_topic), 1)
    return float(candidates[np.argmin(0.02 * p_miss + 0.98 * p_fa)])
