"""One figure from several folds of a cross-validation, or from several repeats of a run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.scoring.measures import Measurement
from tdtlab.scoring.trials import Trials, join_trials


def pooled_trials(folds: Sequence[Trials], topics: Sequence[str]) -> Trials:
    """The trials of all folds as one set, with their topics in the given order."""
    alone = {name: _one_topic(fold, topic) for fold in folds for topic, name in enumerate(fold.topics)}
    return join_trials([alone[name] for name in topics])


def _one_topic(trials: Trials, topic: int) -> Trials:
    own = trials.of(topic)
    columns: dict[str, Any] = {name: values[own] for name, values in trials.by_trial.items()}
    facts = {name: values[[topic]] for name, values in trials.facts.items() if len(values) == len(trials.topics)}
    indptr = np.array([0, own.stop - own.start])
    return replace(trials, topics=[trials.topics[topic]], indptr=indptr, facts=facts, **columns)


def over_folds(folds: Sequence[Measurement]) -> Measurement:
    """The figure on all the folds' topics or, if it does not come apart by topic, its mean."""
    if not any(fold.topics for fold in folds):
        return Measurement.whole(float(np.mean([fold.parts for fold in folds])))
    topics = [topic for fold in folds for topic in fold.topics]
    return Measurement(topics, np.concatenate([fold.parts for fold in folds]), folds[0].combine)


def over_repeats(repeats: Sequence[Measurement]) -> Measurement:
    """The mean of the repeats' figures. Resampling keeps each repeat's own best threshold."""
    parts = np.concatenate([repeat.parts for repeat in repeats], axis=-1)
    return Measurement(repeats[0].topics, parts, partial(_mean_of, repeats[0].combine, len(repeats)))


def _mean_of(combine: Any, count: int, sums: Floats) -> Any:
    return np.mean([combine(own) for own in np.split(sums, count, axis=-1)], axis=0)
