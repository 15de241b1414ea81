"""Single-link clustering, with the margins of `query_clustering`."""

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.compiled import kernel
from tdtlab.detectors.lists import Lists
from tdtlab.detectors.query_clustering import QueryClustering, Theta
from tdtlab.detectors.query_pool import NONE, Arrivals, Pool, beats, compare, index_story, place_story
from tdtlab.interfaces import Detections


class SingleLink(QueryClustering):
    """A story joins the cluster of the query whose threshold it beats by the most."""

    theta: float = Theta(0.3)

    def cluster(self, pool: Pool, index: Lists, arrivals: Arrivals, found: Detections) -> Lists:
        return _cluster(pool, index, arrivals, found)


@kernel
def _cluster(pool: Pool, index: Lists, arrivals: Arrivals, found: Detections) -> Lists:
    for story in range(len(arrivals.times)):
        matched = compare(pool, index, arrivals, story)
        best = _best_maximum(pool, matched, arrivals.times[story], arrivals.beta)
        index = index_story(pool, index, arrivals, story, place_story(pool, arrivals, story, matched, best, found))
    return index


@kernel
def _best_maximum(pool: Pool, matched: Ints, now: float, beta: float) -> tuple[int, float]:
    queries, evidence = pool.queries, pool.evidence
    best, best_margin = NONE, -np.inf
    for row in matched:
        query = queries[row]
        margin = evidence[row] - query.threshold - beta * (now - query.time)
        if beats(margin, query.cluster, best_margin, best):
            best, best_margin = query.cluster, margin
    return best, best_margin
