"""Delimited text as spreadsheets and people save it."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdtlab.corpus.files import MAX_LINE_BYTES, read_text
from tdtlab.errors import InputError, quoted

_SEPARATORS = "\t,;| "
_HEADER_WITHIN_LINES = 50


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Iterator[tuple[int, list[str]]]
    """Each row that is not empty, with the number of the line on which it starts."""


def read_table(path: Path, is_header: Callable[[Sequence[str]], bool], expected: str) -> Table:
    """The first line that `is_header` accepts under some separator settles both. Lines above it are a title."""
    csv.field_size_limit(MAX_LINE_BYTES)
    text = io.StringIO(read_text(path), newline="")
    first_line = ""
    for number in range(1, _HEADER_WITHIN_LINES + 1):
        line = text.readline()
        first_line = first_line or line.strip()
        for separator in sorted(_SEPARATORS, key=lambda each: (each == " ", -line.count(each))):
            header = [cell.strip() for cell in next(_reader([line.strip("\r\n")], separator, strict=False), [])]
            if is_header(header):
                return Table(header, _rows(path, text, separator, header, number))
    raise InputError(f"{path}: found no header with {expected}. The file starts {quoted(first_line)}")


def _reader(lines: Iterator[str] | list[str], separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(
    path: Path, text: io.StringIO, separator: str, header: list[str], header_line: int
) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(text, separator, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if len(cells) > len(header) and any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: found {len(cells)} fields, but the header has {len(header)}. "
                    f"Put double quotes around a field that holds {separator!r}"
                )
            if "".join(cells).strip() and cells != header:
                yield line, cells + [""] * (len(header) - len(cells))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. A field that starts with a double quote must end with one, and "
            "those inside it must be doubled"
        ) from None
