"""What a DET plot shows, whether it is drawn for paper or for a page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from tdtlab.arrays import Floats
from tdtlab.results.entries import Entry
from tdtlab.scoring.cost import Averaging, Costs, rates
from tdtlab.scoring.measures import actual_shares, measure_named
from tdtlab.scoring.trials import Trials

_TICKS = np.array([1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99, 0.999])
_RESOLUTION = 0.01  # normal deviates: finer than a printed line


class Trace(NamedTuple):
    """Points are rows of (Pfa, Pmiss)."""

    entry: Entry
    curve: Floats
    thresholds: Floats
    actual: Floats
    minimum: Floats
    topics: Floats


class Axis(NamedTuple):
    """Its ends, as rates. A rate of 0 or 1 lies at infinity, and is drawn on the edge."""

    low: float
    high: float

    def place(self, values: Floats) -> Floats:
        return ndtri(np.clip(values, self.low, self.high))

    def ticks(self) -> tuple[Floats, list[str]]:
        shown = _TICKS[(self.low <= _TICKS) & (self.high >= _TICKS)]
        return ndtri(shown), [f"{100 * tick:g}" for tick in shown]


def averaging_of(measures: Sequence[str]) -> Averaging:
    return measure_named(measures[0]).averaging


def trace(entry: Entry, measures: Sequence[str], costs: Costs) -> Trace:
    """The curve and points under the averaging and cost of the experiment's first measure."""
    averaging, costs = averaging_of(measures), measure_named(measures[0]).costs or costs
    outcome = entry.outcome
    shares = actual_shares(outcome, costs, averaging)
    none = np.empty((0, 2))
    if not isinstance(outcome, Trials):
        return Trace(entry, none, none[:, 0], _points(shares.sum(axis=0)), none, _points(shares))
    curve = outcome.curve(averaging)
    points = np.stack([curve.p_fa, curve.p_miss], axis=-1)
    if np.isnan(points).any():
        return Trace(entry, none, none[:, 0], none, none, none)
    # Just above a target's score it is missed, with the false alarms as they were, so the curve is a staircase.
    stairs = np.stack([curve.p_fa.repeat(2)[:-1], curve.p_miss.repeat(2)[1:]], axis=-1)
    cells = np.floor(ndtri(stairs.clip(1e-9, 1 - 1e-9)) / _RESOLUTION)
    moved = np.append(True, (cells[1:] != cells[:-1]).any(axis=1)) & (stairs < 1).all(axis=1)
    minimum = points[[curve.best(costs)]]
    return Trace(
        entry,
        stairs[moved],
        curve.thresholds.repeat(2)[:-1][moved],
        _points(shares.sum(axis=0)),
        minimum,
        none,
    )


def axes_for(traces: Sequence[Trace]) -> tuple[Axis, Axis]:
    """Axes that hold every point that is not at infinity."""
    points = np.concatenate([part for each in traces for part in (each.curve, each.actual, each.minimum, each.topics)])
    inside = (points > 0) & (points < 1)
    marked = np.concatenate([part for each in traces for part in (each.actual, each.minimum, each.topics)])
    axes = []
    for side in (0, 1):
        values = np.concatenate([points[inside.all(axis=1), side], marked[:, side], [0.01, 0.1]])
        values = values[(values > 0) & (values < 1)]
        axes.append(Axis(ndtr(ndtri(values.min()) - 0.15), ndtr(ndtri(values.max()) + 0.15)))
    return axes[0], axes[1]


def _points(shares: Floats) -> Floats:
    points = np.stack(rates(np.atleast_2d(shares))[::-1], axis=-1)
    return points[~np.isnan(points).any(axis=1)]
