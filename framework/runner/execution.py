"""Carrying out a plan: check the data, tune on dev, run on the scored split, and gather the results."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tdtlab.corpus.model import Split
from tdtlab.errors import InputError
from tdtlab.interfaces import Method, Tracker
from tdtlab.messages import progress, say
from tdtlab.report.entries import LOOKS_AHEAD, TUNED_HERE, Entry, Stream, Tuning
from tdtlab.report.results import Results
from tdtlab.runner.cache import Cache, library_versions
from tdtlab.runner.inputs import Reading
from tdtlab.runner.jobs import Failure, Job, MethodSource, Run, Search
from tdtlab.runner.outputs import read_output
from tdtlab.runner.plan import Cell, Plan, at
from tdtlab.runner.plugins import code_version
from tdtlab.runner.schema import TrackingConditions
from tdtlab.runner.splits import Splits, shared_stories
from tdtlab.runner.tuning import choose, shared_runs
from tdtlab.runner.workers import Work, Workers
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import join_trials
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


class Execution:
    def __init__(self, plan: Plan, workers: Workers, cache: Cache) -> None:
        self._plan, self._workers, self._cache = plan, workers, cache
        self._splits = Splits(plan)
        self._task = functools.cache(self._make_task)
        self._version = functools.cache(functools.partial(code_version, files=plan.plugins))
        self._cells = {cell: _Progress(*cell.grid.points[:1]) for cell in plan.cells}

    def results(self) -> Results:
        for cell in self._cells:
            self._check(cell)
        self._tune([cell for cell in self._cells if _uses_dev(cell)])
        self._run([cell for cell, done in self._cells.items() if cell.method and not done.failure])
        return self._gather()

    def _split(self, cell: Cell, name: str | None = None) -> Split:
        return self._splits.split(cell.corpus, name or self._splits.scored_name(cell.corpus))

    def _make_task(self, split: Split, protocol: TrackingConditions) -> Task:
        if self._plan.experiment.task == "tracking":
            return Tracking.of(split, **dict(protocol))
        return Detection.of(split) if self._plan.experiment.task == "detection" else FirstStory.of(split)

    def _source(self, name: str, method: Method) -> MethodSource:
        classes = {name: type(method)} | method.helpers()
        versions = {name: self._version(each) for name, each in classes.items()}
        loose = {name: classes[name] for name, version in versions.items() if version is None}
        return MethodSource(
            name, isinstance(method, Tracker), self._plan.plugins, loose, None if loose else digest(versions)
        )

    def _job_parts(self, cell: Cell, split: Split, point: dict[str, Any]) -> tuple[MethodSource, Task, Reading]:
        assert cell.method
        method = cell.method(**point)
        return (
            self._source(cell.method_name, method),
            self._task(split, cell.protocol),
            Reading.of(method, split, self._splits),
        )

    def _check(self, cell: Cell) -> None:
        """Find every mismatch between a system and the data before any method runs."""
        splits = [self._split(cell)]
        if _uses_dev(cell):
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
        for (cell, group), result in zip(groups, self._perform(work, "Tuning on dev"), strict=True):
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
        for cell, result in zip(cells, self._perform(work, "Running"), strict=True):
            if isinstance(result, Failure):
                self._cells[cell].failure = result.message
            else:
                self._cells[cell].outcome = result

    def _perform(self, work: Work, doing: str) -> list[Any]:
        """Each job's result, from the cache or the workers. Each is kept as soon as it is whole."""
        results = [self._cache.get(*each) for each in work]
        waiting = [position for position, result in enumerate(results) if result is None]
        if work:
            kept = len(work) - len(waiting)
            say(
                f"{doing}: {len(work):,} {'job' if len(work) == 1 else 'jobs'}"
                + (f", {kept:,} from the cache" if kept else "")
            )
        # With too few runs to keep the workers busy, their topics are shared out.
        shares = -(-2 * self._workers.count // max(len(waiting), 1)) if self._workers.count > 1 else 1
        pieces = [(position, part) for position in waiting for part in _parts(work[position][0], shares)]
        finished: dict[int, dict[int, Any]] = {position: {} for position in waiting}
        needed = {position: len(list(_parts(work[position][0], shares))) for position in waiting}
        performed = self._workers.perform([(part, work[position][1]) for position, part in pieces]) if pieces else ()
        for piece, result in progress(performed, len(pieces), doing):
            position = pieces[piece][0]
            finished[position][piece] = result
            if len(finished[position]) == needed[position]:
                results[position] = _joined([part for _, part in sorted(finished.pop(position).items())])
                if not isinstance(results[position], Failure):
                    self._cache.put(*work[position], results[position])
        return results

    def _gather(self) -> Results:
        plan = self._plan
        entries, notes = [], {}
        failures: dict[tuple[str, str | None], list[Cell]] = {}
        stream_of = functools.cache(Stream.of)
        for cell, done in self._cells.items():
            split = self._split(cell)
            for note in filter(None, [split.stream.caveat, *self._task(split, cell.protocol).notes]):
                notes[f"{cell.condition['corpus']}: {note}."] = None
            if done.outcome is None:
                failures.setdefault((cell.system, done.failure), []).append(cell)
                continue
            marks = [LOOKS_AHEAD] if done.parameters.get("statistics") == "whole-file" else []
            marks += [TUNED_HERE] if done.tuning and self._dev_is_scored(cell) else []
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
        inputs = {name: corpus.digest for name, corpus in self._splits.loaded.items()}
        inputs |= {str(plugin.path): plugin.digest for plugin in plan.plugins}
        results = Results(
            name=plan.name,
            task=plan.experiment.task,
            entries=entries,
            measures=plan.measures,
            costs=plan.costs,
            baselines=plan.experiment.baseline,
            description=plan.experiment.description,
            notes=list(notes),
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


def _uses_dev(cell: Cell) -> bool:
    method = cell.method and cell.method(**cell.grid.points[0])
    return cell.grid.tunes or (isinstance(method, Tracker) and method.pilot() is not None)


def _parts(job: Job, count: int) -> Iterator[Job]:
    return (replace(job, task=part) for part in (job.task.parts(count) if isinstance(job, Run) else [job.task]))


def _joined(parts: list[Any]) -> Any:
    failure = next((part for part in parts if isinstance(part, Failure)), None)
    return failure or (parts[0] if len(parts) == 1 else join_trials(parts))


def _failure(cells: list[Cell], message: str | None) -> str:
    others = f" and under {len(cells) - 1} more conditions" if len(cells) > 1 else ""
    return f"{cells[0].method_name} failed as {cells[0]}{others}: {message}"
