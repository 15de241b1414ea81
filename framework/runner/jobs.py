"""The units of work. A job holds all that it needs but the analysed text, so it can run on any machine."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

from tdtlab import dependencies
from tdtlab.errors import InputError, PluginError
from tdtlab.interfaces import Method
from tdtlab.plugins import PluginFile, describe_failure
from tdtlab.registry import DETECTORS, TRACKERS, register
from tdtlab.scoring.measures import Outcome
from tdtlab.tasks.base import Inputs, Task

_LOADING = threading.Lock()


class Failure(NamedTuple):
    message: str


class Done(NamedTuple):
    result: Any
    read: dependencies.Stamps
    """What a plugin's code read, beyond the job itself."""


@dataclass(frozen=True)
class MethodSource:
    """Where a worker finds a method: by name, after loading the plugin files and the loose classes."""

    name: str
    tracks: bool
    plugins: list[PluginFile]
    loose: dict[str, type]
    """Classes that are in no file, as those of a notebook, and so must travel whole."""
    version: str | None
    foreign: bool
    """Whether any of its code is not tdtlab's own."""

    def load(self) -> type[Method]:
        with _LOADING:  # a Dask worker runs jobs in threads
            for plugin in self.plugins:
                plugin.load()
            for name, loose in self.loose.items():
                register(name)(loose)
        return (TRACKERS if self.tracks else DETECTORS)[self.name]


@dataclass(frozen=True)
class Job:
    method: MethodSource | None
    task: Task

    @property
    def foreign(self) -> bool:
        return bool(self.method and self.method.foreign)

    def perform(self, inputs: Inputs) -> Done:
        """The result may be a `Failure`: one system's fault must not stop the others."""
        try:
            method = self.method and self.method.load()
            with dependencies.watching(self.foreign):
                result = self._perform(method, inputs)
        except (PluginError, InputError) as error:
            result = Failure(str(error))
        except (Exception, SystemExit) as error:
            result = Failure(describe_failure(error))
        return Done(result, dependencies.stamps() if self.foreign else {})

    def _perform(self, method: Any, inputs: Inputs) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Run(Job):
    parameters: dict[str, Any]

    def _perform(self, method: Any, inputs: Inputs) -> Outcome:
        (outcome,) = self.task.run([method(**self.parameters)], inputs)
        return outcome
