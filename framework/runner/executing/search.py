"""Trying settings on dev."""

import contextlib
import math
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.errors import InputError
from tdtlab.interfaces import Detector, Method, Tracker
from tdtlab.plugins.driving import Inputs
from tdtlab.runner.executing.jobs import Job
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Measure, Outcome
from tdtlab.scoring.trials import Trials
from tdtlab.settings.parameters import SettingError

_THRESHOLDS_RUN = 12
"""How many thresholds are tried where each needs a run of its own."""
_MOST_FALSE_ALARMS = 0.02

Tried = dict[str, Any]
"""A setting's `changes` beyond the grid, the objective's `value`, its `actual` value, and perhaps `by_topic`."""


@dataclass(frozen=True)
class Search(Job):
    """The settings differ only in parameters that decide, so one run serves them all.

    A plugin may mark a parameter so by mistake. Its shared run is therefore held against a run of one setting alone.
    """

    objective: Measure
    objective_name: str
    costs: Costs
    sweeps_threshold: bool
    by_topic: bool

    @property
    def settings(self) -> Any:
        return [self.objective_name, list(self.costs), self.sweeps_threshold, self.by_topic]

    @property
    def suits_threads(self) -> bool:
        """The built-in detectors spend their time in kernels, and write to nothing that they share."""
        return not self.code.foreign and isinstance(self.methods[0], Detector)

    def parts(self, count: int) -> Sequence[Self]:
        size = math.ceil(len(self.methods) / count)
        return [
            replace(self, methods=self.methods[start : start + size]) for start in range(0, len(self.methods), size)
        ]

    def _perform(self, inputs: Inputs) -> list[Tried]:
        first, learned = self.methods[0], {}
        if isinstance(first, Tracker) and (pilot := first.pilot()):
            trials = self._alone(pilot, inputs)
            learned = first.calibrate(trials.scores, trials.targets)
        variants, tried = [method.fresh(**learned) for method in self.methods], []
        if self.task.decisions_feed_back:
            return [self._judge_alone(variant, inputs, learned) for variant in variants]
        for variant, outcome in zip(variants, self.task.run(variants, inputs), strict=True):
            variant, outcome = self._swept(variant, outcome)
            tried.append(self._judge(variant, outcome, inputs, learned))
        shared = len(variants) > 1 or self.sweeps_threshold
        if self.code.foreign and shared and not _same(outcome, self._alone(variant, inputs), inputs):
            return [self._judge_alone(variant, inputs, learned) for variant in variants]
        return tried

    def _alone(self, variant: Method, inputs: Inputs) -> Any:
        (outcome,) = self.task.run([variant], inputs)
        return outcome

    def _judge(self, variant: Method, outcome: Outcome, inputs: Inputs, learned: Collection[str]) -> Tried:
        measured, of_decisions = self.objective.of(outcome, self.costs, inputs.stream), self.objective.of_decisions
        actual = of_decisions.of(outcome, self.costs) if of_decisions else measured
        by_topic = {"by_topic": list(actual.by_topic.values())} if self.by_topic else {}
        changed = [*learned, "threshold"] if self.sweeps_threshold else learned
        changes = {name: variant.parameters[name] for name in changed}
        return {"changes": changes, "value": measured.value, "actual": actual.value} | by_topic

    def _judge_alone(self, variant: Method, inputs: Inputs, learned: Collection[str]) -> Tried:
        candidates = self._with_likely_thresholds(variant, inputs) if self.sweeps_threshold else [variant]
        tried = [self._judge(each, self._alone(each, inputs), inputs, learned) for each in candidates]
        return min(tried, key=lambda point: losses(point, self.objective.sign))

    def _with_likely_thresholds(self, tracker: Method, inputs: Inputs) -> Iterator[Method]:
        """The default threshold, and others spread over the scores that targets get under it."""
        usual = tracker.fresh(threshold=tracker.options().model_fields["threshold"].default)
        yield usual
        trials = self._alone(usual, inputs)
        scores = np.quantile(trials.scores[trials.targets], np.linspace(0, 1, _THRESHOLDS_RUN), method="lower")
        if self.task.decisions_feed_back:  # a label for most of the stream costs long, and is never of use
            scores = np.maximum(
                scores, np.quantile(trials.scores[~trials.targets], 1 - _MOST_FALSE_ALARMS, method="higher")
            )
        for score in np.unique(scores):
            with contextlib.suppress(SettingError):
                yield tracker.fresh(threshold=trials.threshold_under(score))

    def _swept(self, tracker: Any, trials: Any) -> tuple[Method, Outcome]:
        if not self.sweeps_threshold:
            return tracker, trials
        tracker = self._with_best_threshold(tracker, trials)
        return tracker, trials.accepting(tracker.threshold)

    def _with_best_threshold(self, tracker: Method, trials: Trials) -> Method:
        """The best threshold that the tracker allows, midway between the scores that it parts."""
        refusal = None
        for every_score in (False, True):  # the corners of the curve nearly always suffice
            for lowest_accepted in best_thresholds(trials, self.objective, self.costs, every_score=every_score):
                try:
                    tracker.fresh(threshold=min(lowest_accepted, sys.float_info.max))
                    return tracker.fresh(threshold=trials.threshold_under(lowest_accepted))
                except SettingError as error:
                    refusal = refusal or error
        raise InputError(f"no threshold that parts the scores on dev is allowed: {refusal}")


def best_thresholds(trials: Trials, objective: Measure, costs: Costs, *, every_score: bool = False) -> Floats:
    """The lowest scores that might be accepted, the best first.

    Cost decides between equals, and so alone where the objective does not depend on the threshold.
    """
    curve = trials.curve(objective.averaging, every_score=every_score)
    cost = (objective.costs or costs).of(curve.p_miss, curve.p_fa)
    loss = objective.along(curve, trials) * objective.sign if objective.along else cost
    return curve.thresholds[np.lexsort((cost.round(12), loss.round(12)))]


def losses(tried: Tried, sign: int) -> tuple[float, ...]:
    """Lower is better: by the objective, and then by its value on the system's own decisions."""
    return tried["value"] is None, *(round(sign * (tried[key] or 0), 12) for key in ("value", "actual"))


def _same(shared: Outcome, alone: Outcome, inputs: Inputs) -> bool:
    """Under automatic boundaries a story's decision is its segments', which no sweep of its score gives exactly."""
    fields = ["scores", "accepted"] if isinstance(shared, Trials) else ["novelty", "clusters"]
    compared = fields if inputs.segments is None else fields[:1]
    return all(np.array_equal(getattr(shared, field), getattr(alone, field)) for field in compared)
