"""Parameters and their values in words, as `tdtlab methods`, tables and messages show them."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from tdtlab.settings.parameters import Options, option_group


class Described(NamedTuple):
    name: str
    allowed: str
    default: str
    description: str


def describe(options: type[Options], prefix: str = "") -> Iterator[Described]:
    """Each parameter in words, with those of groups under dotted names."""
    for name, field in options.model_fields.items():
        signs = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}
        bounds = [
            f"{sign} {getattr(bound, key):g}"
            for key, sign in signs.items()
            for bound in field.metadata
            if hasattr(bound, key)
        ]
        allowed = ", ".join([_kind_in_words(field.annotation), *bounds])
        yield Described(prefix + name, allowed, as_yaml(field.default), field.description or "")
        if group := option_group(field):
            yield from describe(group, f"{prefix}{name}.")


def has_values(settings: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether the wanted keys have these values, which may be typed or still be text."""
    return all(as_yaml(settings[key]) == as_yaml(value) for key, value in wanted.items())


def as_yaml(value: Any) -> str:
    """A value as it is typed in YAML."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_yaml(each)}" for key, each in value.items()) + "}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _kind_in_words(kind: Any) -> str:
    if get_origin(kind) is Union:
        return " or ".join(map(_kind_in_words, get_args(kind)))
    if get_origin(kind) is Literal:
        return " or ".join(map(str, get_args(kind)))
    if get_origin(kind) in {list, tuple}:
        return "list"
    if hasattr(kind, "__metadata__"):
        return _kind_in_words(kind.__origin__)
    if isinstance(kind, type) and issubclass(kind, Options):
        return "true, a mapping"
    names = {float: "number", int: "integer", bool: "true or false", str: "text", type(None): "none"}
    return names.get(kind, getattr(kind, "__name__", str(kind)))
