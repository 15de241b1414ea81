"""Measures that set one partition of some stories against another, as papers on clustering and coreference do.

They count the labelled stories of the split's topics. A story with no cluster is alone in one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.scoring.clustering import Clustering, clusters_or_singletons, counted_stories
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Measure, ScoredStream

Agreement = Callable[[Ints, Ints], float]
"""A figure from each story's label and its cluster."""

_WINDOW_DAYS = 7


def _from_scikit_learn(name: str, labels: Ints, clusters: Ints) -> float:
    import sklearn.metrics

    return float(getattr(sklearn.metrics, name)(labels, clusters))


def _overlaps(labels: Ints, clusters: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Each pair of a topic and a cluster that share stories, how many, and the sizes of all topics and clusters."""
    _, topic, topic_sizes = np.unique(labels, return_inverse=True, return_counts=True)
    _, cluster, cluster_sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    pairs, shared = np.unique(topic * len(cluster_sizes) + cluster, return_counts=True)
    return pairs // len(cluster_sizes), pairs % len(cluster_sizes), shared, topic_sizes, cluster_sizes


def muc(labels: Ints, clusters: Ints) -> float:
    """Vilain et al. (1995): F1 over links, of which a group of n stories needs n - 1."""
    *_, shared, topic_sizes, cluster_sizes = _overlaps(labels, clusters)
    needed_and_made = int((topic_sizes - 1).sum() + (cluster_sizes - 1).sum())
    return float(2 * (shared - 1).sum() / max(needed_and_made, 1))


def ceaf_e(labels: Ints, clusters: Ints) -> float:
    """Luo (2005): F1 of the best one-to-one pairing of topics and clusters, each pair counting its Dice overlap."""
    from scipy.sparse import coo_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    topics, groups, shared, topic_sizes, cluster_sizes = _overlaps(labels, clusters)
    dice = 2 * shared / (topic_sizes[topics] + cluster_sizes[groups])
    # Every topic must be matched, and a weight of 0 is no edge. So all weights gain 1, and each topic has a dummy.
    edges = coo_array((1 + dice, (topics.astype(np.int32), groups.astype(np.int32))))
    weights = hstack([edges, eye_array(len(topic_sizes))], format="csr")
    total = weights[min_weight_full_bipartite_matching(weights, maximize=True)].sum() - len(topic_sizes)
    return float(2 * total / (len(topic_sizes) + len(cluster_sizes)))


def _bcubed_f1(labels: Ints, clusters: Ints) -> float:
    topics, groups, shared, topic_sizes, cluster_sizes = _overlaps(labels, clusters)
    precision, recall = (shared**2 / cluster_sizes[groups]).sum(), (shared**2 / topic_sizes[topics]).sum()
    return float(2 * precision * recall / (precision + recall) / len(labels))


def _counted(found: Clustering) -> Bools:
    return counted_stories(found) & np.isin(found.labels, np.flatnonzero(found.in_split))


def _over_the_stream(agreement: Agreement, found: Clustering, costs: Costs) -> float:
    counted = _counted(found)
    return agreement(found.labels[counted], clusters_or_singletons(found)[counted]) if counted.any() else np.nan


def _over_windows(agreement: Agreement, found: Clustering, costs: Costs, stream: ScoredStream) -> float:
    """The mean over windows of a week, one ending on each day after the first week.

    As in USTORY's code, the stories with no cluster count as one cluster.
    """
    if stream.days is None:
        return np.nan
    every_day, counted = np.floor(stream.days), _counted(found)
    days, labels, clusters = every_day[counted], found.labels[counted], found.clusters[counted]
    last_days = np.unique(np.unique(days)[:, None] + np.arange(_WINDOW_DAYS))  # of the windows that hold a story
    last_days = last_days[(last_days >= every_day.min() + _WINDOW_DAYS) & (last_days <= every_day.max())]
    windows = ((days > last - _WINDOW_DAYS) & (days <= last) for last in last_days)
    figures = [agreement(labels[window], clusters[window]) for window in windows]
    return float(np.mean(figures)) if figures else np.nan


def _measure(description: str, agreement: Agreement) -> Measure:
    return Measure(description, partial(_over_the_stream, agreement), Clustering, "higher", 3)


def _by_window(name: str, agreement: Agreement) -> Measure:
    compute: Any = partial(_over_windows, agreement)
    return Measure(f"mean {name} in windows of 7 days", compute, Clustering, "higher", 3, needs_stream=True)


_ari, _ami = (partial(_from_scikit_learn, name) for name in ("adjusted_rand_score", "adjusted_mutual_info_score"))
ARI = _measure("adjusted Rand index", _ari)
AMI = _measure("adjusted mutual information", _ami)
V_MEASURE = _measure("V-measure", partial(_from_scikit_learn, "v_measure_score"))
CEAF_E = _measure("F1 of CEAF over entities", ceaf_e)
MUC = _measure("F1 of MUC", muc)
WINDOW_BCUBED_F1 = _by_window("BCubed F1", _bcubed_f1)
WINDOW_ARI = _by_window("ARI", _ari)
WINDOW_AMI = _by_window("AMI", _ami)
