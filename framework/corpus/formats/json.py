"""JSON Lines, and JSON that holds a list of stories."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from tdtlab.corpus import files
from tdtlab.corpus.columns import names_text
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.delimited import Delimited
from tdtlab.corpus.records import Located
from tdtlab.errors import InputError, Report, quoted, refuse, some


class Json(Format):
    """Reads JSON Lines or a JSON list. JSON Lines in UTF-8 is streamed, and so may be of any size."""

    suffixes = (".jsonl", ".ndjson", ".json")
    order = 2

    def recognises(self, file: InputFile) -> bool:
        self._streams = (
            not file.layout.encoding and file.path.is_file() and _starts_json_lines(_first_line(file.path), file)
        )
        self._has_lines = self._streams or _starts_json_lines(file.text.lstrip().partition("\n")[0].encode(), file)
        return self._has_lines or (file.suffix not in Delimited.suffixes and file.start.startswith(("[", "{")))

    def records(self, file: InputFile) -> Iterator[Located]:
        path = file.path
        if self._streams:
            with files.opened(path) as opened:
                yield from json_lines(files.lines_of(opened, path), path)
        elif self._has_lines:
            yield from json_lines(file.text.encode().split(b"\n"), path)
        else:
            yield from json_items(file.text, path)


def _first_line(path: Path) -> bytes:
    """Return the first line that is not blank, among the first thousand."""
    with files.opened(path) as file:
        return next((line for _ in range(1000) if (line := file.readline(files.MAX_STORY_BYTES + 1)).strip()), b"")


def _starts_json_lines(line: bytes, file: InputFile) -> bool:
    """Whether a first line is one of JSON Lines, and not the start of a JSON document."""
    line = line.removeprefix(codecs.BOM_UTF8).strip()
    if not line.startswith(b"{"):
        return False
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return file.suffix in {".jsonl", ".ndjson"} and line != b"{"
    return names_text(list(record), file.layout) or not any(map(_is_list_of_objects, record.values()))


def json_lines(lines: Iterable[bytes], name: object, report: Report = refuse) -> Iterator[Located]:
    where = f"{name}, line"
    for number, line in enumerate(lines, 1):
        line = line.removeprefix(codecs.BOM_UTF8)  # on any line, as files may have been concatenated
        if not line or line.isspace():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            report(_not_json(error, name, number, line, "Each line should be one JSON object, saved as UTF-8"))
            continue
        if isinstance(record, dict):
            yield Located(where, number, record)
        else:
            report(
                InputError(f"{name}, line {number}: found {quoted(record)}, but each line should be one JSON object")
            )


def json_items(text: str, name: object) -> Iterator[Located]:
    """Read a list of objects, alone or as the one such list in an object, as news APIs return it."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line = text.split("\n", error.lineno)[error.lineno - 1]
        raise _not_json(error, name, error.lineno, line, "The file should be a JSON list of objects") from None
    if isinstance(value, dict):
        lists = [key for key in value if _is_list_of_objects(value[key])]
        if len(lists) > 1:
            raise InputError(f"{name} holds several lists of objects ({some(lists)}). Save the stories' list alone")
        value = value[lists[0]] if lists else [value]
    for number, record in enumerate(value, 1):
        if not isinstance(record, dict):
            raise InputError(f"{name}, item {number}: found {quoted(record)}, but each item should be a JSON object")
        yield Located(f"{name}, item", number, record)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _not_json(error: orjson.JSONDecodeError, name: object, number: int, line: bytes | str, advice: str) -> InputError:
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    near = text[max(0, error.colno - 15) : error.colno + 25].strip()
    return InputError(f"{name}, line {number}, column {error.colno}: {error.msg}, near {quoted(near)}. {advice}")
