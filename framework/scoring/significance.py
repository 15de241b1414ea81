"""Intervals and paired tests over topics. All are seeded, so they repeat exactly."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.scoring.measures import Measurement

RESAMPLES = 2_000
PERMUTATIONS = 20_000
_SEED = 1998
_TIE = 1e-12


class Interval(NamedTuple):
    low: float
    high: float


class Comparison(NamedTuple):
    """A system less a baseline. Wins and losses count the topics on which it is better and worse."""

    difference: float
    interval: Interval | None
    p_value: float
    wins: int
    ties: int
    losses: int
    adjusted_p_value: float = 1.0


def resampled(figure: Measurement) -> Floats | None:
    """The figure on bootstrap samples of the topics. Figures on the same topics get the same samples.

    For a figure at the best threshold, that is chosen again in each sample, as one for all of its topics.
    """
    if len(figure.topics) < 2 or figure.value is None:
        return None
    draws = _draws(len(figure.topics))
    if figure.other_thresholds is None:
        return figure.combine(draws @ figure.parts)
    by_threshold = figure.combine(np.tensordot(draws, figure.other_thresholds(), 1))
    return by_threshold.max(axis=1) if figure.maximised else by_threshold.min(axis=1)


def interval(samples: Floats | None) -> Interval | None:
    """The middle 95% of some bootstrap values."""
    if samples is None or not np.isfinite(samples).any():
        return None
    return Interval(*np.percentile(samples[np.isfinite(samples)], [2.5, 97.5]).round(10).tolist())


def compare(
    system: Measurement, baseline: Measurement, samples: Sequence[Floats | None], lower_is_better: bool
) -> Comparison | None:
    """A two-sided permutation test that swaps the two systems' errors topic by topic.

    For a minimum cost each system keeps its own best shared threshold, since scores differ in scale.
    """
    if system.value is None or baseline.value is None or samples[0] is None or samples[1] is None:
        return None
    difference = system.value - baseline.value
    swapped = _swaps(len(system.topics)) @ (baseline.parts - system.parts)
    permuted = system.combine(system.parts.sum(axis=0) + swapped) - baseline.combine(
        baseline.parts.sum(axis=0) - swapped
    )
    p_value = float(np.mean(~(np.abs(permuted) < abs(difference) - _TIE)))
    gains = (baseline.combine(baseline.parts) - system.combine(system.parts)) * (1 if lower_is_better else -1)
    wins, ties, losses = (int(np.sum(which)) for which in (gains > _TIE, np.abs(gains) <= _TIE, gains < -_TIE))
    return Comparison(difference, interval(samples[0] - samples[1]), p_value, wins, ties, losses)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1)))
    return adjusted.tolist()


@functools.lru_cache(maxsize=4)
def _draws(topics: int) -> Floats:
    """How often each sample holds each topic."""
    return np.random.default_rng(_SEED).multinomial(topics, np.full(topics, 1 / topics), RESAMPLES).astype(float)


@functools.lru_cache(maxsize=2)
def _swaps(topics: int) -> Floats:
    """Which topics each permutation swaps: every way if there are few. The first swaps none, so p is never 0."""
    if 2**topics <= PERMUTATIONS:
        return (np.arange(2**topics)[:, None] >> np.arange(topics) & 1).astype(float)
    swaps = np.random.default_rng(_SEED).integers(0, 2, (PERMUTATIONS, topics), np.int8).astype(float)
    swaps[0] = 0
    return swaps
