"""Trials: a score and a decision for each pair of a topic and a story."""

from collections.abc import Iterable, Sequence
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
    """The outcome of a task of yes-or-no questions. Topic i has the trials `indptr[i]:indptr[i + 1]`.

    `stories` are positions in the stream, `targets` the right answers, and `accepted` the system's.
    """

    topics: Sequence[str]
    indptr: Ints
    stories: Ints
    targets: Bools
    scores: Floats
    accepted: Bools
    facts: dict[str, Floats] = field(default_factory=dict)
    """Further figures for each topic, such as whether its training stories were separated, or for each story."""
    one_sided: bool = False
    """TDT3eval's rule: a topic with only one kind of trial keeps that rate in the mean of actual decisions."""
    paired: Ints | None = None
    """Where a trial is about two stories, the position of the other one."""

    @classmethod
    def from_columns(
        cls, topic: Sequence[str], story: Any, target: Any, score: Any, accepted: Any, paired: Any = None
    ) -> Trials:
        """Make trials from sequences that have an item for each, in any order of topics.

        Args:
            topic: The name of the topic that the trial counts for.
            story: The story's position in the stream.
            target: Whether the right answer is yes.
            score: The system's score, higher for yes.
            accepted: Whether the system said yes.
            paired: The position of the other story, if the trial is about two.

        >>> trials = tdtlab.Trials.from_columns(["flood"] * 2, [4, 5], [True, False], [0.9, 0.6], [True, True])
        >>> trials.errors().false_alarms.tolist()
        [1]
        """
        number_of = {name: number for number, name in enumerate(sorted(set(topic)))}
        numbers = np.array([number_of[name] for name in topic], int)
        order = np.argsort(numbers, kind="stable")
        return cls(
            list(number_of),
            offsets(np.bincount(numbers)),
            stories=np.asarray(story, np.int32)[order],
            targets=np.asarray(target, bool)[order],
            scores=np.asarray(score, float)[order],
            accepted=np.asarray(accepted, bool)[order],
            paired=None if paired is None else np.asarray(paired, np.int32)[order],
        )

    @property
    def questions(self) -> tuple[Any, ...]:
        """The arrays that must be equal for two systems to be compared."""
        return self.indptr, self.stories, self.targets, self.paired

    @property
    def by_trial(self) -> dict[str, Any]:
        """The arrays that have an item for each trial."""
        names = ("stories", "targets", "scores", "accepted", "paired")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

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
        if len(thresholds) == 1:  # no need to sort
            errors = replace(self, accepted=self.scores >= thresholds[0]).errors()
            return errors._replace(misses=errors.misses[:, None], false_alarms=errors.false_alarms[:, None])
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
        if (averaging, every_score) not in self._curves:
            self._curves[averaging, every_score] = self._curve(averaging, every_score)
        return self._curves[averaging, every_score]

    @cached_property
    def _curves(self) -> dict[tuple[Averaging, bool], Curve]:
        return {}

    def _curve(self, averaging: Averaging, every_score: bool) -> Curve:
        weights = self._sizes.weights(averaging)
        counted = np.repeat(weights[0] > 0, np.diff(self.indptr))
        thresholds = np.append(np.unique(self.scores[counted if every_score else counted & self.targets]), np.inf)
        missed, false_alarms = np.zeros(len(thresholds) + 1), np.zeros(len(thresholds) + 1)
        for topic, (targets, non_targets) in enumerate(self._sorted_scores):
            # Each trial is counted at the first threshold that rejects it.
            for counts, scores, weight in (
                (missed, targets, weights[0][topic]),
                (false_alarms, non_targets, weights[1][topic]),
            ):
                if len(scores) < len(thresholds):
                    np.add.at(counts, np.searchsorted(thresholds, scores, "right"), weight)
                else:
                    counts += weight * np.diff(np.searchsorted(scores, thresholds), prepend=0, append=len(scores))
        missed, false_alarms = missed.cumsum(), false_alarms[::-1].cumsum()[::-1]
        return Curve(thresholds, ratio(missed[:-1], missed[-1]), ratio(false_alarms[1:], false_alarms[0]))

    def threshold_under(self, score: float) -> float:
        """A short number that the given score exceeds and no lower score does."""
        below = float(self.scores.max(where=self.scores < score, initial=-np.inf))
        low, high = (score - 1, score) if below == -np.inf else (below, min(score, below + 1))
        return float(
            next(
                (short for digits in range(17) if low <= (short := round((low + high) / 2, digits)) < high),
                low,
            )
        )

    def accepting(self, threshold: float) -> Trials:
        """The same scores, with those above a threshold accepted."""
        trials = replace(self, accepted=self.scores > threshold)
        trials._curves.update(self._curves)
        return trials

    def among(self, stories: Bools) -> Trials:
        """Only the trials of some stories of the stream."""
        kept = stories[self.stories]
        indptr = offsets(self._count(kept))
        return replace(self, indptr=indptr, **{name: values[kept] for name, values in self.by_trial.items()})

    @cached_property
    def _sizes(self) -> Errors:
        targets = self._count(self.targets)
        return Errors(self.topics, targets, targets, 0 * targets, np.diff(self.indptr) - targets)

    @property
    def _sorted_scores(self) -> Iterable[tuple[Floats, Floats]]:
        """Each topic's scores of targets and of non-targets. They are not kept, as they would double the memory."""
        for topic in range(len(self.topics)):
            _, targets, _, scores = self.columns(topic)
            yield np.sort(scores[targets]), np.sort(scores[~targets])

    def _count(self, marked: Bools) -> Ints:
        return np.array([np.count_nonzero(marked[self.of(topic)]) for topic in range(len(self.topics))], np.int64)


def join_trials(parts: Sequence[Trials]) -> Trials:
    """Trials on different topics as one set."""
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in parts[0].by_trial
    }
    return replace(
        parts[0],
        topics=[topic for part in parts for topic in part.topics],
        indptr=offsets(np.concatenate([np.diff(part.indptr) for part in parts])),
        facts={name: np.concatenate([part.facts[name] for part in parts]) for name in parts[0].facts},
        **columns,
    )
