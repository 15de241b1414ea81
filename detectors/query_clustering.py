"""What UMass's detectors share (Papka, Allan and Lavrenko, TDT2, sections 1.1 and 2).

Each story becomes a #WSUM query of its most frequent terms. For a later story j, query i has

    threshold(q_i, d_j) = 0.4 + theta * (belief(q_i, d_i) - 0.4) + beta * (date_j - date_i)
    margin(q_i, d_j)    = belief(q_i, d_j) - threshold(q_i, d_j)

A *link* makes one margin of those of a cluster's queries. The story joins the cluster with the largest
positive margin, or opens a new one. Its novelty is minus the largest margin.
"""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.detectors.lists import Lists, empty_lists
from tdtlab.detectors.query_pool import QUERIES, UNRELATED_NOVELTY, Arrivals, Pool, compacted, empty_pool
from tdtlab.interfaces import UNCLUSTERED, Detections, Detector, Need
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.inquery import InqueryModel
from tdtlab.text.queries import story_queries

_THETAS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)


def Theta(default: float) -> Any:
    return Parameter(
        default,
        "The share of a query's belief in its own story that another must reach.",
        at_least=0,
        tune=_THETAS,
    )


class QueryClustering(InqueryModel, Detector):
    check_settings: ClassVar = (
        {},
        {"beta": 0.002, "window_days": 5},
        {"beta": 0.001, "clock": "stories", "window_stories": 7, "query_size": 4, "min_length": 5},
    )

    theta: float = Theta(0.1)
    window_days: float | None = Parameter(None, "Forget stories that are more days old than this.", at_least=0)
    window_stories: int | None = Parameter(None, "Remember only this many stories.", at_least=1)
    query_size: int = Parameter(50, "The number of terms in each story's query.", at_least=1, tune=(25, 50, 100, 200))
    min_length: int = Parameter(0, "Stories with fewer terms join no cluster. The paper has 50.", at_least=0)

    @abstractmethod
    def cluster(self, pool: Pool, index: Lists, arrivals: Arrivals, found: Detections) -> Lists:
        """Place each arrival in turn, filling `found`, and return the index."""

    def needs(self) -> dict[Need, str]:
        if self.window_days is not None:
            return {"times": "window_days (window_stories works without them)"}
        return super().needs()

    def prepare(self, background: Block | None) -> None:
        self._pool, self._index = empty_pool(), empty_lists()

    def detect(self, stories: Block) -> Detections:
        long_enough = stories.lengths >= self.min_length
        kept = stories[long_enough]
        found = Detections(np.empty(len(kept), np.int64), np.empty(len(kept)))
        self._make_room(len(kept))
        index = self._index.with_keys(kept.term_limit)
        self._index = self.cluster(self._pool, index, self._arrivals(kept), found)

        clusters, novelty = np.full(len(stories), UNCLUSTERED), np.full(len(stories), -UNRELATED_NOVELTY)
        clusters[long_enough], novelty[long_enough] = found
        return Detections(clusters, novelty)

    def _make_room(self, stories: int) -> None:
        if self._pool.ends[QUERIES] + stories > len(self._pool.queries):
            self._pool = compacted(self._pool, self._index, stories)

    def _arrivals(self, stories: Block) -> Arrivals:
        days = read_only(np.zeros(len(stories))) if stories.days is None else stories.days
        return Arrivals(
            stories.indptr,
            stories.terms,
            stories.weights(self.evidence),
            story_queries(stories, self.query_size, self.evidence),
            stories.numbers,
            days,
            times=self.times(stories),
            theta=self.theta,
            beta=self.beta,
            window_days=np.inf if self.window_days is None else self.window_days,
            window_stories=float(self.window_stories or np.inf),
        )
