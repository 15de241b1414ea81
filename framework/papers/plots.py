"""The kinds of figure in the papers besides DET plots: score distributions, bars, and histograms of theta."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from tdtlab.report.figures import label, line_style, panels
from tdtlab.report.pages import COLOURS
from tdtlab.results.entries import Entry, condition_in_words
from tdtlab.results.results import Results
from tdtlab.results.views.chart_data import score_histograms
from tdtlab.results.views.det_plot import det_figure
from tdtlab.scoring.trials import Trials
from tdtlab.settings.describing import as_yaml

_PANEL = (3.5, 2.7)


def distribution_figure(results: Results) -> Figure:
    """Each system's scores on and off the topic, on a square-root scale."""
    groups = results.groups
    with panels(len(groups), min(len(groups), 3), _PANEL, 0.6) as (figure, axes):
        for panel, group in zip(axes, groups, strict=True):
            samples = {
                f"{label(entry.system)}{entry.signs}, {kind} topic": trials.scores[trials.targets == (kind == "on")]
                for entry in group
                if isinstance(trials := entry.outcome, Trials)
                for kind in ("on", "off")
            }
            edges, shares = score_histograms(*samples.values())
            for line, (name, share) in enumerate(zip(samples, shares, strict=True)):
                system, is_off_topic = divmod(line, 2)
                style = line_style(system) | {"linestyle": ":" if is_off_topic else "-"}
                panel.plot((edges[1:] + edges[:-1]) / 2, np.sqrt(share), label=name, **style)
            ticks = np.array([0, 0.01, 0.05, 0.2, 0.5, 1])
            panel.set_yticks(np.sqrt(ticks), [f"{100 * tick:g}" for tick in ticks])
            panel.set(
                title=label(condition_in_words(group[0].condition), 48), xlabel="Score", ylabel="Share of its kind (%)"
            )
            panel.set_ylim(0, np.sqrt(np.max(shares)) * 1.05)
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _by_corpus(results: Results) -> dict[str, list[Entry]]:
    corpora: dict[str, list[Entry]] = {}
    for entry in results.entries:
        corpora.setdefault(entry.condition["corpus"], []).append(entry)
    return corpora


def bar_figure(results: Results) -> Figure:
    """The first measure, with a group of bars for each value of the last condition."""
    corpora, measure, key = _by_corpus(results), results.measures[0], list(results.entries[0].condition)[-1]
    values = list(dict.fromkeys(as_yaml(entry.condition[key]) for entry in results.entries))
    width = 0.8 / len(results.systems)
    with panels(len(corpora), min(len(corpora), 3), _PANEL, 0.5) as (figure, axes):
        for panel, (corpus, entries) in zip(axes, corpora.items(), strict=True):
            signs = {as_yaml(entry.condition[key]): entry.signs for entry in entries}
            for index, system in enumerate(results.systems):
                bars = [entry for entry in entries if entry.system == system]
                positions = [
                    values.index(as_yaml(entry.condition[key])) - 0.4 + width * (index + 0.5) for entry in bars
                ]
                heights = [results.measurement(entry, measure).value or 0 for entry in bars]
                panel.bar(positions, heights, width, color=COLOURS[index % len(COLOURS)], label=label(system))
            panel.set_xticks(range(len(values)), [value + signs.get(value, "") for value in values])
            panel.set(title=label(corpus), ylabel=measure, xlim=(-0.6, len(values) - 0.4))
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def vote_figure(results: Results) -> Figure:
    """For how many dev topics each value of the tuned parameter was the best."""
    corpora = _by_corpus(results)
    with panels(len(corpora), min(len(corpora), 3), _PANEL, 0.4) as (figure, axes):
        for panel, (corpus, entries) in zip(axes, corpora.items(), strict=True):
            for index, entry in enumerate(entries):
                if (tuning := entry.tuning) and tuning.topic_votes:
                    values = [setting[tuning.axes[0]] for setting in tuning.settings]
                    name = condition_in_words({key: value for key, value in entry.condition.items() if key == "nt"})
                    panel.plot(values, tuning.topic_votes, marker="o", markersize=3, label=name, **line_style(index))
                    panel.set(title=label(corpus), xlabel=f"Best {tuning.axes[0]}", ylabel="Dev topics")
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


FIGURES: dict[str, Callable[[Results], Figure]] = {
    "det": det_figure,
    "distributions": distribution_figure,
    "bars": bar_figure,
    "votes": vote_figure,
}
