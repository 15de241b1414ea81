"""Declaring parameters once, for validation, `tdtlab methods` and the docs."""

import os
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from tdtlab.errors import InputError, quoted, unknown

KeyPath = tuple[str | int, ...]
_Item = TypeVar("_Item")
_Options = TypeVar("_Options", bound="Options")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


OneOrMore = Annotated[list[_Item], pydantic.BeforeValidator(_listed)]


def Parameter(
    default: Any,
    description: str,
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    below: float | None = None,
    decides: bool = False,
    tune: Sequence[Any] = (),
) -> Any:
    """Declare a parameter, as the value of an annotated class attribute.

    `decides` promises that only a tracker's `decide` reads it, so that it can be tuned with no new run. On a
    detector it means that `detect_together` can serve all its values at once.
    `tune` lists the values to try when an experiment says just `tune`.
    """
    bounds: dict[str, Any] = {"ge": at_least, "gt": above, "le": at_most, "lt": below}
    extra: dict[str, Any] = {"decides": decides, "tune": list(tune)}
    return pydantic.Field(default, description=description, json_schema_extra=extra, **bounds)


def declared(field: FieldInfo, key: Literal["decides", "tune"]) -> Any:
    return field.json_schema_extra.get(key) if isinstance(field.json_schema_extra, dict) else None


class SettingError(InputError):
    """A bad value, with the keys that lead to it, so that a file's reader can add the line."""

    def __init__(self, path: KeyPath, problem: str) -> None:
        super().__init__(path, problem)
        self.path, self.problem = path, problem

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.path))}: {self.problem}" if self.path else self.problem

    def under(self, *keys: str | int) -> "SettingError":
        return SettingError((*keys, *self.path), self.problem)


class Options(pydantic.BaseModel):
    """A group of parameters. Values may come as text, and `none` switches off whatever is optional."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key in given:
            if key not in fields:
                context = {"key": key, "message": unknown("key", key, fields)}
                raise PydanticCustomError("unknown_key", "{message}", context)
        given = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in given.items()}
        return {key: _switched(value, fields[key]) for key, value in given.items()}

    @classmethod
    def checked(cls: type[_Options], given: Any) -> _Options:
        try:
            return cls.model_validate(given)
        except pydantic.ValidationError as error:
            raise _first_problem(error, given) from None


def _switched(value: Any, field: FieldInfo) -> Any:
    """Read `none` as None, and `true` or `false` as a whole group on or off."""
    word = str(value).casefold() if isinstance(value, str | bool) else None
    if type(None) not in get_args(field.annotation):
        return value
    if option_group(field) and word in {"true", "yes", "on", "false", "no", "off"}:
        return {} if word in {"true", "yes", "on"} else None
    return None if word == "none" else value


def _first_problem(error: pydantic.ValidationError, given: Any) -> SettingError:
    found = [(_keys_in(given, problem["loc"]), problem) for problem in error.errors()]
    path, first = found[0]
    if first["type"] == "unknown_key":
        return SettingError((*path, first["ctx"]["key"]), first["msg"])
    if first["type"] == "missing":
        return SettingError(path, f"the key {first['loc'][-1]!r} is required")
    if first["type"] == "value_error":
        return SettingError(path, str(first["ctx"]["error"]))
    allowed = dict.fromkeys(_allowed(problem) for keys, problem in found if keys == path)
    return SettingError(path, f"found {quoted(first['input'])}, but it {', or '.join(allowed)}")


def _allowed(problem: Any) -> str:
    if problem["type"] in {"model_type", "dict_type"}:
        return "should be a mapping of keys to values"
    if problem["type"] == "too_short":
        return "should not be empty"
    return problem["msg"].removeprefix("Input ").split(", unable to")[0]


def _keys_in(given: Any, location: KeyPath) -> KeyPath:
    """Pydantic's location of an error, less the names of union members that it mixes in."""
    path = []
    for key in location:
        if (isinstance(given, Mapping) and key in given) or (isinstance(given, list) and isinstance(key, int)):
            given = given[key]  # type: ignore[index]
            path.append(key)
    return tuple(path)


def option_group(field: FieldInfo) -> type[Options] | None:
    kinds = get_args(field.annotation) or (field.annotation,)
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Options)), None)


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
        yield Described(prefix + name, allowed, spelled(field.default), field.description or "")
        if group := option_group(field):
            yield from describe(group, f"{prefix}{name}.")


def value_at(settings: Any, path: Sequence[str | int]) -> Any:
    """What some keys lead to in nested mappings, or None."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def agrees(settings: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether the wanted keys have these values, which may be typed or still be text."""
    return all(spelled(settings[key]) == spelled(value) for key, value in wanted.items())


def spelled(value: Any) -> str:
    """A value as it is typed in YAML."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {spelled(each)}" for key, each in value.items()) + "}"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _kind_in_words(kind: Any) -> str:
    if get_origin(kind) in {Union, types.UnionType}:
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
