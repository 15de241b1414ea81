"""Tables that are not stories, such as judgements and a system's output, from a file or from memory."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tdtlab.corpus.files import read_text
from tdtlab.corpus.formats.delimited import HeaderTest, TextTable, delimited
from tdtlab.corpus.formats.json import json_lines
from tdtlab.corpus.in_memory import given_records
from tdtlab.corpus.records import is_blank
from tdtlab.errors import InputError, quoted, some


def path_of(source: Any) -> Path | None:
    """The path that an input names, or None if it is rows in memory."""
    return Path(source) if isinstance(source, str | os.PathLike) else None


def read_table(
    source: Any, name: str, test: HeaderTest, expected: str, text: str | None = None, *, spaces: bool = True
) -> TextTable:
    """The cells, as text, of delimited text or JSON Lines, or of rows in memory, which messages call `name`.

    `text` is that of the file, if it has been read. With `spaces`, those may separate the columns.
    """
    if path := path_of(source):
        text = read_text(path) if text is None else text
        if not text.lstrip().startswith("{"):
            return delimited(text, path, test, expected, spaces=spaces)
        table = _of_records(str(path), "line", list(json_lines(text.encode().split(b"\n"), path)))
    else:
        table = _of_records(name, "item", [(each.number, each.record) for each in given_records(source, name)])
    if not test(table.header):
        raise InputError(f"{table.name}: expected {expected}. Found {some(map(quoted, table.header), 12) or 'no rows'}")
    return table


def _of_records(name: str, unit: str, records: Sequence[tuple[int, Mapping[str, Any]]]) -> TextTable:
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows = ((number, [_cell(record.get(key)) for key in header]) for number, record in records)
    return TextTable(name, unit, header, rows)


def _cell(value: Any) -> str:
    """As delimited text would have it, with ; between the items of a list. A frame may hold 3 as 3.0."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return ";".join(filter(None, map(_cell, value)))
    if is_blank(value):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
