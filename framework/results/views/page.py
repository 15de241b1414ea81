"""The report page: what goes in it, and what is left out to keep it small."""

from pathlib import PurePath
from typing import Any

import numpy as np

from tdtlab.registry import TASKS
from tdtlab.report.pages import COLOURS, render, script_data
from tdtlab.results.entries import Entry, condition_in_words
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.results.views import chart_data
from tdtlab.results.views.comparison_table import figure_cells, interval_text, title, varying_keys
from tdtlab.results.views.det_geometry import axis_for, printed_axis, trace_of
from tdtlab.results.views.legend import legend
from tdtlab.scoring.measures import measure_named
from tdtlab.scoring.significance import Comparison
from tdtlab.settings.describing import as_yaml
from tdtlab.tasks.base import Task

DATA_BYTES = 9_000_000
"""With the plotting library, the page then stays under 15 MB."""
_TOPIC_LIMITS = (1000, 400, 160, 80, 40, 20, 10, 3, 0)


def report_page(results: Scoreboard) -> str:
    groups = results.groups
    measure = next((name for name in results.measures if results.measurement(groups[0][0], name).topics), "cost")
    overviews = [_overview(results, group, measure) for group in groups]
    topics = {entry: chart_data.topic_views(entry, results.costs) for entry in results.entries}

    def data(group_count: int, topic_count: int) -> dict[str, Any]:
        stories: dict[str, dict[int, Any]] = {}
        shown = [
            _with_topics(overview, group, topic_count, topics, stories)
            for overview, group in zip(overviews[:group_count], groups, strict=False)
        ]
        left_out = []
        if any(len(overview["topics"]) > topic_count for overview in overviews):
            left_out.append(f"Only the {topic_count} topics on which the systems do worst have their own view.")
        if group_count < len(groups):
            left_out.append(f"Only the first {group_count} of {len(groups)} conditions have charts.")
        if any(entry.stream.days is not None and (np.asarray(entry.stream.days) % 1).any() for entry, *_ in groups):
            left_out.append("Times are in UTC.")
        if not any(entry.details and entry.details.excerpts for entry in results.entries):
            left_out.append("The stories' text is left out.")
        return about | {"groups": shown, "stories": stories, "leftOut": left_out}

    about = {
        "labels": TASKS[results.task].chart_labels if results.task in TASKS else Task.chart_labels,
        "measure": measure,
        "lowerIsBetter": measure_named(measure).better != "higher",
        "systems": results.systems,
        "baselines": results.baselines,
        "colours": COLOURS,
        "table": _table(results),
    }
    fewer_groups = [(len(groups) // 2**halvings, 0) for halvings in range(1, len(groups).bit_length())]
    # Topics are dropped first, and then conditions, until the data fits.
    for sizes in [*((len(groups), limit) for limit in _TOPIC_LIMITS), *fewer_groups]:
        if len((embedded := script_data(data(*sizes))).encode()) <= DATA_BYTES:
            break
    inputs = {PurePath(name).name: digest[:16] for name, digest in results.provenance.get("inputs", {}).items()}
    return render(
        "report.html",
        title=results.name,
        subtitle=title(results),
        clusters=results.are_clusterings,
        legend=[line for line in legend(results, intervals=True) if line not in results.failures],
        problems=[*results.failures, *results.misses],
        versions=results.provenance.get("versions", {}),
        inputs=inputs,
        data=embedded,
    )


def _table(results: Scoreboard) -> dict[str, Any]:
    keys = varying_keys(results)
    cells = {measure: figure_cells(results, measure, intervals=False) for measure in results.measures}

    def figure(entry: Entry, measure: str) -> dict[str, Any]:
        return cells[measure][entry]._asdict() | {
            "value": results.measurement(entry, measure).value,
            "interval": interval_text(results, entry, measure),
        }

    rows = [
        {
            "group": index,
            "system": entry.system,
            "cells": [{"text": as_yaml(entry.condition[key]), "value": entry.condition[key]} for key in keys]
            + [
                {"text": entry.system, "value": entry.system},
                *(figure(entry, measure) for measure in results.measures),
            ],
        }
        for index, group in enumerate(results.groups)
        for entry in group
    ]
    return {"header": [*keys, "system", *results.measures], "words": len(keys) + 1, "rows": rows}


def _overview(results: Scoreboard, group: list[Entry], measure: str) -> dict[str, Any]:
    traces = [trace_of(entry, results.measures, results.costs) for entry in group]
    x, y = ((axis_for if results.are_clusterings else printed_axis)(traces, column) for column in (0, 1))
    errors = group[0].outcome.errors(results.costs)
    by_topic = [results.measurement(entry, measure).by_topic for entry in group]
    values = np.array([[figures.get(topic) for topic in errors.topics] for figures in by_topic], float)
    badness = np.nan_to_num(values * (-1 if measure_named(measure).better == "higher" else 1)).sum(axis=0)
    tests = [
        [entry.system, baseline, name, *_test_in_words(test)]
        for name in results.measures
        for (entry, baseline), test in results.comparisons(name).items()
        if entry in group
    ]
    return {
        "label": condition_in_words(group[0].condition),
        "stream": group[0].stream.digest[:12],
        "dated": group[0].stream.days is not None,
        "axes": [chart_data.axis_view(axis) for axis in (x, y)],
        "topics": errors.topics,
        "targets": errors.targets,
        "worstFirst": np.argsort(-badness, kind="stable"),
        "tests": tests,
        "entries": [
            chart_data.entry_view(trace, x, y, results.costs) | {"byTopic": row.round(4)}
            for trace, row in zip(traces, values, strict=True)
        ],
    }


def _with_topics(
    overview: dict[str, Any],
    group: list[Entry],
    count: int,
    topics: dict[Entry, list[dict[str, Any]]],
    stories: dict[str, dict[int, Any]],
) -> dict[str, Any]:
    """The overview with the views of its worst topics. The stories that they name are added to `stories`."""
    chosen, stream = overview["worstFirst"][:count].tolist(), group[0].stream
    listed = stories.setdefault(overview["stream"], {})
    entries = []
    for entry, view in zip(group, overview["entries"], strict=True):
        shown = {topic: topics[entry][topic] for topic in chosen}
        rows = [
            row
            for topic in shown.values()
            for kind in ("seeds", "misses", "falseAlarms")
            for story in topic[kind]
            for row in (story["row"], story.get("paired"))
            if row is not None
        ]
        excerpts = entry.details.excerpts if entry.details else {}
        rows += [cluster["typical"] for cluster in view.get("clusters", ())]
        rows += [row for cluster in view.get("merged", ()) for *_, own in cluster["parts"] for row in own]
        for row in rows:
            excerpt = excerpts.get(str(row), ["", ""])
            if row not in listed or any(excerpt):  # another entry may have listed the story without its text
                listed[row] = [stream.ids[row], chart_data.time_of(stream, row), stream.sources[row], *excerpt]
        entries.append(view | {"topics": shown})
    return overview | {"entries": entries}


def _test_in_words(test: Comparison) -> list[str]:
    interval = "{:+.4f} to {:+.4f}".format(*test.interval) if test.interval else ""
    return [
        f"{test.difference:+.4f}",
        interval,
        f"{test.adjusted_p_value:.3g}",
        f"{test.wins} / {test.ties} / {test.losses}",
    ]
