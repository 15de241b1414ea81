"""Making one row of the results from a run's folds and repeats."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdtlab.runner.executing.gathering import RunState
from tdtlab.scoring.pooling import pooled_trials
from tdtlab.scoring.trials import Trials


def pooled(states: Sequence[Sequence[RunState]]) -> list[RunState]:
    """`states` has the repeats of each fold of each run, with a run's folds together and in order."""
    by_run: list[list[Sequence[RunState]]] = []
    for repeats in states:
        if repeats[0].fold_number == 0:
            by_run.append([])
        by_run[-1].append(repeats)
    return [_of_repeats([_of_folds(folds) for folds in zip(*own, strict=True)]) for own in by_run]


def _of_folds(folds: Sequence[RunState]) -> RunState:
    first = folds[0]
    if failed := next((fold for fold in folds if fold.outcome is None), None):
        return failed
    if not first.fold:
        return first
    whole, outcomes = first.fold.whole, [fold.outcome for fold in folds]
    if isinstance(first.outcome, Trials):
        outcome = pooled_trials(outcomes, whole.topics)
    else:  # each fold has a clustering of its own, and the first is the one that is shown
        outcome = replace(first.outcome, in_split=np.any([each.in_split for each in outcomes], axis=0))
    return replace(first, outcome=outcome, folds=folds, notes=whole.notes, seconds=sum(fold.seconds for fold in folds))


def _of_repeats(repeats: Sequence[RunState]) -> RunState:
    if failed := next((repeat for repeat in repeats if repeat.outcome is None), None):
        return failed
    if len(repeats) == 1:
        return repeats[0]
    seconds = sum(repeat.seconds for repeat in repeats) / len(repeats)
    return replace(repeats[0], repeats=[repeat.outcome for repeat in repeats], seconds=seconds)
