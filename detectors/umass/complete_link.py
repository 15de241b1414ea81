"""Complete-link clustering, with the margins that base.py defines."""

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, matches_of, place_story
from tdtlab.detectors.umass.base import QueryDetector
from tdtlab.detectors.window import NONE, OLDEST, Pool, beats
from tdtlab.interfaces import Detections, Floats, kernel


class CompleteLink(QueryDetector):
    """A story joins a cluster only if it beats the thresholds of all its queries."""

    def link(self, pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
        _complete_link(pool, arrivals, compared, found, np.zeros(len(pool.stories)))


@kernel
def _complete_link(pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections, by_row: Floats) -> None:
    """A minimum only falls, so a cluster is given up as soon as one of its queries is behind the best."""
    queries, clusters, beta = pool.stories, pool.clusters, arrivals.beta
    for story in range(compared.first, compared.first + len(compared.indptr) - 1):
        (rows, evidence), now = matches_of(pool, arrivals, compared, story), arrivals.window.times[story]
        best, best_margin = NONE, -np.inf
        visit, oldest = arrivals.window.numbers[story] + 0.5, pool.ends[OLDEST]
        for k in range(len(rows)):
            by_row[rows[k]] = evidence[k]
        for k in range(len(rows)):
            name = queries[rows[k]].cluster
            if evidence[k] >= best_margin and clusters[name].scratch != visit:
                clusters[name].scratch, member, margin = visit, clusters[name].newest, evidence[k]
                while member >= oldest and margin >= best_margin:
                    query = queries[np.uint64(member)]
                    margin = min(margin, by_row[np.uint64(member)] - query.threshold - beta * (now - query.time))
                    member = query.previous
                if beats(margin, name, best_margin, best):
                    best, best_margin = name, margin
        for row in rows:
            by_row[row] = 0
        place_story(pool, arrivals, story, (best, best_margin), found)
