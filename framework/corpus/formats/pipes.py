"""Reading records from a pipe as they arrive."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from tdtlab.corpus.columns import expected_columns
from tdtlab.corpus.decoding import piped_lines
from tdtlab.corpus.files import MAX_TEXT_BYTES
from tdtlab.corpus.formats.base import InputFile
from tdtlab.corpus.formats.choosing import recognised_records
from tdtlab.corpus.formats.delimited import Delimited, no_header, story_table
from tdtlab.corpus.formats.headers import HEADER_WITHIN_LINES
from tdtlab.corpus.formats.json import json_lines
from tdtlab.corpus.formats.story_lists import stories_in_lines
from tdtlab.corpus.formats.unrecognised import markup_kind
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, Report

STANDARD_INPUT = "standard input"
_JSON_DOCUMENT = re.compile(r"\[\s*([{\]]|$)|\{\s*$")


def piped_records(pipe: IO[bytes], layout: Layout, reading: Reading, report: Report) -> Iterator[Located]:
    """Yield each record as soon as it has arrived. The first readable line tells the format.

    Only JSON Lines and tables can be read piece by piece. Anything else is read to its end, like a file.
    """
    if layout.encoding:
        reading.encodings[f"encoding {layout.encoding}"] = None
    lines, start = piped_lines(pipe, STANDARD_INPUT, layout.encoding, report), []
    for line in islice(lines, HEADER_WITHIN_LINES):
        start.append(line)
        if _JSON_DOCUMENT.match(line.strip()) or markup_kind(line.strip()):
            return _as_file(chain(start, lines), layout, reading)
        if line.lstrip().startswith("{"):
            reading.formats["JSON Lines"] = None
            objects = json_lines(map(str.encode, chain(start, lines)), STANDARD_INPUT, report)
            return stories_in_lines(objects, layout, report)
        if line.strip() and (table := story_table(start, lines, STANDARD_INPUT, layout, report)):
            reading.formats[Delimited.description] = None
            return table.records()
    if "".join(start).strip():
        raise no_header(STANDARD_INPUT, start, expected_columns(layout))
    return iter(())


def _as_file(lines: Iterator[str], layout: Layout, reading: Reading) -> Iterator[Located]:
    content = io.BytesIO()
    for line in lines:
        content.write(line.encode())
        if content.tell() > MAX_TEXT_BYTES:
            raise InputError(f"{STANDARD_INPUT} is past the limit of {MAX_TEXT_BYTES >> 30} GiB for its format")
    content.seek(0)
    file = InputFile(Path(STANDARD_INPUT), content, layout.model_copy(update={"encoding": "utf-8"}))
    return recognised_records(file, reading)
