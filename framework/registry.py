"""Finding trackers, detectors, weight learners and data sets by name.

Installed packages, tdtlab among them, register through entry points. A user's own file uses `register`.
"""

import functools
from collections.abc import Callable
from importlib.metadata import EntryPoint, distribution, entry_points
from typing import Any, TypeVar

from tdtlab.errors import InputError, unknown

_Plugin = TypeVar("_Plugin")


class Registry:
    """The plugins of one kind. An installed one is imported only when it is asked for."""

    def __init__(self, kind: str, group: str) -> None:
        self.kind = kind
        self._group = group
        self._added: dict[str, Any] = {}

    @functools.cached_property
    def _installed(self) -> dict[str, dict[str, EntryPoint]]:
        found: dict[str, dict[str, EntryPoint]] = {}
        for point in entry_points(group=self._group):
            found.setdefault(point.name, {})[point.value] = point
        return found

    def names(self) -> list[str]:
        return sorted({*self._installed, *self._added})

    def __contains__(self, name: object) -> bool:
        return name in self._added or name in self._installed

    def __getitem__(self, name: str) -> Any:
        if name in self._added:
            return self._added[name]
        if name not in self._installed:
            raise InputError(unknown(self.kind, name, self.names()))
        first, *others = self._installed[name].values()
        if others:
            raise InputError(f"{first.value} and {others[0].value} are both installed as the {self.kind} {name!r}")
        return first.load()

    def add(self, name: str, plugin: Any) -> None:
        """A name can be taken again only from the same module, as when a notebook cell is run again."""
        if name in self and _origin(self[name]) != _origin(plugin):
            raise InputError(f"the {self.kind} name {name!r} is already taken by {_origin(self[name])}")
        self._added[name] = plugin

    def name_of(self, point: EntryPoint) -> str:
        return next(name for name, by_value in self._installed.items() if point.value in by_value)

    def installs(self, plugin: Any) -> bool:
        """Whether an entry point leads to this class."""
        target = f"{plugin.__module__}:{plugin.__qualname__}"
        package = plugin.__module__.partition(".")[0]
        points = (point for by_value in self._installed.values() for point in by_value.values())
        return any(point.value == target or (point.module == package and point.load() is plugin) for point in points)

    def forget(self, module: str) -> None:
        """Drop what a module registered."""
        self._added = {name: plugin for name, plugin in self._added.items() if _origin(plugin) != module}


def _origin(plugin: Any) -> str:
    return plugin.__module__


TRACKERS = Registry("tracker", "tdtlab.trackers")
DETECTORS = Registry("detector", "tdtlab.detectors")
DATASETS = Registry("data set", "tdtlab.datasets")
LEARNERS = Registry("learner", "tdtlab.learners")
METHODS = (TRACKERS, DETECTORS, LEARNERS)
ALL = (*METHODS, DATASETS)


def register(name: str) -> Callable[[_Plugin], _Plugin]:
    """Make a `Tracker`, `Detector` or `Learner` class, or a `Dataset`, known by `name`. Use it as a decorator."""
    if not isinstance(name, str):
        raise TypeError('give register a name, as in @tdtlab.register("my-tracker")')

    def add(plugin: _Plugin) -> _Plugin:
        _registry_of(plugin).add(name, plugin)
        return plugin

    return add


def _registry_of(plugin: Any) -> Registry:
    from tdtlab.corpus.datasets.base import Dataset
    from tdtlab.interfaces import Detector, Learner, Tracker

    if isinstance(plugin, Dataset):
        return DATASETS
    for interface, registry in ((Tracker, TRACKERS), (Detector, DETECTORS), (Learner, LEARNERS)):
        if isinstance(plugin, type) and issubclass(plugin, interface):
            return registry
    raise TypeError(f"cannot register {plugin!r}: it is not a subclass of Tracker, Detector or Learner, nor a Dataset")


def find_method(name: str) -> Any:
    for registry in METHODS:
        if name in registry:
            return registry[name]
    raise InputError(unknown("method", name, [each for registry in METHODS for each in registry.names()]))


def default_method(task: str) -> str:
    """The method of `tdtlab track` or `tdtlab detect`, which the package's own entry points choose."""
    (point,) = distribution("tdtlab").entry_points.select(group="tdtlab.defaults", name=task)
    return (TRACKERS if task == "track" else DETECTORS).name_of(point)
