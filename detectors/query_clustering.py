"""What UMass's detectors share (Papka, Allan and Lavrenko, TDT2, sections 1.1 and 2).

Each story becomes a #WSUM query of its most frequent terms. For a later story j, query i has

    threshold(q_i, d_j) = 0.4 + theta * (belief(q_i, d_i) - 0.4) + beta * (date_j - date_i)
    margin(q_i, d_j)    = belief(q_i, d_j) - threshold(q_i, d_j)

A *link* makes one margin of those of a cluster's queries. The story joins the cluster with the largest
positive margin, or opens a new one. Its novelty is minus the largest margin.
"""

from abc import abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np

from tdtlab.arrays import grown, read_only
from tdtlab.detectors.query_index import QueryIndex, empty_index
from tdtlab.detectors.query_pool import UNRELATED_NOVELTY, Arrivals, Pool, empty_pool, with_room
from tdtlab.interfaces import UNCLUSTERED, Detections, Detector, Need
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block
from tdtlab.text.queries import story_queries
from tdtlab.text.weighting import inquery_evidence, inquery_evidence_without_idf


_THETAS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)


def Theta(default: float) -> Any:
    return Parameter(
        default,
        "The share of a query's belief in its own story that another must reach.",
        at_least=0,
        tune=_THETAS,
    )


class QueryClustering(Detector):
    check_settings: ClassVar = (
        {},
        {"beta": 0.002, "window_days": 5},
        {"beta": 0.001, "clock": "stories", "window_stories": 7, "query_size": 4, "min_length": 5},
    )

    theta: float = Theta(0.1)
    beta: float = Parameter(
        0.0,
        "How much a query's threshold rises with each tick of the clock.",
        at_least=0,
        tune=(0, 1e-4, 3e-4, 0.001, 0.003, 0.01),
    )
    clock: Literal["days", "stories"] = Parameter("days", "What beta counts. Undated streams need stories.")
    window_days: float | None = Parameter(
        None, "Forget stories that are more days old than this.", at_least=0
    )
    window_stories: int | None = Parameter(None, "Remember only this many stories.", at_least=1)
    query_size: int = Parameter(50, "The number of terms in each story's query.", at_least=1)
    min_length: int = Parameter(0, "Stories with fewer terms join no cluster. The paper has 50.", at_least=0)
    idf: bool = Parameter(True, "Weight the terms of stories by idf.")

    @abstractmethod
    def cluster(self, pool: Pool, index: QueryIndex, arrivals: Arrivals, found: Detections) -> QueryIndex:
        """Place each arrival in turn, filling `found`, and return the index."""

    def needs(self) -> dict[Need, str]:
        if self.window_days is not None:
            return {"times": "window_days (window_stories works without them)"}
        if self.beta and self.clock == "days":
            return {"times": "beta (with `clock: stories` it works without them)"}
        return {}

    def prepare(self, background: Block | None) -> None:
        self._pool, self._index = empty_pool(), empty_index()

    def detect(self, stories: Block) -> Detections:
        long_enough = stories.lengths >= self.min_length
        kept = stories[long_enough]
        found = Detections(np.empty(len(kept), np.int64), np.empty(len(kept)))
        self._pool = with_room(self._pool, self._index, len(kept))
        segments = grown(self._index.segments, int(kept.terms.max(initial=0)) + 1)
        self._index = self.cluster(
            self._pool, self._index._replace(segments=segments), self._arrivals(kept), found
        )

        clusters, novelty = np.full(len(stories), UNCLUSTERED), np.full(len(stories), -UNRELATED_NOVELTY)
        clusters[long_enough], novelty[long_enough] = found
        return Detections(clusters, novelty)

    def _arrivals(self, stories: Block) -> Arrivals:
        evidence = inquery_evidence if self.idf else inquery_evidence_without_idf
        days = read_only(np.zeros(len(stories))) if stories.days is None else stories.days
        return Arrivals(
            stories.indptr,
            stories.terms,
            stories.weights(evidence),
            story_queries(stories, self.query_size, evidence),
            stories.numbers,
            days,
            times=days if self.clock == "days" else read_only(stories.numbers.astype(float)),
            theta=self.theta,
            beta=self.beta,
            window_days=np.inf if self.window_days is None else self.window_days,
            window_stories=float(self.window_stories or np.inf),
        )
