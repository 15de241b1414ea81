"""Examples for the tracker's network: stories that it weighed while it followed topics as users would give them."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import rows_of
from tdtlab.corpus.model import Corpus, Story
from tdtlab.defaults.event_examples import labels_of
from tdtlab.interfaces import Block, Bools, Floats, Ints, Training
from tdtlab.plugins.driving import new_reader, trained
from tdtlab.text.key_terms import key_terms
from tdtlab.trackers.evidence.stories import HEADLINE_TERMS, Emphasised
from tdtlab.trackers.evidence.tracker import Evidence

_SUBJECT_SHARE, _SUBJECT_WEIGHT = 0.35, 3
"""A subject needs the weight, to stand against the many look-alikes that each small topic brings."""
_NARROW_SEEDS_SHARE = 0.3
_OPENING_STORIES = 40
_USUAL_ODDS, _BALANCE = 20, 0.6
_TARGETS, _EASY, _HARD = 30, 40, 60
"""About how many stories of each kind are kept from one topic."""


class Episode(NamedTuple):
    """A topic to follow."""

    seeds: Ints
    targets: Ints
    unsure: Ints
    """Stories that are neither targets nor off the topic."""
    keywords: str


class Examples(NamedTuple):
    evidence: Floats
    targets: Bools
    weights: Floats


class TrackedStream:
    """An analysed stream, from which topics are drawn."""

    def __init__(self, corpus: Corpus, tracker: Evidence) -> None:
        self.corpus, self._reader, self._salience = corpus, new_reader(tracker, None), tracker.salience
        self._stories = self._reader.read(corpus)
        self.topics = [rows for rows in corpus.topic_rows.values() if len(rows) >= 6]

    def examples(self, tracker: Evidence, random: np.random.Generator) -> Examples | None:
        """Follow a topic that is drawn at random, and keep some of the stories."""
        episode = self._subject(random) if random.random() < _SUBJECT_SHARE else self._labelled_topic(random)
        if episode is None:
            return None
        start = int(episode.seeds[-1]) + 1
        scores, evidence = trained(tracker, self._training(episode, random)).examine(self._stories[start:])
        later = np.arange(start, len(self._stories))
        targets = np.isin(later, episode.targets)
        others = ~targets & ~np.isin(later, episode.unsure)
        if not others.any():
            return None
        hardness = others * (scores / (scores + (1 - scores) / math.e) + 1e-9)
        chances = targets * _TARGETS / targets.sum() + others * _EASY / others.sum() + _HARD * hardness / hardness.sum()
        kept = (random.random(len(later)) < chances) & (scores > 0)
        # Each topic counts the same. Its odds are drawn toward the usual ones, so that one threshold suits all sizes.
        other_weight = float((_USUAL_ODDS * targets.sum() / others.sum()) ** _BALANCE)
        target_weight = 1
        if len(episode.unsure):  # a subject's size is plain from its word, and should not be discounted
            target_weight, other_weight = _SUBJECT_WEIGHT, _SUBJECT_WEIGHT * min(1, other_weight)
        weights = np.where(targets[kept], target_weight, other_weight) / np.minimum(chances[kept], 1) / targets.sum()
        return Examples(evidence[kept], targets[kept], weights)

    def _labelled_topic(self, random: np.random.Generator) -> Episode:
        sizes = np.array([len(rows) for rows in self.topics]) ** 0.7
        rows = self.topics[random.choice(len(sizes), p=sizes / sizes.sum())]
        count = min(int(random.choice([1, 1, 1, 2, 3, 4, 4, 8, 16, 40])), len(rows) - 2)
        first = min(int(random.choice([0, 0, 3, 10])), len(rows) - 2 - count)
        named = self._stories.has_text and random.random() < 0.15
        keywords = " ".join(key_terms(self._stories[rows[:20]], int(random.integers(2, 6)))) if named else ""
        return Episode(rows[first : first + count], rows, rows[:0], keywords)

    def _subject(self, random: np.random.Generator) -> Episode | None:
        """All the stories that lead with some word, as a big story does. Most have seeds on several topics."""
        terms, chances, leading = self._subjects
        if not len(terms):
            return None
        term = int(random.choice(terms, p=chances))
        rows = rows_of(self._stories.indptr)
        holds = self._stories.terms == term
        targets = rows[holds & leading]
        count = min(int(random.choice([2, 3, 3, 4, 8, 16, 32])), len(targets) - 4)
        first = random.integers(max(1, len(targets) // 3 - count))
        seeds = targets[first : first + count]
        if random.random() > _NARROW_SEEDS_SHARE and len(set(self._labels[seeds])) < max(2, min(4, count * 0.7)):
            return None
        return Episode(seeds, targets, rows[holds], self._stories.words([term])[0] if random.random() < 0.3 else "")

    @cached_property
    def _labels(self) -> Ints:
        return labels_of(self.corpus)

    @cached_property
    def _subjects(self) -> tuple[Ints, Floats, Bools]:
        """The terms that stories often lead with, the chance of drawing each, and the entries that so lead."""
        stories = self._stories
        (_, emphasis, _), _ = stories.shared(Emphasised(self._salience))
        ranks = np.arange(len(stories.terms)) - np.repeat(stories.indptr[:-1], np.diff(stories.indptr))
        leading = (ranks < HEADLINE_TERMS) & (emphasis.prominence > 0.75) & stories.has_text
        counts = np.bincount(stories.terms, leading)
        terms = np.flatnonzero((counts >= 12) & (counts > 0.15 * np.bincount(stories.terms)))
        terms = terms[[not word[0].isdigit() for word in stories.words(terms)]] if len(terms) else terms
        return terms, counts[terms] / counts[terms].sum(), leading

    def _training(self, episode: Episode, random: np.random.Generator) -> Training:
        """An experiment knows which earlier stories are off the topic, and `track` only which are not seeds."""
        last = int(episode.seeds[-1])
        known = episode.targets if random.random() < 0.5 else episode.seeds
        off_topic = self._stories[np.setdiff1d(np.arange(last), known)]
        on_topic = self._stories[episode.seeds]
        if episode.keywords:
            keywords = self._outside(Story("keywords", episode.keywords), last)
            on_topic = Block.join([keywords, on_topic]) if len(on_topic) > 1 else keywords
        elif self._stories.has_text and random.random() < 0.1:
            on_topic = Block.join([self._outside(self.corpus.stories[row], last) for row in episode.seeds])
        return Training(on_topic, off_topic)

    def _outside(self, story: Story, number: int) -> Block:
        """A seed that is given as text when the stream has come to `number`."""
        return self._reader.read_outside(story._replace(time=self.corpus.stories[number].time), number)


class YoungStream(TrackedStream):
    """A stream that opens with a topic's only seed, so that there is little to compare it with."""

    def __init__(self, corpus: Corpus, tracker: Evidence) -> None:
        super().__init__(corpus, tracker)
        self.topics = [rows for rows in corpus.topic_rows.values() if len(rows) >= 2 and rows[0] < _OPENING_STORIES]

    def _labelled_topic(self, random: np.random.Generator) -> Episode:
        earliness = np.array([1 / (1 + rows[0]) for rows in self.topics])
        rows = self.topics[random.choice(len(earliness), p=earliness / earliness.sum())]
        return Episode(rows[:1], rows, rows[:0], "")
