"""Laying results out as one side-by-side table."""

import string
from typing import Any

from tdtlab.report.table import Cell, Table
from tdtlab.results.entries import Entry, condition_in_words, setting_in_words
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.results.views.legend import SIGNIFICANCE, UNDEFINED, legend
from tdtlab.scoring.measures import measure_named
from tdtlab.settings.describing import as_yaml

_MOST_FIGURES_IN_A_ROW = 10


def number(value: float | None, measure: str) -> str:
    """Format a figure with its measure's digits."""
    digits = measure_named(measure).digits
    return UNDEFINED if value is None else format(value, "g" if digits is None else f".{digits}f")


def interval_text(results: Scoreboard, entry: Entry, measure: str) -> str:
    bounds = results.interval(entry, measure)
    return f"({number(bounds.low, measure)} to {number(bounds.high, measure)})" if bounds else ""


def varying_keys(results: Scoreboard) -> list[str]:
    """The conditions that differ between entries."""
    keys = results.entries[0].condition if results.entries else {}
    return [key for key in keys if len({as_yaml(entry.condition[key]) for entry in results.entries}) > 1]


def title(results: Scoreboard) -> str:
    if not results.entries:
        return results.name
    varying = varying_keys(results)
    constant = {key: value for key, value in results.entries[0].condition.items() if key not in varying}
    splits = " and ".join(dict.fromkeys(entry.split for entry in results.entries))
    return ", ".join(filter(None, [results.task.capitalize(), condition_in_words(constant), f"split {splits}"]))


def results_table(results: Scoreboard, intervals: bool) -> Table:
    """Systems go down. As many of the last conditions as fit go across, and the others make sections."""
    varying = varying_keys(results)

    def heading(entry: Entry, keys: list[str]) -> str:
        return ", ".join(setting_in_words(key, entry.condition[key]) for key in keys)

    def fits(keys: list[str]) -> bool:
        columns = len({heading(entry, keys) for entry in results.entries}) * len(results.measures)
        return "corpus" not in keys and not intervals and columns <= _MOST_FIGURES_IN_A_ROW

    cut = next((cut for cut in range(len(varying)) if fits(varying[cut:])), len(varying))
    down, across = varying[:cut], varying[cut:]
    values = list(dict.fromkeys(heading(entry, across) for entry in results.entries))
    sections: dict[tuple[str, ...], dict[str, dict[str, Entry]]] = {}
    for entry in results.entries:
        section = sections.setdefault(tuple(as_yaml(entry.condition[key]) for key in down), {})
        section.setdefault(entry.system, {})[heading(entry, across)] = entry
    cells = {measure: figure_cells(results, measure, intervals) for measure in results.measures}
    body = [
        [
            [*(Cell(label) for label in labels), Cell(system)]
            + [
                cells[measure][row[value]] if value in row else Cell("")
                for measure in results.measures
                for value in values
            ]
            for system, row in section.items()
        ]
        for labels, section in sections.items()
    ]
    left = ["Nt" if key == "nt" else key for key in down] + ["system"]
    if not across:
        return Table(title(results), left + results.measures, body, len(left), legend=legend(results, intervals))
    header = left + values * len(results.measures)
    groups = [""] * len(left) + [measure for measure in results.measures for _ in values]
    return Table(title(results), header, body, len(left), groups, legend(results, intervals))


def figure_cells(results: Scoreboard, measure: str, intervals: bool) -> dict[Entry, Cell]:
    """Each entry's cell for a measure, with the best of each condition in bold."""
    pick: Any = {"lower": min, "higher": max}.get(measure_named(measure).better or "")
    cells = {}
    for group in results.groups:
        values = {entry: results.measurement(entry, measure).value for entry in group}
        defined = [value for value in values.values() if value is not None]
        best = number(pick(defined), measure) if pick and len(defined) > 1 else None
        for entry, value in values.items():
            text = number(value, measure)
            shown = (
                text if (spread := results.spread(entry, measure)) is None else f"{text} ± {number(spread, measure)}"
            )
            shown = f"{shown} {interval_text(results, entry, measure)}".rstrip() if intervals else shown
            cells[entry] = Cell(shown, text == best, _significance(results, entry, measure) + entry.signs)
    return cells


def _significance(results: Scoreboard, entry: Entry, measure: str) -> str:
    marks = ""
    for letter, baseline in zip(string.ascii_lowercase, results.baselines, strict=False):
        test = results.comparisons(measure).get((entry, baseline))
        if test and test.adjusted_p_value < SIGNIFICANCE:
            marks += ("▲" if test.difference > 0 else "▼") + (letter if len(results.baselines) > 1 else "")
    return marks
