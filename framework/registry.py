"""Finding trackers, detectors, weight learners and data sets by name.

Installed packages, tdtlab among them, register through entry points. A user's own file uses `register`.
"""

import functools
import sys
from collections.abc import Callable
from importlib.metadata import EntryPoint, distribution, entry_points
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from tdtlab.errors import InputError, unknown

_Plugin = TypeVar("_Plugin")


class _Added(NamedTuple):
    plugin: Any
    module: str


class Registry:
    """The plugins of one kind. An installed one is imported only when it is asked for."""

    def __init__(self, kind: str, group: str, reserved: tuple[str, ...] = ()) -> None:
        self.kind = kind
        self._group = group
        self._reserved = reserved
        self._added: dict[str, _Added] = {}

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
            return self._added[name].plugin
        if name not in self._installed:
            raise InputError(unknown(self.kind, name, self.names()))
        first, *others = self._installed[name].values()
        if others:
            raise InputError(f"{first.value} and {others[0].value} are both installed as the {self.kind} {name!r}")
        return first.load()

    def add(self, name: str, plugin: Any) -> None:
        """A name can be taken again only from the same module, as when a notebook cell is run again."""
        module = plugin.__module__ if isinstance(plugin, type) else _running_module()
        if owner := self._other_owner(name, module):
            raise InputError(f"the {self.kind} name {name!r} is already taken by {owner}. Choose another name")
        self._added[name] = _Added(plugin, module)

    def _other_owner(self, name: str, module: str) -> str | None:
        if name in self._reserved:
            return "tdtlab"
        if name in self._added and self._added[name].module != module:
            return self._added[name].module
        for point in self._installed.get(name, {}).values():
            # A package may both declare a name and register it. It is then half imported, so it cannot be loaded.
            if point.module.partition(".")[0] != module.partition(".")[0]:
                return point.module
            if point.module.startswith("tdtlab.") and point.module != module:
                return point.module
        return None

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
        self._added = {name: added for name, added in self._added.items() if added.module != module}


def _running_module() -> str:
    """The file or notebook whose top level is running. Unlike a class, an instance does not say where it is from."""
    frame: FrameType = sys._getframe()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    return frame.f_globals.get("__name__", "__main__")


TRACKERS = Registry("tracker", "tdtlab.trackers")
DETECTORS = Registry("detector", "tdtlab.detectors")
DATASETS = Registry("data set", "tdtlab.datasets", reserved=("all", "demo"))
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
