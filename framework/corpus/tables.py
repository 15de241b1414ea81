"""Tables that are not stories, such as judgements and a system's output, from a file or from memory."""

import os
from pathlib import Path
from typing import Any

from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.formats.delimited import TextTable, delimited
from tdtlab.corpus.formats.headers import HeaderTest
from tdtlab.corpus.formats.json import json_lines
from tdtlab.corpus.records import given_records, is_blank
from tdtlab.errors import InputError, quoted, some


def path_of(source: Any) -> Path | None:
    """Return the path that an input names, or None if it is rows in memory."""
    return Path(source) if isinstance(source, str | os.PathLike) else None


def read_table(
    source: Any, name: str, test: HeaderTest, expected: str, text: str | None = None, *, spaces: bool = True
) -> TextTable:
    """Read delimited text, JSON Lines or rows in memory as cells of text. Messages call rows in memory `name`.

    `text` is that of the file, if it has been read. With `spaces`, those may separate the columns.
    """
    if path := path_of(source):
        text = read_text(path) if text is None else text
        if not text.lstrip().startswith("{"):
            return delimited(text, path, test, expected, spaces=spaces)
        name, unit, rows = str(path), "line", list(json_lines(text.encode().split(b"\n"), path))
    else:
        unit, rows = "item", list(given_records(source, name))
    header = list(dict.fromkeys(key for row in rows for key in row.record))
    if not test(header):
        raise InputError(f"{name}: expected {expected}. Found {some(map(quoted, header), 12) or 'no rows'}")
    return TextTable(name, unit, header, ((row.number, [_cell(row.record.get(key)) for key in header]) for row in rows))


def _cell(value: Any) -> str:
    """Write a value as delimited text would, with ; between the items of a list. A frame may hold 3 as 3.0."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return ";".join(filter(None, map(_cell, value)))
    if is_blank(value):
        return ""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
