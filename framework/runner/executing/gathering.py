"""What is known of each planned run, and the results that are made of it."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tdtlab.corpus.model import Corpus, Split
from tdtlab.interfaces import Method
from tdtlab.results.entries import LOOKS_AHEAD, SIMULATED, TRAINED_HERE, TUNED_HERE, Details, Entry, Stream, Tuning
from tdtlab.results.results import Results
from tdtlab.runner.executing.cache import library_versions
from tdtlab.runner.planning.plan import Plan, PlannedRun
from tdtlab.runner.planning.resolved import resolved
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials
from tdtlab.settings.describing import as_yaml
from tdtlab.tasks.base import Task
from tdtlab.tasks.topic_splits import in_language


class Fold(NamedTuple):
    number: int
    whole: Task
    """The task on all the folds' topics."""


@dataclass(eq=False)
class RunState:
    run: PlannedRun
    split_name: str
    split: Split
    """The one that is scored."""
    dev: Split
    task: Task
    method: Method | None
    """With the parameters that tuning chose, once it has."""
    fold: Fold | None = None
    tuning: Tuning | None = None
    dev_is_scored: bool = False
    """Whether dev and the scored split have a topic in common on the same stories."""
    outcome: Any = None
    failure: str | None = None
    looks_ahead: bool = False
    trained_here: bool = False
    details: Details | None = None
    output_threshold: float | None = None
    seconds: float = 0.0
    folds: Sequence[RunState] = ()
    repeats: Sequence[Outcome] = ()
    notes: Sequence[str] | None = None
    """Those of the task, if they are not `task`'s."""

    @property
    def fold_number(self) -> int:
        return self.fold.number if self.fold else 0

    @property
    def parameters(self) -> dict[str, Any]:
        """One that the folds chose differently has the list of their values."""
        if self.folds:
            by_fold = [fold.parameters for fold in self.folds]
            values = {key: [own.get(key) for own in by_fold] for key in by_fold[0]}
            return {key: own[0] if own.count(own[0]) == len(own) else own for key, own in values.items()}
        if self.method:
            return self.method.parameters
        return {} if self.output_threshold is None else {"threshold": self.output_threshold}

    def keep(self, outcome: Outcome) -> None:
        """Take the outcome, on the stories of the medium and the language that are scored."""
        if (medium := self.run.state.medium) != "all":
            outcome = outcome.among(np.array([story.medium.endswith(medium) for story in self.split.stream.stories]))
        if (tag := self.run.state.story_language) != "all":
            outcome = outcome.among(in_language(self.split.stream, tag))
        self.outcome = outcome

    def entry(self, stream: Stream) -> Entry:
        run = self.run
        applies = {
            LOOKS_AHEAD: self.looks_ahead
            or any(own.parameters.get("statistics") == "whole-file" for own in self.folds or [self]),
            TUNED_HERE: self.tuning and self.dev_is_scored,
            SIMULATED: self.split.stream.simulated,
            TRAINED_HERE: self.trained_here,
        }
        marks = [mark for mark in applies if applies[mark]]
        split = self.split_name + (f" in {len(self.folds)} folds" if self.folds else "")
        return Entry(
            run.system,
            run.condition,
            run.method_name,
            self.parameters,
            split,
            stream,
            self.outcome,
            marks,
            tuning=None if self.folds else self.tuning,
            details=self.details,
            fold_tunings=[fold.tuning for fold in self.folds if fold.tuning],
            folds=[] if isinstance(self.outcome, Trials) else [fold.outcome for fold in self.folds],
            repeats=list(self.repeats),
            seconds=self.seconds if self.method else None,
        )


def shows_text(plan: Plan, stream: Corpus) -> bool:
    return not stream.licensed if plan.experiment.story_text is None else plan.experiment.story_text


def gathered(
    plan: Plan, states: Sequence[RunState], notes: list[str], digests: dict[str, str], explained: bool
) -> Results:
    """`digests` are those of the corpora. With no details to hold excerpts, the streams keep their text."""
    explained = explained and not plan.experiment.splits.folds
    stream_of = functools.cache(lambda corpus: Stream.of(corpus, shows_text(plan, corpus) and not explained))
    notes, failed = list(notes), defaultdict(list)
    for state in states:
        stream, corpus = state.split.stream, state.run.condition["corpus"]
        notes += [
            f"{corpus}: {note}."
            for note in (stream.caveat, *(state.task.notes if state.notes is None else state.notes))
            if note
        ]
        if stream.simulated:
            notes.append(f"Simulated with {as_yaml(plan.experiment.simulation.model_dump())}.")
        if state.outcome is None:
            failed[state.run.system, state.failure].append(state.run)
    inputs = digests | {str(plugin.path): plugin.digest for plugin in plan.plugins}
    models = {
        name: commit
        for state in states
        if state.method and state.outcome
        for name, commit in state.method.models().items()
    }
    results = Results(
        name=plan.name,
        task=plan.task_name,
        entries=[state.entry(stream_of(state.split.stream)) for state in states if state.outcome],
        measures=plan.measures,
        costs=plan.costs,
        baselines=plan.experiment.baseline,
        description=plan.experiment.description,
        notes=list(dict.fromkeys(notes)),
        failures=[_failure(runs, message) for (_, message), runs in failed.items()],
        provenance={"experiment": resolved(plan), "versions": library_versions() | models, "inputs": inputs},
    )
    return replace(results, misses=[miss for expectation in plan.expectations for miss in expectation.misses(results)])


def _failure(runs: list[PlannedRun], message: str | None) -> str:
    others = f" and under {len(runs) - 1} more conditions" if len(runs) > 1 else ""
    return f"{runs[0].method_name} failed as {runs[0]}{others}: {message}"
