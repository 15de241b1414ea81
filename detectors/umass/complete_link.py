"""Complete-link clustering, with the margins that base.py defines."""

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, matches_of
from tdtlab.detectors.umass.base import QueryDetector, assign_story
from tdtlab.detectors.window import NONE, OLDEST, Pool, beats
from tdtlab.interfaces import Detections, kernel


class CompleteLink(QueryDetector):
    """A story joins a cluster only if it beats the thresholds of all its queries."""

    @staticmethod
    @kernel
    def link(pool: Pool, arrivals: Arrivals, compared: Compared, detections: Detections) -> None:
        """A cluster's margin is the least of its queries' margins.

        A minimum only falls, so a cluster is given up as soon as one of its queries is behind the best.
        """
        queries, clusters, beta = pool.stories, pool.clusters, arrivals.beta
        evidence_by_row = np.zeros(len(queries))
        for story in range(compared.first, compared.end):
            rows, evidence = matches_of(pool, arrivals, compared, story)
            now = arrivals.window.times[story]
            best, best_margin = NONE, -np.inf
            # Marks the clusters tried for this story. Half is added so that it is never 0, which a new cluster holds.
            tried, oldest = arrivals.window.numbers[story] + 0.5, pool.ends[OLDEST]
            for k in range(len(rows)):
                evidence_by_row[rows[k]] = evidence[k]
            for k in range(len(rows)):
                candidate = queries[rows[k]].cluster
                if evidence[k] >= best_margin and clusters[candidate].scratch != tried:
                    clusters[candidate].scratch, member, margin = tried, clusters[candidate].newest, evidence[k]
                    while member >= oldest and margin >= best_margin:
                        query = queries[np.uint64(member)]
                        margin = min(
                            margin, evidence_by_row[np.uint64(member)] - query.threshold - beta * (now - query.time)
                        )
                        member = query.previous
                    if beats(margin, candidate, best_margin, best):
                        best, best_margin = candidate, margin
            for row in rows:
                evidence_by_row[row] = 0
            assign_story(pool, arrivals, story, best, best_margin, detections)
