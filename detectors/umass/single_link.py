"""Single-link clustering, with the margins that base.py defines."""

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, matches_of, place_story
from tdtlab.detectors.umass.base import QueryDetector
from tdtlab.detectors.window import NONE, Pool, beats
from tdtlab.interfaces import Detections, kernel


class SingleLink(QueryDetector):
    """A story joins the cluster of the query whose threshold it beats by the most."""

    theta = 0.3

    def link(self, pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
        single_link(pool, arrivals, compared, found)


@kernel
def single_link(pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
    queries, beta = pool.stories, arrivals.beta
    for story in range(compared.first, compared.first + len(compared.indptr) - 1):
        (rows, evidence), now = matches_of(pool, arrivals, compared, story), arrivals.window.times[story]
        best, best_margin = NONE, -np.inf
        for k in range(len(rows)):
            query = queries[rows[k]]
            margin = evidence[k] - query.threshold - beta * (now - query.time)
            if margin < best_margin:  # nearly always, so the processor runs ahead
                continue
            if beats(margin, query.cluster, best_margin, best):
                best, best_margin = query.cluster, margin
        place_story(pool, arrivals, story, (best, best_margin), found)
