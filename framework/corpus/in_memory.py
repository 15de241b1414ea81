"""Data frames and lists, which may stand wherever a file does."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tdtlab.corpus.model import Story
from tdtlab.corpus.records import Located
from tdtlab.errors import InputError, Report, quoted, refuse

_STORY_FIELDS = ("id", "text", "title", "time", "source", "topics")


def given_records(rows: Any, name: str, report: Report = refuse) -> Iterator[Located]:
    """The records of a pandas or Polars frame, or of a list of dicts, named tuples, stories or texts."""
    if hasattr(rows, "to_dicts"):
        rows = rows.to_dicts()
    elif hasattr(rows, "to_dict") and hasattr(rows, "columns"):
        rows = (rows.reset_index() if any(rows.index.names) else rows).to_dict("records")
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"{name} is {quoted(rows)}, but should be a path, a data frame, or a list of dicts")
    for number, row in enumerate(rows, 1):
        if (record := _record(row)) is None:
            report(InputError(f"{name}, item {number}: found {quoted(row)}, but expected a dict or a named tuple"))
        else:
            yield Located(f"{name}, item", number, {str(key): _storable(value) for key, value in record.items()})


def _record(row: Any) -> Mapping[Any, Any] | None:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, Story):
        fields = {key: getattr(row, key) for key in _STORY_FIELDS if getattr(row, key) or key == "text"}
        return fields | {key: value for key, value in (row.extra or {}).items() if key not in fields}
    if isinstance(row, str):
        return {"text": row}
    return row._asdict() if hasattr(row, "_asdict") else None


def _storable(value: Any) -> Any:
    """Half of a character, as from a cut emoji, cannot be stored, and becomes a question mark."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "replace").decode()
    if type(value) is list:
        return [_storable(part) if isinstance(part, str) else part for part in value]
    return value
