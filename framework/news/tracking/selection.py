"""Which trials become rows."""

import math
from collections.abc import Iterable

import numpy as np

from tdtlab.arrays import Bools, Floats
from tdtlab.errors import InputError
from tdtlab.interfaces import Tracker
from tdtlab.news.tracking.answers import TopicAnswers
from tdtlab.news.tracking.topics import Topic
from tdtlab.plugins.keywords import score_limit


class Selection:
    def __init__(self, tracker: Tracker | None, everything: bool, strictness: float, top: int | None = None) -> None:
        """The tracker is needed only for a `strictness`."""
        if not 0 <= strictness < math.inf:
            raise InputError(f"found strictness {strictness}, but strictness should be 0 or more")
        if top is not None and top < 1:
            raise InputError(f"found top {top}, but top should be 1 or more")
        self._tracker, self._everything, self.strictness, self.top = tracker, everything, strictness, top

    def apply(self, answers: TopicAnswers, topics: Iterable[Topic]) -> tuple[Bools, Bools]:
        """Return which trials are kept, and the tracker's decisions less the matches that strictness rules out."""
        accepted = answers.accepted
        if self.strictness:
            has_keywords = np.array([bool(topic.keywords) for topic in topics])
            accepted = accepted & self.spares(answers.scores, has_keywords[:, None])
        return ~np.isnan(answers.scores) if self._everything else accepted, accepted

    def spares(self, scores: Floats, has_keywords: Bools | bool) -> Bools:
        """Which matches with these scores the strictness keeps."""
        if not (self._tracker and self.strictness):
            return np.ones(scores.shape, bool)
        sure = has_keywords & (scores > score_limit(self._tracker))
        return sure | (scores > self._tracker.strict_threshold(self.strictness))
