"""The tracking protocol.

A topic's first stories are its training candidates, and Nt takes the last Nt of them. Every story after the
last candidate is tested, so the trials are the same for each Nt. On LDC's corpora testing starts with the next
source file, and an index file may list the training stories instead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtlab import contract
from tdtlab.arrays import Bools, Floats, Ints, offsets
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.ldc.names import file_id, is_english
from tdtlab.corpus.model import MEDIA, Corpus, ListedTopic, Split, Story
from tdtlab.corpus.segmentation import NO_OUTPUT, Segmentation
from tdtlab.errors import InputError, Unsupported, some
from tdtlab.interfaces import Tracker, Training
from tdtlab.scoring.cost import TDT2
from tdtlab.scoring.trials import Trials
from tdtlab.storage import digest
from tdtlab.tasks.base import Inputs

_TARGETS_NEEDED = 2
TEST_START = "test-start"
"""Under NIST's rules, the fact that holds the position at which each topic's test starts."""


class Topic(NamedTuple):
    """Positions in the stream. The stories from `start` on are shown, and all but the `unscored` are scored."""

    name: str
    on_topic: Ints
    off_topic: Ints
    start: int
    targets: Ints
    unscored: Ints


def usual_candidates(nt: int) -> int:
    return 4 if nt <= 4 else max(nt, 16)


def _judged(corpus: Corpus, topic: str) -> str:
    """Only an index gives a topic a longer name than its judgements do."""
    return judged_topic(topic) if topic in corpus.listed_topics else topic


def scorable(corpus: Corpus, topic: str) -> Bools:
    """NIST scores only news, not a brief mention of the topic, and under an index only the files that it lists."""
    scored = corpus.news.copy()
    scored[corpus.brief_rows.get(_judged(corpus, topic), [])] = False
    if topic in corpus.listed_topics:
        files = corpus.listed_topics[topic].test_files
        places = (story.place for story in corpus.stories)
        scored &= [
            bool(place and (place.first or np.inf) >= files.get(file_id(place.file), np.nan)) for place in places
        ]
    return scored


@dataclass(frozen=True)
class Tracking:
    topics: Sequence[Topic]
    size: int
    notes: list[str] = field(default_factory=list)
    nist_rules: bool = False
    tokenless: Ints = field(default_factory=lambda: np.empty(0, int))
    """Stories that no output can point at, which NIST scores as rejected."""
    segmentation: Segmentation | None = None
    media: Ints | None = None
    """The medium of each unit that is shown, as a position in MEDIA."""

    @classmethod
    def of(cls, split: Split, nt: int, off_topic: int = 1000, candidates: int | None = None) -> Tracking:
        stream, candidates = split.stream, candidates or usual_candidates(nt)
        if nt > candidates:
            raise InputError(f"nt is {nt}, but there are only {candidates} candidates to train on")
        names = [
            name
            for name in stream.listed_topics or stream.topic_rows
            if split.tracked_topics is None or _judged(stream, name) in split.tracked_topics
        ]
        if stream.listed_topics:
            made = [_listed(stream, name, stream.listed_topics[name], nt, off_topic) for name in names]
            needed = f"{nt} listed training stories"
        else:
            made = [_first_stories(stream, name, nt, off_topic, candidates) for name in names]
            needed = (
                f"{candidates} English stories and a later file"
                if stream.nist_rules
                else f"{candidates + _TARGETS_NEEDED} stories"
            )
        small = [name for name, topic in zip(names, made, strict=True) if topic is None]
        if len(small) == len(names):
            found = (
                f"{len(small):,} smaller ones. See the condition `candidates`"
                if small
                else "no labels: give stories a `topics` field"
            )
            raise Unsupported(f"tracking with Nt {nt} needs a topic of {needed}, but {stream.name} has {found}")
        notes = [f"not tracked, having under {needed}: {some(small)}"] if small else []
        if any(listed.variable_nt for listed in stream.listed_topics.values()):
            notes.append("Nt is V, so each topic trains on all the stories that its index lists, whatever `nt` is")
        units = (stream.segments.units if stream.segments else None) or stream
        return cls(
            [topic for topic in made if topic],
            len(stream),
            notes,
            stream.nist_rules,
            stream.tokenless,
            stream.segments and replace(stream.segments, units=None),
            np.array([MEDIA.index(story.medium or "newswire") for story in units.stories], np.int8),
        )

    @property
    def topic_names(self) -> list[str]:
        return [topic.name for topic in self.topics]

    @cached_property
    def digest(self) -> str:
        return digest("tracking", self.nist_rules, *(part for topic in self.topics for part in topic))

    def parts(self, count: int) -> list[Tracking]:
        size = -(-len(self.topics) // count)
        return [replace(self, topics=self.topics[start : start + size]) for start in range(0, len(self.topics), size)]

    def run(self, variants: Sequence[Tracker], inputs: Inputs) -> Iterator[Trials]:
        starts = [
            self.segmentation.first_unit(topic.start) if self.segmentation else topic.start for topic in self.topics
        ]
        shown = [inputs.shown[start:] for start in starts]
        trackers = [trained(variants[0], topic, inputs) for topic in self.topics]
        fits = [tracker.training_fit() for tracker in trackers]
        bounds = offsets(list(map(len, shown)))
        every_raw = np.empty(bounds[-1])
        raw = np.split(every_raw, bounds[1:-1])
        for first, piece in inputs.shown.pieces():
            for tracker, start, scores in zip(trackers, starts, raw, strict=True):
                if len(stories := piece[max(0, start - first) :]):
                    scores[max(0, first - start) :][: len(stories)] = contract.raw_scores(tracker, stories)
        blank = self.blank_trials()

        def on_trials(topic: int, scores: Floats, accepted: Bools) -> tuple[Floats, Bools]:
            start, rows = self.topics[topic].start, blank.stories[blank.of(topic)]
            if self.segmentation:
                scores, accepted = self.segmentation.decisions(scores, accepted, start)
            if len(rows) < len(scores):
                scores, accepted = scores[rows - start], accepted[rows - start]
            if len(self.tokenless):
                silent = np.isin(rows, self.tokenless)
                scores, accepted = np.where(silent, NO_OUTPUT, scores), accepted & ~silent
            return scores, accepted

        def bias(topic: int, threshold: float) -> float:
            scores, targets = on_trials(topic, raw[topic], raw[topic] > 0)[0], blank.targets[blank.of(topic)]
            return (
                threshold - max(TDT2.best_threshold(scores[targets], scores[~targets]), raw[topic].min())
                if targets.any()
                else np.nan
            )

        facts = blank.facts | self._shares(starts)
        facts |= {
            "separated": np.array([fit.separated if fit else np.nan for fit in fits], float),
            "threshold-bias": np.array(
                [bias(topic, fit.threshold) if fit else np.nan for topic, fit in enumerate(fits)]
            ),
        }
        for variant in variants:
            # The last variant writes over the raw scores, which at TDT5's size saves most of a gigabyte.
            in_place = variant is variants[-1] and not self.segmentation
            scores = every_raw[: len(blank.stories)] if in_place else np.empty(len(blank.stories))
            accepted = np.empty(len(blank.stories), bool)
            for topic, tracker in enumerate(trackers):
                decided = contract.decisions(tracker.deciding_as(variant), shown[topic], raw[topic])
                scores[blank.of(topic)], accepted[blank.of(topic)] = on_trials(topic, *decided)
            yield replace(blank, scores=scores, accepted=accepted, facts=facts)

    def blank_trials(self) -> Trials:
        """The trials, with nothing scored or accepted."""
        indptr = offsets([self.size - topic.start - len(topic.unscored) for topic in self.topics])
        stories, targets = np.empty(indptr[-1], np.int32), np.zeros(indptr[-1], bool)
        for first, topic in zip(indptr, self.topics, strict=False):
            own = np.delete(np.arange(topic.start, self.size), topic.unscored - topic.start)
            stories[first : first + len(own)], targets[first + np.searchsorted(own, topic.targets)] = own, True
        nothing = np.zeros(len(stories)), np.zeros(len(stories), bool)
        facts = {TEST_START: np.array([topic.start for topic in self.topics], float)} if self.nist_rules else {}
        return Trials(self.topic_names, indptr, stories, targets, *nothing, facts, one_sided=self.nist_rules)

    def _shares(self, starts: list[int]) -> dict[str, Floats]:
        """For each medium, its share of the units that each topic is tested on."""
        media = np.zeros(0, int) if self.media is None else self.media
        counts = np.array([np.bincount(media[start:], minlength=len(MEDIA)) for start in starts])
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return {f"share-{medium.replace(' ', '-')}": shares[:, place].copy() for place, medium in enumerate(MEDIA)}


def _from_english_source(story: Story) -> bool:
    return not story.medium.startswith("translated") and (not story.place or is_english(file_id(story.place.file)))


def _first_stories(stream: Corpus, name: str, nt: int, off_topic: int, candidates: int) -> Topic | None:
    rows = stream.topic_rows[name]
    usable = [row for row in rows.tolist() if _from_english_source(stream.stories[row])][:candidates]
    if len(usable) < candidates or (len(rows) < candidates + _TARGETS_NEEDED and not stream.nist_rules):
        return None
    start, place = usable[-1] + 1, stream.stories[usable[-1]].place
    while place and start < len(stream) and getattr(stream.stories[start].place, "file", None) == place.file:
        start += 1
    others = scorable(stream, name)[:start]
    others[rows[rows < start]] = False
    earlier = np.flatnonzero(others)
    return _topic(stream, name, np.array(usable[-nt:]), earlier[max(0, len(earlier) - off_topic) :].copy(), start)


def _listed(stream: Corpus, name: str, listed: ListedTopic, nt: int, off_topic: int) -> Topic | None:
    on_topic = listed.on_topic if listed.variable_nt else listed.on_topic[-nt:]
    if len(on_topic) < (1 if listed.variable_nt else nt):
        return None
    row_of = {story.id: row for row, story in enumerate(stream.stories)}
    if missing := [id for id in listed.on_topic + listed.off_topic if id not in row_of]:
        raise InputError(f"the index of topic {name} lists training stories that {stream.name} lacks: {some(missing)}")
    last_off_topic = listed.off_topic[max(0, len(listed.off_topic) - off_topic) :]
    on, off = (np.array(sorted(row_of[id] for id in ids), int) for ids in (on_topic, last_off_topic))
    in_test = (bool(story.place and file_id(story.place.file) in listed.test_files) for story in stream.stories)
    return _topic(stream, name, on, off, next((row for row, tested in enumerate(in_test) if tested), len(stream)))


def _topic(stream: Corpus, name: str, on_topic: Ints, off_topic: Ints, start: int) -> Topic | None:
    scored = scorable(stream, name)
    rows = stream.topic_rows.get(_judged(stream, name), np.empty(0, int))
    unscored = start + np.flatnonzero(~scored[start:])
    return (
        Topic(name, on_topic, off_topic, start, rows[(rows >= start) & scored[rows]], unscored)
        if scored[start:].any()
        else None
    )


def trained(method: Tracker, topic: Topic, inputs: Inputs) -> Tracker:
    tracker = method.fresh()
    stream = inputs.stream
    tracker.train(
        Training(stream[topic.on_topic].apart(), stream[topic.off_topic].apart(), inputs.background, inputs.archive)
    )
    return tracker
