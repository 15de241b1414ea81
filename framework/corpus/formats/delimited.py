"""Delimited text, as spreadsheets and people save it."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tdtlab.corpus.columns import expected_columns, header_test
from tdtlab.corpus.files import MAX_STORY_BYTES
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.records import Located, with_positions
from tdtlab.errors import InputError, Report, quoted, refuse

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"
"""For a table of one column, in whose lines nothing may be taken for a separator."""
HEADER_WITHIN_LINES = 50

HeaderTest = Callable[[Sequence[str]], int]
"""How many known columns a row names, or 0 if it cannot be the header."""


@dataclass(frozen=True)
class TextTable:
    """Cells under a header. Messages call its rows by `name`, `unit` and number, as in "news.csv, line 7"."""

    name: str
    unit: str
    header: list[str]
    rows: Iterator[tuple[int, list[Any]]]
    """Each row that is not empty, with the number of the line on which it starts."""

    def where(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def records(self) -> Iterator[Located]:
        """Make a record of each row. Columns with no name, or a repeated one, are named by their position."""
        names = [
            name if name and name not in self.header[:column] else f"{name or 'column'} {column + 1}"
            for column, name in enumerate(self.header)
        ]
        records = ((number, dict(zip(names, cells, strict=False))) for number, cells in self.rows)
        return with_positions(self.name, self.unit, records)


class Delimited(Format):
    """Reads CSV and the like, and is tried on any file that no other format recognises."""

    suffixes = (".csv", ".tsv")
    order = 100

    def recognises(self, file: InputFile) -> bool:
        return True

    def records(self, file: InputFile) -> Iterable[Located]:
        test, expected = header_test(file.layout), expected_columns(file.layout)
        return delimited(file.text, file.path, test, expected).records() if file.start else ()


def delimited(
    text: str | Iterator[str],
    name: object,
    test: HeaderTest,
    expected: str,
    *,
    spaces: bool = False,
    report: Report = refuse,
) -> TextTable:
    """Read a table. The first line that names known columns is the header, and settles the separator."""
    csv.field_size_limit(MAX_STORY_BYTES)
    lines = io.StringIO(text, newline="") if isinstance(text, str) else text
    first_line = ""
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        first_line = first_line or line.strip()
        if dialect := header_in(line, test, spaces=spaces):
            header, separator = dialect
            return TextTable(str(name), "line", header, _rows(name, lines, number + 1, separator, header, report))
    raise InputError(f"{name}: found no header with {expected}. The file starts {quoted(first_line, 200)}")


def header_in(line: str, test: HeaderTest, *, spaces: bool = False) -> tuple[list[str], str] | None:
    """Return the column names and the separator, if the line is a header."""
    start = line[:10_000].strip("\r\n").replace("\r", " ")
    cells = {
        mark: [cell.strip() for cell in next(_reader([start], mark, strict=False), [])]
        for mark in (f"{_SEPARATORS} " if spaces else _SEPARATORS)
    }
    separator = max(cells, key=lambda mark: (test(cells[mark]), mark != " ", len(cells[mark])))
    if not test(cells[separator]):
        return None
    return (cells[separator], separator) if len(cells[separator]) > 1 else (cells[","], _NO_SEPARATOR)


def _reader(lines: Iterable[str], separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(
    name: object, lines: Iterator[str], number: int, separator: str, header: list[str], report: Report
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line. `number` is that of the first of `lines`."""
    row_lines: list[str] = []
    pushed_back: list[str] = []

    def recorded_lines() -> Iterator[str]:
        while line := (pushed_back.pop() if pushed_back else next(lines, "")):
            row_lines.append(line)
            yield line

    reader = _reader(recorded_lines(), separator)
    while True:
        problem = None
        try:
            cells = next(reader, None)
        except csv.Error as error:
            # Tab-separated files are often written with no quoting at all, so a field may just start with a quote.
            cells = row_lines[0].rstrip("\r\n").split(separator)
            if separator not in {"\t", _NO_SEPARATOR} or len(row_lines) > 1 or len(cells) != len(header):
                problem = (
                    f"{error}. A field that starts with a double quote must end with one, and those inside it must "
                    "be doubled"
                )
        if cells is None:
            return
        if not problem and len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            problem = (
                f"found {len(cells)} fields, but the header has {len(header)}. "
                f"Put double quotes around a field that holds {separator!r}"
            )
        if problem:
            report(InputError(f"{name}, line {number}: {problem}"))
            # A line that was cut inside quotes has run on into sound ones, so those are read again.
            while len(row_lines) > 1:
                pushed_back.append(row_lines.pop())
            reader = _reader(recorded_lines(), separator)
        elif any(map(str.strip, cells)) and cells != header:
            yield number, cells + [""] * (len(header) - len(cells))
        number += len(row_lines)
        row_lines.clear()
