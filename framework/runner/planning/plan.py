"""From an experiment file to the list of runs that it asks for, with every name and value checked."""

import itertools
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from tdtlab.corpus.loading import locate
from tdtlab.corpus.spec import IN_MEMORY, Condition, CorpusSpec
from tdtlab.errors import InputError, quoted, unknown
from tdtlab.interfaces import Method, Tracker
from tdtlab.plugins import dependencies
from tdtlab.plugins.files import PluginFile, load_plugins, name_plugins
from tdtlab.registry import MEASURES
from tdtlab.runner.planning.expectations import Expectation
from tdtlab.runner.planning.given_output import GivenOutput
from tdtlab.runner.planning.grid import Grid, grid_of
from tdtlab.runner.planning.schema import Experiment
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import measures_of
from tdtlab.settings.configurable import as_plain_data, class_and_settings, name_of
from tdtlab.settings.describing import as_yaml, describe
from tdtlab.settings.parameters import SettingError
from tdtlab.settings.yaml_document import Document
from tdtlab.tasks.base import Task

MAX_CELLS = 5_000


@dataclass(frozen=True, eq=False)
class PlannedRun:
    """One system under one condition: a row of the results."""

    system: str
    condition: dict[str, Any]
    corpus: str
    task: Task
    state: Condition
    method_name: str
    grid: Grid = field(default_factory=lambda: Grid([], []))
    output: GivenOutput | None = None
    best_of: tuple[str, ...] = ()
    """Tuned systems, of which it is the one that did best on dev."""

    def __str__(self) -> str:
        return f"{self.system} ({', '.join(f'{key} {as_yaml(value)}' for key, value in self.condition.items())})"


@contextmanager
def at(*keys: str | int) -> Iterator[None]:
    """Say which keys an input error inside the block is about."""
    try:
        yield
    except SettingError as error:
        raise error.under(*keys) from error.__cause__
    except InputError as error:
        raise SettingError(keys, str(error)) from error


class Plan:
    def __init__(self, name: str, document: Document, folder: Path) -> None:
        """`folder` is where paths start from."""
        self.name, self.folder = name, folder
        self.experiment = experiment = Experiment.checked(document.data)
        self.costs = Costs(experiment.costs.miss, experiment.costs.false_alarm, experiment.costs.p_target)
        self.plugins = self._load_plugins()
        self.paths: set[str | None] = set()
        """The values of methods' and tasks' parameters that name corpora or files."""
        with at("task"):
            self.task_type, self._task_settings = class_and_settings(Task, experiment.task)
            self.task_type.options().checked(self._task_settings)
        self.task_name = name_of(self.task_type)
        self.measures = list(dict.fromkeys(experiment.measures or self.task_type.default_measures))
        self.objective = experiment.objective or self.task_type.default_measures[0]
        self._check_names()
        if experiment.repeats and "draw" not in self.task_type.options().model_fields:
            raise SettingError(("repeats",), f"redraws training stories, and the task {self.task_name} has none")
        conditions = self._conditions()
        with at("conditions"):
            tasks, self.notes = self.task_type.on_same_trials([self._task(each) for each in conditions])
        self.runs = [
            self._run(system, corpus, condition, task)
            for corpus in experiment.corpus
            for condition, task in zip(conditions, tasks, strict=True)
            for system in experiment.systems
        ]
        self.expectations = self._checked_expectations()

    def locate(self, corpus: str) -> str:
        """A name from `corpora` or of a data set as it is, or else an absolute path."""
        return corpus if corpus in self.experiment.corpora else locate(corpus, self.folder)

    def spec(self, located: str) -> CorpusSpec:
        """How to read a corpus, with its paths made absolute."""
        spec = self.experiment.corpora.get(located) or CorpusSpec.checked({"path": located})

        def absolute(source: Any) -> Any:
            if isinstance(source, str) and source == IN_MEMORY:
                raise InputError("this was in memory when the experiment first ran. Give its path, or its rows again")
            return locate(source, self.folder) if isinstance(source, str) else source

        paths = {key: list(map(absolute, getattr(spec, key))) for key in ("path", "judgements")}
        return spec.model_copy(update=paths | {"index": absolute(spec.index)})

    def _load_plugins(self) -> list[PluginFile]:
        plugins = []
        for index, path in enumerate(self.experiment.plugins):
            with at("plugins", index):
                plugins.append(PluginFile.read((self.folder / Path(path).expanduser()).resolve()))
        name_plugins(plugins)
        with at("plugins"):
            load_plugins(plugins)
        return plugins

    def _checked_expectations(self) -> list[Expectation]:
        """Also checks `measures`, which may name the methods' parameters."""
        methods = {type(run.grid.points[0]) for run in self.runs if run.grid.points}
        parameters = [each.name for method in methods for each in describe(method.options())]
        for index, measure in enumerate(self.experiment.measures):
            with at("measures", index):
                self._check_measure(measure, parameters)
        expectations = []
        for index, given in enumerate(self.experiment.expect):
            with at("expect", index):
                expectations.append(Expectation.of(given, [(run.system, run.condition) for run in self.runs]))
                self._check_measure(expectations[-1].measure, set(parameters) & set(self.measures))
        return expectations

    def _check_names(self) -> None:
        experiment = self.experiment
        for index, corpus in enumerate(experiment.corpus):
            with at("corpus", index):
                self.locate(corpus)
                if experiment.corpus.index(corpus) != index:
                    raise InputError(f"{quoted(corpus)} is listed twice")
        for corpus in experiment.corpora:
            with at("corpora", corpus):
                self.spec(corpus)
        with at("background"):
            self._check_corpus(experiment.background)
        for name, spec in experiment.splits.defined.items():
            with at("splits", name, "corpus"):
                self._check_corpus(spec.corpus)
        with at("objective"):
            self._check_measure(self.objective)
            if MEASURES[self.objective].better is None:
                raise InputError(f"{self.objective} is neither better when lower nor when higher")
        for index, baseline in enumerate(experiment.baseline):
            if baseline not in experiment.systems:
                raise SettingError(("baseline", index), unknown("system", baseline, experiment.systems))

    def _check_corpus(self, name: str | None) -> None:
        if name not in {None, "default", "none"}:
            self.locate(str(name))

    def _check_measure(self, name: str, parameters: Collection[str] = ()) -> None:
        allowed = measures_of(self.task_name, self.task_type.outcome_type)
        if name not in allowed and name not in parameters:
            raise InputError(unknown(f"{self.task_name} measure", name, allowed))

    def _conditions(self) -> list[dict[str, Any]]:
        """Each mapping gives all combinations of its values, and a list of mappings gives those of each."""
        conditions: list[dict[str, Any]] = []
        seen = set()
        for index, axes in enumerate(self.experiment.conditions or [{}]):
            if conditions and axes.keys() != conditions[0].keys():
                raise SettingError(
                    ("conditions", index), f"should have the keys {', '.join(conditions[0])}, as the first"
                )
            keys = list(conditions[0] if conditions else axes)
            for values in itertools.product(*(axes[key] for key in keys)):
                if len(conditions) * len(self.experiment.systems) * len(self.experiment.corpus) >= MAX_CELLS:
                    raise SettingError(
                        ("conditions",), f"with the systems they make over {MAX_CELLS:,} runs, the limit"
                    )
                conditions.append(dict(zip(keys, values, strict=True)))
                if (words := as_yaml(to_jsonable_python(conditions[-1], fallback=as_plain_data))) in seen:
                    raise SettingError(("conditions", index), f"{words} is listed twice")
                seen.add(words)
        return conditions

    def _task(self, condition: dict[str, Any]) -> Task:
        """The task under a condition, with its paths starting from the experiment's folder."""
        own = {key: value for key, value in condition.items() if key in self.task_type.options().model_fields}
        if twice := own.keys() & self._task_settings.keys():
            raise SettingError((min(twice),), "is also set under `task`. Set it in one place")
        settings = self._task_settings | own
        task = self.task_type(**settings)
        if self.experiment.repeats and task.parameters["draw"] is None:
            task = task.fresh(draw=0)
        paths = {key: value for key in settings if isinstance(value := getattr(task, key), Path)}
        self.paths.update(settings[key] for key in paths)
        return task.fresh(**{key: self.folder / path.expanduser() for key, path in paths.items()})

    def _run(self, system: str, corpus: str, condition: dict[str, Any], task: Task) -> PlannedRun:
        of_task = {key: value for key, value in task.parameters.items() if key in condition or key in task.always_shown}
        of_stream = {key: value for key, value in condition.items() if key in Condition.model_fields}
        of_method = {key: value for key, value in condition.items() if key not in of_task | of_stream}
        with at("conditions"):
            state = Condition.checked(of_stream)
        shown: dict[str, Any] = {"corpus": corpus} | dict.fromkeys(task.always_shown) | condition
        shown |= {key: value for key, value in of_task.items() if not isinstance(getattr(task, key), Path)}
        run = PlannedRun(system, shown, self.locate(corpus), task, state, "output")
        settings = self.experiment.systems[system]
        with at("systems", system):
            if "method" not in settings and "best_of" in settings:
                return replace(run, method_name="best_of", best_of=self._rivals(settings))
            if "method" not in settings and "output" in settings:
                return replace(run, output=GivenOutput.of(settings, shown, of_method, self.folder, task))
            if "method" not in settings:
                raise InputError(
                    f"needs a `method`, or an `output` file. Found the keys {', '.join(settings) or 'none'}"
                )
            with at("method"):
                method, parameters = class_and_settings(task.interface, settings)
        name = settings["method"] if isinstance(settings["method"], str) else name_of(method)
        grid = self._grid(system, name, method, parameters, of_method)
        typed = grid.points[0].parameters
        as_written = {key for key, value in of_method.items() if isinstance(value, dict) or value == "tune"}
        shown |= {key: typed[key] for key in of_method if key not in as_written}
        return replace(run, condition=shown, method_name=name, grid=grid)

    def _grid(
        self, system: str, name: str, method: type[Method], settings: dict[str, Any], conditions: dict[str, Any]
    ) -> Grid:
        """`conditions` are those that must be parameters of the method."""
        for key in conditions:
            if key not in method.options().model_fields:
                allowed = [
                    *method.options().model_fields,
                    *Condition.model_fields,
                    *self.task_type.options().model_fields,
                ]
                raise SettingError(("conditions", key), f"for {name}, {unknown('condition', key, allowed)}")
            if key in settings:
                raise SettingError(("systems", system, key), "is also a condition. Set it in one place")
        try:
            with dependencies.watching(dependencies.is_foreign(method.__module__)):
                grid = grid_of(method, settings | conditions)
        except SettingError as error:
            in_conditions = error.path and error.path[0] in conditions
            raise (error.under("conditions") if in_conditions else error.under("systems", system)) from None
        with at("systems", system):
            for point in grid.points:
                archive = point.archive() if isinstance(point, Tracker) else None
                self._check_corpus(point.background)
                self._check_corpus(archive)
                self.paths.add(archive)
        return grid

    def _rivals(self, settings: dict[str, Any]) -> tuple[str, ...]:
        runnable = [name for name, system in self.experiment.systems.items() if "method" in system]
        if len(settings) > 1 or not isinstance(settings["best_of"], list) or not settings["best_of"]:
            raise InputError("should have `best_of` alone, with a list of other systems")
        for index, name in enumerate(settings["best_of"]):
            if name not in runnable:
                raise SettingError(("best_of", index), unknown("system with a method", name, runnable))
        return tuple(settings["best_of"])
