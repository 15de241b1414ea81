"""The units of work. A job holds all that it needs but the analysed text, so it can run on any machine."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from tdtlab import storage
from tdtlab.errors import InputError, PluginError, quoted
from tdtlab.interfaces import Method
from tdtlab.plugins import dependencies
from tdtlab.plugins.driving import Inputs
from tdtlab.plugins.files import PluginFile, describe_failure
from tdtlab.plugins.look_ahead import reads_the_future
from tdtlab.plugins.versions import CodeVersion
from tdtlab.results.details import Highlights
from tdtlab.scoring.measures import Outcome
from tdtlab.tasks.base import Task


class Failure(NamedTuple):
    message: str


class Done(NamedTuple):
    result: Any
    read: dependencies.Stamps
    """What a plugin's code read, beyond the job itself."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Job(ABC):
    task: Task
    methods: Sequence[Method]
    """None for another tool's output, several for a search, and otherwise one."""
    code: CodeVersion
    plugins: Sequence[PluginFile]
    """The files that a worker must load before it can read the job."""

    @property
    def settings(self) -> Any:
        """What the result depends on besides the task, the methods and the text, as plain data."""
        return None

    @property
    def suits_threads(self) -> bool:
        """Whether it may run in one process beside others on the same text."""
        return False

    def parts(self, count: int) -> Sequence[Self]:
        """At most `count` jobs that workers can share."""
        return [self]

    def perform(self, inputs: Inputs) -> Done:
        """The result may be a `Failure`: one system's fault must not stop the others."""
        started = time.perf_counter()
        try:
            with dependencies.watching(self.code.foreign):
                result = self._perform(inputs)
        except (PluginError, InputError) as error:
            result = Failure(str(error))
        except (Exception, SystemExit) as error:
            result = Failure(describe_failure(error))
        return Done(result, dependencies.stamps() if self.code.foreign else {}, time.perf_counter() - started)

    @abstractmethod
    def _perform(self, inputs: Inputs) -> Any: ...


class Run(Job):
    """A method's outcome."""

    def parts(self, count: int) -> Sequence[Self]:
        return [replace(self, task=part) for part in self.task.parts(count)]

    def _perform(self, inputs: Inputs) -> Outcome:
        (outcome,) = self.task.run(self.methods, inputs)
        if not isinstance(outcome, self.task.outcome_type):
            raise PluginError(f"{self.task!r} gave {quoted(outcome)}, not {self.task.outcome_type.__name__}")
        return outcome


class Probe(Job):
    """Whether a method reads the future."""

    def _perform(self, inputs: Inputs) -> bool:
        return reads_the_future(self.methods[0], inputs, next(iter(self.task.topics), ""))


@dataclass(frozen=True)
class Explain(Job):
    """The words behind a system's worst mistakes and its clusters, for the report page."""

    highlights: Highlights

    @property
    def settings(self) -> Any:
        return storage.plain_json(self.highlights).decode()

    def _perform(self, inputs: Inputs) -> dict[str, Any]:
        explanation = self.task.explain(next(iter(self.methods), None), inputs, self.highlights.mistakes)
        return self.highlights.in_words(explanation, inputs.stream)
