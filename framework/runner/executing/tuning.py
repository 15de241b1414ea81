"""Choosing among the settings that were tried on dev."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.errors import InputError
from tdtlab.interfaces import Method
from tdtlab.registry import MEASURES
from tdtlab.results.entries import Tuning
from tdtlab.runner.executing.search import best_thresholds, losses
from tdtlab.runner.planning.grid import Grid
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import ScoredStream
from tdtlab.scoring.trials import Trials
from tdtlab.settings.configurable import has_plain_parameters
from tdtlab.settings.parameters import value_at
from tdtlab.storage import digest


def shared_runs(points: Sequence[Method]) -> list[list[int]]:
    """The positions of the points, in groups that one run of the method can serve."""
    groups: dict[str, list[int]] = defaultdict(list)
    for position, point in enumerate(points):
        fixed = {key: value for key, value in point.parameters.items() if key not in point.decision_parameters()}
        groups[digest(fixed) if has_plain_parameters(point) else str(position)].append(position)
    return list(groups.values())


def choose(grid: Grid, tried: Sequence[dict[str, Any]], objective: str) -> tuple[Method, Tuning]:
    """The method at its best, and a record of the search. Ties go to the better actual cost, then to the first."""
    sign = MEASURES[objective].sign
    defined = [position for position, point in enumerate(tried) if point["value"] is not None]
    if not defined:
        raise InputError(f"{objective} is undefined on dev for every setting")
    methods = [point.fresh(**each["changes"]) for point, each in zip(grid.points, tried, strict=True)]
    parameters, topic_votes = [method.parameters for method in methods], None
    if grid.histogram:
        best, topic_votes = _histogram([value_at(each, grid.histogram) for each in parameters], tried, sign)
    else:
        best = min(defined, key=lambda at: losses(tried[at], sign))
    paths = [*grid.tuned, *([("threshold",)] if grid.sweeps_threshold else [])]
    settings = [{".".join(map(str, path)): value_at(each, path) for path in paths} for each in parameters]
    return methods[best], Tuning(
        objective,
        list(settings[0])[: len(grid.tuned)],
        settings,
        [point["value"] for point in tried],
        best,
        topic_votes,
    )


def _histogram(values: list[Any], tried: Sequence[dict[str, Any]], sign: int) -> tuple[int, list[int]]:
    """UMass's method: find each topic's best value, and take the grid value nearest to their mean.

    A topic for which several values tie votes for the middle one.
    """
    if not all(isinstance(value, int | float) for value in values):
        raise InputError("the histogram method averages values, so it tunes only numbers")
    costs = sign * np.array([point["by_topic"] for point in tried], float).round(12).T
    voters = costs[~np.isnan(costs).any(axis=1)]
    if not len(voters):
        raise InputError("the histogram method needs an objective that has a value for each topic, at every setting")
    rising = np.argsort(values)
    votes = np.zeros(len(values), int)
    for topic in voters:
        tied = rising[topic[rising] == topic.min()]
        votes[tied[(len(tied) - 1) // 2]] += 1
    distance = np.abs(np.array(values) - np.average(values, weights=votes)).round(12)
    return int(rising[distance[rising].argmin()]), votes.tolist()


def tuned_threshold(dev: Trials, stream: ScoredStream, objective: str, costs: Costs) -> Tuning:
    """Choose the threshold for another tool's scores. It cannot accept what the tool did not list."""
    measure = MEASURES[objective]
    lowest_accepted = next(score for score in best_thresholds(dev, measure, costs) if score > NO_OUTPUT)
    listed = dev.scores[dev.scores > NO_OUTPUT]
    threshold = dev.threshold_under(lowest_accepted) if lowest_accepted > listed.min() else float(listed.min() - 1)
    value = measure.of(dev.accepting(threshold), costs, stream).value
    return Tuning(objective, [], [{"threshold": threshold}], [value], 0)


def best_on_dev[Key](searches: dict[Key, Tuning]) -> Key:
    def loss(key: Key) -> float:
        tuning = searches[key]
        return (tuning.values[tuning.chosen] or 0) * MEASURES[tuning.objective].sign

    return min(searches, key=loss)
