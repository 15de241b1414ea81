"""Average-link clustering, with the margins of `query_clustering`."""

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.detectors.pool import NONE, Pool, beats
from tdtlab.detectors.query_clustering import QueryClustering
from tdtlab.detectors.query_index import Arrivals, compare, index_story, place_story
from tdtlab.interfaces import Detections
from tdtlab.text.growing_index import Matches
from tdtlab.text.lists import Lists


class AverageLink(QueryClustering):
    """A story joins the cluster whose queries' thresholds it beats by the most on average."""

    def cluster(self, pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
        return _cluster(pool, index, matches, arrivals, found)


@kernel
def _cluster(pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
    for story in range(len(arrivals.window.times)):
        matched = compare(pool, index, matches, arrivals, story)
        best = _best_mean(pool, matches.values, matched, arrivals.window.times[story], arrivals.beta)
        index = index_story(pool, index, arrivals, story, place_story(pool, arrivals, story, best, found))
    return index


@kernel
def _best_mean(pool: Pool, evidence: Floats, matched: Ints, now: float, beta: float) -> tuple[int, float]:
    """A mean margin needs only sums, so the queries that share no term with the story are never visited."""
    queries, clusters = pool.stories, pool.clusters
    for row in matched:
        clusters[np.uint64(queries[row].cluster)].scratch += evidence[row]
    best, best_margin = NONE, -np.inf
    for row in matched:
        cluster = clusters[np.uint64(queries[row].cluster)]
        if cluster.scratch > 0:
            margin = (cluster.scratch - cluster.thresholds) / cluster.size - beta * (now - cluster.times / cluster.size)
            cluster.scratch = 0
            if beats(margin, queries[row].cluster, best_margin, best):
                best, best_margin = queries[row].cluster, margin
    return best, best_margin
