"""Detection as stories arrive, with cluster ids that stay the same from run to run."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.corpus.model import Corpus, Story
from tdtlab.interfaces import UNCLUSTERED, Detector
from tdtlab.news.detection.copies import sketches_of
from tdtlab.news.engine import Engine
from tdtlab.news.state.store import Store, StoryLookup
from tdtlab.plugins import calls
from tdtlab.plugins.driving import prepared

_ANSWER = struct.Struct("<q?d?")
"""A story's cluster, whether it is new, its novelty, and whether it is a copy."""


class ClusterAnswers(NamedTuple):
    clusters: Ints
    new: Bools
    novelty: Floats
    copies: Bools
    """Filled in when a state logs the stories. With no state, `Events` finds the copies from the `sketches`."""
    sketches: Ints = np.zeros(0, np.int64)


class ClusterIds:
    """Maps a detector's labels to public ids. While it counts 0, 1, 2... as the ids do, nothing needs to be kept."""

    def __init__(self) -> None:
        self._next = 0
        self._same_below = 0
        self._others: dict[int, int] = {}

    def public(self, label: int) -> tuple[int, bool]:
        """Return a label's id, and whether that is new."""
        if label < self._same_below or label in self._others:
            return self._others.get(label, label), False
        self.adopt(label, self._next)
        return self._next - 1, True

    def adopt(self, label: int, public: int) -> None:
        """Give a label an id, unless it has one."""
        self._next = max(self._next, public + 1)
        if label < self._same_below or label in self._others or public == UNCLUSTERED:
            return
        if label == public == self._same_below:
            self._same_below += 1
        else:
            self._others[label] = public


class DetectionEngine(Engine):
    """Numbers clusters from 0 in the order of their first stories, whatever the detector calls them."""

    task = "detect"

    def __init__(self, method: Detector, background: Corpus | None) -> None:
        super().__init__(method, background)
        self._ids = ClusterIds()
        self._detector = prepared(method, self.reader.background)

    def answer(self, corpus: Corpus, lookup: StoryLookup, explain: bool) -> ClusterAnswers:
        stories = self._read(corpus)
        clusters, novelty, _ = calls.run_detector(self._detector, stories)
        new = np.zeros(len(corpus), bool)
        for row, label in enumerate(clusters.tolist()):
            if label != UNCLUSTERED:
                clusters[row], new[row] = self._ids.public(label)
        sketches = sketches_of(stories.indptr, stories.terms)
        return ClusterAnswers(clusters, new, novelty, np.zeros(len(corpus), bool), sketches)

    def replay(self, stories: Sequence[Story], stored: Sequence[bytes], lookup: StoryLookup) -> None:
        """Run the detector again. It may cluster differently this time, so its clusters adopt the stored ids."""
        labels = calls.run_detector(self._detector, self._read(Corpus("state", stories))).clusters
        for label, (cluster, *_) in zip(labels.tolist(), map(_ANSWER.unpack, stored), strict=True):
            self._ids.adopt(label, cluster)

    def log(
        self, store: Store, stories: Sequence[Story], digests: Sequence[bytes], answers: ClusterAnswers
    ) -> list[bytes]:
        stored = []
        columns = (column.tolist() for column in (answers.clusters, answers.new, answers.novelty, answers.sketches))
        for row, (cluster, new, novelty, sketch) in enumerate(zip(*columns, strict=True)):
            clustered = cluster != UNCLUSTERED
            answers.copies[row] = is_copy = bool(clustered and store.path and store.is_copy(cluster, sketch))
            stored.append(_ANSWER.pack(cluster, new, novelty, is_copy))
            store.log_story(stories[row], digests[row], stored[-1], cluster if clustered else None, is_copy)
        return stored

    def from_stored(self, stored: Sequence[bytes]) -> ClusterAnswers:
        return ClusterAnswers(*map(np.array, zip(*map(_ANSWER.unpack, stored), strict=True)))
