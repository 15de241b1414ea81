"""Which method runs, with which parameters: those asked for, or those that a state was started with."""

import copy
from dataclasses import dataclass, field
from typing import Any

from tdtlab.corpus.model import Corpus
from tdtlab.document import Document, Overrides, read_overrides
from tdtlab.errors import InputError
from tdtlab.interfaces import Method, Tracker
from tdtlab.parameters import SettingError, spelled, value_at
from tdtlab.registry import DETECTORS, TRACKERS, default_method


@dataclass(frozen=True)
class Asked:
    """Only what the user said. What is left unsaid yields to a state's settings."""

    task: str
    method: str | None = None
    set: Overrides = ()
    language: str | None = None
    background: Corpus | None = field(default=None, repr=False)

    def settle(self, stored: dict[str, Any] | None, state: object) -> tuple[Method, dict[str, Any]]:
        """The method, and the settings to store."""
        overrides = read_overrides(self.set) | ({"language": self.language} if self.language else {})
        if "background" in overrides:
            raise InputError("--set background: give it as --background")
        if stored and stored["task"] != self.task:
            raise InputError(f"{state} is the state of `tdtlab {stored['task']}`, not of `tdtlab {self.task}`")
        name = stored["method"] if stored else self.method or default_method(self.task)
        if stored and self.method not in {None, name}:
            raise _conflict(state, "the method", name, self.method)
        document = Document("--set", copy.deepcopy(stored["parameters"]) if stored else {})
        document.override(overrides)
        try:
            method = (TRACKERS if self.task == "track" else DETECTORS)[name](**document.data)
        except SettingError as error:
            raise InputError(f"for {name}, {error}") from None
        if isinstance(method, Tracker) and (method.pilot() or method.archive()):
            raise InputError(
                f"with these settings {name} needs labelled dev data or a named corpus, which only an experiment has"
            )
        background = self.background and self.background.digest
        if stored:
            for key in overrides:
                old, new = (
                    value_at(parameters, key.split(".")) for parameters in (stored["parameters"], method.parameters)
                )
                if old != new:
                    raise _conflict(state, key, old, new)
            if background not in {None, stored["background"]}:
                raise _conflict(
                    state,
                    "the background",
                    "another" if stored["background"] else None,
                    self.background and self.background.name,
                )
        return method, {"task": self.task, "method": name, "parameters": method.parameters, "background": background}


def _conflict(state: object, what: str, stored: Any, asked: Any) -> InputError:
    return InputError(
        f"{state} was started with {what} {spelled(stored)}, and cannot go on with {spelled(asked)}. "
        "Leave the setting out, or start a new state"
    )
