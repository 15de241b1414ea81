"""Detection as stories arrive, with cluster ids that stay the same from run to run."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.corpus.model import Corpus, Story
from tdtlab.interfaces import UNCLUSTERED, Detections, Detector
from tdtlab.news.detection.copies import Copies
from tdtlab.news.detection.ids import ClusterIds, StorylineIds
from tdtlab.news.engine import Engine
from tdtlab.news.state.store import Grouped, Store, StoryLookup
from tdtlab.plugins import calls
from tdtlab.plugins.driving import prepared
from tdtlab.text.block import Block

_ANSWER = struct.Struct("<q?d?")
"""A story's cluster, whether it is new, its novelty, and whether it is a copy."""
_STORYLINE = struct.Struct("<q")
"""It follows, if the story has one."""


class ClusterAnswers(NamedTuple):
    clusters: Ints
    new: Bools
    novelty: Floats
    copies: Bools
    storylines: Ints | None


def joined_answers(parts: Sequence[ClusterAnswers]) -> ClusterAnswers:
    """If only some have storylines, the stories of the others are in none."""
    if len(parts) == 1:
        return parts[0]
    empty = ClusterAnswers(np.zeros(0, np.int64), np.zeros(0, bool), np.zeros(0), np.zeros(0, bool), None)
    clusters, new, novelty, copies = (
        np.concatenate(column) for column in zip(*(part[:-1] for part in (empty, *parts)), strict=True)
    )
    if all(part.storylines is None for part in parts):
        return ClusterAnswers(clusters, new, novelty, copies, None)
    storylines = [np.full(len(part.new), UNCLUSTERED) if part.storylines is None else part.storylines for part in parts]
    return ClusterAnswers(clusters, new, novelty, copies, np.concatenate(storylines))


class DetectionEngine(Engine):
    """Numbers clusters and storylines from 0 in the order of their first stories, whatever the detector calls them."""

    task = "detect"
    no_answer = _ANSWER.pack(UNCLUSTERED, False, np.nan, False)

    def __init__(self, method: Detector, background: Corpus | None) -> None:
        super().__init__(method, background)
        self._ids, self._storyline_ids = ClusterIds(), StorylineIds()
        self._gives_storylines, self._copies = False, Copies()
        self._detector = prepared(method, self.reader.background)

    def answer(self, corpus: Corpus, lookup: StoryLookup, explain: bool) -> ClusterAnswers:
        return joined_answers(list(map(self._answer_block, self._blocks(corpus))))

    def _answer_block(self, stories: Block) -> ClusterAnswers:
        clusters, novelty, storylines = self._detect(stories)
        new = np.zeros(len(stories), bool)
        for row, label in enumerate(clusters.tolist()):
            if label != UNCLUSTERED:
                clusters[row], new[row] = self._ids.public(label)
                if storylines is not None:
                    storylines[row] = self._storyline_ids.public(storylines.item(row), clusters.item(row))
        return ClusterAnswers(clusters, new, novelty, self._copies.among(stories, clusters), storylines)

    def edit(self, change: dict[str, Any], lookup: StoryLookup) -> None:
        """Pass over the ids that forgotten stories had."""
        self._ids.reserve(change["clusters"])
        self._storyline_ids.reserve(change["storylines"])

    def replay(self, stories: Sequence[Story], stored: Sequence[bytes], lookup: StoryLookup) -> None:
        """Run the detector again. It may group differently this time, so its groups adopt the stored ids."""
        block = self._read(Corpus("state", stories))
        found = self._detect(block)
        self._copies.among(block, self.from_stored(stored).clusters)
        for row, (cluster, *_, storyline) in enumerate(map(unpacked_answer, stored)):
            self._ids.adopt(found.clusters.item(row), cluster)
            if found.storylines is not None:
                self._storyline_ids.adopt(found.storylines.item(row), cluster, storyline)

    def _detect(self, stories: Block) -> Detections:
        found = calls.run_detector(self._detector, stories)
        self._gives_storylines |= found.storylines is not None
        return found

    def log(self, store: Store, stories: Sequence[Story], answers: ClusterAnswers) -> list[bytes]:
        stored, groups = [], []
        columns = (column.tolist() for column in (answers.clusters, answers.new, answers.novelty, answers.copies))
        for row, (cluster, new, novelty, is_copy) in enumerate(zip(*columns, strict=True)):
            clustered = cluster != UNCLUSTERED
            storyline = answers.storylines.item(row) if clustered and answers.storylines is not None else None
            answer = _ANSWER.pack(cluster, new, novelty, is_copy)
            stored.append(answer if storyline is None else answer + _STORYLINE.pack(storyline))
            groups.append(Grouped(cluster if clustered else None, is_copy, storyline))
        store.log_stories(stories, stored, groups)
        return stored

    def from_stored(self, stored: Sequence[bytes]) -> ClusterAnswers:
        clusters, new, novelty, copies, storylines = map(np.array, zip(*map(unpacked_answer, stored), strict=True))
        given = self._gives_storylines or (storylines != UNCLUSTERED).any()
        return ClusterAnswers(clusters, new, novelty, copies, storylines if given else None)


def unpacked_answer(answer: bytes) -> tuple[Any, ...]:
    """The fields of `_ANSWER`, and then the storyline."""
    rest = answer[_ANSWER.size :]
    return *_ANSWER.unpack_from(answer), _STORYLINE.unpack(rest)[0] if rest else UNCLUSTERED
