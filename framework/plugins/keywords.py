"""Tracking from keywords with any tracker, for experiments and the news commands alike.

The query settles two kinds of story: one with an excluded word never matches, and a sure hit, whose headline fits,
always does. The tracker judges the rest, and is trained afresh on the sure hits as they gather.
"""

from collections.abc import Sequence

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.interfaces import Tracker, Training
from tdtlab.plugins.driving import Answers, answered, trained
from tdtlab.text.block import Block
from tdtlab.text.queries.query import Query

MOST_HITS = 32
"""How many of the latest sure hits a tracker is trained on, and so the most that come between two trainings."""


class KeywordTracker:
    """Follows one topic. Call `train` first, and again whenever what the user has given changes."""

    def __init__(self, method: Tracker, query: Query, earlier: Block) -> None:
        """`earlier` are unjudged stories from before the topic starts, among which there may be sure hits."""
        self.query, self._method = query, method
        self._learned = earlier[query.verdicts(earlier).sure][-MOST_HITS:].copy()
        self._waiting = self._learned[:0]
        """The sure hits since the last training."""
        self.learning_since = 0
        """The number of the story after the hit that last had it trained."""

    def unrelated(self, stories: Block) -> Block:
        """Those of some unjudged stories that can serve as off-topic ones."""
        return stories[~self.query.nearly_fits(stories)]

    def forget(self, numbers: Sequence[int]) -> bool:
        """Take out the hits that a user has judged. Return whether the tracker had been trained on any."""
        before = len(self._learned)
        self._learned, self._waiting = (
            hits[~np.isin(hits.numbers, numbers)] for hits in (self._learned, self._waiting)
        )
        return len(self._learned) < before

    def train(self, given: Training) -> None:
        """Make a new tracker. On the topic, `given` has the query's wanted words as a story, and any examples."""
        self._given, self.on_topic = given, _merged(given.on_topic, self._learned)
        self.tracker = trained(self._method, given._replace(on_topic=self.on_topic, query=self.query))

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
            if len(hits):
                self._waiting = Block.join([self._waiting, stories[hits].copy()])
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
        self._learned = Block.join([self._learned, self._waiting])[-MOST_HITS:]
        self._waiting = self._learned[:0]
        self.learning_since = int(self._learned.numbers[-1]) + 1
        self.train(self._given)


def score_limit(tracker: Tracker) -> float:
    """The score that only sure hits exceed. It is widened if need be, so that the threshold lies inside it."""
    limit = float(tracker.score_limit)
    return limit if abs(tracker.threshold) < limit else 10 * abs(tracker.threshold)


def _merged(examples: Block, hits: Block) -> Block:
    """Both kinds of story, in the order of the stream."""
    parts, start = [], 0
    for row, end in enumerate(np.searchsorted(hits.numbers, examples.numbers, "right").tolist()):
        parts += [hits[start:end], examples[row : row + 1]]
        start = end
    return Block.join([*parts, hits[start:]])


def _ranked(scores: Floats, sure: Bools, limit: float) -> Floats:
    """The scores within the limit, but those of sure hits between it and 1 more, still in the tracker's order."""
    scores = np.minimum(np.maximum(scores, -limit), limit)
    return np.where(sure, limit + 0.5 + 0.5 * scores / (1 + np.abs(scores)), scores) if sure.any() else scores
