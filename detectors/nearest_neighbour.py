"""Incremental tf-idf nearest-neighbour detection, the usual baseline for first stories."""

from typing import ClassVar

import numpy as np

from tdtlab.detectors.pool import Pool
from tdtlab.detectors.query_index import Arrivals, Compared, LinkDetector
from tdtlab.detectors.single_link import single_link
from tdtlab.interfaces import Detections, Statistics, StatisticsChoice
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.queries import StoryQueries
from tdtlab.text.weighting import unit_tfidf


class NearestNeighbour(LinkDetector):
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
    statistics: StatisticsChoice = Statistics("incremental")

    def arrivals(self, stories: Block) -> Arrivals:
        vectors = stories.indptr, stories.terms, stories.weights(unit_tfidf)
        queries = StoryQueries(*vectors, self_evidence=np.ones(len(stories)))
        return Arrivals(*vectors, queries, self.window(stories, stories.clock), self.theta, beta=0.0)

    def link(self, pool: Pool, arrivals: Arrivals, compared: Compared, found: Detections) -> None:
        single_link(pool, arrivals, compared, found)
        novelty = found.novelty[compared.first :][: len(compared.indptr) - 1]
        np.minimum(novelty + (1 - self.theta), 1, out=novelty)
