"""Delimited text, as spreadsheets and people save it."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from tdtlab.corpus.columns import expected_columns, header_test
from tdtlab.corpus.files import MAX_STORY_BYTES
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.records import Located, with_positions
from tdtlab.errors import InputError, Report, quoted, refuse

_SEPARATORS = "\t,;|"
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
        """Columns with no name, or a repeated one, are named by their position."""
        names = [
            name if name and name not in self.header[:at] else f"{name or 'column'} {at + 1}"
            for at, name in enumerate(self.header)
        ]
        records = ((number, dict(zip(names, cells, strict=False))) for number, cells in self.rows)
        return with_positions(self.name, self.unit, records)


class Delimited(Format):
    """What no other format recognises is tried as this."""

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
    """The first line that names known columns settles the header and the separator. Lines above it are a title."""
    csv.field_size_limit(MAX_STORY_BYTES)
    lines = io.StringIO(text, newline="") if isinstance(text, str) else text
    first_line = ""
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        first_line = first_line or line.strip()
        if found := header_in(line, test, spaces=spaces):
            header, separator = found
            return TextTable(str(name), "line", header, _rows(name, _Lines(lines, number), separator, header, report))
    raise InputError(f"{name}: found no header with {expected}. The file starts {quoted(first_line, 200)}")


def header_in(line: str, test: HeaderTest, *, spaces: bool = False) -> tuple[list[str], str] | None:
    """The column names and the separator, if the line is a header."""
    start = line[:10_000].strip("\r\n").replace("\r", " ")
    cut = {
        each: [cell.strip() for cell in next(_reader([start], each, False), [])]
        for each in (f"{_SEPARATORS} " if spaces else _SEPARATORS)
    }
    separator = max(cut, key=lambda each: (test(cut[each]), each != " ", len(cut[each])))
    if not test(cut[separator]):
        return None
    # A lone column has no separator, so nothing in its lines may be taken for one.
    return (cut[separator], separator) if len(cut[separator]) > 1 else (cut[","], "\x1f")


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


class _Lines:
    """Lines for a CSV reader. Those of the row being read are kept, so that a damaged row can give some back."""

    def __init__(self, lines: Iterator[str], done: int) -> None:
        self._lines = lines
        self._given_back: list[str] = []
        self.number = done + 1
        self.row: list[str] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        self.row.append(self._given_back.pop() if self._given_back else next(self._lines))
        return self.row[-1]

    def end_row(self, *, damaged: bool = False) -> None:
        """A line that was cut inside quotes has run on into sound ones."""
        if damaged:
            self._given_back += self.row[:0:-1]
        self.number += 1 if damaged else len(self.row)
        self.row.clear()


def _rows(
    name: object, lines: _Lines, separator: str, header: list[str], report: Report
) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(lines, separator, strict=True)
    while True:
        problem = None
        try:
            cells = next(reader, None)
        except csv.Error as error:
            # Tab-separated files are often written with no quoting at all, so a field may just start with a quote.
            cells = lines.row[0].rstrip("\r\n").split(separator)
            if separator not in "\t\x1f" or len(lines.row) > 1 or len(cells) != len(header):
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
            report(InputError(f"{name}, line {lines.number}: {problem}"))
        elif any(map(str.strip, cells)) and cells != header:
            yield lines.number, cells + [""] * (len(header) - len(cells))
        lines.end_row(damaged=bool(problem))
