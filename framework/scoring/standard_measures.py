"""The built-in measures. setup.cfg registers each under its name."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.model import MEDIA
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import TDT2, Averaging, Costs, Errors, rates, ratio, topic_parts
from tdtlab.scoring.measures import Measure, Measurement, Outcome, actual_shares, quotient
from tdtlab.scoring.trials import Curve, Trials

_RESAMPLED_THRESHOLDS = 128
_THRESHOLDS_AT_ONCE = 8192
_HIT_WORTH, _LEAST_UTILITY = 10, -0.5


def _cost(costs: Costs, shares: Floats) -> Any:
    return costs.of(*rates(shares))


def _actual(averaging: Averaging, own: Costs | None, outcome: Outcome, costs: Costs) -> Measurement:
    return Measurement(outcome.topics, actual_shares(outcome, own or costs, averaging), partial(_cost, own or costs))


def _rate(averaging: Averaging, rate: int, outcome: Outcome, costs: Costs) -> Measurement:
    return Measurement(outcome.topics, actual_shares(outcome, costs, averaging), lambda sums: rates(sums)[rate])


def _minimum(averaging: Averaging, own: Costs | None, trials: Trials, costs: Costs) -> Measurement:
    curve = trials.curve(averaging)
    best = curve.best(own or costs)

    def other_thresholds() -> Floats:
        return trials.errors_at(_resampled_thresholds(curve, best)).shares(averaging)

    shares = trials.errors_at(curve.thresholds[[best]]).shares(averaging)[:, 0]
    return Measurement(trials.topics, shares, partial(_cost, own or costs), other_thresholds)


def _resampled_thresholds(curve: Curve, best: int) -> Floats:
    spread = np.linspace(0, len(curve.thresholds) - 1, _RESAMPLED_THRESHOLDS).astype(int)
    return curve.thresholds[np.union1d(spread, [best])]


def _f1_parts(errors: Errors) -> Floats:
    """For each topic, and any thresholds: its F1 and 1, or two zeros if it is left out of the mean."""
    hits = errors.targets - errors.misses.T
    f1 = 2 * hits / np.maximum(2 * hits + errors.misses.T + errors.false_alarms.T, 1)
    return topic_parts(f1 * errors.defined, errors.defined)


def _utility_parts(errors: Errors) -> Floats:
    """The same for TDT2004's scaled utility. A topic with no target is left out."""
    utility = _HIT_WORTH * (errors.targets - errors.misses.T) - errors.false_alarms.T
    normalised = utility / (_HIT_WORTH * np.maximum(errors.targets, 1))
    scaled = (np.maximum(normalised, _LEAST_UTILITY) - _LEAST_UTILITY) / (1 - _LEAST_UTILITY)
    counted = errors.targets > 0
    return topic_parts(scaled * counted, counted)


def _topic_mean(parts: Callable[[Errors], Floats], trials: Trials, costs: Costs) -> Measurement:
    return Measurement(trials.topics, parts(trials.errors()), partial(quotient, 0, 1))


def _mean_along(parts: Callable[[Errors], Floats], curve: Curve, trials: Trials) -> Floats:
    """The thresholds are taken a batch at a time, since each needs a count for every topic."""
    batches = np.split(curve.thresholds, range(_THRESHOLDS_AT_ONCE, len(curve.thresholds), _THRESHOLDS_AT_ONCE))
    return np.concatenate([quotient(0, 1, parts(trials.errors_at(batch)).sum(axis=0)) for batch in batches])


_f1, _f1_along = partial(_topic_mean, _f1_parts), partial(_mean_along, _f1_parts)


def _best_f1(trials: Trials, costs: Costs) -> Measurement:
    curve = trials.curve("topic")  # raising a threshold to the next target's score never lowers F1
    best = int(np.argmax(_f1_along(curve, trials)))

    def other_thresholds() -> Floats:
        return _f1_parts(trials.errors_at(_resampled_thresholds(curve, best)))

    parts = _f1_parts(trials.errors_at(curve.thresholds[[best]]))[:, 0]
    return Measurement(trials.topics, parts, partial(quotient, 0, 1), other_thresholds, maximised=True)


def _recall_at(false_alarms: float, trials: Trials, costs: Costs) -> Measurement:
    curve = trials.curve("topic")
    shares = trials.errors_at(curve.thresholds[[np.argmax(curve.p_fa <= false_alarms)]]).shares("topic")[:, 0]
    return Measurement(trials.topics, shares, lambda sums: 1 - rates(sums)[0])


def _precision(outcome: Outcome, costs: Costs) -> Measurement:
    errors = outcome.errors(costs)
    hits = errors.targets - errors.misses
    return Measurement(errors.topics, np.stack([hits, hits + errors.false_alarms], axis=-1), partial(quotient, 0, 1))


def _rate_along(rate: int, curve: Curve, trials: Trials) -> Floats:
    return (curve.p_miss, curve.p_fa)[rate]


def _precision_along(curve: Curve, trials: Trials) -> Floats:
    hits, accepted = (
        len(scores) - np.searchsorted(np.sort(scores), curve.thresholds)
        for scores in (trials.scores[trials.targets], trials.scores)
    )
    return ratio(hits, accepted)


def _fact(name: str, trials: Trials, costs: Costs) -> Measurement:
    return Measurement.mean(trials.topics, trials.facts.get(name, np.full(len(trials.topics), np.nan)))


def _split_topics(clustering: Clustering) -> list[str]:
    return [clustering.all_topics[topic] for topic in np.flatnonzero(clustering.in_split).tolist()]


def _bcubed(combine: Callable[[Floats], Any], clustering: Clustering, costs: Costs) -> Measurement:
    return Measurement(_split_topics(clustering), clustering.bcubed_sums(), combine)


def _bcubed_f1(sums: Floats) -> Any:
    precision, recall = quotient(0, 2, sums), quotient(1, 2, sums)
    return 2 * precision * recall / (precision + recall)


def _pairwise_f1(clustering: Clustering, costs: Costs) -> Measurement:
    def f1(pairs: Floats) -> Any:
        return 2 * pairs[..., 0] / np.maximum(pairs[..., 1] + pairs[..., 2], 1)

    return Measurement(_split_topics(clustering), clustering.pair_counts(), f1)


def _cost_measures(averaging: Averaging, costs: Costs | None, kind: str, digits: int) -> tuple[Measure, Measure]:
    """The actual and the minimum cost, under these constants or else the experiment's."""
    words = f"{averaging}-weighted {kind} cost"
    cost = partial(Measure, digits=digits, averaging=averaging, costs=costs)
    actual = cost(f"{words} of the system's own decisions", partial(_actual, averaging, costs))
    minimum = cost(
        f"{words} at the best shared threshold", partial(_minimum, averaging, costs), Trials, of_decisions=actual
    )
    return actual, minimum


def _rate_measure(averaging: Averaging, name: str) -> Measure:
    rate = ("miss", "false-alarm").index(name)
    compute, along = partial(_rate, averaging, rate), partial(_rate_along, rate)
    return Measure(f"{averaging}-weighted {name} rate", compute, averaging=averaging, along=along)


def _tracking_fact(name: str, description: str, digits: int) -> Measure:
    return Measure(description, partial(_fact, name), Trials, None, digits, tasks=("tracking",))


COST, MIN_COST = _cost_measures("topic", None, "normalised", 4)
STORY_COST, STORY_MIN_COST = _cost_measures("story", None, "normalised", 4)
TDT2_COST, TDT2_MIN_COST = _cost_measures("topic", TDT2, "raw TDT2", 5)
STORY_TDT2_COST, STORY_TDT2_MIN_COST = _cost_measures("story", TDT2, "raw TDT2", 5)
MISS, FALSE_ALARM = _rate_measure("topic", "miss"), _rate_measure("topic", "false-alarm")
STORY_MISS, STORY_FALSE_ALARM = _rate_measure("story", "miss"), _rate_measure("story", "false-alarm")
RECALL_AT_10 = Measure("share of targets found at 10% false alarms", partial(_recall_at, 0.1), Trials, "higher", 3)
PRECISION = Measure(
    "share of accepted trials that are targets", _precision, better="higher", digits=3, along=_precision_along
)
F1 = Measure("topic-weighted F1 of the system's own decisions", _f1, Trials, "higher", 3, along=_f1_along)
BEST_F1 = Measure(
    "topic-weighted F1 at the best shared threshold", _best_f1, Trials, "higher", 3, along=_f1_along, of_decisions=F1
)
UTILITY = Measure(
    "TDT2004's scaled utility, which is 1/3 for accepting nothing",
    partial(_topic_mean, _utility_parts),
    Trials,
    "higher",
    3,
    along=partial(_mean_along, _utility_parts),
)
SECONDS = Measure(
    "the method's time on the scored split, without analysis or tuning", lambda *_: np.nan, better=None, digits=2
)
BCUBED_F1 = Measure("BCubed F1", partial(_bcubed, _bcubed_f1), Clustering, "higher", 3)
BCUBED_PRECISION = Measure("BCubed precision", partial(_bcubed, partial(quotient, 0, 2)), Clustering, "higher", 3)
BCUBED_RECALL = Measure("BCubed recall", partial(_bcubed, partial(quotient, 1, 2)), Clustering, "higher", 3)
PAIRWISE_F1 = Measure("F1 over pairs of stories", _pairwise_f1, Clustering, "higher", 3)
NMI = Measure("normalised mutual information", lambda found, _: found.nmi(), Clustering, "higher", 3)
CLUSTER_COUNT = Measure("number of clusters", lambda found, _: found.cluster_count, Clustering, None, 0)
SEPARATED = _tracking_fact("separated", "share of topics whose training stories the query separates", 2)
THRESHOLD_BIAS = _tracking_fact(
    "threshold-bias", "mean of the threshold optimised in training less the best one in testing", 4
)
SHARE_NEWSWIRE, SHARE_BROADCAST, SHARE_TRANSLATED_NEWSWIRE, SHARE_TRANSLATED_BROADCAST = (
    _tracking_fact(f"share-{medium.replace(' ', '-')}", f"mean share of {medium} in a topic's test stream", 3)
    for medium in MEDIA
)
