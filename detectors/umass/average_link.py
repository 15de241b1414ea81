"""Average-link clustering, with the margins that base.py defines."""

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, matches_of
from tdtlab.detectors.umass.base import QueryDetector, assign_story
from tdtlab.detectors.window import NONE, Pool, beats
from tdtlab.interfaces import Detections, kernel


class AverageLink(QueryDetector):
    """A story joins the cluster whose queries' thresholds it beats by the most on average."""

    @staticmethod
    @kernel
    def link(pool: Pool, arrivals: Arrivals, compared: Compared, detections: Detections) -> None:
        """A cluster's margin is the mean of its queries' margins.

        That needs only sums, so the queries that share no term with the story are never visited.
        """
        queries, clusters, beta = pool.stories, pool.clusters, arrivals.beta
        for story in range(compared.first, compared.end):
            rows, evidence = matches_of(pool, arrivals, compared, story)
            now = arrivals.window.times[story]
            best, best_margin = NONE, -np.inf
            touched, count = np.empty(len(rows) + 1, np.uint64), np.uint64(0)
            for k in range(len(rows)):
                touched[count] = candidate = np.uint64(queries[rows[k]].cluster)
                count += np.uint64(clusters[candidate].scratch == 0)
                clusters[candidate].scratch += evidence[k]
            for candidate in touched[:count]:
                cluster = clusters[candidate]
                margin = (cluster.scratch - cluster.thresholds) / cluster.size - beta * (
                    now - cluster.times / cluster.size
                )
                cluster.scratch = 0
                if beats(margin, np.int64(candidate), best_margin, best):
                    best, best_margin = int(np.int64(candidate)), margin
            assign_story(pool, arrivals, story, best, best_margin, detections)
