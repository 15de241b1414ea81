"""One entry's data for the charts of the report page."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, evenly, lowest_first
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.plugins.calls import opens_cluster
from tdtlab.registry import MEASURES
from tdtlab.results.entries import Details, Entry, Stream, Tuning
from tdtlab.results.views.det_geometry import UNCUT, Axis, Trace
from tdtlab.scoring.clustering import Clustering, in_cluster
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Outcome, measure_named
from tdtlab.scoring.mistakes import DIVIDED_SHOWN, Mistake, merged_clusters, worst_divided, worst_mistakes
from tdtlab.scoring.trials import Trials
from tdtlab.settings.describing import as_yaml

_CURVE_POINTS = 500
_POINTS = 60
"""The most that are drawn of a topic's targets, of its surest other stories, and of a cluster's stories."""
_BINS = 50
_SAMPLED_SCORES = 1_000_000
_SOURCES = 12
_LOWEST_DRAWN = NO_OUTPUT / 1e9
"""Scores under this are not drawn: NO_OUTPUT, and any mean of up to a billion scores that includes it."""
_SEEDS = 4


def time_of(stream: Stream, row: int) -> float:
    """Where a story lies on a time axis: its day, or else its position."""
    return row if stream.days is None else round(stream.days[row], 3)


def axis_view(axis: Axis) -> dict[str, Any]:
    positions, labels = axis.ticks()
    return {"range": axis.deviates(np.array(axis)), "tickvals": positions, "ticktext": labels}


def entry_view(trace: Trace, x: Axis, y: Axis, costs: Costs) -> dict[str, Any]:
    def points(rates: Floats, x: Axis = x, y: Axis = y) -> dict[str, Any]:
        return {
            "x": x.deviates(rates[:, 0]).round(3),
            "y": y.deviates(rates[:, 1]).round(3),
            "rates": _rounded(100 * rates, 3),
        }

    entry, kept = trace.entry, evenly(np.arange(len(trace.curve)), _CURVE_POINTS)
    details = entry.details
    view = {
        "system": entry.system,
        "parameters": f"{entry.method} {as_yaml(entry.parameters)}",
        "termKind": details.kind if details else None,
        "curve": points(trace.curve[kept], UNCUT, UNCUT) | {"thresholds": _rounded(trace.thresholds[kept])},
        "actual": points(trace.actual),
        "minimum": points(trace.minimum),
        "topicPoints": points(evenly(trace.topics, _CURVE_POINTS)),
        "sources": _by_source(entry, costs),
        "tuning": _tuning_curves(entry.tuning) if entry.tuning else None,
        "scores": _distributions(entry),
    }
    return view | (_clusters(entry.outcome, entry.stream, details) if isinstance(entry.outcome, Clustering) else {})


def topic_views(entry: Entry, costs: Costs) -> list[dict[str, Any]]:
    """For each topic, its error counts, a sample of its scores, its seeds and its worst mistakes."""
    outcome, details, errors, views = entry.outcome, entry.details, entry.outcome.errors(costs), []
    by_topic = zip(worst_mistakes(outcome, costs).items(), _answers_by_topic(outcome, costs), strict=True)
    for index, ((topic, worst), (rows, targets, accepted, scores)) in enumerate(by_topic):
        others = np.flatnonzero(~targets)
        # A detector is surest of the least novel.
        doubt = -scores[others] if isinstance(outcome, Trials) else scores[others]
        drawn = np.union1d(evenly(np.flatnonzero(targets), _POINTS), others[lowest_first(doubt, _POINTS)])
        drawn = drawn[scores[drawn] > _LOWEST_DRAWN]
        terms = details.terms.get(topic, {}) if details else {}
        views.append(
            {
                "counts": [int(errors.misses[index]), int(errors.false_alarms[index])],
                "when": [time_of(entry.stream, row) for row in rows[drawn].tolist()],
                "scores": _rounded(scores[drawn], 3),
                # A digit for each point: 0 rightly rejected, 1 a false alarm, 2 a miss, 3 rightly accepted.
                "kinds": "".join(map(str, (2 * targets[drawn] + accepted[drawn]).tolist())),
                "seeds": [{"row": row} for row in (details.seeds.get(topic, [])[-_SEEDS:] if details else [])],
                "misses": [_mistake_view(mistake, outcome, terms) for mistake in worst.misses],
                "falseAlarms": [_mistake_view(mistake, outcome, terms) for mistake in worst.false_alarms],
            }
        )
    return views


def _answers_by_topic(outcome: Outcome, costs: Costs) -> Iterator[tuple[Ints, Bools, Bools, Floats]]:
    """`Trials.columns` of each topic. For a clustering they cover the topic's stories and those of its cluster."""
    if isinstance(outcome, Trials):
        yield from map(outcome.columns, range(len(outcome.topics)))
        return
    mapping = outcome.mapping(costs)
    for topic in outcome.scored_topics:
        on_topic, taken = outcome.labels == topic, in_cluster(outcome, mapping[topic])
        rows = np.flatnonzero(on_topic | taken)
        yield rows, on_topic[rows], taken[rows], outcome.novelty[rows]


def _mistake_view(mistake: Mistake, outcome: Outcome, terms: dict[str, list[Any]]) -> dict[str, Any]:
    """For a detector it also has the story's cluster and its true topic."""
    view = mistake._asdict() | {"score": float(f"{mistake.score:.4g}"), "terms": terms.get(mistake.key, [])}
    if isinstance(outcome, Clustering):
        label = outcome.labels[mistake.row]
        view |= {"cluster": outcome.clusters[mistake.row], "topic": outcome.all_topics[label] if label >= 0 else None}
    return view


def _by_source(entry: Entry, costs: Costs) -> dict[str, float | None]:
    """The cost on each common source. It is story-weighted, since a topic has too few stories from any one source."""
    counts = Counter(entry.stream.sources)
    if len(counts) < 2:
        return {}
    sources = np.array(entry.stream.sources, object)
    return {
        source or "(none)": MEASURES["story-cost"].of(entry.outcome.among(sources == source), costs).value
        for source, _ in counts.most_common(_SOURCES)
    }


def _distributions(entry: Entry) -> dict[str, Any]:
    """Histograms of the scores on and off the topic, or of the novelty of first and later stories."""
    outcome = entry.outcome
    if isinstance(outcome, Trials):
        sample = slice(None, None, 1 + len(outcome.scores) // _SAMPLED_SCORES)
        samples = outcome.scores[outcome.targets], outcome.scores[sample][~outcome.targets[sample]]
    else:
        first, labelled = opens_cluster(outcome.labels), outcome.labels >= 0
        samples = outcome.novelty[first & labelled], outcome.novelty[~first & labelled]
    edges, shares = score_histograms(*samples)
    return {"centres": _rounded((edges[1:] + edges[:-1]) / 2), "shares": [_rounded(share, 3) for share in shares]}


def score_histograms(*samples: Floats) -> tuple[Floats, list[Floats]]:
    """Shared bins, and each sample's share in them. The outermost half percent falls in the end bins."""
    samples = tuple(sample[sample > _LOWEST_DRAWN] for sample in samples)
    ends = np.concatenate([np.quantile(sample, [0.005, 0.995]) for sample in samples if len(sample)] or [np.zeros(1)])
    edges = (
        np.histogram_bin_edges(ends, _BINS)
        if np.ptp(ends) > 1e-9 * np.abs(ends).max()
        else ends[0] + np.linspace(-1, 1, _BINS + 1)
    )
    return edges, [np.histogram(sample.clip(edges[0], edges[-1]), edges)[0] / max(len(sample), 1) for sample in samples]


def _tuning_curves(tuning: Tuning) -> dict[str, Any]:
    """For each parameter, the best figure that each of its values reached."""
    pick: Any = max if measure_named(tuning.objective).better == "higher" else min
    curves = []
    for name, chosen in tuning.settings[tuning.chosen].items():
        best: dict[str, float] = {}
        for setting, value in zip(tuning.settings, tuning.values, strict=True):
            if value is not None:
                best[as_yaml(setting[name])] = pick(value, best.get(as_yaml(setting[name]), value))
        swept = name == "threshold" and name not in tuning.axes
        curves.append(
            {
                "name": name,
                "chosen": as_yaml(chosen),
                "x": [] if swept else list(best),
                "y": [] if swept else _rounded(np.array(list(best.values()))),
            }
        )
    return {"objective": tuning.objective, "curves": curves, "votes": tuning.topic_votes, "tried": len(tuning.values)}


def _clusters(outcome: Clustering, stream: Stream, details: Details | None) -> dict[str, Any]:
    """The largest clusters, the topics that were split, and the clusters that merge topics."""
    topics, clusters, shared = outcome.overlaps
    names, described = outcome.all_topics, details.clusters if details else {}

    def cluster_view(name: str) -> dict[str, Any]:
        rows = np.flatnonzero(outcome.clusters == int(name))
        times = [time_of(stream, row) for row in evenly(rows, _POINTS).tolist()]
        return described[name] | {"name": name, "size": len(rows), "when": times}

    scored = set(outcome.scored_topics.tolist())
    split = [topic for topic in worst_divided(topics, shared) if topic in scored]
    return {
        "clusters": list(map(cluster_view, described)),
        "clusterCount": outcome.cluster_count,
        "split": [[names[topic], np.sort(shared[topics == topic])[::-1].tolist()] for topic in split[:DIVIDED_SHOWN]],
        "merged": [
            {"name": str(cluster), "parts": [[names[part.topic], part.size, part.rows] for part in parts]}
            for cluster, parts in merged_clusters(outcome).items()
        ],
        "splitCount": len(split),
        "mergedCount": len(worst_divided(clusters, shared)),
    }


def _rounded(values: np.ndarray, digits: int = 4) -> list[Any]:
    if values.ndim > 1:
        return [_rounded(row, digits) for row in values]
    return [float(f"{value:.{digits}g}") for value in values.tolist()]
