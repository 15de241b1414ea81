"""The `tune` marks in a system's settings, and the grid of settings that they span."""

import copy
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from pydantic import Field

from tdtlab.interfaces import Method, Tracker
from tdtlab.settings.parameters import KeyPath, Options, SettingError, declared, option_group, value_at

MAX_POINTS = 20_000
_BELOW_ANY_THRESHOLD = -1e9


class _Range(Options):
    start: Decimal = Field(alias="from")
    to: Decimal
    step: Decimal = Field(gt=0)


class _Mark(Options):
    tune: Any = None
    by: Literal["lowest", "histogram"] = "lowest"


@dataclass(frozen=True)
class Grid:
    """`points` are the method under each setting. A single point with nothing to choose means no tuning."""

    points: list[Method]
    tuned: list[KeyPath]
    sweeps_threshold: bool = False
    """Whether a tracker's `threshold` is set to the best of all values, rather than of a list."""
    histogram: KeyPath | None = None
    """The parameter that is set to the mean of each topic's best value."""

    @property
    def tunes(self) -> bool:
        return bool(self.tuned) or self.sweeps_threshold


def grid_of(method: type[Method], settings: dict[str, Any]) -> Grid:
    marks = dict(_marks(settings, ()))
    sweeps = issubclass(method, Tracker) and ("threshold",) in marks and marks["threshold",].tune is None
    if sweeps:
        del marks["threshold",]
        settings = settings | {"threshold": _lowest_threshold(method)}
    axes = {path: _values(method, path, mark) for path, mark in marks.items()}
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise SettingError((), f"the values to tune make {size:,} settings, over the limit of {MAX_POINTS:,}")
    by_histogram = [path for path, mark in marks.items() if mark.by == "histogram"]
    if by_histogram and (len(marks) > 1 or sweeps):
        raise SettingError(by_histogram[0], "the histogram method tunes one parameter; give the others values")

    points, clash = [], None
    for values in itertools.product(*axes.values()):
        point = copy.deepcopy(settings)
        for path, value in zip(axes, values, strict=True):
            value_at(point, path[:-1])[path[-1]] = value
        method.options().checked(point)  # a value that is never allowed is an error; a clash of two is skipped
        try:
            points.append(method(**point))
        except SettingError as error:
            clash = clash or error
    if clash and not points:
        raise clash
    return Grid(points, list(axes), sweeps, by_histogram[0] if by_histogram else None)


def _lowest_threshold(method: type[Method]) -> float:
    """A threshold to stand in until the sweep.

    It is very low, so as not to clash with a parameter that it must stay under. If it has a lower bound, it is the
    default.
    """
    field = method.options().model_fields["threshold"]
    has_lower_bound = any(hasattr(bound, "ge") or hasattr(bound, "gt") for bound in field.metadata)
    return field.default if has_lower_bound else _BELOW_ANY_THRESHOLD


def _marks(settings: dict[str, Any], path: KeyPath) -> Iterator[tuple[KeyPath, _Mark]]:
    for key, value in settings.items():
        if isinstance(value, str) and value == "tune":
            yield (*path, key), _Mark()
        elif isinstance(value, dict) and "tune" in value:
            try:
                yield (*path, key), _Mark.checked(value)
            except SettingError as error:
                raise error.under(*path, key) from None
        elif isinstance(value, dict):
            yield from _marks(value, (*path, key))


def _values(method: type[Method], path: KeyPath, mark: _Mark) -> list[Any]:
    if isinstance(mark.tune, dict):
        try:
            span = _Range.checked(mark.tune)
        except SettingError as error:
            raise error.under(*path, "tune") from None
        count = min(math.floor((span.to - span.start) / span.step) + 1, MAX_POINTS + 1)
        values: Any = [str(span.start + span.step * position) for position in range(count)]
    else:
        values = _usual_values(method, path) if mark.tune is None else mark.tune
    if not isinstance(values, list) or not values:
        raise SettingError(path, "give the values to try, as {tune: [1, 2, 3]} or {tune: {from: 1, to: 3, step: 1}}")
    return values


def _usual_values(method: type[Method], path: KeyPath) -> list[Any]:
    group: type[Options] | None = method.options()
    for key in path:
        if group is None:  # a parameter of a wrapped method
            return []
        if (field := group.model_fields.get(str(key))) is None:
            return [None]  # validation names the unknown key
        group = option_group(field)
    assert field
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    return declared(field, "tune") or ([True, False] if field.annotation is bool else list(choices))
