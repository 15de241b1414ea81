"""Tracking from keywords with any tracker, for experiments and the news commands alike.

The query settles two kinds of story: one with an excluded word never matches, and a sure hit, whose headline fits,
always does. The tracker judges the rest, and is trained afresh on the sure hits as they gather.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.interfaces import Tracker, Training
from tdtlab.plugins.driving import Answers, answered, trained
from tdtlab.text.block import Block
from tdtlab.text.queries.query import Query

MOST_HITS = 32
"""How many of the latest sure hits a tracker is trained on, and so the most that come between two trainings."""


class Examples(NamedTuple):
    """What a user gave for a topic, as blocks of one story each."""

    keywords: Sequence[Block]
    """The wanted words as a very short story, which stands in until there is a sure hit."""
    stories: Sequence[Block] = ()


class KeywordTracker:
    """Follows one topic. Call `train` first, and again whenever its examples change."""

    def __init__(self, method: Tracker, query: Query, earlier: Block | None) -> None:
        """`earlier` are unjudged stories from before the topic starts, among which there may be sure hits."""
        self.query, self._method = query, method
        self._learned = _singly(earlier, np.flatnonzero(query.verdicts(earlier).sure)[-MOST_HITS:]) if earlier else []
        self._waiting: list[Block] = []
        """The sure hits since the last training."""
        self.learning_since = 0
        """The number of the story after the hit that last had it trained."""

    def unrelated(self, stories: Block) -> Block:
        """Those of some unjudged stories that can serve as off-topic ones."""
        return stories[~self.query.nearly_fits(stories)]

    def forget(self, numbers: Collection[int]) -> bool:
        """Take out the hits that a user has judged. Return whether the tracker had been trained on any."""
        before = len(self._learned)
        self._learned, self._waiting = (
            [hit for hit in hits if hit.numbers[0] not in numbers] for hits in (self._learned, self._waiting)
        )
        return len(self._learned) < before

    def train(self, examples: Examples, training: Training) -> None:
        """Make a new tracker. `training` has all that it is given but the on-topic stories and the query."""
        if not self._learned:
            self._learned, self._waiting = self._waiting, []
        self._examples, self._training = examples, training
        stories = sorted([*examples.stories, *(self._learned or examples.keywords)], key=lambda each: each.numbers[0])
        self.on_topic = Block.join(stories)
        self.tracker = trained(self._method, training._replace(on_topic=self.on_topic, query=self.query))

    def run(self, stories: Block, explained_terms: int = 0) -> Answers:
        """Answer the next stories. With `explained_terms`, say why each match or excluded story is one."""
        sure, excluded = self.query.verdicts(stories)
        answers = Answers(np.full(len(stories), -score_limit(self._method) - 1), sure.copy(), {})
        rows = np.flatnonzero(~excluded)  # a tracker that adapts must not learn from the excluded
        while len(rows):
            # The tracker goes on to the hit that doubles those it knows, wherever the block ends.
            needed = max(len(self._learned) - len(self._waiting), 1)
            hits = rows[sure[rows]][:needed]
            is_due = len(hits) == needed
            end = np.searchsorted(rows, hits[-1], "right") if is_due else len(rows)
            self._judge(stories, rows[:end], sure, answers, explained_terms)
            self._waiting += _singly(stories, hits)
            rows = rows[end:]
            if is_due:
                self._learn_hits()
        for row in np.flatnonzero(sure | excluded).tolist() if explained_terms else ():
            answers.reasons[row] = self.query.reason(stories[row : row + 1])
        return answers

    def _judge(self, stories: Block, rows: Ints, sure: Bools, answers: Answers, explained_terms: int) -> None:
        """Have the tracker answer some rows, and fill them in."""
        shown = stories if len(rows) == len(stories) else stories[rows]
        scores, accepted, reasons = answered(self.tracker, shown, self.on_topic, explained_terms)
        answers.scores[rows] = _ranked(scores, sure[rows], score_limit(self._method))
        answers.accepted[rows] |= accepted
        answers.reasons.update({int(rows[position]): reason for position, reason in reasons.items()})

    def _learn_hits(self) -> None:
        self._learned, self._waiting = [*self._learned, *self._waiting][-MOST_HITS:], []
        self.learning_since = int(self._learned[-1].numbers[0]) + 1
        self.train(self._examples, self._training)


def score_limit(tracker: Tracker) -> float:
    """The score that only sure hits exceed. It is widened if need be, so that the threshold lies inside it."""
    limit = float(tracker.score_limit)
    return limit if abs(tracker.threshold) < limit else 10 * abs(tracker.threshold)


def _singly(stories: Block, rows: Ints) -> list[Block]:
    return [stories[row : row + 1].copy() for row in rows.tolist()]


def _ranked(scores: Floats, sure: Bools, limit: float) -> Floats:
    """The scores within the limit, but those of sure hits between it and 1 more, still in the tracker's order."""
    scores = np.minimum(np.maximum(scores, -limit), limit)
    return np.where(sure, limit + 0.5 + 0.5 * scores / (1 + np.abs(scores)), scores) if sure.any() else scores
