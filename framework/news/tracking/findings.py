"""The matches and near misses of topics, gathered from a run's answers or from a state's."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from tdtlab.arrays import Bools
from tdtlab.interfaces import Tracker
from tdtlab.news.archive import StateArchive
from tdtlab.news.tracking.answers import TopicAnswers
from tdtlab.news.tracking.definitions import Definition, definitions_after
from tdtlab.plugins.keywords import score_limit

TRIAL = np.dtype([("row", np.int32), ("topic", np.int32), ("score", float), ("accepted", bool)])
NEAR_MISSES = 30
_READ_AT_ONCE = 2048


class Findings:
    """Trials, whose rows are the stories' numbers. A story that was rejected for a topic is in none of them."""

    def __init__(self, topics: Sequence[Definition], tracker: Tracker | None, fresh: Bools | None = None) -> None:
        """The `fresh` stories have near misses of their own, or those of long ago would crowd them out."""
        self.topics, self.tracker, self._fresh = topics, tracker, fresh
        self.terms: dict[int, dict[str, str]] = {}
        self._matches, self._contenders = [np.zeros(0, TRIAL)], [np.zeros(0, TRIAL)]
        # A score under the limit is that of a story with an excluded word.
        self._bars = np.full((2, len(topics)), -score_limit(tracker) if tracker else -np.inf)

    @classmethod
    def of_state(cls, archive: StateArchive, tracker: Tracker | None, fresh: Bools | None) -> Self:
        with archive.opened() as store:
            findings = cls(definitions_after(store.entries("edit")), tracker, fresh)
            for start in range(0, archive.size, _READ_AT_ONCE):
                stored = store.answers(range(start, min(start + _READ_AT_ONCE, archive.size)))
                findings.add(start, TopicAnswers.from_stored(len(findings.topics), stored))
        return findings

    def add(self, first: int, answers: TopicAnswers) -> None:
        """Take in the answers to the stories from the number `first` on."""
        self.terms |= {first + row: terms for row, terms in enumerate(answers.terms) if terms}
        self._matches.append(trials_where(answers.accepted, answers, first))
        contenders = _over_the_bars(answers.scores, ~answers.accepted, self._bars[0])
        if self._fresh is not None:
            fresh = self._fresh[first : first + len(answers.terms)]
            contenders |= _over_the_bars(answers.scores, ~answers.accepted & fresh, self._bars[1])
        self._contenders.append(trials_where(contenders, answers, first))

    @cached_property
    def matches(self) -> np.ndarray:
        return self._unrejected(np.concatenate(self._matches))

    @cached_property
    def near_misses(self) -> np.ndarray:
        """A score of 0 is no near miss: most trackers give it to a story that shares nothing with the topic."""
        trials = self._unrejected(np.concatenate(self._contenders))
        trials = trials[trials["score"] != 0]
        fresh = trials[:0] if self._fresh is None else trials[self._fresh[trials["row"]]]
        return np.union1d(best_of_each_topic(trials, NEAR_MISSES), best_of_each_topic(fresh, NEAR_MISSES))

    def _unrejected(self, trials: np.ndarray) -> np.ndarray:
        width = len(self.topics)
        rejected = [number * width + topic for topic, each in enumerate(self.topics) for number in each.rejected]
        return trials[~np.isin(trials["row"].astype(np.int64) * width + trials["topic"], rejected)]

    def explanation(self, number: int, topic: int) -> str:
        return self.terms.get(number, {}).get(self.topics[topic].name, "")


def _over_the_bars(scores: np.ndarray, among: Bools, bars: np.ndarray) -> Bools:
    """Which trials may be among their topics' best. Each topic's bar is raised as better ones come."""
    over = among & (scores > bars[:, None])
    for topic in np.flatnonzero(over.sum(axis=1) > NEAR_MISSES).tolist():
        bars[topic] = np.partition(scores[topic, over[topic]], -NEAR_MISSES - 1)[-NEAR_MISSES - 1]
        over[topic] &= scores[topic] > bars[topic]
    return over


def trials_where(kept: Bools, answers: TopicAnswers, first: int) -> np.ndarray:
    """In the order of the stream, and for one story in that of the topics."""
    topics, rows = np.divmod(np.flatnonzero(kept), kept.shape[1])
    order = np.argsort(rows, kind="stable")
    cells = topics[order], rows[order]
    return np.rec.fromarrays([first + cells[1], cells[0], answers.scores[cells], answers.accepted[cells]], TRIAL)


def best_of_each_topic(trials: np.ndarray, count: int) -> np.ndarray:
    """Keep each topic's highest-scoring trials, in their order. Of equal scores, the earlier is kept."""
    order = np.lexsort((-trials["score"], trials["topic"]))
    topics = trials["topic"][order]
    ranks = np.arange(len(order)) - np.searchsorted(topics, topics)
    return trials[np.sort(order[ranks < count])]


def by_topic(trials: np.ndarray, topics: int) -> list[np.ndarray]:
    order = np.argsort(trials["topic"], kind="stable")
    return np.split(trials[order], np.searchsorted(trials["topic"][order], np.arange(1, topics)))
