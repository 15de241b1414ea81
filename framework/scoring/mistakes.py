"""The stories on which a system went most wrong, for each topic."""

from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, lowest_first
from tdtlab.scoring.clustering import UNSCORED
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials

_SHOWN = 4


class Mistake(NamedTuple):
    row: int
    """The story's position in the stream."""
    score: float
    paired: int | None = None
    """That of the other story, if the trial is about two."""

    @property
    def key(self) -> str:
        """The positions of its stories, with a space between."""
        return str(self.row) if self.paired is None else f"{self.paired} {self.row}"


class Mistakes(NamedTuple):
    """The worst come first."""

    misses: list[Mistake]
    false_alarms: list[Mistake]


def worst_mistakes(outcome: Outcome, costs: Costs) -> dict[str, Mistakes]:
    """The worst are those that the system was surest of. For a detector, the least novel are the surest."""
    worst = {}
    if isinstance(outcome, Trials):
        for topic, name in enumerate(outcome.topics):
            rows, targets, accepted, scores = outcome.columns(topic)
            columns = [rows, scores] if outcome.paired is None else [rows, scores, outcome.paired[outcome.of(topic)]]
            worst[name] = Mistakes(
                _lowest(targets & ~accepted, scores, columns), _lowest(accepted & ~targets, -scores, columns)
            )
        return worst
    mapping, columns = outcome.mapping(costs), [np.arange(len(outcome.labels)), outcome.novelty]
    for topic in outcome.scored_topics:
        on_topic, taken = outcome.labels == topic, (outcome.clusters == mapping[topic]) & (outcome.clusters >= 0)
        kinds = on_topic & ~taken, taken & ~on_topic & (outcome.labels != UNSCORED)
        worst[outcome.all_topics[topic]] = Mistakes(*(_lowest(wrong, outcome.novelty, columns) for wrong in kinds))
    return worst


def _lowest(wrong: Bools, values: Floats, columns: list[Any]) -> list[Mistake]:
    chosen = np.flatnonzero(wrong)[lowest_first(values[wrong], _SHOWN)]
    return list(map(Mistake, *(column[chosen].tolist() for column in columns), strict=True))
