"""JSON Lines, and JSON that holds a list of stories."""

import codecs
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from tdtlab.corpus.formats.tables import Table
from tdtlab.errors import InputError, Report, quoted, refuse, some

Records = Iterator[tuple[int, dict[str, Any]]]


def json_lines(lines: Iterable[bytes], name: object, report: Report = refuse) -> Records:
    for number, line in enumerate(lines, 1):
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line or line.isspace():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            report(_not_json(error, name, number, line, "Each line should be one JSON object, saved as UTF-8"))
            continue
        if isinstance(record, dict):
            yield number, record
        else:
            report(
                InputError(f"{name}, line {number}: found {quoted(record)}, but each line should be one JSON object")
            )


def json_table(text: str, name: object) -> Table:
    """JSON Lines as the cells that delimited text would have, with ; between the items of a list."""
    records = list(json_lines(text.encode().split(b"\n"), name))
    header = list(dict.fromkeys(key for _, record in records for key in record))
    return Table(header, ((line, [_cell(record.get(key)) for key in header]) for line, record in records))


def _cell(value: Any) -> str:
    return ";".join(str(part) for part in (value if isinstance(value, list) else [value]) if part is not None)


def json_items(text: str, name: object) -> Records:
    """A list of objects, alone or as the one such list in an object, as news APIs return it."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        line = text.split("\n", error.lineno)[error.lineno - 1]
        raise _not_json(error, name, error.lineno, line, "The file should be a JSON list of objects") from None
    if isinstance(value, dict):
        lists = [key for key, each in value.items() if is_list_of_objects(each)]
        if len(lists) > 1:
            raise InputError(f"{name} holds several lists of objects ({some(lists)}). Save the stories' list alone")
        value = value[lists[0]] if lists else [value]
    for number, record in enumerate(value, 1):
        if not isinstance(record, dict):
            raise InputError(f"{name}, item {number}: found {quoted(record)}, but each item should be a JSON object")
        yield number, record


def is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _not_json(error: orjson.JSONDecodeError, name: object, number: int, line: bytes | str, advice: str) -> InputError:
    text = line.decode(errors="replace") if isinstance(line, bytes) else line
    near = text[max(0, error.colno - 15) : error.colno + 25].strip()
    return InputError(f"{name}, line {number}, column {error.colno}: {error.msg}, near {quoted(near)}. {advice}")
