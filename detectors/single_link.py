"""Single-link clustering, with the margins of `query_clustering`."""

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.detectors.pool import NONE, Pool, beats
from tdtlab.detectors.query_clustering import QueryClustering, Theta
from tdtlab.detectors.query_index import Arrivals, compare, index_story, place_story
from tdtlab.interfaces import Detections
from tdtlab.text.growing_index import Matches
from tdtlab.text.lists import Lists


class SingleLink(QueryClustering):
    """A story joins the cluster of the query whose threshold it beats by the most."""

    theta: float = Theta(0.3)

    def cluster(self, pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
        return single_link(pool, index, matches, arrivals, found)


@kernel
def single_link(pool: Pool, index: Lists, matches: Matches, arrivals: Arrivals, found: Detections) -> Lists:
    for story in range(len(arrivals.window.times)):
        matched = compare(pool, index, matches, arrivals, story)
        best = _best_maximum(pool, matches.values, matched, arrivals.window.times[story], arrivals.beta)
        index = index_story(pool, index, arrivals, story, place_story(pool, arrivals, story, best, found))
    return index


@kernel
def _best_maximum(pool: Pool, evidence: Floats, matched: Ints, now: float, beta: float) -> tuple[int, float]:
    queries = pool.stories
    best, best_margin = NONE, -np.inf
    for row in matched:
        query = queries[row]
        margin = evidence[row] - query.threshold - beta * (now - query.time)
        if beats(margin, query.cluster, best_margin, best):
            best, best_margin = query.cluster, margin
    return best, best_margin
