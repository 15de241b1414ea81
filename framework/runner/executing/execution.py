"""Carrying out a plan: check the data, tune on dev, run on the scored split, and explain the mistakes."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tdtlab.corpus.fingerprints import holds_sample, story_lengths
from tdtlab.corpus.model import Corpus, Split
from tdtlab.corpus.spec import Condition
from tdtlab.errors import InputError, Unsupported
from tdtlab.interfaces import Method, Tracker
from tdtlab.messages import warn
from tdtlab.plugins import dependencies
from tdtlab.plugins.versions import code_version, has_foreign_code
from tdtlab.registry import MEASURES
from tdtlab.results.details import Highlights, with_excerpts
from tdtlab.results.entries import Stream
from tdtlab.results.results import Results
from tdtlab.runner.executing.cache import Cache
from tdtlab.runner.executing.dispatch import perform
from tdtlab.runner.executing.gathering import Fold, RunState, gathered, shows_text
from tdtlab.runner.executing.inputs import InputSpec
from tdtlab.runner.executing.jobs import Explain, Failure, Probe, Run
from tdtlab.runner.executing.pooling import pooled
from tdtlab.runner.executing.search import Search
from tdtlab.runner.executing.tuning import best_on_dev, choose, shared_runs, tuned_threshold
from tdtlab.runner.executing.workers import Workers
from tdtlab.runner.planning.folds import folds_of
from tdtlab.runner.planning.given_output import GivenOutput
from tdtlab.runner.planning.plan import Plan, PlannedRun, at
from tdtlab.runner.planning.splits import Splits, shared_stories
from tdtlab.scoring.trials import Trials
from tdtlab.settings.parameters import SettingError
from tdtlab.tasks.base import Task
from tdtlab.tasks.topic_splits import in_language


class Execution:
    """Each stage adds what it finds to the `RunState` of each planned run."""

    def __init__(self, plan: Plan, workers: Workers, cache: Cache, library: dict[str, Corpus]) -> None:
        self._plan, self._perform = plan, functools.partial(perform, workers=workers, cache=cache)
        self._splits = Splits(plan, library)
        self._task_on = functools.cache(lambda task, split: task.on(split))
        self._folds_of = functools.cache(folds_of)
        self._with_draw = functools.cache(lambda task, draw: task.fresh(draw=draw))
        self._shared_stories = functools.cache(shared_stories)
        self._story_lengths = functools.cache(story_lengths)
        self._notes = list(plan.notes)
        self._competitors = {system for run in plan.runs for system in run.best_of}
        self._states: list[RunState] = []

    def results(self, *, explain: bool = False) -> Results:
        for run in self._plan.runs:
            self._admit(run)
        self._tune([state for state in self._states if state.method and self._uses_dev(state.run)])
        repeated = [self._repeats_of(self._best_of(state)) for state in self._states]
        self._run([state for repeats in repeated for state in repeats if state.method and not state.failure])
        self._states = pooled(repeated)
        finished = [state for state in self._states if state.outcome]
        for state in finished:
            state.trained_here = self._was_trained_on_stream(state)
        # tdtlab's own methods are held to the plugin checks by its tests. Others may never have been.
        self._probe([state for state in finished if state.method and has_foreign_code(state.method)])
        if explain:
            # No one method made the mistakes of all folds.
            self._explain([state for state in finished if not state.fold])
        return gathered(self._plan, self._states, self._notes, self._splits.digests, explain)

    def _admit(self, run: PlannedRun) -> None:
        """Take a run on or, where the experiment allows, leave out one that its corpus cannot support."""
        try:
            self._states += self._states_of(run)
        except InputError as error:
            experiment = self._plan.experiment
            cause = error if isinstance(error, Unsupported) else error.__cause__
            if not (experiment.exhibit or experiment.skip_unsupported) or not isinstance(cause, Unsupported):
                raise
            self._notes.append(f"Left out: {cause}.")

    def _states_of(self, run: PlannedRun) -> list[RunState]:
        """A state for the scored split, or one for each of its folds."""
        name, folds = self._splits.scored_name(run.corpus), self._plan.experiment.splits.folds
        scored = self._splits.split(run.corpus, name, run.state)
        if run.state.story_language != "all":
            with at("conditions", "story_language"):
                in_language(scored.stream, run.state.story_language)
        with at("corpus"):
            whole = self._task_on(run.task, scored)
        if folds:
            with at("splits", "folds"):
                splits = self._folds_of(scored, tuple(whole.topics), folds)
            return [self._checked(run, name, test, dev, Fold(fold, whole)) for fold, (dev, test) in enumerate(splits)]
        if self._uses_dev(run) and "dev" not in self._splits.names(run.corpus):
            raise SettingError(
                ("systems", run.system),
                f"is tuned on the dev split, which {scored.stream.name} lacks. Define one, as in "
                "`splits: {dev: {before: 2024-07-01}, test: {from: 2024-07-01}}`, or use `splits: {folds: 5}`",
            )
        dev = self._splits.split(run.corpus, "dev", run.state) if self._uses_dev(run) else scored
        return [self._checked(run, name, scored, dev, None)]

    def _checked(self, run: PlannedRun, name: str, scored: Split, dev: Split, fold: Fold | None) -> RunState:
        """Find every mismatch between a system and the data before any method runs."""
        splits = [scored, dev] if self._uses_dev(run) else [scored]
        with at("corpus"):
            tasks = [self._task_on(run.task, split) for split in splits]
        state = RunState(run, name, scored, dev, tasks[0], next(iter(run.grid.points), None), fold)
        with at("systems", run.system):
            for split, method in itertools.product(splits, run.grid.points):
                self._inputs(run, split, method, "")
            if run.output:
                self._read_output(state, run.output, tasks[-1])
        if len(splits) > 1:
            topics_shared = not tasks[0].topics or not set(tasks[0].topics).isdisjoint(tasks[1].topics)
            state.dev_is_scored = topics_shared and bool(self._shared_stories(dev.stream, scored.stream))
        return state

    def _read_output(self, state: RunState, given: GivenOutput, dev_task: Task) -> None:
        outcome: Any = state.task.read_output(given.source(state.split_name), state.split.stream)
        threshold, plan = given.threshold, self._plan
        if threshold == "tune":
            dev: Any = dev_task.read_output(given.source(state.split_name if state.fold else "dev"), state.dev.stream)
            state.tuning = tuned_threshold(dev, Stream.of(state.dev.stream, False), plan.objective, plan.costs)
            threshold = state.tuning.settings[0]["threshold"]
        if threshold is not None:
            outcome, state.output_threshold = outcome.accepting(threshold), float(threshold)
        elif isinstance(outcome, Trials) and outcome.accepted.all():
            self._notes.append(f"{state.run.system} accepts every trial. Give it a `threshold`, or `threshold: tune`.")
        state.keep(outcome)

    def _uses_dev(self, run: PlannedRun) -> bool:
        calibrates = any(isinstance(method, Tracker) and method.pilot() for method in run.grid.points[:1])
        tunes_output = bool(run.output and run.output.threshold == "tune")
        return tunes_output or run.grid.tunes or run.system in self._competitors or calibrates

    def _inputs(self, run: PlannedRun, split: Split, method: Method, code: str) -> InputSpec:
        """`statistics: auto` must mean the same on dev as on test, or what is tuned is not what is tested."""
        automatic = method.statistics == "auto" and method.background == "default"
        has_dev = self._plan.experiment.splits.defined or self._uses_dev(run)
        if differ := automatic and has_dev and self._splits.differ_in_background(run.corpus, run.state):
            corpus = run.condition["corpus"]
            self._notes.append(f"{corpus}: not every split has a background, so automatic statistics are incremental.")
        return InputSpec.of(method, split, self._splits, code, may_be_fixed=not differ)

    def _work(self, run: PlannedRun, split: Split, methods: Sequence[Method], *modules: str) -> tuple[Run, InputSpec]:
        """The job of running some methods, whose result also depends on the code of `modules`, and its inputs."""
        task, plugins = self._task_on(run.task, split), self._plan.plugins
        code = code_version([run.task, *methods[:1]], plugins, *modules)
        job = Run(task, methods, code, plugins)
        if not methods:
            return job, InputSpec(split.stream, split.background, None, Method(), "incremental")
        if code.foreign:
            dependencies.note_named_files([methods[0].parameters, run.task.parameters])
        own_code = code_version(methods[:1], plugins).digest or str(id(methods[0]))
        return job, replace(self._inputs(run, split, methods[0], own_code), outside=task.outside_stories)

    def _tune(self, states: Sequence[RunState]) -> None:
        plan, work = self._plan, []
        groups = [(state, group) for state in states for group in shared_runs(state.run.grid.points)]
        for state, group in groups:
            grid = state.run.grid
            methods = [grid.points[position] for position in group]
            job, inputs = self._work(state.run, state.dev, methods, MEASURES.module_of(plan.objective))
            search = Search(
                **vars(job),
                objective=MEASURES[plan.objective],
                objective_name=plan.objective,
                costs=plan.costs,
                sweeps_threshold=grid.sweeps_threshold,
                by_topic=bool(grid.histogram),
            )
            work.append((search, inputs))
        tried: dict[RunState, dict[int, Any]] = defaultdict(dict)
        for (state, group), (result, *_) in zip(groups, self._perform(work, doing="Tuning on dev"), strict=True):
            if isinstance(result, Failure):
                state.failure = state.failure or result.message
            else:
                tried[state].update(zip(group, result, strict=True))
        for state in states:
            if not state.failure:
                with at("systems", state.run.system):
                    in_order = [point for _, point in sorted(tried[state].items())]
                    state.method, state.tuning = choose(state.run.grid, in_order, plan.objective)

    def _best_of(self, state: RunState) -> RunState:
        """For a `best_of` system a copy of its winner, and for any other the state itself."""
        run = state.run
        if not run.best_of:
            return state
        rivals = {
            other: other.tuning
            for other in self._states
            if other.run.system in run.best_of
            and other.run.condition == run.condition
            and other.tuning
            and other.fold_number == state.fold_number
        }
        if not rivals:
            return replace(state, failure="none of its systems could be tuned")
        winner = best_on_dev(rivals)
        return replace(winner, run=replace(winner.run, system=run.system))

    def _repeats_of(self, state: RunState) -> list[RunState]:
        """The state, and a copy for each further draw of its training stories."""
        first: Any = state.run.task
        tasks = [self._with_draw(first, first.draw + more) for more in range(1, self._plan.experiment.repeats or 1)]
        return [state] + [replace(state, run=replace(state.run, task=task)) for task in tasks]

    def _scored_work(self, state: RunState) -> tuple[Run, InputSpec]:
        return self._work(state.run, state.split, [state.method] if state.method else [])

    def _run(self, states: Sequence[RunState]) -> None:
        work = list(map(self._scored_work, states))
        for state, (result, _, seconds) in zip(states, self._perform(work, doing="Running"), strict=True):
            if isinstance(result, Failure):
                state.failure = result.message
            else:
                state.keep(result)
                state.seconds = seconds

    def _was_trained_on_stream(self, state: RunState) -> bool:
        sample = state.method.trained_on() if state.method else None
        if not sample:
            return False
        stream = state.split.stream
        if stream.simulated:  # noise changes the words, but they are the same stories
            stream = self._splits.split(state.run.corpus, state.split_name, Condition()).stream
        return holds_sample(self._story_lengths(stream), sample)

    def _probe(self, states: Sequence[RunState]) -> None:
        work = [(Probe(**vars(job)), inputs) for job, inputs in map(self._scored_work, states)]
        for state, (result, *_) in zip(states, self._perform(work, doing="Checking for look-ahead"), strict=True):
            state.looks_ahead = result is True
        for name in dict.fromkeys(state.run.method_name for state in states if state.looks_ahead):
            warn(f"{name} answers differently when later stories are left out, so its rows are marked §.")

    def _explain(self, states: Sequence[RunState]) -> None:
        """A failure here costs the page its terms, and no more."""
        work = [
            (Explain(**vars(job), highlights=Highlights.of(state.outcome, self._plan.costs)), inputs)
            for state, (job, inputs) in zip(states, map(self._scored_work, states), strict=True)
        ]
        for state, (result, *_) in zip(states, self._perform(work, doing="Explaining mistakes"), strict=True):
            if isinstance(result, Failure):
                warn(f"{state.run} could not explain its scores: {result.message}")
            else:
                stream = state.split.stream
                state.details = with_excerpts(result, stream.stories if shows_text(self._plan, stream) else None)
