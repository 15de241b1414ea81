"""Tracking as stories arrive: topics that wait for their seeds, start, learn from feedback and are retired."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tdtlab import contract
from tdtlab.arrays import Bools, Floats
from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError, unknown
from tdtlab.interfaces import Tracker, Training
from tdtlab.live.engine import Engine
from tdtlab.live.seeds import Seed
from tdtlab.text.block import Block
from tdtlab.text.keywords import heaviest, shared_terms

OFF_TOPIC = 1000
_WARM_UP = (10, 25, 50, 100, 200, 400)
"""With no background, a topic seeded from outside the stream is trained again after this many stories."""
_EXPLAINED_TERMS = 5


class Scored(NamedTuple):
    """One topic's answers for a piece's stories from `first` on."""

    topic: str
    first: int
    scores: Floats
    accepted: Bools
    terms: dict[int, str]


@dataclass
class Topic:
    seeds: dict[str, Block | None] = field(default_factory=dict)
    """By story id. None waits for its story."""
    outside: dict[str, Story] = field(default_factory=dict)
    rejected: dict[str, Block] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)
    tracker: Tracker | None = None
    retired: bool = False
    accepted: list[int] = field(default_factory=list)
    """The numbers of its recent matches, which must not be trained on as off-topic."""

    @property
    def waiting(self) -> list[str]:
        return [id for id, block in self.seeds.items() if block is None]


class Following(Engine):
    def __init__(self, method: Tracker, background: Corpus | None) -> None:
        super().__init__(method, background)
        self.topics: dict[str, Topic] = {}
        self._recent: list[Block] = []
        self._wanted: dict[str, list[str]] = {}
        self._counted: set[str] = set()

    def knows(self, seed: Seed) -> bool:
        topic = self.topics.get(seed.topic)
        return bool(topic and (seed.id in topic.seeds or seed.id in topic.outside or seed.id in topic.dropped))

    def add_seeds(self, seeds: Sequence[Seed], earlier: Callable[[str], Story | None]) -> None:
        """`earlier` finds a story that has already arrived. A new seed also brings a retired topic back."""
        changed = {}
        for seed in seeds:
            changed[seed.topic] = topic = self.topics.setdefault(seed.topic, Topic())
            topic.retired = False
            topic.rejected.pop(seed.id, None)
            if story := earlier(seed.id):
                topic.seeds[seed.id] = self._aside([story])
            elif seed.whole:
                topic.outside[seed.id] = seed.story
                if seed.id not in self._counted:
                    self._counted.add(seed.id)
                    self.reader.count_in(Corpus("seeds", [seed.story]))
            else:
                topic.seeds[seed.id] = None
                self._wanted.setdefault(seed.id, []).append(seed.topic)
        for topic in changed.values():
            self._train(topic)

    def retire(self, names: Iterable[str]) -> None:
        for name in names:
            topic = self.topic(name)
            topic.retired, topic.tracker = True, None

    def drop_seeds(self, ids: Iterable[str]) -> None:
        for id in ids:
            holders = [
                topic
                for topic in self.topics.values()
                if id in topic.seeds or id in topic.outside or id in topic.dropped
            ]
            if not holders:
                raise InputError(
                    unknown(
                        "seed", id, [each for topic in self.topics.values() for each in (*topic.seeds, *topic.outside)]
                    )
                )
            for topic in holders:
                if self._drop(topic, id):
                    self._train(topic)

    def reject(self, name: str, stories: Sequence[Story]) -> None:
        topic = self.topic(name)
        for story in stories:
            topic.rejected[story.id] = self._aside([story])
        if [story for story in stories if self._drop(topic, story.id)] or self.method.learns_from_off_topic:
            self._train(topic)

    def topic(self, name: str) -> Topic:
        if name not in self.topics:
            raise InputError(unknown("topic", name, self.topics))
        return self.topics[name]

    def process(self, corpus: Corpus, explain: bool = False) -> list[Scored]:
        """The answers of each topic that is being tracked, in the order of the topics."""
        found: dict[str, list[Scored]] = {name: [] for name in self.topics}
        warming = [topic for topic in self.topics.values() if topic.outside and self.reader.background is None]
        done = self.reader.stories_read
        if not done and corpus.dated:  # seeds from outside count as being of the stream's first moment
            self.latest = corpus.stories[0].time
            for topic in self.topics.values():
                self._train(topic)
        cuts = [size - done for size in _WARM_UP if warming and done < size <= done + len(corpus)]
        for start, end in zip([0, *cuts], [*cuts, len(corpus)], strict=True):
            piece = corpus.take(range(start, end)) if cuts else corpus
            if start < end:
                for scored in self._process(piece, explain):
                    found[scored.topic].append(scored._replace(first=start + scored.first))
            if start < end and end in cuts:
                for topic in warming:
                    self._train(topic)
        return [scored for own in found.values() for scored in own]

    def _process(self, corpus: Corpus, explain: bool) -> list[Scored]:
        stories, starts = self.read(corpus), {}
        for row, story in enumerate(corpus.stories if self._wanted else ()):
            for name in self._wanted.pop(story.id, ()):
                if story.id in (topic := self.topics[name]).seeds:
                    topic.seeds[story.id] = Block(stories[row : row + 1].detached())
                    starts[name] = row + 1
        found = []
        for name, topic in self.topics.items():
            start = starts[name] if name in starts and not topic.waiting else 0
            if start and topic.tracker:  # it was being tracked while a new seed was awaited
                found.append(self._score(name, stories[:start], 0, explain))
            if start:
                self._train(topic, stories[:start])
            if topic.tracker and start < len(stories):
                found.append(self._score(name, stories[start:] if start else stories, start, explain))
        self._recent.append(stories)
        spare = sum(map(len, self._recent)) - OFF_TOPIC
        while len(self._recent[0]) <= spare:
            spare -= len(self._recent.pop(0))
        return found

    def _score(self, name: str, stories: Block, first: int, explain: bool) -> Scored:
        topic = self.topics[name]
        assert topic.tracker
        before = copy.deepcopy(topic.tracker) if explain else None
        scores, accepted = contract.track(topic.tracker, stories)
        if accepted.any():
            topic.accepted = [*topic.accepted, *stories.numbers[accepted].tolist()][-OFF_TOPIC:]
        terms, done = {}, 0
        for row in np.flatnonzero(accepted).tolist() if before else ():
            assert before
            contract.raw_scores(before, stories[done:row])  # a tracker that adapts must be asked as it then was
            story, done = stories[row : row + 1], row
            weighed = before.explain(story) or shared_terms(story, self.on_topic(topic))
            terms[row] = ", ".join(word for word, _ in heaviest(story, *weighed, _EXPLAINED_TERMS))
        return Scored(name, first, scores, accepted, terms)

    def on_topic(self, topic: Topic) -> Block:
        outside = [self._aside(list(topic.outside.values()))] if topic.outside else []
        return Block.join([*outside, *sorted(filter(None, topic.seeds.values()), key=lambda block: block.numbers[0])])

    def _train(self, topic: Topic, unrecorded: Block | None = None) -> None:
        """Off-topic training stories are the latest that are not seeds or matches, and those that were rejected."""
        if topic.retired or topic.waiting:
            return
        if not topic.seeds and not topic.outside:
            topic.tracker = None
            return
        on_topic, background = self.on_topic(topic), self.reader.background
        earlier = [*self._recent, *filter(None, [unrecorded])]
        if unrecorded and len(unrecorded) >= OFF_TOPIC + len(topic.seeds):
            earlier = [unrecorded]
        own = [block.numbers[0] for block in topic.seeds.values() if block]
        recent = Block.join([_last(block, OFF_TOPIC) for block in earlier] or [on_topic[:0]])
        recent = _last(recent, OFF_TOPIC)
        off_topic = [recent[~np.isin(recent.numbers, own + topic.accepted)], *topic.rejected.values()]
        if not earlier and background:
            off_topic.insert(
                0, self._aside([Story(each.id, each.text, each.title) for each in _last(background, OFF_TOPIC)])
            )
        topic.tracker = self.method.fresh()
        topic.tracker.train(Training(on_topic, Block.join(off_topic), background, background))

    def _aside(self, stories: Sequence[Story]) -> Block:
        return self.reader.read_aside(
            Corpus("seeds", [story._replace(time=self.latest) for story in stories]), with_context=True
        )

    def _drop(self, topic: Topic, id: str) -> bool:
        held = id in topic.seeds or id in topic.outside
        topic.seeds.pop(id, None)
        topic.outside.pop(id, None)
        topic.dropped.add(id)
        return held


def _last(stories: Block, count: int) -> Block:
    return stories[len(stories) - count :] if len(stories) > count else stories
