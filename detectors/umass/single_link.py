"""Single-link clustering, with the margins that base.py defines."""

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, matches_of
from tdtlab.detectors.umass.base import QueryDetector, assign_story
from tdtlab.detectors.window import NONE, Pool, beats
from tdtlab.interfaces import Detections, kernel


class SingleLink(QueryDetector):
    """A story joins the cluster of the query whose threshold it beats by the most."""

    theta = 0.3

    @staticmethod
    @kernel
    def link(pool: Pool, arrivals: Arrivals, compared: Compared, detections: Detections) -> None:
        """A cluster's margin is the largest of its queries' margins."""
        queries, beta = pool.stories, arrivals.beta
        for story in range(compared.first, compared.end):
            rows, evidence = matches_of(pool, arrivals, compared, story)
            now = arrivals.window.times[story]
            best, best_margin = NONE, -np.inf
            for k in range(len(rows)):
                query = queries[rows[k]]
                margin = evidence[k] - query.threshold - beta * (now - query.time)
                if margin < best_margin:  # only for speed: nearly always true, so the branch is well predicted
                    continue
                if beats(margin, query.cluster, best_margin, best):
                    best, best_margin = query.cluster, margin
            assign_story(pool, arrivals, story, best, best_margin, detections)
