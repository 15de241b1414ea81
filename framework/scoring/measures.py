"""What a measure is. Each has one name in YAML, in tables and in files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.registry import MEASURES
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import Averaging, Costs, ratio
from tdtlab.scoring.trials import Curve, Trials

Outcome = Trials | Clustering
SECONDS = "seconds"
"""The one measure that is of a run and not of its outcome, and so differs from run to run."""


class ScoredStream(Protocol):
    """What a measure may know of the stories, in the order of the stream."""

    @property
    def ids(self) -> list[str]: ...

    @property
    def days(self) -> Any: ...


@dataclass(frozen=True)
class Measurement:
    """A measure's value, as a function of sums over topics. That form lets topics be resampled."""

    topics: Sequence[str]
    parts: Floats
    """A row for each topic."""
    combine: Callable[[Floats], Any]
    other_thresholds: Callable[[], Floats] | None = None
    """For a value at the best threshold: the parts at other shared thresholds, by topic and threshold."""
    maximised: bool = False
    """Whether the best threshold is that of the highest value."""

    @property
    def value(self) -> float | None:
        return defined(self.combine(self.parts.sum(axis=0)))

    @property
    def by_topic(self) -> dict[str, float | None]:
        return dict(zip(self.topics, map(defined, self.combine(self.parts)), strict=False))

    @classmethod
    def whole(cls, value: float) -> Measurement:
        """A value that does not come apart by topic, and so has no interval and no test."""
        return cls([], np.array([[value]], float), lambda sums: sums[..., 0])

    @classmethod
    def mean(cls, topics: Sequence[str], values: Floats) -> Measurement:
        """The mean of a value for each topic. NaN leaves a topic out."""
        return cls(topics, np.stack([np.nan_to_num(values), ~np.isnan(values)], axis=-1), partial(quotient, 0, 1))


@dataclass(frozen=True)
class Measure:
    """A way to turn an outcome into a figure.

    Args:
        description: What a table's legend says of it.
        compute: A function of the outcome and the cost constants. It gives a number, or a `Measurement`, or a dict
            of a value for each topic, whose mean then gets intervals and tests.
        outcome: `Trials` or `Clustering`, if it can measure only one of them.
        better: "lower", the default, or "higher", or None if it is neither, and so cannot be tuned for.
        digits: The decimal places in a table.

    >>> accepted = tdtlab.Measure("accepted trials", lambda trials, costs: trials.accepted.sum(), tdtlab.Trials, None)
    >>> _ = tdtlab.register("accepted")(accepted)
    >>> tdtlab.run({"task": "tracking", "corpus": "demo", "systems": {"A": "clock"}}).value("A", "accepted")
    41.0
    """

    _registry: ClassVar = MEASURES
    description: str
    compute: Callable[..., Measurement | Mapping[str, float | None] | float]
    outcome: Any = Outcome
    better: Literal["lower", "higher"] | None = "lower"
    digits: int | None = 4
    averaging: Averaging = "topic"
    costs: Costs | None = None
    """The constants, where they are not the experiment's."""
    along: Callable[[Curve, Trials], Floats] | None = None
    """Its value at each threshold of a curve, for a measure of decisions that is not a cost."""
    of_decisions: Measure | None = None
    """For the best over thresholds, the same measure of the system's own decisions, which breaks ties in tuning."""
    tasks: tuple[str, ...] = ()
    """The only tasks that it suits, if not all with its kind of outcome."""
    needs_stream: bool = False
    """Whether `compute` takes a third argument, with the stories' `ids` and `days`."""

    def of(self, outcome: Outcome, costs: Costs, stream: ScoredStream | None = None) -> Measurement:
        found = self.compute(outcome, costs, stream) if self.needs_stream else self.compute(outcome, costs)
        if isinstance(found, Mapping):
            return Measurement.mean(list(found), np.array(list(found.values()), float))
        return found if isinstance(found, Measurement) else Measurement.whole(found)

    @property
    def sign(self) -> int:
        """What turns its value into a loss."""
        return 1 if self.better == "lower" else -1


def defined(value: Any) -> float | None:
    """None for NaN."""
    return None if np.isnan(value) else float(value)


def actual_shares(outcome: Outcome, costs: Costs, averaging: Averaging) -> Floats:
    """`Errors.shares` of the system's own decisions."""
    return outcome.errors(costs).shares(averaging, outcome.one_sided)


def quotient(numerator: int, denominator: int, sums: Floats) -> Any:
    return ratio(sums[..., numerator], sums[..., denominator])


def measures_of(task: str, outcome: type) -> list[str]:
    """The names of the measures that suit a task with this kind of outcome."""
    measures = {name: MEASURES[name] for name in MEASURES.names()}
    return [
        name for name, each in measures.items() if issubclass(outcome, each.outcome) and task in (each.tasks or [task])
    ]


def measure_named(name: str) -> Measure:
    """Any other name is that of a parameter, whose value, as tuned, can stand in a table beside the measures."""
    if name in MEASURES:
        return MEASURES[name]
    return Measure("the parameter's value", lambda *_: np.nan, better=None, digits=None)
