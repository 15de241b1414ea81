"""From an experiment file to the list of runs that it asks for, with every name and value checked."""

import itertools
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tdtlab import dependencies
from tdtlab.corpus.loading import locate
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.spec import Condition, CorpusSpec
from tdtlab.document import Document
from tdtlab.errors import InputError, quoted, unknown
from tdtlab.interfaces import Method, Tracker
from tdtlab.parameters import SettingError, describe, spelled
from tdtlab.plugins import PluginFile, load_plugins, name_plugins
from tdtlab.registry import DATASETS, DETECTORS, TRACKERS
from tdtlab.runner.expectations import Expectation
from tdtlab.runner.grid import Grid, grid_of
from tdtlab.runner.schema import DEFAULT_MEASURES, Experiment, TrackingConditions
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import MEASURES, measures_of
from tdtlab.tasks.tracking import usual_candidates

MAX_CELLS = 5_000


@dataclass(frozen=True, eq=False)
class Cell:
    """One system under one condition: a row of the results."""

    system: str
    condition: dict[str, Any]
    corpus: str
    protocol: TrackingConditions
    state: Condition
    method_name: str
    method: type[Method] | None = None
    grid: Grid = field(default_factory=lambda: Grid([], []))
    output: Path | None = None
    """Another tool's output, which stands in for a method."""
    best_of: tuple[str, ...] = ()
    """Tuned systems, of which it is the one that did best on dev."""

    def __str__(self) -> str:
        return f"{self.system} ({', '.join(f'{key} {spelled(value)}' for key, value in self.condition.items())})"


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
    def __init__(self, name: str, document: Document, folder: Path, corpora: dict[str, Corpus]) -> None:
        """`folder` is where paths start from, and `corpora` are those that a program passed as objects."""
        self.name, self.document, self.folder, self.corpora = name, document, folder, corpora
        self.experiment = experiment = Experiment.checked(document.data)
        self.costs = Costs(*dict(experiment.costs).values())
        self.measures = list(dict.fromkeys(experiment.measures)) or DEFAULT_MEASURES[experiment.task]
        self.objective = experiment.objective or DEFAULT_MEASURES[experiment.task][0]
        self.plugins = []
        for index, path in enumerate(experiment.plugins):
            with at("plugins", index):
                self.plugins.append(PluginFile.read((folder / Path(path).expanduser()).resolve()))
        name_plugins(self.plugins)
        with at("plugins"):
            load_plugins(self.plugins)
        self._check_names()
        conditions = self._conditions()
        self._archives: set[str | None] = set()
        self.cells = [
            self._cell(system, corpus, condition)
            for corpus in experiment.corpus
            for condition in conditions
            for system in experiment.systems
        ]
        self.notes: list[str] = []
        self._share_trials()
        methods = {cell.method for cell in self.cells if cell.method}
        parameters = [each.name for method in methods for each in describe(method.options())]
        for index, measure in enumerate(experiment.measures):
            with at("measures", index):
                self._check_measure(measure, parameters)
        self.expectations = []
        for index, given in enumerate(experiment.expect):
            with at("expect", index):
                self.expectations.append(Expectation.of(given, [(cell.system, cell.condition) for cell in self.cells]))
                self._check_measure(self.expectations[-1].measure, set(parameters) & set(self.measures))

    def locate(self, corpus: str) -> str:
        return corpus if corpus in self.corpora or corpus in self.experiment.corpora else locate(corpus, self.folder)

    def spec(self, located: str) -> CorpusSpec:
        """How to read a corpus, with its paths made absolute."""
        spec = self.experiment.corpora.get(located) or CorpusSpec.checked({"path": located})
        paths = {key: [locate(path, self.folder) for path in getattr(spec, key)] for key in ("path", "judgements")}
        return spec.model_copy(update=paths | {"index": spec.index and locate(spec.index, self.folder)})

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
        for name, spec in experiment.splits.items():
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
        allowed = measures_of(self.experiment.task)
        if name not in allowed and name not in parameters:
            raise InputError(unknown(f"{self.experiment.task} measure", name, allowed))

    def _conditions(self) -> list[dict[str, Any]]:
        """Each mapping gives all combinations of its values, and a list of mappings gives those of each."""
        conditions: list[dict[str, Any]] = []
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
                if conditions[-1] in conditions[:-1]:
                    raise SettingError(("conditions", index), f"{spelled(conditions[-1])} is listed twice")
        return conditions

    def _share_trials(self) -> None:
        """Start every Nt's test after as many candidates as the largest needs, so that all have the same trials."""
        usual = {usual_candidates(cell.protocol.nt) for cell in self.cells if cell.protocol.candidates is None}
        if len(usual) > 1:
            shared = {"candidates": max(usual)}
            self.cells = [
                cell if cell.protocol.candidates else replace(cell, protocol=cell.protocol.model_copy(update=shared))
                for cell in self.cells
            ]
            self.notes.append(f"For every Nt, testing starts after a topic's first {max(usual)} stories.")

    def _cell(self, system: str, corpus: str, condition: dict[str, Any]) -> Cell:
        tracking = self.experiment.task == "tracking"
        of_protocol = {
            key: value for key, value in condition.items() if tracking and key in TrackingConditions.model_fields
        }
        of_stream = {key: value for key, value in condition.items() if key in Condition.model_fields}
        of_method = {key: value for key, value in condition.items() if key not in of_protocol | of_stream}
        with at("conditions"):
            protocol, state = TrackingConditions.checked(of_protocol), Condition.checked(of_stream)
        located = self.locate(corpus)
        shown: dict[str, Any] = {"corpus": corpus} | ({"nt": protocol.nt} if tracking else {})
        shown |= condition | {key: getattr(protocol, key) for key in of_protocol}
        settings = dict(self.experiment.systems[system])

        if "best_of" in settings and "method" not in settings:
            with at("systems", system):
                return Cell(system, shown, located, protocol, state, "best_of", best_of=self._rivals(settings))
        if "output" in settings and "method" not in settings:
            with at("systems", system):
                return Cell(
                    system,
                    shown,
                    located,
                    protocol,
                    state,
                    "output",
                    output=self._output(settings, shown, of_method),
                )
        with at("systems", system):
            if not isinstance(name := settings.pop("method", None), str):
                raise InputError(
                    f"needs a `method`, or an `output` file. Found the keys {', '.join(settings) or 'none'}"
                )
            with at("method"):
                method = (TRACKERS if tracking else DETECTORS)[name]
        for key in of_method:
            if key not in method.options().model_fields:
                allowed = [
                    *method.options().model_fields,
                    *Condition.model_fields,
                    *(TrackingConditions.model_fields if tracking else ()),
                ]
                raise SettingError(("conditions", key), f"for {name}, {unknown('condition', key, allowed)}")
            if key in settings:
                raise SettingError(("systems", system, key), "is also a condition. Set it in one place")
        try:
            with dependencies.watching(dependencies.is_foreign(method)):
                grid = grid_of(method, settings | of_method)
        except SettingError as error:
            raise error.under(
                *(["conditions"] if error.path[:1] and error.path[0] in of_method else ["systems", system])
            ) from None
        with at("systems", system):
            for point in grid.points:
                self._check_corpus(point["background"])
                archive = method(**point).archive() if issubclass(method, Tracker) else None
                self._check_corpus(archive)
                self._archives.add(archive)
        typed = {key: grid.points[0][key] for key, value in of_method.items() if not isinstance(value, dict)}
        return Cell(system, shown | typed, located, protocol, state, name, method, grid)

    def _rivals(self, settings: dict[str, Any]) -> tuple[str, ...]:
        runnable = [name for name, system in self.experiment.systems.items() if "method" in system]
        if len(settings) > 1 or not isinstance(settings["best_of"], list) or not settings["best_of"]:
            raise InputError("should have `best_of` alone, with a list of other systems")
        for index, name in enumerate(settings["best_of"]):
            if name not in runnable:
                raise SettingError(("best_of", index), unknown("system with a method", name, runnable))
        return tuple(settings["best_of"])

    def _output(self, settings: dict[str, Any], condition: dict[str, Any], of_method: dict[str, Any]) -> Path:
        if extra := [key for key in settings if key != "output"]:
            raise SettingError((extra[0],), "a system that is an `output` file takes no other key")
        if of_method:
            raise InputError(f"an `output` file has no parameter {next(iter(of_method))!r} for a condition to set")
        name = str(settings["output"])
        for key, value in condition.items():
            name = name.replace(f"{{{key}}}", spelled(value))
        path = self.folder / Path(name).expanduser()
        if not path.is_file():
            raise SettingError(("output",), f"there is no file {path}")
        return path

    def resolved(self) -> dict[str, Any]:
        """The experiment with its defaults filled in and its paths absolute, so that it runs from anywhere."""
        given = self.experiment.model_dump(mode="json", by_alias=True)
        given |= {"measures": self.measures, "objective": self.objective}
        self._resolve(given, "corpus", "background", "plugins")
        for spec in given["corpora"].values():
            self._resolve(spec, "path", "judgements", "index")
        for split in given["splits"].values():
            self._resolve(split, "corpus")
        for settings in given["conditions"]:
            self._resolve_parameters(settings)
        for settings in given["systems"].values():
            if "method" in settings:
                self._resolve_parameters(settings)
            else:
                self._resolve(settings, "output")
        return {key: value for key, value in given.items() if value not in (None, "", [], {})}

    def _resolve(self, settings: dict[str, Any], *keys: str) -> None:
        settings.update({key: _mapped(settings[key], self._absolute) for key in keys if key in settings})

    def _resolve_parameters(self, settings: dict[str, Any]) -> None:
        """Of a method's parameters, only those that name corpora are paths that start from the experiment's folder."""
        settings.update(_mapped(settings, lambda text: self._absolute(text) if text in self._archives else text))
        self._resolve(settings, "background")

    def _absolute(self, name: str) -> str:
        if name in {"default", "none", "tune", "demo", *self.corpora, *self.experiment.corpora} or name in DATASETS:
            return name
        return str((self.folder / Path(name).expanduser()).resolve())


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """The value with each text in it changed."""
    if isinstance(value, dict):
        return {key: _mapped(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_mapped(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
