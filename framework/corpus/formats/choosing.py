"""Telling a file's format from its name and its first bytes, and reading its records."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from tdtlab.corpus import files
from tdtlab.corpus.fields import expected_columns, header_test, names_text
from tdtlab.corpus.formats import json, sgml, tables
from tdtlab.corpus.formats.folders import COLLECTIONS, DOC, STORY_FILES, WORKBOOKS, Contents, suffix
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, some
from tdtlab.messages import say, warn

_DATED_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])(?!\d)")


def records_at(path: Path, layout: Layout) -> Iterator[Located]:
    return _folder(path, layout) if path.is_dir() else _file(path, layout)


def located(path: object, unit: str, records: Iterator[tuple[int, dict[str, Any]]]) -> Iterator[Located]:
    where = f"{path}, {unit}"
    return (Located(where, number, record) for number, record in records)


def _file(path: Path, layout: Layout) -> Iterator[Located]:
    test, expected = header_test(layout), expected_columns(layout)
    if suffix(path) in WORKBOOKS:
        for sheet, number, record in tables.workbook_records(path, test, expected):
            yield Located(f"{path}, sheet {sheet}, row", number, record)
    elif suffix(path) == ".parquet":
        yield from located(path, "row", tables.parquet_records(path))
    elif layout.encoding is None and path.is_file() and _starts_with_a_story(_first_line(path), layout, path):
        with files.opened(path) as file:
            yield from located(path, "line", json.json_lines(files.lines_of(file, path), path))
    else:
        text = files.read_text(path, layout.encoding)
        start = text[:5000].lstrip()
        if not start:
            return
        if _starts_with_a_story(text.lstrip().partition("\n")[0].encode(), layout, path):
            yield from located(path, "line", json.json_lines(text.encode().split(b"\n"), path))
        elif suffix(path) not in {".csv", ".tsv"} and start[0] in "[{":
            yield from located(path, "item", json.json_items(text, path))
        elif suffix(path) not in {".csv", ".tsv"} and DOC.search(start.encode()):
            yield from located(path, "line", month_first(sgml.documents(text)))
        else:
            yield from located(path, "line", tables.delimited(text, path, test, expected).records())


def _first_line(path: Path) -> bytes:
    with files.opened(path) as file:
        return next((line for _ in range(1000) if (line := file.readline(files.MAX_STORY_BYTES + 1)).strip()), b"")


def _starts_with_a_story(line: bytes, layout: Layout, path: Path) -> bool:
    """Whether a first line is one of JSON Lines, and not the start of a JSON document."""
    line = line.removeprefix(codecs.BOM_UTF8).strip()
    if not line.startswith(b"{"):
        return False
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return suffix(path) in {".jsonl", ".ndjson"} and line != b"{"
    return names_text(list(record), layout) or not any(map(json.is_list_of_objects, record.values()))


def month_first(records: Iterator[tuple[int, dict[str, str]]]) -> Iterator[tuple[int, dict[str, Any]]]:
    """LDC and TREC write the month first, so their dates need no guessing."""
    for number, record in records:
        if match := re.match(r"(\d\d?)/(\d\d?)/(\d\d\d\d|\d\d)\b(.*)", record.get("time", "")):
            month, day, year, clock = match.groups()
            century = "" if len(year) == 4 else "19" if year > "50" else "20"
            record["time"] = f"{century}{year}-{month:0>2}-{day:0>2}{clock}"
        yield number, record


def _folder(folder: Path, layout: Layout) -> Iterator[Located]:
    """Each text file is a story, dated by its path if all of them are. Other files hold many stories."""
    collections, stories, ours, others = Contents.of(folder)
    if not collections and not stories:
        raise InputError(
            f"{folder} yields no stories. Looked for LDC's files (such as tkn/19980302_0900_1100_APW_ENG.tkn with its "
            f".tkn_bnd), SGML with <DOC> tags, and files ending in {' '.join(sorted(STORY_FILES | COLLECTIONS))}; "
            f"found {some(path.name for path in others) or 'no files'}{' but for its own output' if ours else ''}"
        )
    if others:
        warn(f"{folder}: skipped files of other kinds: {some(path.name for path in others)}")
    if ours:
        say(f"{folder}: skipped tdtlab's own output: {some(path.name for path in ours)}")
    for path in collections:
        yield from _file(path, layout)
    names = [path.relative_to(folder).with_name(Path(files.plain_name(path)).stem).as_posix() for path in stories]
    dates = [_DATED_NAME.search(name) for name in names]
    for path, name, date in zip(stories, names, dates, strict=True):
        time = {"time": "-".join(date.groups())} if date and all(dates) else {}
        yield Located(str(path), 0, {"id": name, "text": files.read_text(path, layout.encoding)} | time)
