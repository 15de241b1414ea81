"""Writing rows as JSON Lines or CSV."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from pathlib import Path
from typing import IO, Any

import orjson

from tdtlab import storage
from tdtlab.errors import InputError, quoted, unknown
from tdtlab.messages import printable, printable_json, warn
from tdtlab.settings.describing import as_yaml

Row = dict[str, Any]
ROW_FORMATS = ("jsonl", "csv", "tsv")

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def format_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ROW_FORMATS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, [f'.{name}' for name in ROW_FORMATS])}")
    return kind


class RowWriter:
    """Writes UTF-8, and to a terminal no control codes. CSV has the columns `header`, or else the first row's.

    With `for_excel`, CSV starts with a byte order mark, without which Excel reads it in the machine's old code page.
    """

    def __init__(
        self, file: IO[bytes], kind: str, header: Sequence[str] | None = None, *, for_excel: bool = False
    ) -> None:
        self._file, self._kind, self._header = file, kind, header
        self._terminal = file.isatty()
        self._lost: set[str] = set()
        if kind != "jsonl":
            text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(file, "replace")
            text.write("")  # a file with no rows gets the mark too
            self._csv = csv.writer(text, "excel-tab" if kind == "tsv" else "excel")
            if header:
                self._write_line(header)

    def write(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if self._kind == "jsonl":
                line = _json(row, orjson.OPT_APPEND_NEWLINE)
                self._file.write(printable_json(line.decode()).encode() if self._terminal else line)
                continue
            if self._header is None:
                self._header = list(row)
                self._write_line(self._header)
            if lost := row.keys() - self._lost - set(self._header):
                self._lost |= lost
                warn(f"The CSV header has no column {', '.join(sorted(lost))}. JSON Lines would.")
            self._write_line(map(row.get, self._header))

    def _write_line(self, values: Iterable[Any]) -> None:
        cells = map(_csv_cell, values)
        self._csv.writerow(map(printable, cells) if self._terminal else cells)


def write_rows(path: Path, rows: Iterable[Row], header: Sequence[str]) -> None:
    kind = format_of(path)
    with storage.replacing(path) as file:
        RowWriter(file, kind, header, for_excel=True).write(rows)


def csv_text(rows: Iterable[Row]) -> str:
    """Return results as CSV. An undefined figure is an empty field, and a setting is written as in YAML."""
    listed = [
        {key: as_yaml(value) if isinstance(value, list | dict) else value for key, value in row.items()} for row in rows
    ]
    file = io.BytesIO()
    RowWriter(file, "csv", list(dict.fromkeys(key for row in listed for key in row))).write(listed)
    return file.getvalue().decode()


def _plain(value: Any) -> str | None:
    """Turn a value that JSON has no type for into text, and a missing one into None."""
    if type(value).__name__ in {"NoneType", "NAType", "NaTType"}:
        return None
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _csv_cell(value: Any) -> str:
    """Return a value as a spreadsheet may safely open it. Text that would run as a formula gets an apostrophe."""
    match value:
        case str():
            text = value
        case bool():
            return as_yaml(value)
        case int() | float():
            return "" if isinstance(value, float) and math.isnan(value) else str(value)
        case list():
            text = "; ".join(map(str, value))
        case dict():
            text = _json(value).decode()
        case _:
            text = _plain(value) or ""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _json(row: Row, options: int = 0) -> bytes:
    try:
        return orjson.dumps(row, _plain, options | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise InputError(
            f"cannot write {quoted(next(iter(row.values())))}... as JSON ({error}). Columns may nest 250 deep"
        ) from None
