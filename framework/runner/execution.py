"""Carrying out a plan: check the data, tune on dev, run on the scored split, and gather the results."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tdtlab import dependencies
from tdtlab.corpus.model import Corpus, Split
from tdtlab.errors import InputError, Unsupported
from tdtlab.interfaces import Method, Tracker
from tdtlab.messages import warn
from tdtlab.parameters import spelled
from tdtlab.plugins import code_version
from tdtlab.report.entries import LOOKS_AHEAD, SIMULATED, TUNED_HERE, Details, Entry, Stream, Tuning
from tdtlab.report.results import Results
from tdtlab.runner.cache import Cache, library_versions
from tdtlab.runner.explaining import Explain, details_of
from tdtlab.runner.inputs import Reading
from tdtlab.runner.jobs import Failure, MethodSource, Run
from tdtlab.runner.outputs import read_output
from tdtlab.runner.plan import Cell, Plan, at
from tdtlab.runner.probing import Probe
from tdtlab.runner.scheduling import perform
from tdtlab.runner.schema import TrackingConditions
from tdtlab.runner.search import Search
from tdtlab.runner.splits import Splits, shared_stories
from tdtlab.runner.tuning import best_on_dev, choose, shared_runs
from tdtlab.runner.workers import Workers
from tdtlab.scoring.measures import Outcome
from tdtlab.storage import digest
from tdtlab.tasks.base import Task
from tdtlab.tasks.detection import Detection, FirstStory
from tdtlab.tasks.tracking import Tracking


@dataclass
class _Progress:
    """What is known of a cell so far."""

    parameters: dict[str, Any] = field(default_factory=dict)
    tuning: Tuning | None = None
    outcome: Outcome | None = None
    failure: str | None = None
    looks_ahead: bool = False


class Execution:
    def __init__(self, plan: Plan, workers: Workers, cache: Cache, library: dict[str, Corpus]) -> None:
        self._plan, self._workers, self._cache = plan, workers, cache
        self._splits = Splits(plan, library)
        self._task = functools.cache(self._make_task)
        self._version = functools.cache(functools.partial(code_version, files=plan.plugins))
        self._notes = list(plan.notes)
        self._competitors = {system for cell in plan.cells for system in cell.best_of}
        self._cells = {cell: _Progress(cell.grid.points[0] if cell.method else {}) for cell in plan.cells}

    def results(self) -> Results:
        experiment = self._plan.experiment
        for cell in list(self._cells):
            try:
                self._check(cell)
            except InputError as error:
                cause = error if isinstance(error, Unsupported) else error.__cause__
                if not (experiment.exhibit or experiment.skip_unsupported) or not isinstance(cause, Unsupported):
                    raise
                del self._cells[cell]
                self._notes.append(f"Left out: {cause}.")
        self._tune([cell for cell in self._cells if self._uses_dev(cell)])
        self._pick_best()
        self._run([cell for cell, done in self._cells.items() if cell.method and not done.failure])
        self._probe([cell for cell, done in self._cells.items() if cell.method and done.outcome])
        for cell, done in self._cells.items():
            if done.outcome and cell.state.medium != "all":
                stories = self._split(cell).stream.stories
                done.outcome = done.outcome.among(
                    np.array([story.medium.endswith(cell.state.medium) for story in stories])
                )
        return self._gather()

    def _split(self, cell: Cell, name: str | None = None) -> Split:
        return self._splits.split(cell.corpus, name or self._splits.scored_name(cell.corpus), cell.state)

    def _make_task(self, split: Split, protocol: TrackingConditions) -> Task:
        if self._plan.experiment.task == "tracking":
            return Tracking.of(split, **dict(protocol))
        return Detection.of(split) if self._plan.experiment.task == "detection" else FirstStory.of(split)

    def _source(self, name: str, method: Method) -> MethodSource:
        classes = {name: type(method)} | method.helpers()
        versions = {name: self._version(each) for name, each in classes.items()}
        loose = {name: classes[name] for name, version in versions.items() if version is None}
        version, foreign = None if loose else digest(versions), any(map(dependencies.is_foreign, classes.values()))
        if foreign:
            dependencies.note_named_files(method.parameters)
        return MethodSource(name, isinstance(method, Tracker), self._plan.plugins, loose, version, foreign)

    def _job_parts(self, cell: Cell, split: Split, point: dict[str, Any]) -> tuple[MethodSource, Task, Reading]:
        assert cell.method
        method = cell.method(**point)
        source = self._source(cell.method_name, method)
        code = source.version or str(id(cell.method))
        reading = Reading.of(method, split, self._splits, code, may_be_fixed=self._may_be_fixed(cell, method))
        return source, self._task(split, cell.protocol), reading

    def _may_be_fixed(self, cell: Cell, method: Method) -> bool:
        """`statistics: auto` must mean the same on dev as on test, or what is tuned is not what is tested."""
        automatic = method.statistics == "auto" and method.background == "default"
        if not automatic or not (self._plan.experiment.splits or self._uses_dev(cell)):
            return True
        if differ := self._splits.differ_in_background(cell.corpus, cell.state):
            corpus = cell.condition["corpus"]
            self._notes.append(f"{corpus}: not every split has a background, so automatic statistics are incremental.")
        return not differ

    def _uses_dev(self, cell: Cell) -> bool:
        method = cell.method and cell.method(**cell.grid.points[0])
        competes = cell.system in self._competitors
        return cell.grid.tunes or competes or (isinstance(method, Tracker) and method.pilot() is not None)

    def _pick_best(self) -> None:
        """Replace each `best_of` system by a copy of its winner."""
        cells = {}
        for cell, done in self._cells.items():
            rivals = {
                other: own.tuning
                for other, own in self._cells.items()
                if other.system in cell.best_of and other.condition == cell.condition and own.tuning
            }
            if rivals:
                winner = best_on_dev(rivals)
                cell, done = replace(winner, system=cell.system), replace(self._cells[winner])
            elif cell.best_of:
                done.failure = "none of its systems could be tuned"
            cells[cell] = done
        self._cells = cells

    def _check(self, cell: Cell) -> None:
        """Find every mismatch between a system and the data before any method runs."""
        splits = [self._split(cell)]
        if self._uses_dev(cell):
            with at("systems", cell.system):
                if "dev" not in self._splits.names(cell.corpus):
                    raise InputError(
                        f"is tuned on the dev split, which {splits[0].stream.name} lacks. Define one, as in "
                        "`splits: {dev: {before: 2024-07-01}, test: {from: 2024-07-01}}`"
                    )
            splits.append(self._split(cell, "dev"))
        for split in splits:
            with at("corpus"):
                task = self._task(split, cell.protocol)
            with at("systems", cell.system):
                for point in cell.grid.points:
                    self._job_parts(cell, split, point)
                if cell.output:
                    self._cells[cell].outcome = read_output(cell.output, task, split.stream)

    def _tune(self, cells: Sequence[Cell]) -> None:
        groups = [
            (cell, group) for cell in cells if cell.method for group in shared_runs(cell.method, cell.grid.points)
        ]
        work = []
        for cell, group in groups:
            points = [cell.grid.points[position] for position in group]
            source, task, reading = self._job_parts(cell, self._split(cell, "dev"), points[0])
            aims = (
                self._plan.objective,
                self._plan.costs,
                cell.grid.sweeps_threshold,
                bool(cell.grid.histogram),
            )
            work.append((Search(source, task, points, *aims), reading))
        tried: dict[Cell, dict[int, Any]] = {cell: {} for cell in cells}
        for (cell, group), result in zip(
            groups, perform(work, self._workers, self._cache, "Tuning on dev"), strict=True
        ):
            if isinstance(result, Failure):
                self._cells[cell].failure = self._cells[cell].failure or result.message
            else:
                tried[cell].update(zip(group, result, strict=True))
        for cell in cells:
            if not (done := self._cells[cell]).failure:
                with at("systems", cell.system):
                    in_order = [point for _, point in sorted(tried[cell].items())]
                    done.parameters, done.tuning = choose(cell.grid, in_order, self._plan.objective)

    def _run(self, cells: Sequence[Cell]) -> None:
        work = []
        for cell in cells:
            source, task, reading = self._job_parts(cell, self._split(cell), self._cells[cell].parameters)
            work.append((Run(source, task, self._cells[cell].parameters), reading))
        for cell, result in zip(cells, perform(work, self._workers, self._cache, "Running"), strict=True):
            if isinstance(result, Failure):
                self._cells[cell].failure = result.message
            else:
                self._cells[cell].outcome = result

    def _probe(self, cells: Sequence[Cell]) -> None:
        """tdtlab's own methods are held to the plugin checks by its tests. Others may never have been."""
        work = {}
        for cell in cells:
            source, task, reading = self._job_parts(cell, self._split(cell), self._cells[cell].parameters)
            if source.foreign:
                work[cell] = Probe(source, task, self._cells[cell].parameters), reading
        found = perform(list(work.values()), self._workers, self._cache, "Checking for look-ahead")
        for cell, result in zip(work, found, strict=True):
            self._cells[cell].looks_ahead = result is True
        for name in dict.fromkeys(cell.method_name for cell in work if self._cells[cell].looks_ahead):
            warn(f"{name} answers differently when later stories are left out, so its rows are marked §.")

    def _explain(self) -> list[Details | None]:
        """The details of each cell that has an outcome. A failure here costs the page its terms, and no more."""
        cells, work = [cell for cell, done in self._cells.items() if done.outcome], []
        for cell in cells:
            done, split = self._cells[cell], self._split(cell)
            assert done.outcome
            parts = self._job_parts(cell, split, done.parameters) if cell.method else None
            source, task, reading = parts or (None, self._task(split, cell.protocol), Reading.plain(split))
            work.append((Explain.of(source, task, done.parameters, done.outcome, self._plan.costs), reading))
        details: list[Details | None] = []
        for cell, result in zip(cells, perform(work, self._workers, self._cache, "Explaining mistakes"), strict=True):
            stream, asked = self._split(cell).stream, self._plan.experiment.story_text
            if isinstance(result, Failure):
                warn(f"{cell} could not explain its scores: {result.message}")
            details.append(
                None
                if isinstance(result, Failure)
                else details_of(result, stream, not stream.licensed if asked is None else asked)
            )
        return details

    def _gather(self) -> Results:
        plan = self._plan
        entries, notes = [], list(self._notes)
        failures: dict[tuple[str, str | None], list[Cell]] = {}
        stream_of = functools.cache(Stream.of)
        for cell, done in self._cells.items():
            split = self._split(cell)
            for note in filter(None, [split.stream.caveat, *self._task(split, cell.protocol).notes]):
                notes.append(f"{cell.condition['corpus']}: {note}.")
            if split.stream.simulated:
                notes.append(f"Simulated with {spelled(plan.experiment.simulation.model_dump())}.")
            if done.outcome is None:
                failures.setdefault((cell.system, done.failure), []).append(cell)
                continue
            marks = [LOOKS_AHEAD] if done.looks_ahead or done.parameters.get("statistics") == "whole-file" else []
            marks += [TUNED_HERE] if done.tuning and self._dev_is_scored(cell) else []
            marks += [SIMULATED] if split.stream.simulated else []
            scored = (self._splits.scored_name(cell.corpus), stream_of(split.stream), done.outcome)
            entries.append(
                Entry(
                    cell.system,
                    cell.condition,
                    cell.method_name,
                    done.parameters,
                    *scored,
                    marks,
                    done.tuning,
                )
            )
        inputs = self._splits.digests | {str(plugin.path): plugin.digest for plugin in plan.plugins}
        results = Results(
            name=plan.name,
            task=plan.experiment.task,
            entries=entries,
            measures=plan.measures,
            costs=plan.costs,
            baselines=plan.experiment.baseline,
            description=plan.experiment.description,
            notes=list(dict.fromkeys(notes)),
            explainer=functools.cache(self._explain),
            failures=[_failure(cells, message) for (_, message), cells in failures.items()],
            provenance={"experiment": plan.resolved(), "versions": library_versions(), "inputs": inputs},
        )
        return replace(
            results,
            misses=[miss for expectation in plan.expectations for miss in expectation.misses(results)],
        )

    def _dev_is_scored(self, cell: Cell) -> bool:
        """Whether dev and the scored split have a topic in common on the same stories."""
        dev, scored = self._split(cell, "dev"), self._split(cell)
        topics = set(self._task(dev, cell.protocol).topic_names) & set(self._task(scored, cell.protocol).topic_names)
        return bool(topics) and bool(shared_stories(dev.stream, scored.stream))


def _failure(cells: list[Cell], message: str | None) -> str:
    others = f" and under {len(cells) - 1} more conditions" if len(cells) > 1 else ""
    return f"{cells[0].method_name} failed as {cells[0]}{others}: {message}"
