"""Complete-link clustering, with the margins of `query_clustering`."""

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.detectors.pool import NONE, OLDEST, Pool, beats
from tdtlab.detectors.query_clustering import QueryClustering
from tdtlab.detectors.query_index import Arrivals, compare, index_story, place_story
from tdtlab.interfaces import Detections
from tdtlab.text.growing_index import Matches
from tdtlab.text.lists import Lists


class CompleteLink(QueryClustering):
    """A story joins a cluster only if it beats the thresholds of all its queries."""

    def cluster(self, pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
        return _cluster(pool, index, matches, arrivals, found)


@kernel
def _cluster(pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
    for story in range(len(arrivals.window.times)):
        matched = compare(pool, index, matches, arrivals, story)
        best = _best_minimum(pool, matches.values, matched, arrivals.window.times[story], arrivals.beta)
        index = index_story(pool, index, arrivals, story, place_story(pool, arrivals, story, best, found))
    return index


@kernel
def _best_minimum(pool: Pool, evidence: Floats, matched: Ints, now: float, beta: float) -> tuple[int, float]:
    queries, clusters, oldest = pool.stories, pool.clusters, pool.ends[OLDEST]
    best, best_margin = NONE, -np.inf
    for row in matched:
        query = queries[row]
        margin = evidence[row] - query.threshold - beta * (now - query.time)
        cluster = clusters[np.uint64(query.cluster)]
        # A minimum only falls, so a cluster is given up as soon as one of its queries is behind the best.
        if margin >= best_margin and not cluster.scratch:
            cluster.scratch, member = 1, cluster.newest
            while member >= oldest and margin >= best_margin:
                margin = min(margin, evidence[member] - queries[member].threshold - beta * (now - queries[member].time))
                member = queries[member].previous
            if beats(margin, query.cluster, best_margin, best):
                best, best_margin = query.cluster, margin
    for row in matched:
        clusters[np.uint64(queries[row].cluster)].scratch = 0
    return best, best_margin
