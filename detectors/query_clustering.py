"""What UMass's detectors share (Papka, Allan and Lavrenko, TDT2, sections 1.1 and 2).

Each story becomes a #WSUM query of its most frequent terms. For a later story j, query i has

    threshold(q_i, d_j) = 0.4 + theta * (belief(q_i, d_i) - 0.4) + beta * (date_j - date_i)
    margin(q_i, d_j)    = belief(q_i, d_j) - threshold(q_i, d_j)

A *link* makes one margin of those of a cluster's queries. The story joins the cluster with the largest
positive margin, or opens a new one. Its novelty is minus the largest margin of those that share a term with it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from tdtlab.detectors.query_index import UNRELATED_NOVELTY, Arrivals, IndexingDetector, LinkDetector
from tdtlab.interfaces import UNCLUSTERED, Detections
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.inquery import Beta, InqueryModel
from tdtlab.text.queries import story_queries

_THETAS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)


def Theta(default: float, *, decides: bool = True) -> Any:
    return Parameter(
        default,
        "The share of a query's belief in its own story that another must reach.",
        at_least=0,
        tune=_THETAS,
        decides=decides,
    )


class QueryClustering(IndexingDetector, InqueryModel):
    check_settings: ClassVar = (
        {},
        {"beta": 0.002, "window_days": 5},
        {"beta": 0.001, "clock": "stories", "window_stories": 7, "query_size": 4, "min_length": 5},
    )

    theta: float
    query_size: int = Parameter(50, "The number of terms in each story's query.", at_least=1, tune=(25, 50, 100, 200))
    min_length: int = Parameter(0, "Stories with fewer terms join no cluster. The paper has 50.", at_least=0)

    def long_enough(self, stories: Block, detect: Callable[[Block], list[Detections]]) -> list[Detections]:
        """What `detect` finds among the stories that are long enough, with the others in no cluster."""
        kept = stories.lengths >= self.min_length
        if kept.all():
            return detect(stories)
        padded = []
        for found in detect(stories[kept]):
            padded.append(Detections(np.full(len(stories), UNCLUSTERED), np.full(len(stories), -UNRELATED_NOVELTY)))
            padded[-1].clusters[kept], padded[-1].novelty[kept] = found
        return padded

    def arrivals(self, stories: Block) -> Arrivals:
        queries = story_queries(stories, self.query_size, self.evidence)
        entries = stories.indptr, stories.terms, stories.weights(self.evidence)
        return Arrivals(*entries, queries, self.window(stories, self.times(stories)), self.theta, self.beta)


class Linking(QueryClustering, LinkDetector):
    theta: float = Theta(0.1)
    beta: float = Beta(decides=True)

    def detect(self, stories: Block) -> Detections:
        return Linking.detect_together([self], stories)[0]

    @classmethod
    def detect_together(cls, detectors: Sequence[Any], stories: Block) -> list[Detections]:
        return detectors[0].long_enough(stories, partial(LinkDetector.detect_together, detectors))
