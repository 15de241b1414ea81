"""Writing rows as JSON Lines or CSV."""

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


def _as_text_in_a_sheet(value: Any) -> Any:
    """A value as a spreadsheet may safely open it. Text that would run as a formula gets an apostrophe."""
    if isinstance(value, bool):
        value = as_yaml(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def format_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ROW_FORMATS:
        raise InputError(f"{path}: {unknown('extension', path.suffix, [f'.{each}' for each in ROW_FORMATS])}")
    return kind


class RowWriter:
    """Writes UTF-8, and to a terminal no control codes. CSV has the columns `header`, or else the first row's."""

    def __init__(self, file: IO[bytes], kind: str, header: Sequence[str] | None = None) -> None:
        self._file, self._kind, self._header = file, kind, header
        self._terminal = file.isatty()
        self._text = io.StringIO()
        self._csv = csv.writer(self._text, "excel-tab" if kind == "tsv" else "excel")
        self._lost: set[str] = set()
        if header and kind != "jsonl":
            self._line(header)

    def write(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if self._kind == "jsonl":
                line = _json(row, orjson.OPT_APPEND_NEWLINE)
                self._file.write(printable_json(line.decode()).encode() if self._terminal else line)
                continue
            if self._header is None:
                self._header = list(row)
                self._line(self._header)
            if lost := row.keys() - self._lost - set(self._header):
                self._lost |= lost
                warn(f"The CSV header has no column {', '.join(sorted(lost))}. JSON Lines would.")
            self._line([row.get(key) for key in self._header])

    def _line(self, values: Sequence[Any]) -> None:
        cells = map(_csv_cell, values)
        self._csv.writerow(
            (printable(each) if isinstance(each, str) else each for each in cells) if self._terminal else cells
        )
        self._file.write(self._text.getvalue().encode("utf-8", "replace"))
        self._text.seek(0)
        self._text.truncate()


def write_rows(path: Path, rows: Iterable[Row], header: Sequence[str]) -> None:
    kind = format_of(path)
    with storage.replacing(path) as file:
        file.write(byte_order_mark(kind))
        RowWriter(file, kind, header).write(rows)


def csv_text(rows: Iterable[Row]) -> str:
    """Results as CSV. An undefined figure is an empty field, and a setting is written as in YAML."""
    listed = [
        {key: as_yaml(value) if isinstance(value, list | dict) else value for key, value in row.items()} for row in rows
    ]
    file = io.BytesIO()
    RowWriter(file, "csv", list(dict.fromkeys(key for row in listed for key in row))).write(listed)
    return file.getvalue().decode()


def byte_order_mark(kind: str) -> bytes:
    """Without it Excel reads a CSV file in the machine's old code page."""
    return b"" if kind == "jsonl" else "\ufeff".encode()


def _plain(value: Any) -> Any:
    if type(value).__name__ in {"NAType", "NaTType"}:
        return None
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, list | dict):
        return _as_text_in_a_sheet("; ".join(map(str, value)) if isinstance(value, list) else _json(value).decode())
    return _as_text_in_a_sheet(value if value is None or isinstance(value, str | int | float) else _plain(value))


def _json(row: Row, options: int = 0) -> bytes:
    try:
        return orjson.dumps(row, _plain, options | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError as error:
        raise InputError(
            f"cannot write {quoted(next(iter(row.values())))}... as JSON ({error}). Columns may nest 250 deep"
        ) from None
