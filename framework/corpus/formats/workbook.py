"""Spreadsheets in Excel's and OpenDocument's formats."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from tdtlab.corpus.columns import expected_columns
from tdtlab.corpus.files import zip_archive
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.delimited import TextTable
from tdtlab.corpus.formats.headers import HEADER_WITHIN_LINES, story_header
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn


class Workbook(Format):
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")
    order = 1
    description = "workbook"

    def records(self, file: InputFile) -> Iterator[Located]:
        """Read the first sheet that has a header, and all others with the same columns.

        A row that an earlier sheet has too is left out, as one sheet may be a selection from another.
        """
        path, sheets = file.path, _sheets(file)
        tables = {
            name: table
            for name, rows in sheets.items()
            if (table := _below_header(f"{path}, sheet {name}", rows, file.layout))
        }
        if not tables:
            start = next((row for rows in sheets.values() for row in rows if any(row)), [])
            raise InputError(
                f"{path}: found no header with {expected_columns(file.layout)}. The first row is {quoted(start, 200)}"
            )
        columns = {name: {cell.casefold() for cell in table.header if cell} for name, table in tables.items()}
        alike = [name for name in tables if columns[name] == next(iter(columns.values()))]
        if others := [name for name in tables if name not in alike]:
            warn(f"{path}: skipped sheets with other columns than {alike[0]!r}: {some(others)}. Save each as a file")
        earlier: set[frozenset[Any]] = set()
        for name in alike:
            rows = list(tables[name].records())
            contents = [
                frozenset((key.casefold(), cell) for key, cell in row.record.items() if cell != "") for row in rows
            ]
            yield from (row for row, content in zip(rows, contents, strict=True) if content not in earlier)
            earlier.update(contents)


def _sheets(file: InputFile) -> dict[str, list[list[Any]]]:
    import python_calamine

    path, content = file.path, file.content
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            zip_archive(content, path)
        book = python_calamine.load_workbook(io.BytesIO(content))
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path} as a workbook: {error}") from None


def _below_header(name: str, rows: list[list[Any]], layout: Layout) -> TextTable | None:
    start = [[str(cell).strip() for cell in row] for row in rows[:HEADER_WITHIN_LINES]]
    if not (found := story_header(start, layout)):
        return None
    header, skipped = found
    filled = (
        (number, list(map(_whole_if_exact, row)))
        for number, row in enumerate(rows[skipped:], skipped + 1)
        if any(str(cell).strip() for cell in row)
    )
    return TextTable(name, "row", header, filled)


def _whole_if_exact(cell: Any) -> Any:
    """A sheet holds every number as a float. Past 2^53 that has lost digits, and must not pass for an id."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell
