"""Incremental tf-idf nearest-neighbour detection, the usual baseline for first stories."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from tdtlab.detectors.query_index import Arrivals, Compared, QueryIndex, cluster_by_link
from tdtlab.detectors.umass.single_link import SingleLink
from tdtlab.detectors.window import Pool, WindowedDetector
from tdtlab.interfaces import Block, Detections, Parameter
from tdtlab.models.inquery import StoryQueries
from tdtlab.text.weighting import unit_tfidf


class NearestNeighbour(WindowedDetector):
    """A story joins the cluster of the earlier story with the highest cosine, if that is over theta.

    Its novelty is 1 less that cosine. This is single link, with whole stories as queries and one threshold.
    """

    check_settings: ClassVar = ({}, {"window_stories": 9})

    beta = 0.0

    theta: float = Parameter(
        0.2,
        "The cosine that a story must exceed.",
        at_least=0,
        at_most=1,
        tune=(0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5),
        decides=True,
    )
    statistics = "incremental"

    def prepare(self, background: Block | None) -> None:
        self.index = QueryIndex()

    def detect(self, stories: Block) -> Detections:
        return self.detect_together([self], stories)[0]

    @classmethod
    def detect_together(cls, detectors: Sequence[Any], stories: Block) -> list[Detections]:
        vectors = stories.indptr, stories.terms, stories.weights(unit_tfidf)
        queries = StoryQueries(*vectors, self_evidence=np.ones(len(stories)))
        window = detectors[0].window(stories, stories.clock)
        return cluster_by_link(detectors, Arrivals(*vectors, queries, window, theta=0.0, beta=0.0), stories.term_limit)

    def link(self, pool: Pool, arrivals: Arrivals, compared: Compared, detections: Detections) -> None:
        SingleLink.link(pool, arrivals, compared, detections)
        novelty = detections.novelty[compared.first : compared.end]
        np.minimum(novelty + (1 - self.theta), 1, out=novelty)
