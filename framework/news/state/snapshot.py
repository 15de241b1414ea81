"""An engine as JSON and arrays. Unlike a pickle, reading one runs no code that it names.

Only instances of tdtlab's own classes and the method's are rebuilt, and only by filling in their attributes.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from importlib import import_module
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson

from tdtlab.news.state.shelves import Place, Shelves, deflated, inflated
from tdtlab.settings.parameters import Options
from tdtlab.text.block import Block
from tdtlab.threads import side_by_side

_PLAIN = (str, int, bool, type(None))
_SEQUENCES: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (dict, Counter, OrderedDict)}
_FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (int, float, list, set, dict, Counter)}


class Unsaveable(TypeError):
    """An object holds a value that a snapshot cannot."""


def _allowed(module: str, extra_modules: Iterable[str]) -> bool:
    return module.startswith("tdtlab.") or module in extra_modules


def encode(root: Any, extra_modules: set[str]) -> Iterator[bytes]:
    """Return compressed parts: JSON with a list of nodes, and then the pieces of each shelf of arrays.

    A node refers to an earlier one by `[position]`.
    """
    nodes: list[Any] = []
    shelves = Shelves()
    visited: dict[int, tuple[int, Any]] = {}

    def refer(value: Any) -> Any:
        if type(value) in _PLAIN or (type(value) is float and np.isfinite(value)):
            return value
        if id(value) not in visited:
            node = describe(value)
            visited[id(value)] = len(nodes), value  # the value is held so that its id is not used again
            nodes.append(node)
        return [visited[id(value)][0]]

    def refer_all(values: Iterable[Any]) -> list[Any]:
        return [value if type(value) in _PLAIN else refer(value) for value in values]

    def describe(value: Any) -> list[Any]:
        kind = type(value)
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return ["array" if isinstance(value, np.ndarray) else "scalar", *shelves.put(np.asarray(value))]
        if kind is float or kind is datetime:
            return [kind.__name__, str(value)]
        if kind in _SEQUENCES.values():
            return [kind.__name__, refer_all(value)]
        if kind is deque:
            return ["deque", refer_all(value), value.maxlen]
        if kind in _MAPPINGS.values():
            return [kind.__name__, refer_all(value), refer_all(value.values())]
        if kind is defaultdict and value.default_factory in _FACTORIES.values():
            return ["defaultdict", refer_all(value), refer_all(value.values()), value.default_factory.__name__]
        name = [kind.__module__, kind.__qualname__]
        if not _allowed(kind.__module__, extra_modules) or "<locals>" in kind.__qualname__:
            raise Unsaveable(".".join(name))
        if isinstance(value, tuple):
            return ["record", name, refer_all(value)]
        if isinstance(value, Block):
            return ["block", refer_all(value.__reduce__()[1])]
        state = dict(value) if isinstance(value, Options) else value.__getstate__() or {}
        if not isinstance(state, dict):  # as with __slots__
            raise Unsaveable(".".join(name))
        return ["object", name, list(state), refer_all(state.values())]

    try:
        refer(root)
    except RecursionError:
        raise Unsaveable("an object that holds itself") from None
    pieces = shelves.pieces()
    outline = np.frombuffer(orjson.dumps([nodes, list(map(len, pieces))]), np.uint8)
    return side_by_side(deflated, [outline, *chain(*pieces)])


def decode(parts: list[bytes], extra_modules: set[str]) -> Any:
    """Rebuild what `encode` was given. What was shared is shared again."""
    pieces = side_by_side(inflated, parts)
    nodes, piece_counts = orjson.loads(next(pieces).tobytes())
    shelves = [np.concatenate(list(islice(pieces, count))) for count in piece_counts]
    built: list[Any] = []

    def resolve(values: list[Any]) -> list[Any]:
        return [built[value[0]] if type(value) is list else value for value in values]

    def mapping(keys: list[Any], values: list[Any]) -> dict[Any, Any]:
        return dict(zip(resolve(keys), resolve(values), strict=True))

    def class_named(module: str, name: str) -> Any:
        if not _allowed(module, extra_modules):
            raise ValueError(f"{module} is not allowed in a snapshot")
        kind = vars(sys.modules.get(module) or import_module(module))[name]
        if not isinstance(kind, type) or kind.__module__ != module:
            raise ValueError(f"{module}.{name} is not one of its classes")
        return kind

    def build(node: list[Any]) -> Any:
        match node:
            case ["array", *place]:
                return Place(*place).take(shelves)
            case ["scalar", *place]:
                return Place(*place).take(shelves)[()]
            case ["float", text]:
                return float(text)
            case ["datetime", text]:
                return datetime.fromisoformat(text)
            case ["deque", items, maxlen]:
                return deque(resolve(items), maxlen)
            case ["defaultdict", keys, values, factory]:
                return defaultdict(_FACTORIES[factory], mapping(keys, values))
            case ["block", arguments]:
                return Block(*resolve(arguments))
            case ["record", name, fields]:
                return tuple.__new__(class_named(*name), resolve(fields))
            case ["object", name, keys, values]:
                return _instance(class_named(*name), mapping(keys, values))
            case [kind, items]:
                return _SEQUENCES[kind](resolve(items))
            case [kind, keys, values]:
                return _MAPPINGS[kind](mapping(keys, values))
        raise ValueError("a snapshot has a node of an unknown form")

    for node in nodes:
        built.append(build(node))
    return built[-1]


def _instance(kind: Any, state: dict[str, Any]) -> Any:
    """Make an instance without calling its constructor."""
    if issubclass(kind, Options):
        return kind.model_construct(**state)
    instance = object.__new__(kind)
    vars(instance).update(state)
    return instance
