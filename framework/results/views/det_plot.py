"""DET plots for print."""

import textwrap
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tdtlab.report.figures import label, line_style, panels
from tdtlab.results.entries import MARKS, condition_in_words
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.results.views.comparison_table import varying_keys
from tdtlab.results.views.det_geometry import UNCUT, Axis, Trace, printed_axis, trace_of
from tdtlab.scoring.measures import measure_named
from tdtlab.settings.describing import as_yaml

MOST_PANELS = 24
_LONGEST_NAME, _NAME_WIDTH = 300, 36  # characters
_HANDLE_INCHES, _LETTER_INCHES = 0.75, 0.075
_ACTUAL: dict[str, Any] = {
    "marker": "o",
    "markersize": 6.5,
    "markerfacecolor": "white",
    "markeredgewidth": 1.5,
}
_MINIMUM: dict[str, Any] = {"marker": "D", "markersize": 4.5}
_TOPIC: dict[str, Any] = {"marker": ".", "markersize": 5, "alpha": 0.4, "markeredgewidth": 0}


def det_figure(results: Scoreboard) -> Figure:
    groups = results.groups[:MOST_PANELS]
    varying = varying_keys(results)
    across = len({as_yaml(entry.condition[varying[-1]]) for entry in results.entries}) if varying else 1
    columns = across if across <= 4 else 3
    size = (3.4, 3.2) if len(groups) > 1 else (5, 4.3)
    signs = {
        system: dict.fromkeys("".join(entry.signs for entry in results.entries if entry.system == system))
        for system in results.systems
    }
    names = [textwrap.fill(label(system, _LONGEST_NAME) + "".join(own), _NAME_WIDTH) for system, own in signs.items()]
    markers = (
        {"one topic": _TOPIC, "mean": _ACTUAL}
        if results.are_clusterings
        else {"actual decisions": _ACTUAL, "minimum cost": _MINIMUM}
    )
    labels = [*names, *markers]
    widest = max(len(line) for each in labels for line in each.splitlines())
    legend_columns = max(
        1, min(len(labels), int(max(size[0] * columns, 5) / (_HANDLE_INCHES + _LETTER_INCHES * widest)))
    )
    tallest = max(sum(each.count("\n") + 1 for each in column) for column in np.array_split(labels, legend_columns))
    marks = [" ".join(MARKS[mark]) for mark in MARKS if any(mark in entry.marks for entry in results.entries)]
    traces = [[trace_of(entry, results.measures, results.costs) for entry in group] for group in groups]
    x, y = (printed_axis(list(chain(*traces)), column) for column in (0, 1))

    with panels(len(groups), columns, size, 0.45 + 0.19 * (tallest + len(marks))) as (figure, axes):
        for panel, own in zip(axes, traces, strict=True):
            _draw(panel, own, results.systems, x, y)
            panel.set_title(textwrap.fill(label(condition_in_words(own[0].entry.condition), 120), 42))
        plain: dict[str, Any] = {"linestyle": "none", "marker": "o"} if results.are_clusterings else {}
        handles = [Line2D([], [], **line_style(index) | plain) for index in range(len(names))]
        handles += [Line2D([], [], color="#444444", linestyle="none", **style) for style in markers.values()]
        figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=legend_columns,
            handlelength=3,
            title="\n".join(marks) or None,
        )
        cut = f" (the first {MOST_PANELS} conditions)" if len(results.groups) > MOST_PANELS else ""
        figure.suptitle(f"{results.task.capitalize()}, {measure_named(results.measures[0]).averaging}-weighted{cut}")
    return figure


def _draw(panel: Any, traces: list[Trace], systems: list[str], x: Axis, y: Axis) -> None:
    for trace in traces:
        style = line_style(systems.index(trace.entry.system))
        panel.plot(*UNCUT.deviates(trace.curve).T, **style)
        for layer, (points, marker) in enumerate(
            ((trace.topics, _TOPIC), (trace.actual, _ACTUAL), (trace.minimum, _MINIMUM))
        ):
            panel.plot(
                x.deviates(points[:, 0]),
                y.deviates(points[:, 1]),
                color=style["color"],
                linestyle="none",
                clip_on=False,
                in_layout=False,
                zorder=3 + layer,
                **marker,
            )
    panel.set(
        xlabel="False alarms (%)", ylabel="Misses (%)", xlim=x.deviates(np.array(x)), ylim=y.deviates(np.array(y))
    )
    panel.set_xticks(*x.ticks(), fontsize=7.5)
    panel.set_yticks(*y.ticks(), fontsize=7.5)
