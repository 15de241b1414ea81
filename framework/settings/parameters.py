"""Declaring parameters once, for validation, `tdtlab methods` and the docs."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

import pydantic
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from tdtlab.errors import InputError, quoted, unknown
from tdtlab.settings.values import as_switch

KeyPath = tuple[str | int, ...]
_Item = TypeVar("_Item")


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

    The annotation gives its type. If that is `Tracker`, `Detector`, `Learner` or `Encoder`, the value may be a name,
    a class, an instance or a mapping, and the attribute holds a new instance. A subclass changes the default by
    plain assignment.

    Args:
        default: The value if none is given, or `...` if one must be.
        description: What `tdtlab methods` says of it.
        at_least: The lowest value allowed.
        above: A value that it must exceed.
        at_most: The highest value allowed.
        below: A value that it must stay under.
        decides: A promise that only a tracker's `decide` reads it, so that it can be tuned with no new run. On a
            detector it means that `detect_together` can serve all its values at once.
        tune: The values to try when an experiment says just `tune`.

    >>> class Damped(tdtlab.trackers.Cosine):
    ...     prior: float = tdtlab.Parameter(5.0, "Damps short stories.", above=0, tune=(1, 5, 25))
    >>> Damped(prior="2").prior
    2.0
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

    def under(self, *keys: str | int) -> SettingError:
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
    def checked(cls, given: Any) -> Self:
        try:
            return cls.model_validate(given)
        except pydantic.ValidationError as error:
            raise _first_problem(error, given) from None


def _switched(value: Any, field: FieldInfo) -> Any:
    """Read `none` as None, and `true` or `false` as a whole group on or off."""
    if type(None) not in get_args(field.annotation):
        return value
    if option_group(field) and (is_on := as_switch(value)) is not None:
        return {} if is_on else None
    return None if isinstance(value, str) and value.casefold() == "none" else value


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
    path = path or first["loc"][:1]  # a default that a subclass assigned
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


def value_at(settings: Any, path: Sequence[str | int]) -> Any:
    """What some keys lead to in nested mappings, or None."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
