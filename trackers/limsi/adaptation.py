"""Unsupervised adaptation (section 5). A story that scores over the adaptation threshold joins the topic:

    tf_T(w) <- tf_T(w) + alpha * tf(w, d)

Alpha is fixed, or it is the confidence Pr(T, d) that a piecewise-linear map gives for the story's score.
"""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from tdtlab.arrays import grown
from tdtlab.interfaces import Block, Bools, Floats, Ints, Options, Parameter, kernel

_Share = Annotated[float, Field(ge=0, le=1)]
_KNOTS = 10


class Adaptation(Options):
    threshold: float = Parameter(
        0.7,
        "A story is learned from if its score is higher. Never below the decision threshold.",
        tune=(0.2, 0.3, 0.45, 0.6, 0.8, 1.0, 1.5),
    )
    weight: _Share | Literal["confidence"] = Parameter(
        0.03, "Alpha: a weight from 0 to 1, or the story's confidence.", tune=(0.03, 0.1, 0.3, 0.5)
    )
    steps: int | None = Parameter(
        3, "The most stories to learn from. none sets no limit, as in the paper.", at_least=0, tune=(3, 10, None)
    )
    confidence: list[tuple[float, _Share]] | None = Parameter(
        None, "The knots [score, confidence] of the map. With none, an experiment learns them on dev."
    )

    @field_validator("confidence")
    @classmethod
    def _scores_rise(cls, knots: list[tuple[float, float]] | None) -> list[tuple[float, float]] | None:
        if knots and any(low >= high for (low, _), (high, _) in pairwise(knots)):
            raise ValueError(f"the scores of the knots should rise, but are {[score for score, _ in knots]}")
        return knots


def confidence_map(scores: Floats, targets: Bools) -> list[tuple[float, float]]:
    """The share of targets in bands of scores that hold equally many targets, made never to fall."""
    from scipy.optimize import isotonic_regression

    edges = np.unique(np.quantile(scores[targets], np.arange(1, _KNOTS) / _KNOTS, method="lower"))
    _, band, sizes = np.unique(np.searchsorted(edges, scores, "right"), return_inverse=True, return_counts=True)
    shares = isotonic_regression(np.bincount(band, targets) / sizes, weights=sizes).x
    centres = np.bincount(band, scores) / sizes
    return list(dict(zip(centres.round(6).tolist(), shares.round(6).tolist(), strict=True)).items())


class AdaptingTopic:
    """A topic's count of every term, which grows as stories are scored."""

    def __init__(self, terms: Ints, counts: Floats, settings: Adaptation) -> None:
        self._settings = settings
        self._counts = np.bincount(terms, counts).astype(float)
        self._total = float(counts.sum())
        self._steps = 0

    def model(self) -> tuple[Ints, Floats]:
        terms = np.flatnonzero(self._counts)
        return terms, self._counts[terms]

    def score(self, stories: Block, inverse_probability: Floats, floor: float, odds: float) -> Floats:
        settings = self._settings
        knots = settings.confidence if settings.weight == "confidence" else [(0.0, settings.weight)]
        if not knots:
            raise ValueError(
                "the confidence map has no knots: give adaptation.confidence, or learn it in an experiment"
            )
        self._counts = grown(self._counts, stories.term_limit)
        steps_left = len(stories) if settings.steps is None else settings.steps - self._steps
        scores, self._total, steps = _score_and_adapt(
            stories.indptr,
            stories.terms,
            stories.counts,
            inverse_probability,
            stories.lengths,
            self._counts,
            self._total,
            floor,
            odds,
            settings.threshold,
            np.array(knots, float),
            steps_left,
        )
        self._steps += steps
        return scores


@kernel
def _score_and_adapt(
    indptr: Ints,
    terms: Ints,
    tf: Ints,
    inverse_probability: Floats,
    lengths: Ints,
    topic: Floats,
    total: float,
    floor: float,
    odds: float,
    threshold: float,
    knots: Floats,
    steps_left: int,
) -> tuple[Floats, float, int]:
    scores, steps = np.empty(len(lengths)), 0
    for story in range(len(lengths)):
        entries = slice(indptr[story], indptr[story + 1])
        gain = (
            _log_gain(terms[entries], tf[entries], inverse_probability[entries], topic, odds / total) if total else 0.0
        )
        scores[story] = floor + gain / max(lengths[story], 1)
        if scores[story] > threshold and steps < steps_left:
            alpha = _interpolate(knots, scores[story])
            for entry in range(indptr[story], indptr[story + 1]):
                topic[terms[entry]] += alpha * tf[entry]
            total += alpha * lengths[story]
            steps += 1
    return scores, total, steps


@kernel
def _log_gain(terms: Ints, tf: Ints, inverse_probability: Floats, topic: Floats, scale: float) -> float:
    """sum tf * log(1 + odds P(w|T) / P(w)), as the logarithm of a product, which needs few logarithms."""
    gain, product = 0.0, 1.0
    for k in range(len(terms)):
        ratio = 1 + scale * topic[terms[k]] * inverse_probability[k]
        if tf[k] < 16:  # ratio ** tf, by squaring for each of tf's four bits
            squared = ratio * ratio
            fourth = squared * squared
            low = (ratio if tf[k] & 1 else 1.0) * (squared if tf[k] & 2 else 1.0)
            product *= low * (fourth if tf[k] & 4 else 1.0) * (fourth * fourth if tf[k] & 8 else 1.0)
        else:
            gain += tf[k] * np.log(ratio)
        if product > 1e60:  # far from overflow even if the next ratio is 1e16
            gain, product = gain + np.log(product), 1.0
    return gain + np.log(product)


@kernel
def _interpolate(knots: Floats, score: float) -> float:
    for k in range(len(knots) - 1):
        if score < knots[k + 1, 0]:
            along = max(0.0, (score - knots[k, 0]) / (knots[k + 1, 0] - knots[k, 0]))
            return knots[k, 1] + along * (knots[k + 1, 1] - knots[k, 1])
    return knots[-1, 1]
