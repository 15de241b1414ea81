"""Exponentiated gradient descent (section 3.3, as in Papka, Callan and Barto, NIPS 1996)."""

from typing import ClassVar

import numpy as np

from tdtlab.interfaces import Bools, Floats, Ints, Learner, Parameter, kernel
from tdtlab.trackers.inquery.dfo import average_precision


class Eg(Learner):
    """Move each training story's belief toward a target, by multiplying the weights.

        w_i <- w_i * exp(-2 * eta * (w.x - y) * x_i),  then divide the weights by their sum
        eta  = rate / R^range_exponent,  where R is the range of the story's beliefs x

    Stories are drawn at random, on and off the topic by turns. The result is the weights with the best
    average precision on the training stories at any test; of equals, the earliest.
    """

    check_settings: ClassVar = ({"steps": 3000},)

    on_topic_target: float = Parameter(
        0.47, "The belief wanted of on-topic stories.", at_least=0, at_most=1, tune=(0.44, 0.47, 0.5)
    )
    off_topic_target: float = Parameter(0.40, "The belief wanted of off-topic stories.", at_least=0, at_most=1)
    rate: float = Parameter(2 / 3, "The numerator of the learning rate.", above=0, at_most=100)
    range_exponent: float = Parameter(
        1.0, "1 as the NIPS paper reads, or 2 as in Kivinen and Warmuth.", at_least=0, at_most=2
    )
    steps: int = Parameter(100_000, "How many stories are presented.", at_least=1, at_most=10_000_000)
    test_every: int = Parameter(1_000, "The steps between tests of the weights.", at_least=1)
    seed: int = Parameter(0, "Seeds the draws.", at_least=0)

    def learn(self, weights: Floats, beliefs: Floats, on_topic: Bools) -> Floats:
        best, best_precision = weights.copy(), average_precision((beliefs * weights).sum(axis=1), on_topic)
        if best_precision == 1:
            return best
        targets = np.where(on_topic, self.on_topic_target, self.off_topic_target)
        ranges = np.ptp(beliefs, axis=1)
        etas = np.divide(self.rate, ranges**self.range_exponent, out=np.zeros(len(ranges)), where=ranges > 0)
        order = self.presentations(on_topic)
        for start in range(0, self.steps, self.test_every):
            _descend(weights, np.ascontiguousarray(beliefs), targets, etas, order[start : start + self.test_every])
            if (precision := average_precision((beliefs * weights).sum(axis=1), on_topic)) > best_precision:
                best, best_precision = weights.copy(), precision
            if best_precision == 1:
                break
        return best

    def presentations(self, on_topic: Bools) -> Ints:
        """The story to present at each step."""
        random = np.random.default_rng(self.seed)
        draws = [random.choice(np.flatnonzero(kind), self.steps) for kind in (on_topic, ~on_topic)]
        return np.where(np.arange(self.steps) % 2 == 0, *draws)


@kernel
def _descend(weights: Floats, beliefs: Floats, targets: Floats, etas: Floats, order: Ints) -> None:
    for story in order:
        x, lowest, belief = beliefs[story], beliefs[story].min(), 0.0
        for i in range(len(x)):
            belief += weights[i] * x[i]
        step = -2 * etas[story] * (belief - targets[story])
        for i in range(len(x)):
            if x[i] != lowest:  # a common factor cancels, so the many absent terms need no exponential
                weights[i] *= np.exp(max(-50.0, min(50.0, step * (x[i] - lowest))))  # clipped against overflow
        weights /= weights.sum()
