"""What the user asked for, and how that is reconciled with the settings that a state was started with."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tdtlab.corpus.destinations import paths_among, refuse_replacing
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, some
from tdtlab.interfaces import Detector, Method, Tracker
from tdtlab.news.batch import background_corpus
from tdtlab.registry import DETECTORS, TRACKERS, default_method
from tdtlab.settings.configurable import class_and_settings, has_plain_parameters, name_of
from tdtlab.settings.describing import as_yaml
from tdtlab.settings.parameters import SettingError, value_at
from tdtlab.settings.yaml_document import Document, Overrides, read_overrides

PathLike = str | os.PathLike[str]


class Request:
    """The options that `detect`, `track` and `feedback` share. One that is left out yields to the state's setting."""

    def __init__(
        self,
        method: Any,
        state: PathLike | None,
        set: Overrides = (),
        language: str | None = None,
        background: Any = None,
        layout: dict[str, Any] | None = None,
        *,
        inputs: Sequence[Any] = (),
        explain: bool = False,
    ) -> None:
        """`inputs` are the stories and seeds, which neither the state nor an output may replace."""
        self._method, self._set, self._language = method, set, language
        self.explain = explain
        self.layout = Layout.checked(layout or {})
        self.background = background_corpus(background, self.layout)
        self.paths = paths_among(*inputs, background, state)
        self.state = None if state is None else Path(state).expanduser()
        if self.state:
            files = [path for path in paths_among(*inputs, background) if not path.is_dir()]
            refuse_replacing(self.state, files, f"the state {state}")

    def resolve(self, task: str, stored: dict[str, Any] | None) -> tuple[Method, dict[str, Any]]:
        """Return the method, and the settings to store. Refuse what differs from the `stored` settings."""
        if stored and stored["task"] != task:
            raise InputError(f"{self.state} is the state of `tdtlab {stored['task']}`, not of `tdtlab {task}`")
        choice = self._method or (stored["method"] if stored else default_method(task))
        kind, settings = class_and_settings(Tracker if task == "track" else Detector, choice)
        name = choice if isinstance(choice, str) else name_of(kind)
        if stored and name != stored["method"]:
            raise self._conflict("the method", stored["method"], name)
        overrides = settings | read_overrides(self._set) | ({"language": self._language} if self._language else {})
        if overrides.get("background", "default") != "default":
            raise InputError("--set background: give it as --background")
        document = Document("--set", copy.deepcopy(stored["parameters"]) if stored else {})
        document.override(overrides)
        try:
            method = kind(**document.data)
        except SettingError as error:
            hint = "" if self._method or stored else _other_owners(error, kind, task)
            raise InputError(f"for {name}, {error}{hint}") from None
        if self.state and not has_plain_parameters(method):
            raise InputError(f"a state stores the method's parameters, so those of {method!r} must be plain data")
        if isinstance(method, Tracker) and (method.pilot() or method.archive()):
            raise InputError(
                f"with these settings {name} needs labelled dev data or a named corpus, which only an experiment has"
            )
        background = self.background.digest if self.background else None
        if stored:
            for key in overrides:
                old, new = value_at(stored["parameters"], key.split(".")), value_at(method.parameters, key.split("."))
                if old != new:
                    raise self._conflict(key, old, new)
            if self.background and background != stored["background"]:
                raise self._conflict(
                    "the background", "another" if stored["background"] else None, self.background.name
                )
        return method, {"task": task, "method": name, "parameters": method.parameters, "background": background}

    def _conflict(self, what: str, stored: Any, asked: Any) -> InputError:
        return InputError(
            f"{self.state} was started with {what} {as_yaml(stored)}, and cannot go on with {as_yaml(asked)}. "
            "Leave the setting out, or start a new state"
        )


def _other_owners(error: SettingError, default: type[Method], task: str) -> str:
    """Name the methods that have a parameter which the default lacks, as when it was set for an earlier default."""
    if not error.path or error.path[0] in default.options().model_fields:
        return ""
    key, registry = error.path[0], TRACKERS if task == "track" else DETECTORS
    # Other packages' methods are not imported just for a hint.
    owners = [name for name, kind in registry.built_in().items() if key in kind.options().model_fields]
    if not owners:
        return ""
    return f". {key!r} is a parameter of {some(owners)}: add --method {owners[0] if len(owners) == 1 else 'NAME'}"
