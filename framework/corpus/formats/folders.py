"""Reading the files below a folder."""

import re
from collections.abc import Hashable, Iterator
from pathlib import Path

from tdtlab.corpus import files
from tdtlab.corpus.formats import own_output
from tdtlab.corpus.formats.base import Format, InputFile, formats
from tdtlab.corpus.formats.choosing import file_records, reader_for, records_by
from tdtlab.corpus.formats.delimited import Delimited
from tdtlab.corpus.formats.json import Json
from tdtlab.corpus.formats.unrecognised import apparent_kind
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, some
from tdtlab.messages import say, warn

STORY_FILES = {".txt", ".text", ".md"}
_DATED_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])(?!\d)")
_MARKUP = re.compile(rb"^\W{0,3}<[A-Za-z?!]", re.MULTILINE)


def collection_suffixes() -> set[str]:
    """Return the extensions of the files that hold many stories."""
    return {suffix for kind in formats() for suffix in kind.suffixes}


def records_at(path: Path, layout: Layout, reading: Reading) -> Iterator[Located]:
    """Read a file or folder as records, each file in the first format that recognises it."""
    return _folder_records(path, layout, reading) if path.is_dir() else file_records(path, layout, reading)


def _folder_records(folder: Path, layout: Layout, reading: Reading) -> Iterator[Located]:
    """Read the files that hold many stories, and then the text files, each of which is one story."""
    candidates, ours, others = _visible_files(folder)
    kinds, suffixes = formats(), collection_suffixes()
    # A text file that happens to start like a table or like JSON is still one story.
    unmistakable = [kind for kind in kinds if kind not in {Delimited, Json}]
    seen: set[Hashable] = set()
    texts: dict[Path, str] = {}
    for path in candidates:
        with files.opened(path) as binary:
            file = InputFile(path, binary, layout)
            reader: Format | None = reader_for(file, kinds if file.suffix in suffixes else unmistakable)
            if reader and not (isinstance(reader, Delimited) and file.suffix not in {*reader.suffixes, *Json.suffixes}):
                yield from records_by(reader, file, reading, seen)
            elif file.suffix in STORY_FILES and not apparent_kind(file).startswith(("RTF", "XML", "binary")):
                texts[path] = file.text
                reading.encodings[file.encoding_notice] = None
            else:
                others.append(path)
    if reading.formats:
        others += [path for path in texts if path.stem.upper() == "README"]
        texts = {path: text for path, text in texts.items() if path.stem.upper() != "README"}
    if not reading.formats and not texts:
        raise InputError(
            f"{folder} yields no stories. Looked for LDC's files (such as tkn/19980302_0900_1100_APW_ENG.tkn with its "
            f".tkn_bnd), SGML with <DOC> tags, and news in files ending in {' '.join(sorted(STORY_FILES | suffixes))}; "
            f"found {some(path.name for path in others) or 'no files'}{' but for its own output' if ours else ''}"
        )
    if others:
        warn(f"{folder}: skipped files of other kinds: {some(path.name for path in sorted(others))}")
    if ours:
        say(f"{folder}: skipped tdtlab's own output: {some(path.name for path in ours)}")
    if texts:
        reading.formats["a text file for each story"] = None
    yield from _text_stories(texts, folder)


def _text_stories(texts: dict[Path, str], folder: Path) -> Iterator[Located]:
    """Make a record of each text file, dated by its path if all of them are."""
    names = {path: path.relative_to(folder).with_name(Path(files.plain_name(path)).stem).as_posix() for path in texts}
    all_dated = all(map(_DATED_NAME.search, names.values()))
    for path, name in names.items():
        date = _DATED_NAME.search(name)
        time = {"time": "-".join(date.groups())} if date and all_dated else {}
        yield Located(str(path), 0, {"id": name, "text": texts.pop(path)} | time)


def _visible_files(folder: Path) -> tuple[list[Path], list[Path], list[Path]]:
    """Sort the visible files below a folder into those that may be news, tdtlab's own output, and others."""
    candidates, ours, others = [], [], []
    paths = sorted(folder.rglob("*"))
    written, suffixes = own_output.listed_in_ledgers(paths), collection_suffixes() | STORY_FILES
    for path in paths:
        # Word keeps a file ~$NAME beside an open document.
        if not path.is_file() or any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts):
            continue
        start = files.read_start(path)
        if path in written or own_output.is_own(start):
            ours.append(path)
        elif start.startswith(b"SQLite format 3"):  # such as a state, whatever its name
            others.append(path)
        elif files.suffix(path) in suffixes or _MARKUP.search(start):
            candidates.append(path)
        else:
            others.append(path)
    return candidates, ours, others
