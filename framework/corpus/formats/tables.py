"""Tables as spreadsheets and people save them: delimited text, workbooks and Parquet."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from tdtlab.corpus.files import MAX_STORY_BYTES, check_expansion, read_bytes
from tdtlab.errors import InputError, Report, quoted, refuse, some
from tdtlab.messages import warn

_SEPARATORS = "\t,;|"
HEADER_WITHIN_LINES = 50

HeaderTest = Callable[[Sequence[str]], int]
"""How many known columns a row names, or 0 if it cannot be the header."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Iterator[tuple[int, list[Any]]]
    """Each row that is not empty, with the number of the line on which it starts."""

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Columns with no name, or a repeated one, are named by their position."""
        names = [
            name if name and name not in self.header[:at] else f"{name or 'column'} {at + 1}"
            for at, name in enumerate(self.header)
        ]
        return ((number, dict(zip(names, cells, strict=False))) for number, cells in self.rows)


def delimited(
    text: str | Iterator[str],
    name: object,
    test: HeaderTest,
    expected: str,
    *,
    spaces: bool = False,
    report: Report = refuse,
) -> Table:
    """The first line that names known columns settles the header and the separator. Lines above it are a title."""
    csv.field_size_limit(MAX_STORY_BYTES)
    lines = io.StringIO(text, newline="") if isinstance(text, str) else text
    first_line = ""
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        first_line = first_line or line.strip()
        if found := header_in(line, test, spaces=spaces):
            header, separator = found
            return Table(header, _rows(name, _Lines(lines, number), separator, header, report))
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


def workbook_records(path: Path, test: HeaderTest, expected: str) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """The sheet, row number and record of each row, from the first sheet with a header and all with its columns.

    A row that an earlier sheet has too is left out, as one sheet may be a selection from another.
    """
    sheets = _sheets(path)
    tables = {name: table for name, rows in sheets.items() if (table := _below_header(rows, test))}
    if not tables:
        start = next((row for rows in sheets.values() for row in rows if any(row)), [])
        raise InputError(f"{path}: found no header with {expected}. The first row is {quoted(start, 200)}")
    columns = {name: {cell.casefold() for cell in table.header if cell} for name, table in tables.items()}
    alike = [name for name in tables if columns[name] == next(iter(columns.values()))]
    if others := [name for name in tables if name not in alike]:
        warn(f"{path}: skipped sheets with other columns than {alike[0]!r}: {some(others)}. Save each as a file")
    earlier: set[frozenset[Any]] = set()
    for name in alike:
        records = list(tables[name].records())
        contents = [
            frozenset((key.casefold(), cell) for key, cell in each.items() if cell != "") for _, each in records
        ]
        yield from ((name, *row) for row, content in zip(records, contents, strict=True) if content not in earlier)
        earlier.update(contents)


def _sheets(path: Path) -> dict[str, list[list[Any]]]:
    import python_calamine

    content = read_bytes(path)
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            check_expansion(
                path, sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()), len(content)
            )
        book = python_calamine.load_workbook(io.BytesIO(content))
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path} as a workbook: {error}") from None


def _below_header(rows: list[list[Any]], test: HeaderTest) -> Table | None:
    for header_row, header in enumerate(rows[:HEADER_WITHIN_LINES], 1):
        if test([str(cell) for cell in header]):
            filled = (
                (number, [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row])
                for number, row in enumerate(rows[header_row:], header_row + 1)
                if any(str(cell).strip() for cell in row)
            )
            return Table([str(cell).strip() for cell in header], filled)
    return None


def parquet_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    if path.suffix.lower() != ".parquet":
        raise InputError(f"{path} is Parquet inside an archive, which cannot be read in place. Unpack it")
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f'reading {path} needs pyarrow. In a clone of tdtlab, run: pip install ".[parquet]"') from None
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_expansion(
                path,
                sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)),
                path.stat().st_size,
            )
            yield from enumerate((row for batch in file.iter_batches(1024) for row in batch.to_pylist()), 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
