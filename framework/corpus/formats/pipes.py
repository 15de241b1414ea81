"""Reading records as they arrive. A damaged line costs only itself."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from tdtlab.corpus import files
from tdtlab.corpus.columns import expected_columns, header_test
from tdtlab.corpus.formats import json, sgml
from tdtlab.corpus.formats.delimited import HEADER_WITHIN_LINES, delimited, header_in
from tdtlab.corpus.formats.sgml import month_first
from tdtlab.corpus.records import Located, with_positions
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, Report

_NAME = "standard input"
_JSON_LIST = re.compile(r"\s*\[\s*([{\]]|$)")
_DOC = re.compile(r"\s*<DOC[\s>]", re.IGNORECASE)


def piped_records(pipe: IO[bytes], layout: Layout, report: Report) -> Iterator[Located]:
    """JSON Lines or delimited text, each record as soon as it has arrived. The first sound line tells which."""
    lines, test, start = _lines(pipe, layout, report), header_test(layout), []
    for line in islice(lines, HEADER_WITHIN_LINES):
        start.append(line)
        text = chain(start, lines)
        if line.lstrip().startswith("{"):
            return with_positions(_NAME, "line", json.json_lines((each.encode() for each in text), _NAME, report))
        if _JSON_LIST.match(line):
            return with_positions(_NAME, "item", json.json_items("".join(text), _NAME))
        if _DOC.match(line):
            return with_positions(_NAME, "line", month_first(sgml.documents("".join(text))))
        if header_in(line, test):
            break
    if not "".join(start).strip():
        return iter(())
    table = delimited(chain(start, lines), _NAME, test, expected_columns(layout), report=report)
    return table.records()


def _lines(pipe: IO[bytes], layout: Layout, report: Report) -> Iterator[str]:
    """A line that cannot be read becomes an empty one, so that later lines keep their numbers."""
    for number, line in enumerate(files.lines_of(pipe, _NAME, report), 1):
        try:
            # Some spreadsheets end their lines with a carriage return alone.
            yield from io.StringIO(files.decoded(line, "it", layout.encoding or "utf-8"), newline="")
        except InputError as error:
            report(InputError(f"{_NAME}, line {number}: {error}"))
            yield "\n"
