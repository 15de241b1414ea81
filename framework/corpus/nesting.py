"""The fields inside a record's nested objects, which go by dotted paths such as fields.bodyText."""

import html
from collections.abc import Mapping
from typing import Any

from tdtlab.corpus.column_names import FIELD_NAMES, unaccented

DEEPEST_FIELD = 6
_VALUE_KEYS = ("rendered", "main", "$date", "$oid", "#text")
"""An object with one of these keys only wraps a value, as in the exports of WordPress, the NYT and MongoDB."""


def flattened(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replace each object in a record with its fields, under their paths."""
    if dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    _flatten(record, "", flat, DEEPEST_FIELD)
    return flat


def _flatten(record: Mapping[str, Any], path: str, flat: dict[str, Any], levels: int) -> None:
    for key, value in record.items():
        if type(value) is not dict:
            flat[f"{path}{key}"] = value
        elif levels > 1:
            wrappers = ("name", "title") if unaccented(str(key)) in FIELD_NAMES["source"] else _VALUE_KEYS
            if inner := next((name for name in wrappers if name in value), None):
                is_escaped = inner == "rendered" and key == "title"
                flat[f"{path}{key}"] = html.unescape(str(value[inner])) if is_escaped else value[inner]
            _flatten(value, f"{path}{key}.", flat, levels - 1)


def without(record: Mapping[str, Any], path: str) -> dict[str, Any]:
    """Copy a record, leaving out one field."""
    rest = dict(record)
    outer, _, inner = path.partition(".")
    if path in rest:
        del rest[path]
    elif type(rest.get(outer)) is dict:
        rest[outer] = without(rest[outer], inner)
    return rest
