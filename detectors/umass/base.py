"""What UMass's detectors share (Papka, Allan and Lavrenko, TDT2, sections 1.1 and 2).

Each story becomes a #WSUM query of its most frequent terms. For a later story j, query i has

    threshold(q_i, d_j) = 0.4 + theta * (belief(q_i, d_i) - 0.4) + beta * (date_j - date_i)
    margin(q_i, d_j)    = belief(q_i, d_j) - threshold(q_i, d_j)

A *link* makes one margin of those of a cluster's queries. The story joins the cluster with the largest
positive margin, or opens a new one. Its novelty is minus the largest margin of those that share a term with it.

The code takes 0.4 off both sides, and so has

    evidence        = belief(q_i, d_j) - 0.4                 from `matches_of`, through an inverted index
    query.threshold = theta * (belief(q_i, d_i) - 0.4)       set by `assign_story`

For all four links written plainly, with no index, see `cluster` in tests/support/reference.py. The tests hold this
code to it.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from tdtlab.detectors.query_index import Arrivals, QueryIndex, cluster_by_link
from tdtlab.detectors.window import NONE, Pool, WindowedDetector, admit
from tdtlab.interfaces import UNCLUSTERED, Block, Detections, Need, Parameter, kernel
from tdtlab.models.inquery import (
    BETAS,
    TimeUnit,
    inquery_evidence,
    inquery_evidence_without_idf,
    needs_of_beta,
    story_queries,
    times_in,
)

_THETAS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)
UNRELATED_NOVELTY = 1.0
"""The novelty of a story that shares no term with any query, and the highest of all."""


class QueryDetector(WindowedDetector):
    """Makes each story's query and threshold. A subclass gives the link."""

    check_settings: ClassVar = (
        {},
        {"beta": 0.002, "window_days": 5},
        {"beta": 0.001, "clock": "stories", "window_stories": 7, "query_size": 4, "min_length": 5},
    )

    theta: float = Parameter(
        0.1,
        "The share of a query's belief in its own story that another must reach.",
        at_least=0,
        tune=_THETAS,
        decides=True,
    )
    beta: float = Parameter(
        0.0, "How much a threshold rises with each tick of the clock.", at_least=0, tune=BETAS, decides=True
    )
    clock: TimeUnit = Parameter("days", "What beta counts. Undated streams need stories.")
    idf: bool = Parameter(True, "Weight the terms of stories by idf.")
    query_size: int = Parameter(50, "The number of terms in each story's query.", at_least=1, tune=(25, 50, 100, 200))
    min_length: int = Parameter(0, "Stories with fewer terms join no cluster. The paper has 50.", at_least=0)

    def prepare(self, background: Block | None) -> None:
        self.index = QueryIndex()

    def detect(self, stories: Block) -> Detections:
        return self.detect_together([self], stories)[0]

    @classmethod
    def detect_together(cls, detectors: Sequence[Any], stories: Block) -> list[Detections]:
        """Cluster the stories of at least `min_length` terms, and leave the others out."""
        long_enough = stories.lengths >= detectors[0].min_length
        if long_enough.all():
            return cls.cluster(detectors, stories)
        padded = []
        for clusters, novelty, _ in cls.cluster(detectors, stories[long_enough]):
            detections = Detections(np.full(len(stories), UNCLUSTERED), np.full(len(stories), -UNRELATED_NOVELTY))
            detections.clusters[long_enough], detections.novelty[long_enough] = clusters, novelty
            padded.append(detections)
        return padded

    @classmethod
    def cluster(cls, detectors: Sequence[Any], stories: Block) -> list[Detections]:
        """Cluster the stories by each detector's `link`."""
        return cluster_by_link(detectors, detectors[0].arrivals(stories), stories.term_limit)

    def arrivals(self, stories: Block) -> Arrivals:
        """Each story's beliefs, less 0.4, and the query that is made of it."""
        evidence = inquery_evidence if self.idf else inquery_evidence_without_idf
        queries = story_queries(stories, self.query_size, evidence)
        window = self.window(stories, times_in(self.clock, stories))
        return Arrivals(
            stories.indptr, stories.terms, stories.weights(evidence), queries, window, self.theta, self.beta
        )

    def needs(self) -> dict[Need, str]:
        return needs_of_beta(self.beta, self.clock) | super().needs()


@kernel
def assign_story(pool: Pool, arrivals: Arrivals, story: int, best: int, margin: float, detections: Detections) -> int:
    """Put a story in the best cluster if its margin is positive, or else in a new one. Returns its query's row."""
    threshold = arrivals.theta * arrivals.queries.self_evidence[story]
    row = admit(pool, arrivals.window, story, best if margin > 0 else NONE, threshold)
    detections.clusters[story] = pool.clusters[pool.stories[row].cluster].name
    detections.novelty[story] = min(-margin, UNRELATED_NOVELTY)
    return row
