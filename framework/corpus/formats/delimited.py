"""Delimited text, as spreadsheets and people save it."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from tdtlab.corpus.columns import expected_columns
from tdtlab.corpus.files import MAX_STORY_BYTES
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.headers import HEADER_WITHIN_LINES, HeaderTest, header_test, highest_position, story_header
from tdtlab.corpus.formats.unrecognised import apparent_kind
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, Report, quoted, refuse

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"
"""For a table of one column, in whose lines nothing may be taken for a separator."""
_QUOTING = "A field that starts with a double quote must end with one, and those inside it must be doubled"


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
        where = f"{self.name}, {self.unit}"
        return (Located(where, number, dict(zip(names, cells, strict=False))) for number, cells in self.rows)


class Delimited(Format):
    """Reads CSV and the like. It is tried on any plain text that no other format recognises."""

    suffixes = (".csv", ".tsv")
    order = 100
    description = "delimited text"

    def recognises(self, file: InputFile) -> bool:
        # With no header, the first cell may be a body in HTML.
        return not apparent_kind(file) or (file.suffix in self.suffixes and highest_position(file.layout) > 0)

    def records(self, file: InputFile) -> Iterable[Located]:
        lines = file.lines()
        start = list(islice(lines, HEADER_WITHIN_LINES))
        table = story_table(start, lines, file.path, file.layout, file.report)
        # In prose, a line may be just "Summary" or "Text".
        is_prose = table and len(table.header) == 1 and file.suffix not in self.suffixes
        if not table or (is_prose and not file.start.lstrip('"').startswith(table.header[0])):
            if "".join(start).strip() or any(map(str.strip, lines)):
                raise no_header(file.path, start, expected_columns(file.layout))
            return ()
        return table.records()


def story_table(
    start: list[str], rest: Iterator[str], name: object, layout: Layout, report: Report
) -> TextTable | None:
    """Read a table of stories, if its first lines hold the header or, with columns named by number, a whole row."""
    if not highest_position(layout):
        return _below_header(start, rest, name, header_test(layout), report)
    start = ["\n" if line.startswith("```") else line for line in start]
    rows = {mark: list(_reader(start, mark, strict=False)) for mark in _SEPARATORS + _NO_SEPARATOR}
    separator = max(_SEPARATORS, key=lambda mark: _regularity(rows[mark], highest_position(layout)))
    if highest_position(layout) == 1 and _regularity(rows[separator], 2)[0] < 0.9 * sum(map(any, rows[separator])):
        separator = _NO_SEPARATOR  # a line for each story, in some of which there are commas
    if not (found := story_header(rows[separator], layout)):
        return None
    header, skipped = found
    lines = chain(start[skipped:], rest)
    return TextTable(str(name), "line", header, _rows(name, lines, skipped + 1, separator, header, report))


def _regularity(rows: list[list[str]], fewest_cells: int) -> tuple[int, int]:
    """Return how many rows have the commonest number of cells, among those with enough, and that number."""
    widths = Counter(len(row) for row in rows if len(row) >= max(2, fewest_cells))
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def delimited(text: str, name: object, test: HeaderTest, expected: str, *, spaces: bool = False) -> TextTable:
    """Read a table that has a header. With `spaces`, those may separate its columns."""
    lines = io.StringIO(text, newline="")
    start = list(islice(lines, HEADER_WITHIN_LINES))
    if table := _below_header(start, lines, name, test, refuse, spaces=spaces):
        return table
    raise no_header(name, start, expected)


def no_header(name: object, start: list[str], expected: str) -> InputError:
    first_line = next(filter(None, map(str.strip, start)), "")
    return InputError(f"{name}: found no header with {expected}. The file starts {quoted(first_line, 200)}")


def _below_header(
    start: list[str], rest: Iterator[str], name: object, test: HeaderTest, report: Report, *, spaces: bool = False
) -> TextTable | None:
    """The first line that names known columns is the header, and settles the separator."""
    for number, line in enumerate(start, 1):
        if dialect := _header_in(line, test, spaces):
            header, separator = dialect
            lines = chain(start[number:], rest)
            return TextTable(str(name), "line", header, _rows(name, lines, number + 1, separator, header, report))
    return None


def _header_in(line: str, test: HeaderTest, spaces: bool) -> tuple[list[str], str] | None:
    """Return the column names and the separator, if the line is a header."""
    cells = {mark: _cells(line, mark) for mark in (f"{_SEPARATORS} " if spaces else _SEPARATORS)}
    separator = max(cells, key=lambda mark: (test(cells[mark]), mark != " ", len(cells[mark])))
    if not test(cells[separator]):
        return None
    return (cells[separator], separator) if len(cells[separator]) > 1 else (cells[","], _NO_SEPARATOR)


def _cells(line: str, separator: str) -> list[str]:
    start = line[:10_000].strip("\r\n").replace("\r", " ")
    return [cell.strip() for cell in next(_reader([start], separator, strict=False), [])]


def _reader(lines: Iterable[str], separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_STORY_BYTES)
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
        problem = ""
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = []
            problem = f"{error}. {_QUOTING}"
        if cells is None:
            return
        is_unquoted = (problem or len(row_lines) > 1) and _are_unquoted_rows(row_lines, separator, len(header))
        if is_unquoted:
            problem, cells = "", row_lines[0].rstrip("\r\n").split(separator)
        if not problem and len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            problem = (
                f"found {len(cells)} fields, but the header has {len(header)}. "
                f"Put double quotes around a field that holds {separator!r}"
            )
        if problem or is_unquoted:
            # A quote that was not closed has run on into sound lines, so those are read again.
            while len(row_lines) > 1:
                pushed_back.append(row_lines.pop())
            reader = _reader(recorded_lines(), separator)
        if problem:
            report(InputError(f"{name}, line {number}: {problem}"))
        elif any(map(str.strip, cells)) and cells != header and not _is_code_fence(cells):
            yield number, cells + [""] * (len(header) - len(cells))
        number += len(row_lines)
        row_lines.clear()


def _is_code_fence(cells: list[str]) -> bool:
    return len(cells) == 1 and cells[0].strip() == "```"


def _are_unquoted_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether each line is a row by itself. Tabs often come with no quoting, so a field may start with a quote."""
    if separator == _NO_SEPARATOR:
        return len(lines) == 1
    return separator == "\t" and all(
        line.count("\t") == width - 1 and line[0] != "\t" for line in lines if line.strip()
    )
