"""The measures, under the one name that each has in YAML, in tables and in files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.model import MEDIA
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import TDT2, Averaging, Costs, rates, ratio
from tdtlab.scoring.trials import Curve, Trials

Outcome = Trials | Clustering
_RESAMPLED_THRESHOLDS = 128


@dataclass(frozen=True)
class Figure:
    """A measure's value, as a function of sums over topics. That form lets topics be resampled."""

    topics: Sequence[str]
    parts: Floats
    """A row for each topic."""
    combine: Callable[[Floats], Any]
    other_thresholds: Callable[[], Floats] | None = None
    """For a minimum: the parts at other shared thresholds, by topic and threshold."""

    @property
    def value(self) -> float | None:
        return defined(self.combine(self.parts.sum(axis=0)))

    @property
    def by_topic(self) -> dict[str, float | None]:
        return dict(zip(self.topics, map(defined, self.combine(self.parts)), strict=False))


@dataclass(frozen=True)
class Measure:
    name: str
    description: str
    figure: Callable[[Any, Costs], Figure]
    tasks: tuple[str, ...]
    better: Literal["lower", "higher"] | None = "lower"
    digits: int | None = 4
    averaging: Averaging = "topic"
    costs: Costs | None = None
    """The constants, where they are not the experiment's."""
    along: Callable[[Curve, Trials], Floats] | None = None
    """Its value at each threshold of a curve, for a measure of decisions that is not a cost."""

    @property
    def sign(self) -> int:
        """What turns its value into a loss."""
        return 1 if self.better == "lower" else -1


def defined(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)


def actual_shares(outcome: Outcome, costs: Costs, averaging: Averaging) -> Floats:
    """`Errors.shares` of the system's own decisions."""
    return outcome.errors(costs).shares(averaging, isinstance(outcome, Trials) and outcome.one_sided)


def _cost(costs: Costs, shares: Floats) -> Any:
    return costs.of(*rates(shares))


def _actual(averaging: Averaging, own: Costs | None, rate: int | None, outcome: Outcome, costs: Costs) -> Figure:
    return Figure(
        outcome.topics,
        actual_shares(outcome, own or costs, averaging),
        partial(_cost, own or costs) if rate is None else lambda sums: rates(sums)[rate],
    )


def _minimum(averaging: Averaging, own: Costs | None, trials: Trials, costs: Costs) -> Figure:
    curve = trials.curve(averaging)
    best = curve.best(own or costs)

    def other_thresholds() -> Floats:
        spread = np.linspace(0, len(curve.thresholds) - 1, _RESAMPLED_THRESHOLDS).astype(int)
        return trials.errors_at(curve.thresholds[np.union1d(spread, [best])]).shares(averaging)

    shares = trials.errors_at(curve.thresholds[[best]]).shares(averaging)[:, 0]
    return Figure(trials.topics, shares, partial(_cost, own or costs), other_thresholds)


def _recall_at(false_alarms: float, trials: Trials, costs: Costs) -> Figure:
    curve = trials.curve("topic")
    shares = trials.errors_at(curve.thresholds[[np.argmax(curve.p_fa <= false_alarms)]]).shares("topic")[:, 0]
    return Figure(trials.topics, shares, lambda sums: 1 - rates(sums)[0])


def _quotient(numerator: int, denominator: int, sums: Floats) -> Any:
    return ratio(sums[..., numerator], sums[..., denominator])


def _precision(outcome: Outcome, costs: Costs) -> Figure:
    errors = outcome.errors(costs)
    hits = errors.targets - errors.misses
    return Figure(errors.topics, np.stack([hits, hits + errors.false_alarms], axis=-1), partial(_quotient, 0, 1))


def _rate_along(rate: int, curve: Curve, trials: Trials) -> Floats:
    return (curve.p_miss, curve.p_fa)[rate]


def _precision_along(curve: Curve, trials: Trials) -> Floats:
    hits, accepted = (
        len(scores) - np.searchsorted(np.sort(scores), curve.thresholds)
        for scores in (trials.scores[trials.targets], trials.scores)
    )
    return ratio(hits, accepted)


def _fact(name: str, trials: Trials, costs: Costs) -> Figure:
    values = trials.facts.get(name, np.full(len(trials.topics), np.nan))
    return Figure(
        trials.topics, np.stack([np.nan_to_num(values), ~np.isnan(values)], axis=-1), partial(_quotient, 0, 1)
    )


def _split_topics(clustering: Clustering) -> list[str]:
    return [clustering.all_topics[topic] for topic in np.flatnonzero(clustering.in_split).tolist()]


def _bcubed(combine: Callable[[Floats], Any], clustering: Clustering, costs: Costs) -> Figure:
    return Figure(_split_topics(clustering), clustering.bcubed_sums(), combine)


def _bcubed_f1(sums: Floats) -> Any:
    precision, recall = _quotient(0, 2, sums), _quotient(1, 2, sums)
    return 2 * precision * recall / (precision + recall)


def _pairwise_f1(clustering: Clustering, costs: Costs) -> Figure:
    def f1(pairs: Floats) -> Any:
        return 2 * pairs[..., 0] / np.maximum(pairs[..., 1] + pairs[..., 2], 1)

    return Figure(_split_topics(clustering), clustering.pair_counts(), f1)


def whole(value: float) -> Figure:
    """A figure that does not come apart by topic."""
    return Figure([], np.array([[value]], float), lambda sums: sums[..., 0])


def _measures() -> Iterator[Measure]:
    with_curve, detection = ("tracking", "first-story"), ("detection",)
    every = with_curve + detection
    averagings: dict[str, Averaging] = {"": "topic", "story-": "story"}
    for prefix, averaging in averagings.items():
        for year, own, kind, digits in (("", None, "normalised", 4), ("tdt2-", TDT2, "raw TDT2", 5)):
            words = f"{averaging}-weighted {kind} cost"
            common: dict[str, Any] = {"digits": digits, "averaging": averaging, "costs": own}
            minimum, actual = partial(_minimum, averaging, own), partial(_actual, averaging, own, None)
            yield Measure(
                f"{prefix}{year}min-cost",
                f"{words} at the best shared threshold",
                minimum,
                with_curve,
                **common,
            )
            yield Measure(f"{prefix}{year}cost", f"{words} of the system's own decisions", actual, every, **common)
        for rate, name in enumerate(("miss", "false-alarm")):
            figure, along = partial(_actual, averaging, None, rate), partial(_rate_along, rate)
            yield Measure(
                prefix + name, f"{averaging}-weighted {name} rate", figure, every, averaging=averaging, along=along
            )
    recall = partial(_recall_at, 0.1)
    yield Measure("recall-at-10", "share of targets found at 10% false alarms", recall, with_curve, "higher", 3)
    yield Measure(
        "precision", "share of accepted trials that are targets", _precision, every, "higher", 3, along=_precision_along
    )
    for name, words, combine in (
        ("f1", "F1", _bcubed_f1),
        ("precision", "precision", partial(_quotient, 0, 2)),
        ("recall", "recall", partial(_quotient, 1, 2)),
    ):
        yield Measure(f"bcubed-{name}", f"BCubed {words}", partial(_bcubed, combine), detection, "higher", 3)
    yield Measure("pairwise-f1", "F1 over pairs of stories", _pairwise_f1, detection, "higher", 3)
    yield Measure("nmi", "normalised mutual information", lambda found, _: whole(found.nmi()), detection, "higher", 3)
    yield Measure("clusters", "number of clusters", lambda found, _: whole(found.cluster_count), detection, None, 0)
    for name, words, digits in (
        ("separated", "share of topics whose training stories the query separates", 2),
        ("threshold-bias", "mean of the threshold optimised in training less the best one in testing", 4),
        *(
            (f"share-{medium.replace(' ', '-')}", f"mean share of {medium} in a topic's test stream", 3)
            for medium in MEDIA
        ),
    ):
        yield Measure(name, words, partial(_fact, name), ("tracking",), None, digits)


MEASURES = {measure.name: measure for measure in _measures()}


def measures_of(task: str) -> list[str]:
    return [name for name, measure in MEASURES.items() if task in measure.tasks]


def measure_named(name: str) -> Measure:
    """Any other name is that of a parameter, whose value, as tuned, can stand in a table beside the measures."""
    return MEASURES.get(name) or Measure(name, "the parameter's value", lambda *_: whole(np.nan), (), None, digits=None)
