"""What a DET plot shows, whether it is drawn for paper or for a page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from tdtlab.arrays import Floats
from tdtlab.results.entries import Entry
from tdtlab.scoring.cost import Costs, rates
from tdtlab.scoring.measures import actual_shares, measure_named
from tdtlab.scoring.trials import Trials

_TICKS = np.array([1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99, 0.999])
_RESOLUTION = 0.01  # normal deviates: finer than a printed line
_MARGIN = 0.15  # normal deviates beyond the outermost points
_ALWAYS_PRINTED = ((0.001, 0.4), (0.01, 0.9))  # the range of Pfa and of Pmiss, as far as the curves reach
_NO_POINTS = np.empty((0, 2))


class Trace(NamedTuple):
    """What is drawn for one entry. Points are rows of (Pfa, Pmiss)."""

    entry: Entry
    curve: Floats = _NO_POINTS
    thresholds: Floats = np.empty(0)
    actual: Floats = _NO_POINTS
    minimum: Floats = _NO_POINTS
    topics: Floats = _NO_POINTS


class Axis(NamedTuple):
    """An axis between two rates. A rate of 0 or 1 lies at infinity, and is drawn on the edge."""

    low: float
    high: float

    def deviates(self, values: Floats) -> Floats:
        """Convert rates to positions on the axis, in normal deviates."""
        return ndtri(np.clip(values, self.low, self.high))

    def ticks(self) -> tuple[Floats, list[str]]:
        shown = _TICKS[(self.low <= _TICKS) & (self.high >= _TICKS)]
        return ndtri(shown), [f"{100 * tick:g}" for tick in shown]


UNCUT = Axis(1e-9, 1 - 1e-9)
"""For curves, which leave the plot rather than run along its edge."""


def trace_of(entry: Entry, measures: Sequence[str], costs: Costs) -> Trace:
    """The curve and points under the averaging and cost of the experiment's first measure."""
    measure, outcome = measure_named(measures[0]), entry.outcome
    averaging, costs = measure.averaging, measure.costs or costs
    shares = actual_shares(outcome, costs, averaging)
    if not isinstance(outcome, Trials):
        return Trace(entry, actual=_points(shares.sum(axis=0)), topics=_points(shares))
    curve = outcome.curve(averaging)
    points = np.stack([curve.p_fa, curve.p_miss], axis=-1)
    if np.isnan(points).any():
        return Trace(entry)
    # Just above a target's score it is missed, with the false alarms as they were, so the curve is a staircase.
    stairs = np.stack([curve.p_fa.repeat(2)[:-1], curve.p_miss.repeat(2)[1:]], axis=-1)
    cells = np.floor(UNCUT.deviates(stairs) / _RESOLUTION)
    moved = np.append(True, (cells[1:] != cells[:-1]).any(axis=1)) & (stairs < 1).all(axis=1)
    minimum = points[[curve.best(costs)]]
    return Trace(entry, stairs[moved], curve.thresholds.repeat(2)[:-1][moved], _points(shares.sum(axis=0)), minimum)


def axis_for(traces: Sequence[Trace], column: int) -> Axis:
    """The axis for Pfa (column 0) or Pmiss (1). It holds every point that is not at infinity, and 1% to 10%."""
    curves = np.concatenate([trace.curve for trace in traces])
    marked = np.concatenate([points for trace in traces for points in (trace.actual, trace.minimum, trace.topics)])
    finite = ((curves > 0) & (curves < 1)).all(axis=1)
    values = np.concatenate([curves[finite, column], marked[:, column], [0.01, 0.1]])
    values = values[(values > 0) & (values < 1)]
    return Axis(ndtr(ndtri(values.min()) - _MARGIN), ndtr(ndtri(values.max()) + _MARGIN))


def printed_axis(traces: Sequence[Trace], column: int) -> Axis:
    """The axis for print. It holds the marked points, but not the curves' far ends, which rest on a few trials."""
    whole = axis_for(traces, column)
    marked = np.concatenate([points for trace in traces for points in (trace.actual, trace.minimum)])[:, column]
    ends = ndtri(np.concatenate([marked[(marked > 0) & (marked < 1)], _ALWAYS_PRINTED[column]]))
    return Axis(max(whole.low, ndtr(ends.min() - _MARGIN)), min(whole.high, ndtr(ends.max() + _MARGIN)))


def _points(shares: Floats) -> Floats:
    p_miss, p_fa = rates(np.atleast_2d(shares))
    points = np.stack([p_fa, p_miss], axis=-1)
    return points[~np.isnan(points).any(axis=1)]
