"""The units of work. A job holds all that it needs but the analysed text, so it can run on any machine."""

import sys
import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tdtlab.errors import InputError, PluginError
from tdtlab.interfaces import Method, Tracker
from tdtlab.parameters import SettingError
from tdtlab.plugins import PluginFile, describe_failure
from tdtlab.registry import DETECTORS, TRACKERS, register
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import MEASURES, Outcome
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.base import Inputs, Task

_LOADING = threading.Lock()


class Failure(NamedTuple):
    message: str


@dataclass(frozen=True)
class MethodSource:
    """Where a worker finds a method: by name, after loading the plugin files and the loose classes."""

    name: str
    tracks: bool
    plugins: list[PluginFile]
    loose: dict[str, type]
    """Classes that are in no file, as those of a notebook, and so must travel whole."""
    version: str | None

    def load(self) -> type[Method]:
        with _LOADING:  # a Dask worker runs jobs in threads
            for plugin in self.plugins:
                plugin.load()
            for name, loose in self.loose.items():
                register(name)(loose)
        return (TRACKERS if self.tracks else DETECTORS)[self.name]


@dataclass(frozen=True)
class Job:
    method: MethodSource | None
    task: Task

    def perform(self, inputs: Inputs) -> Any:
        """The result, or a `Failure`: one system's fault must not stop the others."""
        try:
            return self._perform(self.method and self.method.load(), inputs)
        except (PluginError, InputError) as error:
            return Failure(str(error))
        except (Exception, SystemExit) as error:
            return Failure(describe_failure(error))

    def _perform(self, method: Any, inputs: Inputs) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Run(Job):
    parameters: dict[str, Any]

    def _perform(self, method: Any, inputs: Inputs) -> Outcome:
        (outcome,) = self.task.run([method(**self.parameters)], inputs)
        return outcome


@dataclass(frozen=True)
class Search(Job):
    """Try some settings on dev. For a tracker they differ only in parameters that decide, so it runs once."""

    points: list[dict[str, Any]]
    objective: str
    costs: Costs
    sweeps_threshold: bool
    by_topic: bool

    def _perform(self, method: Any, inputs: Inputs) -> list[dict[str, Any]]:
        variants = [method(**point) for point in self.points]
        if isinstance(variants[0], Tracker) and (pilot := variants[0].pilot()):
            (trials,) = self.task.run([pilot], inputs)
            assert isinstance(trials, Trials)
            learned = variants[0].calibrate(trials.scores, trials.targets)
            variants = [variant.fresh(**learned) for variant in variants]
        return [self._judge(*pair) for pair in zip(variants, self.task.run(variants, inputs), strict=True)]

    def _judge(self, variant: Method, outcome: Any) -> dict[str, Any]:
        if self.sweeps_threshold:
            variant = self._with_best_threshold(variant, outcome)
            outcome = outcome.accepting(variant.threshold)  # type: ignore[attr-defined]
        figure = MEASURES[self.objective].figure(outcome, self.costs)
        of_decisions = self.objective.replace("min-", "")
        actual = figure if of_decisions == self.objective else MEASURES[of_decisions].figure(outcome, self.costs)
        by_topic = {"by_topic": list(actual.by_topic.values())} if self.by_topic else {}
        return {"parameters": variant.parameters, "value": figure.value, "actual": actual.value} | by_topic

    def _with_best_threshold(self, tracker: Method, trials: Trials) -> Method:
        """The threshold of lowest cost that the tracker allows, midway between the scores that it parts."""
        measure = MEASURES[self.objective]
        refusal = None
        for every_score in (False, True):  # the corners of the curve nearly always suffice
            curve = trials.curve(measure.averaging, every_score=every_score)
            cost = (measure.costs or self.costs).of(curve.p_miss, curve.p_fa)
            for lowest_accepted in curve.thresholds[np.argsort(cost.round(12), kind="stable")]:
                try:
                    tracker.fresh(threshold=min(lowest_accepted, sys.float_info.max))
                    return tracker.fresh(threshold=trials.threshold_under(lowest_accepted))
                except SettingError as error:
                    refusal = refusal or error
        raise InputError(f"no threshold that parts the scores on dev is allowed: {refusal}")
