"""Recognising the format of a file, and reading it as records."""

from collections.abc import Hashable, Iterator
from pathlib import Path

from tdtlab.corpus import files
from tdtlab.corpus.formats.base import Format, InputFile, formats
from tdtlab.corpus.formats.unrecognised import apparent_kind
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.records import Located, given_records
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, Report, refuse
from tdtlab.registry import FORMATS

_READABLE = (
    "tdtlab reads CSV and other tables, JSON, RSS and Atom, SGML, and exports from Nexis, Factiva and Europresse"
)


def reader_for(file: InputFile, kinds: list[type[Format]]) -> Format | None:
    """Return the first of some formats that recognises a file."""
    return next((reader for kind in kinds if (reader := kind()).recognises(file)), None)


def file_records(path: Path, layout: Layout, reading: Reading, report: Report = refuse) -> Iterator[Located]:
    with files.opened(path) as binary:
        yield from recognised_records(InputFile(path, binary, layout, report), reading)


def recognised_records(file: InputFile, reading: Reading) -> Iterator[Located]:
    if not (reader := reader_for(file, formats())):
        raise InputError(f"{file.path} seems to be {apparent_kind(file)}. {_READABLE}")
    return records_by(reader, file, reading, set())


def records_by(reader: Format, file: InputFile, reading: Reading, seen: set[Hashable]) -> Iterator[Located]:
    """Read a file in a format. `seen` has the identities of the stories so far, which are not read again."""
    records = reader.records(file)
    name = reader.description or next(name for name in FORMATS.names() if FORMATS[name] is type(reader))
    where, may_repeat = f"{file.path}, record", type(reader).identity is not Format.identity
    for number, record in enumerate(
        given_records(records, str(file.path)) if hasattr(records, "columns") else records, 1
    ):
        located = record if isinstance(record, Located) else Located(where, number, record)
        if may_repeat and (identity := reader.identity(located.record)) is not None:
            if identity in seen:
                reading.repeats += 1
                continue
            seen.add(identity)
        yield located
    reading.formats[reader.description or name] = reading.encodings[file.encoding_notice] = None
