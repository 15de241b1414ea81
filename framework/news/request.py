"""Which method runs, with which parameters: those asked for, or those that a state was started with."""

import copy
from dataclasses import dataclass, field
from typing import Any

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError
from tdtlab.interfaces import Detector, Method, Tracker
from tdtlab.registry import default_method
from tdtlab.settings.configurable import class_and_settings, has_plain_parameters, name_of
from tdtlab.settings.describing import as_yaml
from tdtlab.settings.parameters import SettingError, value_at
from tdtlab.settings.yaml_document import Document, Overrides, read_overrides


@dataclass(frozen=True)
class Request:
    """Only what the user said. What is left unsaid yields to a state's settings."""

    task: str
    method: Any = None
    set: Overrides = ()
    language: str | None = None
    background: Corpus | None = field(default=None, repr=False)

    def resolve(self, stored: dict[str, Any] | None, state: object) -> tuple[Method, dict[str, Any]]:
        """The method, and the settings to store."""
        if stored and stored["task"] != self.task:
            raise InputError(f"{state} is the state of `tdtlab {stored['task']}`, not of `tdtlab {self.task}`")
        choice = self.method or (stored["method"] if stored else default_method(self.task))
        kind, given = class_and_settings(Tracker if self.task == "track" else Detector, choice)
        name = choice if isinstance(choice, str) else name_of(kind)
        if stored and name != stored["method"]:
            raise _conflict(state, "the method", stored["method"], name)
        overrides = given | read_overrides(self.set) | ({"language": self.language} if self.language else {})
        if overrides.get("background", "default") != "default":
            raise InputError("--set background: give it as --background")
        document = Document("--set", copy.deepcopy(stored["parameters"]) if stored else {})
        document.override(overrides)
        try:
            method = kind(**document.data)
        except SettingError as error:
            raise InputError(f"for {name}, {error}") from None
        if state and not has_plain_parameters(method):
            raise InputError(f"a state stores the method's parameters, so those of {method!r} must be plain data")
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
        f"{state} was started with {what} {as_yaml(stored)}, and cannot go on with {as_yaml(asked)}. "
        "Leave the setting out, or start a new state"
    )
