"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.delimited import Delimited
from tdtlab.corpus.formats.story_lists import stories_in_document, stories_in_lines
from tdtlab.corpus.records import Located
from tdtlab.errors import InputError, Report, quoted, refuse

_LIST = re.compile(r"""\[\s*([{\]"\[\d]|$)""")
_SECOND_OBJECT = re.compile(r"\}[ \t]*[\r\n]\s*\ufeff?\{")


class Json(Format):
    """Reads a JSON document whole, or JSON Lines as a stream, which may be of any size."""

    suffixes = (".jsonl", ".ndjson", ".json")
    order = 2

    def recognises(self, file: InputFile) -> bool:
        if file.start.startswith("{"):
            return not file.start.startswith("{\\rtf") and (
                file.suffix not in Delimited.suffixes or '"' in file.start[:9]
            )
        return file.suffix not in Delimited.suffixes and bool(_LIST.match(file.start))

    def records(self, file: InputFile) -> Iterator[Located]:
        if _has_lines(file):
            self.description = "JSON Lines"
            return stories_in_lines(json_lines(file.utf8_lines(), file.path, file.report), file.layout, file.report)
        self.description = "JSON"
        return stories_in_document(json_document(file.text, file.path), file.path, file.layout)


def _has_lines(file: InputFile) -> bool:
    """Whether a file has an object on each line. A document may be on one line too, but then nothing follows it."""
    first_line = next(iter(file.start.splitlines()), "").strip()
    if not first_line.startswith("{") or first_line == "{":
        return False
    if file.suffix in {".jsonl", ".ndjson"}:
        return True
    return bool(_SECOND_OBJECT.search(file.start)) or bool(re.search(rb'\}\r?\n\{"', file.head))


def json_lines(lines: Iterable[bytes], name: object, report: Report = refuse) -> Iterator[Located]:
    where = f"{name}, line"
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        try:
            record = _loads(line)
        except orjson.JSONDecodeError as error:
            report(_not_json(error, name, number, line, "Each line should be one JSON object, saved as UTF-8"))
            continue
        if isinstance(record, dict):
            yield Located(where, number, record)
        else:
            report(
                InputError(f"{name}, line {number}: found {quoted(record)}, but each line should be one JSON object")
            )


def json_document(text: str, name: object) -> Any:
    try:
        return _loads(text)
    except orjson.JSONDecodeError as error:
        line = text.split("\n", error.lineno)[error.lineno - 1]
        raise _not_json(error, name, error.lineno, line, "The file should be a JSON list of objects") from None


def _loads(text: bytes | str) -> Any:
    """Read JSON, and what Python's `json` writes beyond it: NaN becomes null, and half an emoji a question mark."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:
            value = json.loads(text, parse_constant=lambda _: None, strict=False)
            return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except ValueError, RecursionError:
            raise error from None


def _not_json(error: orjson.JSONDecodeError, name: object, number: int, line: bytes | str, advice: str) -> InputError:
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    near = text[max(0, error.colno - 15) : error.colno + 25].strip()
    return InputError(f"{name}, line {number}, column {error.colno}: {error.msg}, near {quoted(near)}. {advice}")
