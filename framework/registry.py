"""Finding plugins by name: methods, tasks, measures, input formats, data sets and encoders.

Installed packages, tdtlab among them, register through entry points. A user's own file uses `register`.
"""

import functools
import sys
from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from types import FrameType
from typing import Any, NamedTuple

from tdtlab.errors import InputError, unknown


class _Added(NamedTuple):
    plugin: Any
    module: str


@functools.cache
def _entry_points() -> Any:
    return entry_points()


@functools.cache
def _loaded(point: EntryPoint) -> Any:
    return point.load()


class Registry:
    """The plugins of one kind. An installed one is imported only when it is asked for."""

    def __init__(self, kind: str, group: str, reserved: tuple[str, ...] = (), *, of_classes: bool = True) -> None:
        self.kind, self.of_classes = kind, of_classes
        self._group = group
        self._reserved = reserved
        self._added: dict[str, _Added] = {}

    @functools.cached_property
    def _installed(self) -> dict[str, dict[str, EntryPoint]]:
        found: dict[str, dict[str, EntryPoint]] = {}
        for point in _entry_points().select(group=self._group):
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
            raise InputError(f"{unknown(self.kind, name, self.names())}, or one that a plugin file registers")
        first, *others = self._installed[name].values()
        if others:
            raise InputError(f"{first.value} and {others[0].value} are both installed as the {self.kind} {name!r}")
        return _loaded(first)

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

    def name_of(self, plugin: type) -> str:
        """The name under which a class is registered, or else its own."""
        added = (name for name, each in self._added.items() if each.plugin is plugin)
        target = f"{plugin.__module__}:{plugin.__qualname__}"
        installed = (name for name, points in self._installed.items() if target in points)
        return next(installed, None) or next(added, plugin.__name__)

    def built_in(self) -> dict[str, Any]:
        """Those that come with tdtlab. No other package is imported."""
        return {name: self[name] for name in self.names() if self.module_of(name).startswith("tdtlab.")}

    def module_of(self, name: str) -> str:
        """The module that registered a name."""
        return self._added[name].module if name in self._added else next(iter(self._installed[name].values())).module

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
LEARNERS = Registry("learner", "tdtlab.learners")
ENCODERS = Registry("encoder", "tdtlab.encoders")
TASKS = Registry("task", "tdtlab.tasks")
MEASURES = Registry("measure", "tdtlab.measures", of_classes=False)
FORMATS = Registry("format", "tdtlab.formats")
DATASETS = Registry("data set", "tdtlab.datasets", reserved=("all", "demo"), of_classes=False)
METHODS = (TRACKERS, DETECTORS, LEARNERS)
ALL = (*METHODS, ENCODERS, TASKS, MEASURES, FORMATS, DATASETS)


def register[Plugin](name: str) -> Callable[[Plugin], Plugin]:
    """Make a plugin known by a name, for YAML files and the command line. Use it as a decorator.

    It takes a subclass of `Tracker`, `Detector`, `Learner`, `Encoder`, `Task` or `Format`, or an instance of
    `Measure` or `Dataset`.

    Args:
        name: The name. It is refused if another file or package has it for a plugin of the same kind.

    >>> @tdtlab.register("strict-cosine")
    ... class StrictCosine(tdtlab.trackers.Cosine):
    ...     threshold = 0.3
    >>> tdtlab.run("demo/tracking", set={"systems.Mine": "strict-cosine"}).entry("Mine", nt=1).parameters["threshold"]
    0.3
    """
    if not isinstance(name, str):
        raise TypeError('give register a name, as in @tdtlab.register("my-tracker")')

    def add(plugin: Plugin) -> Plugin:
        registry = getattr(plugin, "_registry", None)
        if not isinstance(registry, Registry) or isinstance(plugin, type) != registry.of_classes:
            raise TypeError(
                f"cannot register {plugin!r}: it is not a subclass of Tracker, Detector, Learner, Encoder, Task or "
                "Format, nor an instance of Measure or Dataset"
            )
        registry.add(name, plugin)
        return plugin

    return add


def find_method(name: str) -> Any:
    """The tracker, detector or learner of a name."""
    for registry in METHODS:
        if name in registry:
            return registry[name]
    raise InputError(unknown("method", name, [each for registry in METHODS for each in registry.names()]))


def default_method(command: str) -> type:
    """The method of `tdtlab track` or `tdtlab detect`, which the package's own entry points choose."""
    points = _entry_points().select(group="tdtlab.defaults", name=command)
    return next(point.load() for point in points if point.module.startswith("tdtlab."))


@functools.cache
def installs_plugins(package: str) -> bool:
    """Whether a top-level package has an entry point of tdtlab's."""
    groups = (_entry_points().select(group=group) for group in _entry_points().groups if group.startswith("tdtlab."))
    return any(point.module.partition(".")[0] == package for points in groups for point in points)
