"""The stories on which a system went most wrong, for each topic and for each cluster that merges topics."""

from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, lowest_first
from tdtlab.scoring.clustering import UNSCORED, Clustering, in_cluster
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials

_SHOWN = 4
DIVIDED_SHOWN = 40  # split topics, and merged clusters
_PARTS, _OF_A_PART = 9, 2


class Mistake(NamedTuple):
    row: int
    """The story's position in the stream."""
    score: float
    paired: int | None = None
    """That of the other story, if the trial is about two."""

    @property
    def key(self) -> str:
        """The positions of its stories, with a space between."""
        return str(self.row) if self.paired is None else f"{self.paired} {self.row}"


class Mistakes(NamedTuple):
    """The worst come first."""

    misses: list[Mistake]
    false_alarms: list[Mistake]


def worst_mistakes(outcome: Outcome, costs: Costs) -> dict[str, Mistakes]:
    """The worst are those that the system was surest of. For a detector, the least novel are the surest."""
    worst = {}
    if isinstance(outcome, Trials):
        for topic, name in enumerate(outcome.topics):
            rows, targets, accepted, scores = outcome.columns(topic)
            columns = [rows, scores] if outcome.paired is None else [rows, scores, outcome.paired[outcome.of(topic)]]
            worst[name] = Mistakes(
                _lowest(targets & ~accepted, scores, columns), _lowest(accepted & ~targets, -scores, columns)
            )
        return worst
    mapping, columns = outcome.mapping(costs), [np.arange(len(outcome.labels)), outcome.novelty]
    for topic in outcome.scored_topics:
        on_topic, taken = outcome.labels == topic, in_cluster(outcome, mapping[topic])
        kinds = on_topic & ~taken, taken & ~on_topic & (outcome.labels != UNSCORED)
        worst[outcome.all_topics[topic]] = Mistakes(*(_lowest(wrong, outcome.novelty, columns) for wrong in kinds))
    return worst


def _lowest(wrong: Bools, values: Floats, columns: list[Any]) -> list[Mistake]:
    chosen = np.flatnonzero(wrong)[lowest_first(values[wrong], _SHOWN)]
    return list(map(Mistake, *(column[chosen].tolist() for column in columns), strict=True))


class Part(NamedTuple):
    """The stories that one topic has in a cluster."""

    topic: int
    size: int
    rows: list[int]
    """The first few, or none if the cluster has many larger parts."""


def worst_divided(keys: Ints, shared: Ints) -> list[int]:
    """Of the topics or clusters of some overlaps, those that are in parts, by the stories outside their largest."""
    largest = np.zeros(keys.max(initial=0) + 1)
    np.maximum.at(largest, keys, shared)
    strays = np.bincount(keys, shared, len(largest)) - largest
    return [key for key in np.argsort(-strays, kind="stable").tolist() if strays[key]]


def merged_clusters(outcome: Clustering) -> dict[int, list[Part]]:
    """The clusters that merge topics most, each with its parts, the largest first."""
    topics, clusters, shared = outcome.overlaps
    merged: dict[int, list[Part]] = {}
    for cluster in worst_divided(clusters, shared)[:DIVIDED_SHOWN]:
        members, own = np.flatnonzero(outcome.clusters == cluster), np.flatnonzero(clusters == cluster)
        merged[cluster] = []
        for rank, part in enumerate(own[np.argsort(-shared[own], kind="stable")].tolist()):
            rows = members[outcome.labels[members] == topics[part]][:_OF_A_PART] if rank < _PARTS else members[:0]
            merged[cluster].append(Part(int(topics[part]), int(shared[part]), rows.tolist()))
    return merged
