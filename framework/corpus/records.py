"""Records, which are a file's rows or rows in memory, with their locations."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tdtlab.corpus.column_names import FIELD_NAMES
from tdtlab.corpus.model import Story
from tdtlab.errors import InputError, Report, quoted, refuse


class Located(NamedTuple):
    """A record with its location for messages, such as "news.csv, line" and 7."""

    where: str
    number: int
    record: Mapping[Any, Any]

    def __str__(self) -> str:
        return f"{self.where} {self.number}" if self.number else self.where


def with_positions(name: object, unit: str, records: Iterable[tuple[int, Mapping[str, Any]]]) -> Iterator[Located]:
    """Locate numbered records as the lines, rows or items of a file."""
    where = f"{name}, {unit}"
    return (Located(where, number, record) for number, record in records)


def given_records(rows: Any, name: str, report: Report = refuse) -> Iterator[Located]:
    """Yield the records of a pandas or Polars frame, or of a list of dicts, named tuples, stories or texts."""
    if hasattr(rows, "to_dicts"):
        rows = rows.to_dicts()
    elif hasattr(rows, "to_dict") and hasattr(rows, "columns"):
        rows = (rows.reset_index() if any(rows.index.names) else rows).to_dict("records")
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"{name} is {quoted(rows)}, but should be a path, a data frame, or a list of dicts")
    for number, row in enumerate(rows, 1):
        if (record := _as_record(row)) is None:
            report(InputError(f"{name}, item {number}: found {quoted(row)}, but expected a dict or a named tuple"))
        else:
            yield Located(f"{name}, item", number, {str(key): _storable(value) for key, value in record.items()})


def _as_record(row: Any) -> Mapping[Any, Any] | None:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, Story):
        fields = {key: getattr(row, key) for key in FIELD_NAMES if getattr(row, key) or key == "text"}
        return fields | {key: value for key, value in (row.extra or {}).items() if key not in fields}
    if isinstance(row, str):
        return {"text": row}
    return row._asdict() if hasattr(row, "_asdict") else None


def _storable(value: Any) -> Any:
    """Replace lone surrogates, as from a cut emoji, with question marks, since they cannot be stored."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "replace").decode()
    if type(value) is list:
        return [_storable(part) if isinstance(part, str) else part for part in value]
    return value


def is_blank(value: Any) -> bool:
    """Whether a value is None, white space, or a data frame's mark for a missing value."""
    if isinstance(value, str):
        return not value or value.isspace()
    return (
        value is None or type(value).__name__ in {"NAType", "NaTType"} or (isinstance(value, float) and value != value)
    )
