"""DET plots for print."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tdtlab.report.figures import label, line_style, panels
from tdtlab.results.entries import MARKS, condition_in_words
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.results.views.comparison_table import varying_keys
from tdtlab.results.views.det_geometry import Trace, axis_for, trace_of
from tdtlab.scoring.measures import measure_named
from tdtlab.settings.describing import as_yaml

MOST_PANELS = 24
_SHORT_NAME = 14  # characters; three such names fit side by side under a panel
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
    names = {entry.system: f"{label(entry.system, 40)}{entry.signs}" for entry in results.entries}
    markers = (
        {"one topic": _TOPIC, "mean": _ACTUAL}
        if results.are_clusterings
        else {"actual decisions": _ACTUAL, "minimum cost": _MINIMUM}
    )
    labels = [*names.values(), *markers]
    legend_columns = min(len(labels), columns * (2 if max(map(len, names.values())) > _SHORT_NAME else 3))
    below = 0.45 + 0.2 * math.ceil(len(labels) / legend_columns)  # inches

    with panels(len(groups), columns, (3.4, 3.2) if len(groups) > 1 else (5, 4.3), below) as (figure, axes):
        for panel, group in zip(axes, groups, strict=True):
            traces = [trace_of(entry, results.measures, results.costs) for entry in group]
            _draw(panel, traces, results.systems)
            panel.set_title(label(condition_in_words(group[0].condition), 48))
        plain: dict[str, Any] = {"linestyle": "none", "marker": "o"} if results.are_clusterings else {}
        handles = [Line2D([], [], **line_style(index) | plain) for index in range(len(names))]
        handles += [Line2D([], [], color="#444444", linestyle="none", **style) for style in markers.values()]
        marks = [" ".join(MARKS[mark]) for mark in MARKS if any(mark in entry.marks for entry in results.entries)]
        figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=legend_columns,
            title="\n".join(marks) or None,
        )
        cut = f" (the first {MOST_PANELS} conditions)" if len(results.groups) > MOST_PANELS else ""
        figure.suptitle(f"{results.task.capitalize()}, {measure_named(results.measures[0]).averaging}-weighted{cut}")
    return figure


def _draw(panel: Any, traces: list[Trace], systems: list[str]) -> None:
    x, y = axis_for(traces, 0), axis_for(traces, 1)
    for trace in traces:
        style = line_style(systems.index(trace.entry.system))
        panel.plot(x.deviates(trace.curve[:, 0]), y.deviates(trace.curve[:, 1]), **style)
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
