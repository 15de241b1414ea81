"""Dynamic feedback optimisation (section 3.3, after Buckley and Salton)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tdtlab.interfaces import Bools, Floats, Learner, Parameter

_ROUNDING = 1e-12


class Dfo(Learner):
    """Raise each weight in turn, and keep the change only if average precision on the training stories rises.

    Each pass visits the weights from heaviest to lightest, and tries w <- (1 + ratio) w.
    """

    ratios: list[Annotated[float, Field(gt=0)]] = Parameter([1.0, 0.5, 0.25], "The ratio of each pass.")

    def learn(self, weights: Floats, beliefs: Floats, on_topic: Bools) -> Floats:
        scores = (beliefs * weights).sum(axis=1)
        best = average_precision(scores, on_topic)
        for ratio in self.ratios:
            for k in np.argsort(-weights, kind="stable"):
                if best == 1:
                    return weights
                trial = scores + ratio * weights[k] * beliefs[:, k]
                if (precision := average_precision(trial, on_topic)) > best + _ROUNDING:
                    scores, best = trial, precision
                    weights[k] *= 1 + ratio
        return weights


def average_precision(scores: Floats, on_topic: Bools) -> float:
    """The mean precision at each on-topic story. An off-topic story that ties with one is ranked above it."""
    targets = np.sort(scores[on_topic])[::-1]
    hits = np.arange(1, len(targets) + 1)
    outranked_by = np.count_nonzero(scores[~on_topic] >= targets[:, None] - _ROUNDING, axis=1)
    return float(np.mean(hits / (hits + outranked_by)))
