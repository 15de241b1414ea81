"""Tracking as stories arrive: topics that wait for their seeds, start, learn from feedback and are retired."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats
from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError, unknown
from tdtlab.interfaces import Tracker, Training
from tdtlab.news.engine import Engine
from tdtlab.news.time.clock import Time
from tdtlab.news.tracking.history import History, Opening, Past, Recent
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit, Example, Topic
from tdtlab.plugins import calls
from tdtlab.plugins.driving import explains, terms_behind, trained
from tdtlab.text.block import Block

_WARM_UP = (10, 25, 50, 100, 200, 400)
"""With no background, a topic seeded from outside the stream is trained again after this many stories."""
_EXPLAINED_TERMS = 5


class TopicScores(NamedTuple):
    """One topic's answers for a piece's stories from `first` on."""

    topic: str
    first: int
    scores: Floats
    accepted: Bools
    terms: dict[int, str]


class TrackingEngine(Engine):
    """Topics share the stream's analysis, and nothing else: no topic's answers depend on which others there are."""

    def __init__(self, method: Tracker, background: Corpus | None) -> None:
        super().__init__(method, background)
        self.topics: dict[str, Topic] = {}
        self._opening, self._recent = Opening(), Recent()
        self._wanted: dict[str, list[str]] = {}
        """For each awaited id, the topics that have asked for it."""

    def topic(self, name: str) -> Topic:
        if name not in self.topics:
            raise InputError(unknown("topic", name, self.topics))
        return self.topics[name]

    def edit(self, edit: Edit, past: Past) -> None:
        """Change the topics, and train those that changed. A new seed also brings a retired topic back."""
        history = self._history(past)
        before = {name: (dict(topic.examples), set(topic.rejected)) for name, topic in self.topics.items()}
        for seed in edit.seeds:
            self._add_seed(seed, history)
        for name, id in edit.replaced:
            del self.topics[name].examples[id]
        for name, id in edit.unnamed:
            self.topics[name].awaited[id] = False
        for name, id, number in edit.rejected:
            topic = self.topics[name]
            topic.examples.pop(number, None)
            topic.dropped.add(id)
            topic.rejected[number] = history.story(number)
        for id in edit.dropped:
            self._drop_seed(id)
        for name in edit.retired:
            self.topic(name).retired, self.topic(name).tracker = True, None

        if self.reader.stories_read:  # or else topics are trained when the stream begins
            for name, topic in self.topics.items():
                self._train_if_changed(topic, *before.get(name, ({}, set())), history)

    def _train_if_changed(
        self, topic: Topic, examples: dict[int | str, Example], rejected: set[int], history: History
    ) -> None:
        """`examples` and `rejected` are the topic's before an edit."""
        kept = sum(key in topic.examples and topic.examples[key].story is old.story for key, old in examples.items())
        if not kept:
            topic.off_topic = None
        refused = topic.rejected.keys() - rejected
        mistakes = sorted(number for number in refused.intersection(topic.matches) if number >= topic.learning_since)
        same_seeds = kept == len(examples) == len(topic.examples)
        if not topic.tracker or not same_seeds or mistakes or (refused and self.method.learns_from_off_topic):
            self._train(topic, history, mistakes, seeds_kept=kept == len(examples))

    def _add_seed(self, seed: Seed, history: History) -> None:
        topic = self.topics.setdefault(seed.topic, Topic(seed.topic))
        topic.retired = False
        if seed.whole:
            old = topic.examples.get(seed.id)
            if old and old.seed.story == seed.story:  # it is now called keywords, or no longer
                topic.examples[seed.id] = old._replace(seed=seed)
            else:
                topic.examples[seed.id] = self._outside(seed, self.reader.stories_read - 1, self.latest)
        elif seed.number is None:
            topic.awaited[seed.id] = True
            self._wanted.setdefault(seed.id, []).append(seed.topic)
        elif seed.number not in topic.examples:
            topic.rejected.pop(seed.number, None)
            topic.examples[seed.number] = Example(seed, history.story(seed.number))

    def _drop_seed(self, id: str) -> None:
        holders = [topic for topic in self.topics.values() if id in topic.seed_ids or id in topic.dropped]
        if not holders:
            raise InputError(unknown("seed", id, [each for topic in self.topics.values() for each in topic.seed_ids]))
        for topic in holders:
            topic.drop(id)

    def process(self, corpus: Corpus, past: Past, explain: bool = False) -> list[TopicScores]:
        """The answers of each topic that is being tracked, in the order of the topics."""
        found: dict[str, list[TopicScores]] = {name: [] for name in self.topics}
        cuts = self._cuts(corpus)
        for start, end in pairwise(cuts):
            piece = corpus.take(range(start, end)) if len(cuts) > 2 else corpus
            if self.reader.stories_read < 2:  # the first story alone, perhaps misdated, must not date the seeds
                self.advance_clock(piece.stories[0].time)
                self._start_afresh(past, self.latest)
            for scored in self._process(piece, past, explain):
                found[scored.topic].append(scored._replace(first=start + scored.first))
            if self.reader.stories_read in _WARM_UP and self.reader.background is None:
                self._start_afresh(past)
        return [scored for own in found.values() for scored in own]

    def _cuts(self, corpus: Corpus) -> list[int]:
        """Where to stop for training that reads stories again, which must not see the statistics of later ones."""
        done, cuts = self.reader.stories_read, {0, len(corpus)}
        if done < _WARM_UP[-1] and any(topic.outside for topic in self.topics.values()):
            cuts |= {size - done for size in (1, *_WARM_UP) if done < size < done + len(corpus)}
        for row, story in enumerate(corpus.stories if self._wanted else ()):
            topics = (self.topics[name] for name in self._wanted.get(story.id, ()))
            if any(topic.off_topic is not None or topic.matches or not topic.awaited.get(story.id) for topic in topics):
                cuts.add(row + 1)
        return sorted(cuts)

    def _start_afresh(self, past: Past, time: Time = None) -> None:
        """Read the seeds from outside the stream again, and train their topics as if nothing had been learned.

        The first statistics say little about which words are rare, and what was learned by them misleads.
        With a `time`, the seeds are dated by it.
        """
        history = self._history(past)
        for topic in self.topics.values():
            for seed in topic.outside:
                old = topic.examples[seed.id]
                topic.examples[seed.id] = self._outside(seed, int(old.story.numbers[0]), time or old.time)
            if topic.outside:
                topic.learning_since = self.reader.stories_read
                topic.off_topic = topic.off_topic if self.reader.stories_read < _WARM_UP[0] else None
                self._train(topic, history, seeds_kept=False)

    def _process(self, corpus: Corpus, past: Past, explain: bool) -> list[TopicScores]:
        stories, starts = self.read(corpus), {}
        self._opening.add(stories)
        for row, story in enumerate(corpus.stories if self._wanted else ()):
            for name in self._wanted.pop(story.id, ()):
                if self.topics[name].awaited.pop(story.id, None) is not None:
                    number = int(stories.numbers[row])
                    seed = Seed(name, story.id, number=number)
                    self.topics[name].examples[number] = Example(seed, stories[row : row + 1].copy())
                    starts[name] = row + 1
        found = []
        for name, topic in self.topics.items():
            start = starts.get(name, 0)
            if start and topic.tracker:  # it was being tracked while a new seed was awaited
                found.append(self._score(name, stories[:start], 0, explain))
            if start and (topic.tracker or not topic.waiting):
                self._train(topic, self._history(past, stories[:start]))
            if topic.tracker and start < len(stories):
                found.append(self._score(name, stories[start:] if start else stories, start, explain))
        self._recent.add(stories)
        return found

    def _score(self, name: str, stories: Block, first: int, explain: bool) -> TopicScores:
        topic = self.topics[name]
        assert topic.tracker
        before = copy.deepcopy(topic.tracker) if explain and explains(topic.tracker) else None
        scores, accepted = calls.run_tracker(topic.tracker, stories)
        if accepted.any():
            topic.add_matches(stories.numbers[accepted].tolist())
        rows = np.flatnonzero(accepted).tolist() if explain else []
        words = terms_behind(before, stories, rows, topic.on_topic, _EXPLAINED_TERMS) if rows else ()
        terms = {row: ", ".join(word for word, _ in own) for row, own in zip(rows, words, strict=True)}
        return TopicScores(name, first, scores, accepted, terms)

    def _train(self, topic: Topic, history: History, mistakes: Sequence[int] = (), *, seeds_kept: bool = True) -> None:
        """Give the topic a new tracker, which differs from the last only by its seeds and rejections.

        It is set against the same off-topic stories, and it keeps or learns again what the stream had taught.
        `mistakes` are the matches that have just been rejected.
        """
        earlier, topic.tracker = topic.tracker, None
        if topic.retired or not topic.examples or (topic.waiting and not earlier):
            return
        if topic.off_topic is None:
            topic.off_topic = np.setdiff1d(history.latest_numbers, topic.matches).astype(np.int32)
        judged = [*(key for key in topic.examples if isinstance(key, int)), *topic.rejected]
        on_topic, background = topic.on_topic, self.reader.background
        unjudged = history.stories(np.setdiff1d(topic.off_topic, judged))
        off_topic = Block.join([on_topic[:0], *unjudged, *topic.rejected.values()])
        topic.tracker = trained(self.method, Training(on_topic, off_topic, background, background, topic.name))

        rejected = Block.join([on_topic[:0], *(topic.rejected[number] for number in mistakes)])
        if not (earlier and seeds_kept and topic.tracker.take_over(earlier, rejected)):
            matches = np.setdiff1d(topic.matches, judged)
            for stories in history.stories(matches[matches >= topic.learning_since]):
                calls.raw_scores(topic.tracker, stories)

    def _history(self, past: Past, newer: Block | None = None) -> History:
        return History(self._opening, self._recent.up_to(newer), past, self.reader, self.latest)

    def _outside(self, seed: Seed, number: int, time: Time) -> Example:
        return Example(seed, self.reader.read_outside(seed.story._replace(time=time), number), time)
