"""Average-link clustering, with the margins that base.py defines."""

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, matches_of, place_story
from tdtlab.detectors.umass.base import QueryDetector
from tdtlab.detectors.window import NONE, Pool, beats
from tdtlab.interfaces import Detections, kernel


class AverageLink(QueryDetector):
    """A story joins the cluster whose queries' thresholds it beats by the most on average."""

    def link(self, pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
        _average_link(pool, arrivals, compared, found)


@kernel
def _average_link(pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
    """A mean margin needs only sums, so the queries that share no term with the story are never visited."""
    queries, clusters, beta = pool.stories, pool.clusters, arrivals.beta
    for story in range(compared.first, compared.first + len(compared.indptr) - 1):
        (rows, evidence), now = matches_of(pool, arrivals, compared, story), arrivals.window.times[story]
        best, best_margin = NONE, -np.inf
        touched, count = np.empty(len(rows) + 1, np.uint64), np.uint64(0)
        for k in range(len(rows)):
            touched[count] = name = np.uint64(queries[rows[k]].cluster)
            count += np.uint64(clusters[name].scratch == 0)
            clusters[name].scratch += evidence[k]
        for name in touched[:count]:
            cluster = clusters[name]
            margin = (cluster.scratch - cluster.thresholds) / cluster.size - beta * (now - cluster.times / cluster.size)
            cluster.scratch = 0
            if beats(margin, np.int64(name), best_margin, best):
                best, best_margin = int(np.int64(name)), margin
        place_story(pool, arrivals, story, (best, best_margin), found)
