"""Tracking as stories arrive: topics that wait for their seeds, start, learn from feedback and are retired."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from operator import call
from typing import Any

import numpy as np

from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError, unknown
from tdtlab.interfaces import Tracker, Training
from tdtlab.news.engine import Engine
from tdtlab.news.state.store import Store, StoryLookup
from tdtlab.news.time.clock import Time
from tdtlab.news.tracking.answers import TopicAnswers
from tdtlab.news.tracking.history import History, Opening, Recent
from tdtlab.news.tracking.queries import keyword_story, query_of
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit, Example, Topic
from tdtlab.plugins import calls
from tdtlab.plugins.driving import answered, trained
from tdtlab.plugins.keywords import KeywordTracker
from tdtlab.text.block import Block
from tdtlab.text.key_terms import heaviest, shared_terms
from tdtlab.text.queries.query import Query
from tdtlab.threads import STORIES_WORTH_THREADS, side_by_side

_WARM_UP = (10, 25, 50, 100, 200, 400)
"""With no background, a topic seeded from outside the stream is trained again after this many stories."""
_EXPLAINED_TERMS, _SHARED_TERMS = 5, 4


class TrackingEngine(Engine):
    """Topics share the stream's analysis, and nothing else: no topic's answers depend on which others there are."""

    task = "track"
    no_answer = TopicAnswers(0, 1).stored()[0]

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

    def edit(self, change: dict[str, Any], lookup: StoryLookup) -> None:
        """Apply a logged `Edit`, and train the topics that changed. A new seed also brings a retired topic back."""
        edit = Edit(**change)
        history = self._history(lookup)
        before = {name: (dict(topic.examples), set(topic.rejected)) for name, topic in self.topics.items()}
        for seed in edit.seeds:
            self._add_seed(Seed(*seed), history)  # the log has seeds as lists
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
                examples, rejected = before.get(name, ({}, set()))
                if not (edit.is_feedback and _learns_labels(topic, examples, rejected)):
                    self._train_if_changed(topic, examples, rejected, history)

    def _train_if_changed(
        self, topic: Topic, examples: dict[int | str, Example], rejected: set[int], history: History
    ) -> None:
        """Train a topic if an edit calls for it. `examples` and `rejected` are those that it had before."""
        kept = sum(key in topic.examples and topic.examples[key].story is old.story for key, old in examples.items())
        if not kept:
            topic.off_topic = None
        newly_rejected = topic.rejected.keys() - rejected
        mistakes = sorted(
            number for number in newly_rejected.intersection(topic.matches) if number >= topic.learning_since
        )
        same_seeds = kept == len(examples) == len(topic.examples) and topic.query == query_of(
            topic.keywords, self.method
        )
        learns_rejections = self.method.learns_from_off_topic or topic.query
        if not topic.tracker or not same_seeds or mistakes or (newly_rejected and learns_rejections):
            self._train(topic, history, mistakes, seeds_kept=kept == len(examples))

    def _add_seed(self, seed: Seed, history: History) -> None:
        topic = self.topics.setdefault(seed.topic, Topic(seed.topic))
        topic.retired = False
        if seed.has_text:
            old = topic.examples.get(seed.id)
            if old and old.seed.story == seed.story:  # it is now called keywords, or no longer
                topic.examples[seed.id] = old._replace(seed=seed)
            else:
                topic.examples[seed.id] = self._external_example(seed, self.reader.stories_read - 1, self.latest)
        elif seed.number is None:
            topic.awaited[seed.id] = True
            self._wanted.setdefault(seed.id, []).append(seed.topic)
        elif seed.number not in topic.examples:
            topic.rejected.pop(seed.number, None)
            topic.examples[seed.number] = Example(seed, history.story(seed.number))

    def _drop_seed(self, id: str) -> None:
        holders = [topic for topic in self.topics.values() if id in topic.seed_ids or id in topic.dropped]
        if not holders:
            raise InputError(unknown("seed", id, [known for topic in self.topics.values() for known in topic.seed_ids]))
        for topic in holders:
            topic.drop(id)

    def answer(self, corpus: Corpus, lookup: StoryLookup, explain: bool) -> TopicAnswers:
        answers = TopicAnswers(len(self.topics), len(corpus))
        cuts = self._cuts(corpus)
        for start, end in pairwise(cuts):
            piece = corpus.take(range(start, end)) if len(cuts) > 2 else corpus
            if self.reader.stories_read < 2:  # the first story alone, perhaps misdated, must not date the seeds
                self._advance_clock(piece.stories[0].time)
                self._retrain_external(lookup, self.latest)
            offset = start
            for stories in self._blocks(piece):
                self._answer_block(stories, offset, answers, lookup, explain)
                offset += len(stories)
            if self.reader.stories_read in _WARM_UP and self.reader.background is None:
                self._retrain_external(lookup)
        return answers

    def replay(self, stories: Sequence[Story], stored: Sequence[bytes], lookup: StoryLookup) -> None:
        self.answer(Corpus("state", stories), lookup, explain=False)

    def log(self, store: Store, stories: Sequence[Story], answers: TopicAnswers) -> list[bytes]:
        stored = answers.stored()
        store.log_stories(stories, stored)
        return stored

    def from_stored(self, stored: Sequence[bytes]) -> TopicAnswers:
        return TopicAnswers.from_stored(len(self.topics), stored)

    def reason_for(self, corpus: Corpus, name: str) -> str:
        """Say why one story is a sure hit, or else list the heaviest terms that it shares with a topic's examples."""
        story, topic = self.reader.read_uncounted(corpus), self.topics[name]
        if topic.query and (reason := topic.query.reason(story)):
            return reason
        if not topic.examples:
            return ""
        on_topic = topic.tracker.on_topic if isinstance(topic.tracker, KeywordTracker) else topic.on_topic
        return ", ".join(word for word, _ in heaviest(story, *shared_terms(story, on_topic), _SHARED_TERMS))

    def _cuts(self, corpus: Corpus) -> list[int]:
        """Find where to stop for training that reads stories again, which must not see the statistics of later ones."""
        done, cuts = self.reader.stories_read, {0, len(corpus)}
        if done < _WARM_UP[-1] and any(topic.external_seeds for topic in self.topics.values()):
            cuts |= {size - done for size in (1, *_WARM_UP) if done < size < done + len(corpus)}
        for row, story in enumerate(corpus.stories if self._wanted else ()):
            topics = (self.topics[name] for name in self._wanted.get(story.id, ()))
            if any(topic.may_have_run or not topic.awaited.get(story.id) for topic in topics):
                cuts.add(row + 1)
        return sorted(cuts)

    def _retrain_external(self, lookup: StoryLookup, time: Time = None) -> None:
        """Read the seeds from outside the stream again, and train their topics as if nothing had been learned.

        The first statistics say little about which words are rare, and what was learned by them misleads.
        With a `time`, the seeds are dated by it.
        """
        history = self._history(lookup)
        for topic in self.topics.values():
            for seed in topic.external_seeds:
                old = topic.examples[seed.id]
                topic.examples[seed.id] = self._external_example(seed, int(old.story.numbers[0]), time or old.time)
            if topic.external_seeds:
                topic.learning_since = self.reader.stories_read
                topic.off_topic = topic.off_topic if self.reader.stories_read < _WARM_UP[0] else None
                self._train(topic, history, seeds_kept=False)

    def _answer_block(
        self, stories: Block, offset: int, answers: TopicAnswers, lookup: StoryLookup, explain: bool
    ) -> None:
        """Take in the seeds that arrive, and fill in the answers from the story `offset` on."""
        starts = {}
        self._opening.add(stories)
        for row, id in enumerate(stories.ids if self._wanted else ()):
            for name in self._wanted.pop(id, ()):
                if self.topics[name].awaited.pop(id, None) is not None:
                    number = int(stories.numbers[row])
                    seed = Seed(name, id, number=number)
                    self.topics[name].examples[number] = Example(seed, stories[row : row + 1].copy())
                    starts[name] = row + 1
        jobs = []
        for number, topic in enumerate(self.topics.values()):
            start = starts.get(topic.name, 0)
            if start and topic.tracker:  # it was being tracked while a new seed was awaited
                _score(topic, stories[:start], answers, number, offset, explain)
            if start and topic.is_ready:
                self._train(topic, self._history(lookup, stories[:start]))
            if topic.tracker and start < len(stories):
                job = partial(
                    _score, topic, stories[start:] if start else stories, answers, number, offset + start, explain
                )
                # Explanations and the search for keywords write to what the topics share.
                if self._runs_in_threads and len(stories) >= STORIES_WORTH_THREADS and not (explain or topic.query):
                    jobs.append(job)
                else:
                    job()
        list(side_by_side(call, jobs))
        self._recent.add(stories)

    def _train(self, topic: Topic, history: History, mistakes: Sequence[int] = (), *, seeds_kept: bool = True) -> None:
        """Give the topic a new tracker, which differs from the last only by its seeds and rejections.

        It is trained against the same off-topic stories, and it keeps or learns again what the stream had taught.
        `mistakes` are the matches that have just been rejected.
        """
        if not topic.is_ready:
            topic.tracker = None
            return
        if topic.off_topic is None:
            topic.off_topic = np.setdiff1d(history.latest_numbers, topic.matches).astype(np.int32)
        earlier = topic.tracker.tracker if isinstance(topic.tracker, KeywordTracker) else topic.tracker
        unjudged = history.stories(np.setdiff1d(topic.off_topic, topic.judged))
        if query := query_of(topic.keywords, self.method):
            topic.tracker, same_hits = self._keyword_tracker(topic, query, unjudged, history)
            tracker, seeds_kept = topic.tracker.tracker, seeds_kept and same_hits
        else:
            topic.tracker = tracker = trained(self.method, self._training(topic, unjudged))

        rejected = Block.join([topic.on_topic[:0], *(topic.rejected[number] for number in mistakes)])
        if not (earlier and seeds_kept and tracker.take_over(earlier, rejected)):
            matches = np.setdiff1d(topic.matches, topic.judged)
            for stories in history.stories(matches[matches >= topic.learning_since]):
                calls.raw_scores(tracker, stories)

    def _training(self, topic: Topic, unjudged: Sequence[Block]) -> Training:
        on_topic, background = topic.on_topic, self.reader.background
        off_topic = Block.join([on_topic[:0], *unjudged, *topic.rejected.values()])
        rejected = Block.join(list(topic.rejected.values())) if topic.rejected else None
        return Training(on_topic, off_topic, background, background, topic.name, rejected=rejected)

    def _keyword_tracker(
        self, topic: Topic, query: Query, unjudged: Sequence[Block], history: History
    ) -> tuple[KeywordTracker, bool]:
        """Train a topic that has keywords. Also return whether it still has all the sure hits that it learned from."""
        if isinstance(topic.tracker, KeywordTracker) and topic.query == query:
            tracker, same_hits = topic.tracker, not topic.tracker.forget(topic.judged)
        else:  # the matches so far were not this query's
            earlier = history.recent_but(topic.judged) or topic.on_topic[:0]
            tracker, same_hits = KeywordTracker(self.method, query, earlier), False
            topic.learning_since = history.size
        tracker.train(self._training(topic, list(map(tracker.unrelated, unjudged))))
        return tracker, same_hits

    def _history(self, lookup: StoryLookup, newer: Block | None = None) -> History:
        return History(self._opening, self._recent.up_to(newer), lookup, self.reader, self.latest)

    def _external_example(self, seed: Seed, number: int, time: Time) -> Example:
        story = keyword_story(seed, self.method) if seed.keywords else seed.story
        return Example(seed, self.reader.read_outside(story._replace(time=time), number), time)


def _learns_labels(topic: Topic, examples: dict[int | str, Example], rejected: set[int]) -> bool:
    """Tell a topic's tracker of the stories that it had no label for, and return whether that was enough.

    A verdict that is taken back cannot be unlearned, so it calls for training again.
    """
    tracker = topic.tracker
    if not isinstance(tracker, Tracker) or examples.keys() - topic.examples.keys() or rejected - topic.rejected.keys():
        return False
    labelled = [(example.story, True) for key, example in topic.examples.items() if key not in examples]
    labelled += [(story, False) for number, story in topic.rejected.items() if number not in rejected]
    return all(tracker.learn(*each) for each in sorted(labelled, key=lambda each: each[0].numbers[0]))


def _score(topic: Topic, stories: Block, answers: TopicAnswers, number: int, first: int, explain: bool) -> None:
    """Run a topic's tracker, and fill in the answers of topic `number` from the story `first` on."""
    assert topic.tracker
    terms = _EXPLAINED_TERMS if explain else 0
    if isinstance(topic.tracker, KeywordTracker):
        scores, accepted, reasons = topic.tracker.run(stories, terms)
        topic.learning_since = max(topic.learning_since, topic.tracker.learning_since)
    elif explain:
        scores, accepted, reasons = answered(topic.tracker, stories, topic.on_topic, terms)
    else:
        (scores, accepted), reasons = calls.run_tracker(topic.tracker, stories), {}
    cells = number, slice(first, first + len(stories))
    answers.scores[cells], answers.accepted[cells] = scores, accepted
    if accepted.any():
        topic.add_matches(stories.numbers[accepted].tolist())
    for row, reason in reasons.items():
        answers.terms[first + row][topic.name] = reason
