"""Trials: a score and a decision for each pair of a topic and a story."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, offsets
from tdtlab.scoring.cost import Averaging, Costs, Errors, ratio

_TIE = 1e-12  # costs that differ by less are equal but for rounding


class Curve(NamedTuple):
    """The error rates of accepting scores at or above each threshold. The last, infinity, accepts nothing."""

    thresholds: Floats
    p_miss: Floats
    p_fa: Floats

    def best(self, costs: Costs) -> int:
        """The point of lowest cost, and of several the one with the lowest threshold."""
        cost = costs.of(self.p_miss, self.p_fa)
        return int(np.argmax(cost <= cost.min() + _TIE))


@dataclass(frozen=True, eq=False)
class Trials:
    """Topic i has the trials `indptr[i]:indptr[i + 1]`. `stories` are positions in the stream."""

    topics: Sequence[str]
    indptr: Ints
    stories: Ints
    targets: Bools
    scores: Floats
    accepted: Bools
    facts: dict[str, Floats] = field(default_factory=dict)
    """Further figures with a value for each topic, such as whether its training stories were separated."""
    one_sided: bool = False
    """TDT3eval's rule: a topic with only one kind of trial keeps that rate in the mean of actual decisions."""

    def of(self, topic: int) -> slice:
        return slice(self.indptr[topic], self.indptr[topic + 1])

    def columns(self, topic: int) -> tuple[Ints, Bools, Bools, Floats]:
        """One topic's stories, which of them are targets, which were accepted, and their scores."""
        own = self.of(topic)
        return self.stories[own], self.targets[own], self.accepted[own], self.scores[own]

    def errors(self, costs: Costs | None = None) -> Errors:
        """The errors of the system's own decisions."""
        misses, false_alarms = (
            self._count(self.targets & ~self.accepted),
            self._count(self.accepted & ~self.targets),
        )
        return self._sizes._replace(misses=misses, false_alarms=false_alarms)

    def errors_at(self, thresholds: Floats) -> Errors:
        """The errors of accepting scores at or above each of some rising thresholds."""
        shape = (len(self.topics), len(thresholds))
        misses, false_alarms = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        for topic, (targets, non_targets) in enumerate(self._sorted_scores):
            misses[topic] = np.searchsorted(targets, thresholds)
            false_alarms[topic] = len(non_targets) - np.searchsorted(non_targets, thresholds)
        return self._sizes._replace(misses=misses, false_alarms=false_alarms)

    def curve(self, averaging: Averaging, *, every_score: bool = False) -> Curve:
        """The DET curve, with one threshold for all topics.

        Its corners, and so its minimum, lie at the scores of targets. `every_score` adds the other points.
        """
        weights = self._sizes.weights(averaging)
        counted = np.repeat(weights[0] > 0, np.diff(self.indptr))
        thresholds = np.append(np.unique(self.scores[counted if every_score else counted & self.targets]), np.inf)
        missed, false_alarms = np.zeros(len(thresholds) + 1), np.zeros(len(thresholds) + 1)
        for topic, (targets, non_targets) in enumerate(self._sorted_scores):
            # Each trial is counted at the first threshold that rejects it.
            np.add.at(missed, np.searchsorted(thresholds, targets, "right"), weights[0][topic])
            np.add.at(false_alarms, np.searchsorted(thresholds, non_targets, "right"), weights[1][topic])
        missed, false_alarms = missed.cumsum(), false_alarms[::-1].cumsum()[::-1]
        return Curve(thresholds, ratio(missed[:-1], missed[-1]), ratio(false_alarms[1:], false_alarms[0]))

    def threshold_under(self, score: float) -> float:
        """A short number that the given score exceeds and no lower score does."""
        below = self.scores.max(where=self.scores < score, initial=-np.inf)
        low, high = (score - 1, score) if below == -np.inf else (below, min(score, below + 1))
        return float(
            next(
                (short for digits in range(17) if low <= (short := round((low + high) / 2, digits)) < high),
                low,
            )
        )

    def accepting(self, threshold: float) -> Trials:
        """The same scores, with those above a threshold accepted."""
        return replace(self, accepted=self.scores > threshold)

    def among(self, stories: Bools) -> Trials:
        """Only the trials of some stories of the stream."""
        kept = stories[self.stories]
        indptr = offsets(kept)[self.indptr]
        columns = {name: getattr(self, name)[kept] for name in ("stories", "targets", "scores", "accepted")}
        return replace(self, indptr=indptr, **columns)

    @cached_property
    def _sizes(self) -> Errors:
        targets = self._count(self.targets)
        return Errors(self.topics, targets, targets, 0 * targets, np.diff(self.indptr) - targets)

    @cached_property
    def _sorted_scores(self) -> list[tuple[Floats, Floats]]:
        parts = ((self.scores[self.of(topic)], self.targets[self.of(topic)]) for topic in range(len(self.topics)))
        return [(np.sort(scores[targets]), np.sort(scores[~targets])) for scores, targets in parts]

    def _count(self, marked: Bools) -> Ints:
        return np.array([np.count_nonzero(marked[self.of(topic)]) for topic in range(len(self.topics))], np.int64)


def join_trials(parts: Sequence[Trials]) -> Trials:
    """Trials on different topics as one set."""
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("stories", "targets", "scores", "accepted")
    }
    return replace(
        parts[0],
        topics=[topic for part in parts for topic in part.topics],
        indptr=offsets(np.concatenate([np.diff(part.indptr) for part in parts])),
        facts={name: np.concatenate([part.facts[name] for part in parts]) for name in parts[0].facts},
        **columns,
    )
