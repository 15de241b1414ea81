"""Recognising the format of a file, of a folder's files or of a pipe, and reading it as records."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from tdtlab.corpus import files
from tdtlab.corpus.columns import expected_columns, header_test
from tdtlab.corpus.formats import json, own_output, sgml
from tdtlab.corpus.formats.base import InputFile, formats
from tdtlab.corpus.formats.delimited import HEADER_WITHIN_LINES, delimited, header_in
from tdtlab.corpus.records import Located, given_records, with_positions
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, Report, some
from tdtlab.messages import say, warn

STORY_FILES = {".txt", ".text", ".md"}
_DATED_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])(?!\d)")
_STDIN = "standard input"
_JSON_LIST = re.compile(r"\s*\[\s*([{\]]|$)")
_DOC = re.compile(r"\s*<DOC[\s>]", re.IGNORECASE)


def collection_suffixes() -> set[str]:
    """Return the extensions of the files that hold many stories."""
    return {suffix for kind in formats() for suffix in kind.suffixes}


def records_at(path: Path, layout: Layout) -> Iterator[Located]:
    """Read a file or folder as records, each file in the first format that recognises it."""
    return _read_folder(path, layout) if path.is_dir() else _read_file(path, layout)


def _read_file(path: Path, layout: Layout) -> Iterator[Located]:
    file = InputFile(path, layout)
    readers = (kind() for kind in formats())
    reader = next(reader for reader in readers if reader.recognises(file))
    records = reader.records(file)
    for number, record in enumerate(given_records(records, str(path)) if hasattr(records, "columns") else records, 1):
        yield record if isinstance(record, Located) else Located(f"{path}, record", number, record)


def _read_folder(folder: Path, layout: Layout) -> Iterator[Located]:
    """Read the files below a folder. A text file is one story, dated by its path if all of them are."""
    collections, stories, ours, others = _classify_files(folder)
    if not collections and not stories:
        endings = " ".join(sorted(STORY_FILES | collection_suffixes()))
        raise InputError(
            f"{folder} yields no stories. Looked for LDC's files (such as tkn/19980302_0900_1100_APW_ENG.tkn with its "
            f".tkn_bnd), SGML with <DOC> tags, and files ending in {endings}; "
            f"found {some(path.name for path in others) or 'no files'}{' but for its own output' if ours else ''}"
        )
    if others:
        warn(f"{folder}: skipped files of other kinds: {some(path.name for path in others)}")
    if ours:
        say(f"{folder}: skipped tdtlab's own output: {some(path.name for path in ours)}")
    for path in collections:
        yield from _read_file(path, layout)
    names = [path.relative_to(folder).with_name(Path(files.plain_name(path)).stem).as_posix() for path in stories]
    dates = [_DATED_NAME.search(name) for name in names]
    all_dated = all(dates)
    for path, name, date in zip(stories, names, dates, strict=True):
        time = {"time": "-".join(date.groups())} if date and all_dated else {}
        yield Located(str(path), 0, {"id": name, "text": files.read_text(path, layout.encoding)} | time)


def _classify_files(folder: Path) -> tuple[list[Path], list[Path], list[Path], list[Path]]:
    """Sort the visible files below a folder into collections, single stories, tdtlab's own output, and others."""
    collections, stories, ours, others = [], [], [], []
    paths = sorted(folder.rglob("*"))
    written, suffixes = own_output.listed_in_ledgers(paths), collection_suffixes()
    for path in paths:
        if not path.is_file() or any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        start = files.read_start(path)
        if path in written or own_output.holds_rows(start):
            ours.append(path)
        elif start.startswith(b"SQLite format 3"):  # such as a state, whatever its name
            others.append(path)
        elif files.suffix(path) in suffixes or sgml.DOC_TAG.search(start):
            collections.append(path)
        elif files.suffix(path) in STORY_FILES:
            stories.append(path)
        else:
            others.append(path)
    readmes = [path for path in stories if collections and path.stem.upper() == "README"]
    return collections, [path for path in stories if path not in readmes], ours, sorted(others + readmes)


def piped_records(pipe: IO[bytes], layout: Layout, report: Report) -> Iterator[Located]:
    """Yield each record of a pipe as soon as it has arrived. The first readable line tells the format."""
    lines, test, start = _decoded_lines(pipe, layout, report), header_test(layout), []
    for line in islice(lines, HEADER_WITHIN_LINES):
        start.append(line)
        text = chain(start, lines)
        if line.lstrip().startswith("{"):
            return json.json_lines(map(str.encode, text), _STDIN, report)
        if _JSON_LIST.match(line):
            return json.json_items("".join(text), _STDIN)
        if _DOC.match(line):
            return with_positions(_STDIN, "line", sgml.documents("".join(text)))
        if header_in(line, test):
            break
    if not "".join(start).strip():
        return iter(())
    return delimited(chain(start, lines), _STDIN, test, expected_columns(layout), report=report).records()


def _decoded_lines(pipe: IO[bytes], layout: Layout, report: Report) -> Iterator[str]:
    """Decode a pipe's lines. One that cannot be read becomes empty, so that later lines keep their numbers."""
    for number, line in enumerate(files.lines_of(pipe, _STDIN, report), 1):
        try:
            # Some spreadsheets end their lines with a carriage return alone.
            yield from io.StringIO(files.decoded(line, "it", layout.encoding or "utf-8"), newline="")
        except InputError as error:
            report(InputError(f"{_STDIN}, line {number}: {error}"))
            yield "\n"
