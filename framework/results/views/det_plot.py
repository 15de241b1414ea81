"""DET plots for print."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tdtlab.report.figures import label, line_style, panels
from tdtlab.results.entries import MARKS, condition_in_words
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.results.views import det_geometry
from tdtlab.results.views.comparison_table import varying_keys
from tdtlab.settings.describing import as_yaml

MOST_PANELS = 24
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
    keys = (
        {"one topic": _TOPIC, "mean": _ACTUAL}
        if results.are_clusterings
        else {"actual decisions": _ACTUAL, "minimum cost": _MINIMUM}
    )
    legend_columns = min(len(names) + 2, 2 * columns if max(map(len, names.values())) > 14 else 3 * columns)
    below = 0.45 + 0.2 * -(-(len(names) + 2) // legend_columns)

    with panels(len(groups), columns, (3.4, 3.2) if len(groups) > 1 else (5, 4.3), below) as (figure, axes):
        for panel, group in zip(axes, groups, strict=True):
            traces = [det_geometry.trace(entry, results.measures, results.costs) for entry in group]
            _draw(panel, traces, results.systems)
            panel.set_title(label(condition_in_words(group[0].condition), 48))
        plain: dict[str, Any] = {"linestyle": "none", "marker": "o"} if results.are_clusterings else {}
        handles = [Line2D([], [], **line_style(place) | plain) for place in range(len(names))]
        handles += [Line2D([], [], color="#444444", linestyle="none", **style) for style in keys.values()]
        marks = [" ".join(MARKS[mark]) for mark in MARKS if any(mark in entry.marks for entry in results.entries)]
        figure.legend(
            handles,
            [*names.values(), *keys],
            loc="outside lower center",
            ncols=legend_columns,
            title="\n".join(marks) or None,
        )
        cut = f" (the first {MOST_PANELS} conditions)" if len(results.groups) > MOST_PANELS else ""
        figure.suptitle(f"{results.task.capitalize()}, {det_geometry.averaging_of(results.measures)}-weighted{cut}")
    return figure


def _draw(panel: Any, traces: list[det_geometry.Trace], systems: list[str]) -> None:
    x, y = det_geometry.axes_for(traces)
    for trace in traces:
        style = line_style(systems.index(trace.entry.system))
        panel.plot(x.place(trace.curve[:, 0]), y.place(trace.curve[:, 1]), **style)
        for layer, (points, marker) in enumerate(
            ((trace.topics, _TOPIC), (trace.actual, _ACTUAL), (trace.minimum, _MINIMUM))
        ):
            where = x.place(points[:, 0]), y.place(points[:, 1])
            panel.plot(
                *where,
                color=style["color"],
                linestyle="none",
                clip_on=False,
                in_layout=False,
                zorder=3 + layer,
                **marker,
            )
    panel.set(xlabel="False alarms (%)", ylabel="Misses (%)", xlim=x.place(np.array(x)), ylim=y.place(np.array(y)))
    panel.set_xticks(*x.ticks(), fontsize=7.5)
    panel.set_yticks(*y.ticks(), fontsize=7.5)
