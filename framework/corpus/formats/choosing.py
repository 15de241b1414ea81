"""Choosing the format of a file, and reading a file or a folder as records."""

import re
from collections.abc import Iterator
from pathlib import Path

from tdtlab.corpus import files
from tdtlab.corpus.formats.base import InputFile, formats
from tdtlab.corpus.formats.folders import STORY_FILES, Contents, collection_suffixes
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, some
from tdtlab.messages import say, warn

_DATED_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])(?!\d)")


def records_at(path: Path, layout: Layout) -> Iterator[Located]:
    """The records of a file or folder, each file read by the first format that recognises it."""
    return _folder(path, layout) if path.is_dir() else _file(path, layout)


def _file(path: Path, layout: Layout) -> Iterator[Located]:
    file = InputFile(path, layout)
    reader = next(each for each in (kind() for kind in formats()) if each.recognises(file))
    for number, record in enumerate(reader.records(file), 1):
        yield record if isinstance(record, Located) else Located(f"{path}, record", number, record)


def _folder(folder: Path, layout: Layout) -> Iterator[Located]:
    """Each text file is a story, dated by its path if all of them are. Other files hold many stories."""
    collections, stories, ours, others = Contents.of(folder)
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
        yield from _file(path, layout)
    names = [path.relative_to(folder).with_name(Path(files.plain_name(path)).stem).as_posix() for path in stories]
    dates = [_DATED_NAME.search(name) for name in names]
    for path, name, date in zip(stories, names, dates, strict=True):
        time = {"time": "-".join(date.groups())} if date and all(dates) else {}
        yield Located(str(path), 0, {"id": name, "text": files.read_text(path, layout.encoding)} | time)
