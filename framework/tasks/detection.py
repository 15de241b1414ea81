"""The detection and first-story protocols. Both show a detector the whole stream, once, with no deferral."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tdtlab import contract
from tdtlab.arrays import Bools, Ints, offsets
from tdtlab.corpus.model import Corpus, Split
from tdtlab.corpus.segmentation import NO_OUTPUT, Segmentation
from tdtlab.errors import Unsupported
from tdtlab.interfaces import UNCLUSTERED, Detections, Detector
from tdtlab.scoring.clustering import UNLABELLED, UNSCORED, Clustering
from tdtlab.scoring.trials import Trials
from tdtlab.storage import digest
from tdtlab.tasks.base import Inputs

_STORIES_AT_ONCE = 2_000_000  # summed over the detectors that run together
# NIST's first-story output answers for the whole stream, so on LDC's corpora these facts have a value for each story.
EVERY_NOVELTY, EVERY_DECISION = "every-novelty", "every-decision"


@dataclass(frozen=True)
class _WholeStream:
    blank: Any
    notes: list[str]
    segmentation: Segmentation | None
    tokenless: Ints
    nist_rules: bool

    @property
    def topic_names(self) -> list[str]:
        return self.blank.topics

    def parts(self, count: int) -> list[Any]:
        return [self]

    def run(self, variants: Sequence[Detector], inputs: Inputs) -> Iterator[Any]:
        at_once = max(1, _STORIES_AT_ONCE // len(inputs.shown))
        for start in range(0, len(variants), at_once):
            detectors = [variant.fresh() for variant in variants[start : start + at_once]]
            for detector in detectors:
                detector.prepare(inputs.background)
            pieces = [contract.detect_together(detectors, piece) for _, piece in inputs.shown.pieces()]
            for found in zip(*pieces, strict=True):
                yield self.outcome_of_units(Detections._make(map(np.concatenate, zip(*found, strict=True))))

    def outcome_of_units(self, found: Detections) -> Any:
        (clusters, novelty), new = found, contract.opens_cluster(found.clusters)
        if self.segmentation:
            clusters = self.segmentation.clusters(clusters, -novelty, clusters != UNCLUSTERED)
            novelty, new = self.segmentation.decisions(novelty, new)
        clusters, novelty = clusters.copy(), novelty.copy()
        clusters[self.tokenless], novelty[self.tokenless], new[self.tokenless] = UNCLUSTERED, NO_OUTPUT, False
        return self.outcome(Detections(clusters, novelty), new)

    def outcome(self, found: Detections, new: Bools | None = None) -> Any:
        raise NotImplementedError


class Detection(_WholeStream):
    blank: Clustering

    @classmethod
    def of(cls, split: Split) -> Detection:
        stories = split.stream.stories
        topics = sorted({story.cluster_topics[0] for story in stories if len(story.cluster_topics) == 1})
        number: dict[tuple[str, ...], int] = {(topic,): place for place, topic in enumerate(topics)} | {(): UNLABELLED}
        labels = np.array(
            [
                number.get(story.cluster_topics, UNSCORED) if story.news and not story.brief else UNSCORED
                for story in stories
            ]
        )
        in_split = np.array(
            [split.clustered_topics is None or topic in split.clustered_topics for topic in topics], bool
        )
        blank = Clustering(topics, in_split, labels, np.full(len(labels), UNCLUSTERED), np.zeros(len(labels)))
        _require(blank.topics, split.stream, "")
        left_out = np.count_nonzero(labels == UNSCORED)
        notes = [f"as at NIST, {left_out:,} stories on several topics, brief on one, or not news are not scored"]
        return cls(blank, notes if left_out else [], *_of_stream(split.stream))

    @property
    def digest(self) -> str:
        return digest("detection", self.blank.all_topics, self.blank.in_split, self.blank.labels)

    def outcome(self, found: Detections, new: Bools | None = None) -> Clustering:
        """Clusters are numbered again in the order of their first stories."""
        clustered = found.clusters != UNCLUSTERED
        _, first_rows, which = np.unique(found.clusters[clustered], return_index=True, return_inverse=True)
        clusters = np.full(len(clustered), UNCLUSTERED)
        clusters[clustered] = first_rows.argsort().argsort()[which]
        return replace(self.blank, clusters=clusters, novelty=found.novelty)


class FirstStory(_WholeStream):
    """A topic's first story is its one target, and its later stories are its non-targets."""

    blank: Trials

    @classmethod
    def of(cls, split: Split) -> FirstStory:
        old = {
            topic for story in (split.background.stories if split.background else ()) for topic in story.cluster_topics
        }
        trials: dict[str, list[tuple[int, bool]]] = {}
        for row, story in enumerate(split.stream.stories):
            first = {topic not in trials and topic not in old for topic in story.cluster_topics}
            for topic in story.cluster_topics:
                # NIST discards a story that is the first of one topic and late for another.
                trials.setdefault(topic, []).extend([(row, True in first)] if len(first) == 1 else [])
        in_split = [
            topic
            for topic in sorted(trials.keys() - old)
            if trials[topic] and (split.clustered_topics is None or topic in split.clustered_topics)
        ]
        repeated = [topic for topic in in_split if len(trials[topic]) >= 2]
        _require(repeated, split.stream, " that the background lacks")
        # A topic of one story has no cost of its own, but NIST counts it in the story-weighted rates.
        topics = in_split if split.stream.nist_rules else repeated
        rows, targets = np.array([trial for topic in topics for trial in trials[topic]], np.int32).T
        indptr = offsets([len(trials[topic]) for topic in topics])
        blank = Trials(topics, indptr, rows, targets.astype(bool), np.zeros(len(rows)), np.zeros(len(rows), bool))
        known = len(trials.keys() & old)
        return cls(
            blank,
            [f"{known:,} topics that began in the background are not scored"] if known else [],
            *_of_stream(split.stream),
        )

    @property
    def digest(self) -> str:
        return digest("first-story", self.blank.topics, self.blank.indptr, self.blank.stories, self.blank.targets)

    def outcome(self, found: Detections, new: Bools | None = None) -> Trials:
        rows = self.blank.stories
        new = contract.opens_cluster(found.clusters) if new is None else new
        facts: dict[str, Any] = {EVERY_NOVELTY: found.novelty, EVERY_DECISION: new} if self.nist_rules else {}
        return replace(self.blank, scores=found.novelty[rows], accepted=new[rows], facts=facts)


def _of_stream(stream: Corpus) -> tuple[Segmentation | None, Ints, bool]:
    return stream.segments and replace(stream.segments, units=None), stream.tokenless, stream.nist_rules


def _require(topics: Sequence[str], stream: Corpus, which: str) -> None:
    if not topics:
        advice = "" if stream.topic_rows else ": give stories a `topics` field"
        raise Unsupported(f"scoring a detector needs a topic of two stories{which}, but {stream.name} has none{advice}")
