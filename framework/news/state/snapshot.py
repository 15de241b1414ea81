"""An engine as JSON and arrays. Unlike a pickle, reading one runs no code that it names.

Only instances of tdtlab's own classes and the method's are rebuilt, and only by filling in their attributes.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from datetime import datetime
from importlib import import_module
from typing import Any

import numpy as np

from tdtlab.settings.parameters import Options
from tdtlab.text.block import Block

_PLAIN = (str, int, bool, type(None))
_SEQUENCES: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (dict, Counter, OrderedDict)}
_FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (int, float, list, set, dict, Counter)}


class Unsaveable(TypeError):
    pass


def _allowed(module: str, extra_modules: Iterable[str]) -> bool:
    return module.startswith("tdtlab.") or module in extra_modules


def encode(root: Any, extra_modules: set[str]) -> tuple[list[Any], list[np.ndarray]]:
    """Nodes, each of which refers to earlier ones by `[position]`, and the arrays. Sharing is kept."""
    nodes: list[Any] = []
    arrays: list[np.ndarray] = []
    made: dict[int, tuple[int, Any]] = {}

    def refer(value: Any) -> Any:
        if type(value) in _PLAIN or (type(value) is float and np.isfinite(value)):
            return value
        if id(value) not in made:
            node = describe(value)
            made[id(value)] = len(nodes), value  # the value is held so that its id is not used again
            nodes.append(node)
        return [made[id(value)][0]]

    def each(values: Iterable[Any]) -> list[Any]:
        return [value if type(value) in _PLAIN else refer(value) for value in values]

    def describe(value: Any) -> list[Any]:
        kind = type(value)
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            arrays.append(np.asarray(value))
            return ["array" if isinstance(value, np.ndarray) else "scalar", len(arrays) - 1]
        if kind is float or kind is datetime:
            return [kind.__name__, str(value)]
        if kind in _SEQUENCES.values():
            return [kind.__name__, each(value)]
        if kind is deque:
            return ["deque", each(value), value.maxlen]
        if kind in _MAPPINGS.values():
            return [kind.__name__, each(value), each(value.values())]
        if kind is defaultdict and value.default_factory in _FACTORIES.values():
            return ["defaultdict", each(value), each(value.values()), value.default_factory.__name__]
        if not _allowed(kind.__module__, extra_modules) or "<locals>" in kind.__qualname__:
            raise Unsaveable(f"{kind.__module__}.{kind.__qualname__}")
        name = [kind.__module__, kind.__qualname__]
        if isinstance(value, tuple):
            return ["record", name, each(value)]
        if isinstance(value, Block):
            return ["block", each(value.__reduce__()[1])]
        state = dict(value) if isinstance(value, Options) else value.__getstate__() or {}
        return ["object", name, list(state), each(state.values())]

    try:
        refer(root)
    except RecursionError:
        raise Unsaveable("an object that holds itself") from None
    return nodes, arrays


def decode(nodes: list[Any], arrays: list[np.ndarray], extra_modules: set[str]) -> Any:
    made: list[Any] = []

    def each(values: list[Any]) -> list[Any]:
        return [made[value[0]] if type(value) is list else value for value in values]

    def class_named(module: str, name: str) -> Any:
        if not _allowed(module, extra_modules):
            raise ValueError(f"{module} is not allowed in a snapshot")
        found = vars(sys.modules.get(module) or import_module(module))[name]
        if not isinstance(found, type) or found.__module__ != module:
            raise ValueError(f"{module}.{name} is not one of its classes")
        return found

    def build(kind: str, first: Any, *rest: Any) -> Any:
        if kind in {"array", "scalar"}:
            return arrays[first] if kind == "array" else arrays[first][()]
        if kind in {"float", "datetime"}:
            return float(first) if kind == "float" else datetime.fromisoformat(first)
        if kind in _SEQUENCES or kind == "deque":
            return deque(each(first), *rest) if kind == "deque" else _SEQUENCES[kind](each(first))
        if kind in _MAPPINGS or kind == "defaultdict":
            items = dict(zip(each(first), each(rest[0]), strict=True))
            return _MAPPINGS[kind](items) if kind in _MAPPINGS else defaultdict(_FACTORIES[rest[1]], items)
        if kind == "block":
            return Block(*each(first))
        found = class_named(*first)
        if kind == "record":
            return tuple.__new__(found, each(rest[0]))
        state = dict(zip(rest[0], each(rest[1]), strict=True))
        if issubclass(found, Options):
            return found.model_construct(**state)
        instance = object.__new__(found)
        vars(instance).update(state)
        return instance

    for node in nodes:
        made.append(build(*node))
    return made[-1]
