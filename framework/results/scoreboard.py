"""An experiment's results as plain data, and the figures, intervals and tests that follow from them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.errors import InputError, some, unknown
from tdtlab.registry import MEASURES
from tdtlab.results.entries import Entry
from tdtlab.scoring import significance
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import SECONDS, Measurement, defined, measure_named, measures_of
from tdtlab.scoring.pooling import over_folds, over_repeats
from tdtlab.scoring.significance import Comparison, Interval
from tdtlab.settings.describing import as_yaml, has_values
from tdtlab.settings.parameters import value_at


@dataclass(frozen=True, eq=False, repr=False)
class Scoreboard:
    name: str
    task: str
    entries: list[Entry]
    measures: list[str]
    costs: Costs
    baselines: list[str] = field(default_factory=list)
    description: str = ""
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """The systems that raised an error, and so have no entry."""
    misses: list[str] = field(default_factory=list)
    """The figures under `expect` that were not met."""
    provenance: dict[str, Any] = field(default_factory=dict)
    _computed: dict[Any, Any] = field(default_factory=dict, init=False)

    def __getstate__(self) -> dict[str, Any]:
        """What was computed holds functions, and can be computed again."""
        return vars(self) | {"_computed": {}}

    def entry(self, system: str, **condition: Any) -> Entry:
        """A system's row. Name as many conditions as it takes to leave one, as in `nt=1`."""
        if system not in self.systems:
            raise InputError("\n".join([unknown("system", system, self.systems), *self.failures]))
        own = [entry for entry in self.entries if entry.system == system]
        found = [
            entry
            for entry in own
            if condition.keys() <= entry.condition.keys() and has_values(entry.condition, condition)
        ]
        if len(found) != 1:
            raise InputError(f"{len(found)} rows match {as_yaml(condition)}. Pick one of {some(map(str, own), 12)}")
        return found[0]

    def value(self, system: str, measure: str, **condition: Any) -> float | None:
        """One figure, or None if it is undefined."""
        return self.measurement(self.entry(system, **condition), measure).value

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(entry.system for entry in self.entries))

    @property
    def are_clusterings(self) -> bool:
        return any(isinstance(entry.outcome, Clustering) for entry in self.entries)

    @property
    def groups(self) -> list[list[Entry]]:
        """The entries, gathered by condition. Those of a group were scored on the same trials."""
        groups: dict[str, list[Entry]] = {}
        for entry in self.entries:
            groups.setdefault(as_yaml(entry.condition), []).append(entry)
        return list(groups.values())

    def measurement(self, entry: Entry, measure: str) -> Measurement:
        """A measure or a parameter of one row, overall and by topic."""
        if (entry, measure) not in self._computed:
            allowed = measures_of(self.task, type(entry.outcome))
            if measure == SECONDS:
                figure = Measurement.whole(float("nan") if entry.seconds is None else entry.seconds)
            elif measure in allowed:
                figures = self._of_each(entry, measure)
                figure = over_folds(figures) if entry.folds else over_repeats(figures) if entry.repeats else figures[0]
            elif measure in self.measures or measure in entry.parameters:
                value = value_at(entry.parameters, measure.split("."))
                figure = Measurement.whole(value if isinstance(value, int | float) else float("nan"))
            else:
                raise InputError(unknown(f"{self.task} measure", measure, allowed))
            self._computed[entry, measure] = figure
        return self._computed[entry, measure]

    def _of_each(self, entry: Entry, measure: str) -> list[Measurement]:
        """The measure of each of a row's folds or repeats, or else of its one outcome."""
        if (entry, measure, "each") not in self._computed:
            outcomes = entry.folds or entry.repeats or [entry.outcome]
            figures = [MEASURES[measure].of(outcome, self.costs, entry.stream) for outcome in outcomes]
            self._computed[entry, measure, "each"] = figures
        return self._computed[entry, measure, "each"]

    def spread(self, entry: Entry, measure: str) -> float | None:
        """The standard deviation of a figure over the repeats, if there are any."""
        if not entry.repeats or measure not in MEASURES or measure == SECONDS:
            return None
        return defined(np.array([figure.value for figure in self._of_each(entry, measure)], float).std(ddof=1))

    def samples(self, entry: Entry, measure: str) -> Floats | None:
        """The figure on each bootstrap sample of the topics."""
        if (entry, measure, "samples") not in self._computed:
            self._computed[entry, measure, "samples"] = significance.resampled(self.measurement(entry, measure))
        return self._computed[entry, measure, "samples"]

    def interval(self, entry: Entry, measure: str) -> Interval | None:
        """The 95% bootstrap interval over topics."""
        return significance.interval(self.samples(entry, measure))

    def comparisons(self, measure: str) -> dict[tuple[Entry, str], Comparison]:
        """Each entry against each baseline. Holm's correction covers the tests within a condition."""
        if measure not in self._computed:
            self._computed[measure] = {
                key: test for group in self.groups for key, test in self._compare(group, measure).items()
            }
        return self._computed[measure]

    def _compare(self, group: list[Entry], measure: str) -> dict[tuple[Entry, str], Comparison]:
        better = measure_named(measure).better
        baselines = [entry for name in self.baselines for entry in group if entry.system == name and better]
        tests = {}
        for position, baseline in enumerate(baselines):
            for entry in group:
                if entry not in baselines[: position + 1]:  # two baselines are compared once
                    figures = self.measurement(entry, measure), self.measurement(baseline, measure)
                    samples = self.samples(entry, measure), self.samples(baseline, measure)
                    if test := significance.compare(*figures, samples, better == "lower"):
                        tests[entry, baseline.system] = test
        adjusted = significance.holm([test.p_value for test in tests.values()]) if tests else []
        return {key: test._replace(adjusted_p_value=p) for (key, test), p in zip(tests.items(), adjusted, strict=True)}
