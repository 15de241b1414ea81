"""YAML as plain data that remembers its lines.

YAML 1.1 misreads `1e-3`, `no`, `010` and `3.10`, and allows repeated keys. Here every scalar stays text, for
the schema to type, and a repeated key is an error.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tdtlab.errors import InputError, quoted
from tdtlab.settings.parameters import KeyPath, SettingError

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
MAX_VALUES = 100_000
"""After aliases are expanded."""

Overrides = Mapping[str, Any] | Iterable[str]


@dataclass
class Document:
    name: str
    data: Any = None
    locations: dict[KeyPath, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Document:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB for an experiment file")
        return cls.parse(content, str(path))

    @classmethod
    def parse(cls, content: str | bytes, name: str) -> Document:
        document = cls(name)
        try:
            root = yaml.compose(content, _ShallowLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            began = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
            hint = ". Indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
            raise InputError(f"{name}, line {mark.line + 1 if mark else 1}: {error.problem}{began}{hint}") from None
        except yaml.reader.ReaderError as error:
            raise InputError(
                f"{name}, character {error.position + 1}: {error.reason}. Save the file as UTF-8"
            ) from None
        document.data = None if root is None else document._plain(root, (), [MAX_VALUES])
        return document

    def _plain(self, node: yaml.Node, path: KeyPath, allowance: list[int]) -> Any:
        allowance[0] -= 1
        if allowance[0] < 0 or len(path) > MAX_DEPTH:
            raise InputError(
                f"{self._at(node)}: its aliases pass the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            )
        self.locations.setdefault(path, self._at(node))
        if isinstance(node, yaml.ScalarNode):
            return None if node.style is None and node.value in {"", "~", "null", "Null", "NULL"} else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*path, index), allowance) for index, item in enumerate(node.value)]
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{self._at(key)}: a key should be a name, not a list or a mapping")
            if key.value in lines:
                raise InputError(
                    f"{self._at(key)}: the key {quoted(key.value)} is repeated from line {lines[key.value]}. "
                    "Keep one of them, or rename one"
                )
            lines[key.value] = key.start_mark.line + 1
            self.locations[*path, key.value] = self._at(key)
            own[key.value] = self._plain(value, (*path, key.value), allowance)
        shared = own.pop("<<", [])
        for mapping in shared if isinstance(shared, list) else [shared]:
            if not isinstance(mapping, dict):
                raise InputError(f"{self.locations[*path, '<<']}: << should be followed by a mapping or its alias")
            merged = mapping | merged
        return merged | own

    def _at(self, node: yaml.Node) -> str:
        return f"{self.name}, line {node.start_mark.line + 1}"

    def override(self, overrides: Overrides) -> None:
        """Apply `KEY=VALUE` texts, or a mapping of such keys to values. Dots in a key lead into mappings."""
        for key, value in read_overrides(overrides).items():
            holder, path, rest = self.data, [], key
            while True:
                # Names may hold dots, so the longest key that exists wins.
                known = [name for name in holder if rest == name or rest.startswith(f"{name}.")]
                name = max(known, key=len) if known else rest.partition(".")[0]
                path.append(name)
                if name == rest:
                    break
                if not isinstance(holder.get(name), dict):
                    is_plugin = known and (path[:-1] == ["systems"] or path == ["task"] or is_object(holder[name]))
                    holder[name] = {"method": holder[name]} if is_plugin else {}
                    self.locations[tuple(path)] = f"--set {key}"
                holder, rest = holder[name], rest[len(name) + 1 :]
            holder[name] = value
            self.locations = {
                keys: location for keys, location in self.locations.items() if list(keys[: len(path)]) != path
            }
            self.locations[tuple(path)] = f"--set {key}"

    def locate(self, error: SettingError) -> InputError:
        """The error with the location of the deepest of its keys."""
        known = (error.path[:size] for size in range(len(error.path), 0, -1) if error.path[:size] in self.locations)
        return InputError(f"{self.locations.get(next(known, None), self.name)}: {error}")  # type: ignore[arg-type]


def read_overrides(overrides: Overrides) -> dict[str, Any]:
    if isinstance(overrides, Mapping):
        return plain_data(overrides)
    settings = {}
    for text in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set {quoted(text)}: write it as KEY=VALUE, such as theta=0.2")
        settings[key.strip()] = Document.parse(value, f"--set {key}").data
    return settings


def plain_data(value: Any) -> Any:
    """A copy of what a program gave, in the types that a file would give."""
    if isinstance(value, Mapping):
        return {str(key): plain_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range) and not hasattr(value, "_fields"):
        return [plain_data(each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if type(value).__module__ == "numpy" else value


def is_object(value: Any) -> bool:
    """Whether it is something that only a program can give, such as a method or a data frame."""
    return not isinstance(value, str | int | float | list | dict | None)


class _ShallowLoader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.composer.ComposerError(
                problem=f"nested past the limit of {MAX_DEPTH} levels", problem_mark=self.get_mark()
            )
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node
