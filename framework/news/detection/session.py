"""Detection with stable cluster ids."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.corpus.model import Corpus, Story
from tdtlab.interfaces import UNCLUSTERED
from tdtlab.news.detection.copies import sketches_of
from tdtlab.news.detection.engine import DetectionEngine
from tdtlab.news.session import Session
from tdtlab.news.state.store import Store

_ANSWER = struct.Struct("<q?d?")


class ClusterAnswers(NamedTuple):
    clusters: Ints
    new: Bools
    novelty: Floats
    copies: Bools
    sketches: Ints | None = None


class DetectionSession(Session):
    """Clusters are numbered from 0 in the order of their first stories, whatever the detector calls them."""

    engine_class = DetectionEngine

    def _answer(self, corpus: Corpus) -> ClusterAnswers:
        (clusters, novelty), stories = self.engine.process(corpus)
        names, new = self.engine.names, np.zeros(len(corpus), bool)
        for row, own in enumerate(clusters.tolist()):
            if own != UNCLUSTERED:
                clusters[row], new[row] = names.public(own)
        return ClusterAnswers(
            clusters, new, novelty, np.zeros(len(corpus), bool), sketches_of(stories.indptr, stories.terms)
        )

    def _log(
        self, store: Store, stories: Sequence[Story], digests: Sequence[bytes], answers: ClusterAnswers
    ) -> list[bytes]:
        assert answers.sketches is not None
        stored = []
        columns = (answers.clusters, answers.new, answers.novelty, answers.sketches)
        for row, (cluster, new, novelty, sketch) in enumerate(zip(*(each.tolist() for each in columns), strict=True)):
            clustered = cluster != UNCLUSTERED
            answers.copies[row] = copy = bool(clustered and store.path and store.is_copy(cluster, sketch))
            stored.append(_ANSWER.pack(cluster, new, novelty, copy))
            store.log_story(stories[row], digests[row], stored[-1], cluster if clustered else None, copy)
        return stored

    def _from_stored(self, answers: Sequence[bytes]) -> ClusterAnswers:
        clusters, new, novelty, copies = map(np.array, zip(*map(_ANSWER.unpack, answers), strict=True))
        return ClusterAnswers(clusters, new, novelty, copies)

    def _replay_stories(self, engine: DetectionEngine, stories: Sequence[Story], answers: Sequence[bytes]) -> None:
        """The detector may cluster differently this time. Its clusters take over the ids that were given."""
        found, _ = engine.process(Corpus("state", stories))
        for own, answer in zip(found.clusters.tolist(), answers, strict=True):
            engine.names.adopt(own, _ANSWER.unpack(answer)[0])
