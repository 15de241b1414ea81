"""A clustering beside its labels: NIST's mapping of topics to clusters, BCubed, pairwise F1 and NMI."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.scoring.cost import Costs, Errors

UNLABELLED = -1
UNSCORED = -2
"""The label of a story that NIST's rules leave out, such as one on several topics."""
NO_CLUSTER = -1


class Overlaps(NamedTuple):
    """Each pair of a topic and a cluster that share stories, and how many."""

    topics: Ints
    clusters: Ints
    shared: Ints


@dataclass(frozen=True, eq=False)
class Clustering:
    """A label, a cluster and a novelty score for each story. Labels are positions in `all_topics`."""

    all_topics: Sequence[str]
    in_split: Bools
    """Which of `all_topics` are scored. The stories of the rest still count against precision."""
    labels: Ints
    clusters: Ints
    novelty: Floats
    counted: Bools | None = None
    """If given, errors are counted on these stories alone, but under the mapping of the whole stream."""
    level: str | None = None
    """`storyline` if `clusters` holds a detector's storylines."""
    one_sided: ClassVar = False

    @property
    def questions(self) -> tuple[Any, ...]:
        """The arrays that must be equal for two systems to be compared."""
        return self.labels, self.in_split

    @property
    def cluster_count(self) -> int:
        return len(np.unique(self.clusters[self.clusters >= 0]))

    @cached_property
    def scored_topics(self) -> Ints:
        """The split's topics of two or more stories. A lone story would be found by never clustering."""
        return np.flatnonzero(self.in_split & (self._topic_sizes >= 2))

    @property
    def topics(self) -> list[str]:
        return [self.all_topics[topic] for topic in self.scored_topics]

    def mapping(self, costs: Costs) -> Ints:
        """For each topic, the cluster of lowest cost, or NO_CLUSTER if taking none costs as little.

        Equal costs go to fewer false alarms, and then to the older cluster.
        """
        topics, clusters, shared = self.overlaps
        scored = self.labels != UNSCORED
        sizes = self._topic_sizes[topics]
        false_alarms = self._cluster_sizes(scored)[clusters] - shared
        cost = np.round(costs.of(1 - shared / sizes, false_alarms / np.maximum(scored.sum() - sizes, 1)), 12)
        order = np.lexsort((clusters, false_alarms, cost, topics))
        best = order[np.unique(topics[order], return_index=True)[1]]
        best = best[cost[best] < round(costs.of(1, 0), 12)]
        mapping = np.full(len(self.all_topics), NO_CLUSTER)
        mapping[topics[best]] = clusters[best]
        return mapping

    def errors(self, costs: Costs) -> Errors:
        mapping, counted = self.mapping(costs), counted_stories(self)
        labelled = counted & (self.labels >= 0)
        labels, clusters = self.labels[labelled], self.clusters[labelled]
        targets = np.bincount(labels, minlength=len(mapping))
        hits = np.bincount(labels[(clusters == mapping[labels]) & (clusters >= 0)], minlength=len(mapping))
        taken = np.append(self._cluster_sizes(counted), 0)[mapping]
        counts = (targets - hits, targets, taken - hits, counted.sum() - targets)
        return Errors(self.topics, *(each[self.scored_topics] for each in counts))

    def among(self, stories: Bools) -> Clustering:
        return replace(self, counted=stories)

    @cached_property
    def overlaps(self) -> Overlaps:
        both = (self.labels >= 0) & (self.clusters >= 0)
        width = int(self.clusters.max(initial=0)) + 1
        pairs, shared = np.unique(self.labels[both].astype(np.int64) * width + self.clusters[both], return_counts=True)
        return Overlaps(pairs // width, pairs % width, shared)

    def bcubed_sums(self) -> Floats:
        """For each topic of the split, the sum of its stories' precision, that of their recall, and its size.

        Unlabelled stories are ignored. A story with no cluster counts as being alone in one.
        """
        if self.counted is not None:
            return self._counted_alone.bcubed_sums()
        shared, cluster_sizes, alone = self._labelled_overlaps
        sizes = self._topic_sizes
        precision = self._by_topic(shared**2 / cluster_sizes) + alone
        recall = (self._by_topic(shared**2) + alone) / np.maximum(sizes, 1)
        return np.stack([precision, recall, sizes], axis=-1)[self.in_split]

    def pair_counts(self) -> Floats:
        """For each topic of the split, its stories' partners: rightly clustered, clustered, and on the topic."""
        if self.counted is not None:
            return self._counted_alone.pair_counts()
        shared, cluster_sizes, _ = self._labelled_overlaps
        right, clustered = self._by_topic(shared * (shared - 1)), self._by_topic(shared * (cluster_sizes - 1))
        return np.stack([right, clustered, self._topic_sizes * (self._topic_sizes - 1)], axis=-1)[self.in_split]

    def nmi(self) -> float:
        """Mutual information over the geometric mean of the entropies.

        Like BCubed, each of the three is a mean over the stories of the split's topics, in which a cluster's size
        counts every labelled story. With every topic in the split, that is the usual NMI.
        """
        labelled = counted_stories(self) & (self.labels >= 0)
        labels, clusters = self.labels[labelled], clusters_or_singletons(self)[labelled]
        scored = self.in_split[labels]
        if not scored.any():
            return np.nan

        def entropy(groups: Ints) -> float:
            _, which, sizes = np.unique(groups, return_inverse=True, return_counts=True)
            return float(np.log(len(groups) / sizes[which][scored]).mean())

        of_topics, of_clusters = entropy(labels), entropy(clusters)
        if not of_topics or not of_clusters:
            return float(of_topics == of_clusters)
        information = of_topics + of_clusters - entropy(clusters * len(self.all_topics) + labels)
        return max(0.0, information) / np.sqrt(of_topics * of_clusters)

    @cached_property
    def _counted_alone(self) -> Clustering:
        """For the measures that need no mapping: the stories that are not counted lose their labels."""
        return replace(self, labels=np.where(counted_stories(self), self.labels, UNSCORED), counted=None)

    @cached_property
    def _topic_sizes(self) -> Ints:
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.all_topics))

    @cached_property
    def _labelled_overlaps(self) -> tuple[Ints, Ints, Floats]:
        _, clusters, shared = self.overlaps
        return (
            shared,
            self._cluster_sizes(self.labels >= 0)[clusters],
            self._topic_sizes - self._by_topic(shared),
        )

    def _cluster_sizes(self, stories: Bools) -> Ints:
        return np.bincount(self.clusters[stories & (self.clusters >= 0)], minlength=self.clusters.max(initial=0) + 1)

    def _by_topic(self, values: np.ndarray) -> Floats:
        return np.bincount(self.overlaps.topics, values, len(self.all_topics)).astype(np.float64)


def counted_stories(found: Clustering) -> Bools:
    """The stories on which errors are counted."""
    scored = found.labels != UNSCORED
    return scored if found.counted is None else scored & found.counted


def clusters_or_singletons(found: Clustering) -> Ints:
    """`clusters`, where each story that has none is alone in one, with a negative number."""
    return np.where(found.clusters >= 0, found.clusters, -1 - np.arange(len(found.clusters)))


def in_cluster(found: Clustering, cluster: Any) -> Bools:
    """Which stories a cluster holds: none for NO_CLUSTER. A column of clusters gives a row for each."""
    return (found.clusters == cluster) & (found.clusters >= 0)


def numbered_labels(topics_of_stories: Sequence[tuple[str, ...]]) -> tuple[list[str], Ints]:
    """A clustering's `all_topics` and `labels`. A story on several topics is not scored."""
    topics = sorted({own[0] for own in topics_of_stories if len(own) == 1})
    label_of: dict[tuple[str, ...], int] = {(topic,): label for label, topic in enumerate(topics)}
    return topics, np.array([label_of.get(own, UNSCORED) if own else UNLABELLED for own in topics_of_stories], int)
