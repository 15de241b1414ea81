"""The fields inside a record's nested objects, which go by dotted paths such as fields.bodyText."""

import html
from collections.abc import Mapping
from typing import Any

DEEPEST_FIELD = 6
_VALUE_KEYS = ("rendered", "main", "$date", "$oid", "#text")
"""An object with one of these keys only wraps a value, as in the exports of WordPress, the NYT and MongoDB."""


def flattened(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replace each object in a record with its fields, under their paths. One that wraps a value stays too."""
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    _flatten(record, "", flat, DEEPEST_FIELD)
    return flat


def _flatten(record: Mapping[str, Any], path: str, flat: dict[str, Any], levels: int) -> None:
    for key, value in record.items():
        if type(value) is not dict or not value.keys().isdisjoint(_VALUE_KEYS):
            flat[f"{path}{key}"] = value
        if type(value) is dict and levels > 1:
            _flatten(value, f"{path}{key}.", flat, levels - 1)


def unwrapped(value: Any, field: str) -> Any:
    """Return what an object wraps, or anything else as it is. A source may be an object with a name."""
    if type(value) is dict:
        for key in ("name", "title") if field == "source" else _VALUE_KEYS:
            if key in value:
                return html.unescape(str(value[key])) if (field, key) == ("title", "rendered") else value[key]
    return value


def without(record: Mapping[str, Any], path: str) -> dict[str, Any]:
    """Copy a record, leaving out one field."""
    rest = dict(record)
    outer, _, inner = path.partition(".")
    if path in rest:
        del rest[path]
    elif type(rest.get(outer)) is dict:
        rest[outer] = without(rest[outer], inner)
    return rest
