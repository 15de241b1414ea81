"""The stories on which a system went most wrong, for each topic."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints, lowest_first
from tdtlab.scoring.clustering import UNSCORED
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials

_SHOWN = 4


class Mistakes(NamedTuple):
    """Positions in the stream, the worst first."""

    misses: list[int]
    false_alarms: list[int]


def worst_mistakes(outcome: Outcome, costs: Costs) -> dict[str, Mistakes]:
    """The worst are those that the system was surest of. For a detector, the least novel are the surest."""
    worst = {}
    if isinstance(outcome, Trials):
        for topic, name in enumerate(outcome.topics):
            rows, targets, accepted, scores = outcome.columns(topic)
            missed, raised = targets & ~accepted, accepted & ~targets
            worst[name] = Mistakes(_lowest(rows[missed], scores[missed]), _lowest(rows[raised], -scores[raised]))
        return worst
    mapping = outcome.mapping(costs)
    for topic in outcome.scored_topics:
        on_topic, taken = outcome.labels == topic, (outcome.clusters == mapping[topic]) & (outcome.clusters >= 0)
        wrong = np.flatnonzero(on_topic & ~taken), np.flatnonzero(taken & ~on_topic & (outcome.labels != UNSCORED))
        worst[outcome.all_topics[topic]] = Mistakes(*(_lowest(rows, outcome.novelty[rows]) for rows in wrong))
    return worst


def _lowest(rows: Ints, values: Floats) -> list[int]:
    return rows[lowest_first(values, _SHOWN)].tolist()
