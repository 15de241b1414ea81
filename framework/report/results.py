"""The result of an experiment: one object, shown in many ways."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tdtlab import storage
from tdtlab.arrays import Floats
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.errors import InputError, some, unknown
from tdtlab.parameters import agrees, spelled, value_at
from tdtlab.report import sheets
from tdtlab.report.entries import Details, Entry
from tdtlab.report.layout import results_table
from tdtlab.report.table import ShownAsTable, Table, data_frame
from tdtlab.scoring import significance
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import MEASURES, Figure, measure_named, measures_of, whole
from tdtlab.scoring.significance import Comparison, Interval

if TYPE_CHECKING:
    import matplotlib.figure

_FIGURE_FORMATS = (".png", ".svg", ".pdf")


@dataclass(frozen=True, eq=False, repr=False)
class Results(ShownAsTable):
    """Print it or show it in a notebook for the table. `value` gives any measure, asked for or not."""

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
    explainer: Callable[[], list[Details | None]] | None = None
    """Finds the entries' details when a page first needs them."""
    _computed: dict[Any, Any] = field(default_factory=dict, init=False)

    def entry(self, system: str, **condition: Any) -> Entry:
        """A system's row. Name as many conditions as it takes to leave one, as in `nt=1`."""
        if system not in self.systems:
            raise InputError("\n".join([unknown("system", system, self.systems), *self.failures]))
        own = [entry for entry in self.entries if entry.system == system]
        found = [
            entry for entry in own if condition.keys() <= entry.condition.keys() and agrees(entry.condition, condition)
        ]
        if len(found) != 1:
            raise InputError(f"{len(found)} rows match {spelled(condition)}. Pick one of {some(map(str, own), 12)}")
        return found[0]

    def value(self, system: str, measure: str, **condition: Any) -> float | None:
        """One figure, or None if it is undefined."""
        return self.figure(self.entry(system, **condition), measure).value

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(entry.system for entry in self.entries))

    @property
    def groups(self) -> list[list[Entry]]:
        """The entries, gathered by condition. Those of a group were scored on the same trials."""
        groups: dict[str, list[Entry]] = {}
        for entry in self.entries:
            groups.setdefault(spelled(entry.condition), []).append(entry)
        return list(groups.values())

    def figure(self, entry: Entry, measure: str) -> Figure:
        if (entry, measure) not in self._computed:
            allowed = measures_of(self.task)
            if measure in allowed:
                figure = MEASURES[measure].figure(entry.outcome, self.costs)
            elif measure in self.measures or measure in entry.parameters:
                value = value_at(entry.parameters, measure.split("."))
                figure = whole(value if isinstance(value, int | float) else float("nan"))
            else:
                raise InputError(unknown(f"{self.task} measure", measure, allowed))
            self._computed[entry, measure] = figure
        return self._computed[entry, measure]

    def samples(self, entry: Entry, measure: str) -> Floats | None:
        """The figure on each bootstrap sample of the topics."""
        if (entry, measure, "samples") not in self._computed:
            self._computed[entry, measure, "samples"] = significance.resampled(self.figure(entry, measure))
        return self._computed[entry, measure, "samples"]

    def interval(self, entry: Entry, measure: str) -> Interval | None:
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
        for place, baseline in enumerate(baselines):
            for entry in group:
                if entry not in baselines[: place + 1]:  # two baselines are compared once
                    figures = self.figure(entry, measure), self.figure(baseline, measure)
                    samples = self.samples(entry, measure), self.samples(baseline, measure)
                    if test := significance.compare(*figures, samples, better == "lower"):
                        tests[entry, baseline.system] = test
        adjusted = significance.holm([test.p_value for test in tests.values()]) if tests else []
        return {key: test._replace(adjusted_p_value=p) for (key, test), p in zip(tests.items(), adjusted, strict=True)}

    def details(self) -> list[Details | None]:
        return self.explainer() if self.explainer else [entry.details for entry in self.entries]

    def table(self, *, intervals: bool = False) -> Table:
        return results_table(self, intervals)

    def to_markdown(self) -> str:
        return self.table().markdown()

    def to_latex(self) -> str:
        return self.table().latex()

    def to_csv(self) -> str:
        return sheets.csv_text(sheets.result_rows(self))

    def to_html(self) -> str:
        """The report page."""
        from tdtlab.report.page import report_page

        return report_page(self)

    def to_frame(self, kind: str = "results") -> Any:
        """A pandas frame in long form: of `results`, `topics`, `statistics`, `tuning` or every one of the `scores`."""
        if kind not in sheets.ROWS:
            raise InputError(unknown("kind of frame", kind, sheets.ROWS))
        return data_frame(list(sheets.ROWS[kind](self)))

    def plot(self) -> matplotlib.figure.Figure:
        """The DET plot, with a panel for each condition."""
        from tdtlab.report.det_plot import det_figure

        return det_figure(self)

    def write(self, *paths: str | os.PathLike[str]) -> None:
        """Write the table (.txt, .md, .tex), a sheet (.csv), the plot (.png, .svg, .pdf) or the page (.html)."""
        texts = {
            ".txt": lambda: f"{self}\n",
            ".md": self.to_markdown,
            ".tex": self.to_latex,
            ".csv": self.to_csv,
            ".html": self.to_html,
        }
        figures = []
        for path in map(Path, paths):
            refuse_replacing(path, map(Path, self.provenance.get("inputs", ())), f"writing {path}")
            if path.suffix in texts:
                storage.write_file(path, texts[path.suffix]())
            elif path.suffix in _FIGURE_FORMATS:
                figures.append(path)
            else:
                raise InputError(f"{path}: {unknown('extension', path.suffix, [*texts, *_FIGURE_FORMATS])}")
        if figures:
            from tdtlab.report.figures import save_figure

            save_figure(self.plot(), figures)
