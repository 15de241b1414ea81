"""NIST's detection cost, and the error counts that it is made of."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints

Averaging = Literal["topic", "story"]


class Costs(NamedTuple):
    """Cdet = Cmiss * Pmiss * Ptarget + Cfa * Pfa * (1 - Ptarget)."""

    c_miss: float = 1.0
    c_fa: float = 0.1
    p_target: float = 0.02
    normalised: bool = True
    """Whether to divide by the cost of the better of always YES and always NO."""

    def of(self, p_miss: Any, p_fa: Any) -> Any:
        miss, false_alarm = self.c_miss * self.p_target, self.c_fa * (1 - self.p_target)
        return (miss * p_miss + false_alarm * p_fa) / (min(miss, false_alarm) if self.normalised else 1)

    def in_words(self) -> str:
        return f"Cmiss {self.c_miss:g}, Cfa {self.c_fa:g}, Ptarget {self.p_target:g}."

    def best_threshold(self, targets: Floats, non_targets: Floats) -> float:
        """The target's score that costs least if scores from it up are accepted, and of several the highest."""
        candidates = np.sort(targets)
        rivals = np.sort(non_targets[non_targets >= candidates[0]])
        p_miss = np.searchsorted(candidates, candidates) / len(targets)
        p_fa = (len(rivals) - np.searchsorted(rivals, candidates)) / max(len(non_targets), 1)
        return float(candidates[::-1][np.argmin(self.of(p_miss, p_fa)[::-1].round(12))])


TDT3 = Costs()
TDT2 = Costs(c_fa=1.0, normalised=False)


class Errors(NamedTuple):
    """Counts for each topic. `misses` and `false_alarms` may have a further axis, for thresholds."""

    topics: Sequence[str]
    misses: Ints
    targets: Ints
    false_alarms: Ints
    non_targets: Ints

    @property
    def defined(self) -> Bools:
        """The topics that have both a miss rate and a false-alarm rate."""
        return (self.targets > 0) & (self.non_targets > 0)

    def undefined(self) -> dict[str, str]:
        """The other topics, each with the reason."""
        return {
            self.topics[topic]: "no targets" if not self.targets[topic] else "no non-targets"
            for topic in np.flatnonzero(~self.defined).tolist()
        }

    def weights(self, averaging: Averaging, one_sided: bool = False) -> tuple[Floats, Floats]:
        """What a target and a non-target of each topic count for.

        Topic weighting leaves out a topic with an undefined rate, or with `one_sided` keeps its other rate.
        """
        if averaging == "story":
            return np.ones(len(self.topics)), np.ones(len(self.topics))
        kept = self.defined | one_sided
        return kept / np.maximum(self.targets, 1), kept / np.maximum(self.non_targets, 1)

    def shares(self, averaging: Averaging, one_sided: bool = False) -> Floats:
        """For each topic: its part in the numerator and denominator of Pmiss, and in those of Pfa."""
        target, non_target = self.weights(averaging, one_sided)
        return topic_parts(
            self.misses.T * target,
            self.targets * target,
            self.false_alarms.T * non_target,
            self.non_targets * non_target,
        )


def topic_parts(*parts: Any) -> Floats:
    """Arrays by topic, or by threshold and topic, as one array by topic, any threshold, and part."""
    return np.stack([part.T for part in np.broadcast_arrays(*parts)], axis=-1)


def ratio(numerator: Any, denominator: Any) -> Any:
    """NaN, which stands for undefined inside the scorer, where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def rates(shares: Floats) -> tuple[Any, Any]:
    """Pmiss and Pfa from `Errors.shares`, of one topic or summed over topics."""
    return ratio(shares[..., 0], shares[..., 1]), ratio(shares[..., 2], shares[..., 3])
