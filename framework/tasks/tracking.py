"""The tracking protocol.

A topic's first stories are its training candidates, and Nt takes the last Nt of them. Every story after the
last candidate is tested, so the trials are the same for each Nt.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtlab import contract
from tdtlab.arrays import Floats, Ints, offsets
from tdtlab.corpus.model import Split
from tdtlab.errors import InputError, some
from tdtlab.interfaces import Tracker, Training
from tdtlab.scoring.cost import TDT2
from tdtlab.scoring.trials import Trials
from tdtlab.storage import digest
from tdtlab.tasks.base import Inputs

_TARGETS_NEEDED = 2


class Topic(NamedTuple):
    """Positions in the stream."""

    name: str
    on_topic: Ints
    off_topic: Ints
    start: int
    targets: Ints


@dataclass(frozen=True)
class Tracking:
    topics: Sequence[Topic]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, split: Split, nt: int, off_topic: int = 1000, candidates: int | None = None) -> Tracking:
        candidates = candidates or (4 if nt <= 4 else max(nt, 16))
        if nt > candidates:
            raise InputError(f"nt is {nt}, but there are only {candidates} candidates to train on")
        needed = candidates + _TARGETS_NEEDED
        topics, small = [], []
        for name, rows in split.stream.topic_rows.items():
            if split.tracked_topics is not None and name not in split.tracked_topics:
                continue
            if len(rows) < needed:
                small.append(name)
                continue
            start = int(rows[candidates - 1]) + 1
            others = np.setdiff1d(np.arange(max(0, start - off_topic - candidates), start), rows[:candidates])
            recent = others[max(0, len(others) - off_topic) :]
            topics.append(Topic(name, rows[candidates - nt : candidates], recent, start, rows[candidates:]))
        if not topics:
            found = f"{len(small):,} smaller ones" if small else "no labels: give stories a `topics` field"
            raise InputError(
                f"tracking with Nt {nt} needs a topic of {needed} stories, but {split.stream.name} has {found}"
            )
        return cls(topics, [f"not tracked, having under {needed} stories: {some(small)}"] if small else [])

    @property
    def topic_names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    @cached_property
    def digest(self) -> str:
        return digest("tracking", *(part for topic in self.topics for part in topic))

    def parts(self, count: int) -> list[Tracking]:
        size = -(-len(self.topics) // count)
        return [replace(self, topics=self.topics[start : start + size]) for start in range(0, len(self.topics), size)]

    def run(self, variants: Sequence[Tracker], inputs: Inputs) -> Iterator[Trials]:
        tested = [inputs.stream[topic.start :] for topic in self.topics]
        trackers = [trained(variants[0], topic, inputs) for topic in self.topics]
        fits = [tracker.training_fit() for tracker in trackers]
        raw = [contract.raw_scores(tracker, stories) for tracker, stories in zip(trackers, tested, strict=True)]
        blank = self.blank_trials(len(inputs.stream))
        facts = {
            "separated": np.array([fit.separated if fit else np.nan for fit in fits], float),
            "threshold-bias": np.array(
                [
                    fit.threshold - _best_threshold(raw[topic], blank.targets[blank.of(topic)]) if fit else np.nan
                    for topic, fit in enumerate(fits)
                ]
            ),
        }
        for variant in variants:
            scores, accepted = np.empty(len(blank.stories)), np.empty(len(blank.stories), bool)
            for topic, tracker in enumerate(trackers):
                decided = contract.decisions(tracker.deciding_as(variant), tested[topic], raw[topic])
                scores[blank.of(topic)], accepted[blank.of(topic)] = decided
            yield replace(blank, scores=scores, accepted=accepted, facts=facts)

    def blank_trials(self, stream_size: int) -> Trials:
        """The trials, with nothing scored or accepted."""
        indptr = offsets([stream_size - topic.start for topic in self.topics])
        stories = np.concatenate([np.arange(topic.start, stream_size, dtype=np.int32) for topic in self.topics])
        targets = np.zeros(len(stories), bool)
        for first, topic in zip(indptr, self.topics, strict=False):
            targets[first + topic.targets - topic.start] = True
        return Trials(self.topic_names, indptr, stories, targets, np.zeros(len(stories)), np.zeros(len(stories), bool))


def trained(method: Tracker, topic: Topic, inputs: Inputs) -> Tracker:
    tracker = method.fresh()
    stream = inputs.stream
    tracker.train(Training(stream[topic.on_topic], stream[topic.off_topic], inputs.background, inputs.archive))
    return tracker


def _best_threshold(scores: Floats, targets: np.ndarray) -> float:
    return TDT2.best_threshold(scores[targets], scores[~targets]) if targets.any() else np.nan
