"""The loose SGML of TREC and LDC. It is not XML: closing tags go missing, and text holds bare < and &."""

import html
import re
from collections.abc import Iterator
from typing import Any

from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.delimited import Delimited
from tdtlab.corpus.records import Located, with_positions

_TAG = re.compile(
    r"""<(/?)([A-Za-z][\w.-]{0,30})(?:\s+[\w.-]{1,40}=(?:"[^"<>]{0,300}"|[^\s"<>]{1,300})){0,20}\s{0,9}/?>|<!--[^<>]{0,300}-->"""
)
DOC_TAG = re.compile(rb"^\s*<DOC[\s>]", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_ENTITY = re.compile(r"&#?\w{1,30};")
_FIELDS = {
    "TDTID": "id",
    "DOCNO": "id",
    "DOCID": "docid",
    "DOCTYPE": "doctype",
    "DATE_TIME": "time",
    "DATE": "time",
    "SOURCE": "source",
    "TEXT": "text",
} | dict.fromkeys(("HEADLINE", "TITLE", "HEAD", "HL", "TI"), "title")
_ENDS_A_FIELD = {"BODY", "HEADER", "SLUG", "TRAILER", "END_TIME", "TXTTYPE", "DATELINE", "SUBJECT", "AUTHOR", "BYLINE"}
_LOWER_CASE_TAGS = {"DOC", "P", "TURN", "ANNOTATION", *_FIELDS, *_ENDS_A_FIELD}


class Sgml(Format):
    suffixes = (".sgm", ".sgml", ".trec")
    order = 3

    def recognises(self, file: InputFile) -> bool:
        return file.suffix not in Delimited.suffixes and bool(DOC_TAG.search(file.start.encode()))

    def records(self, file: InputFile) -> Iterator[Located]:
        return with_positions(file.path, "line", month_first(documents(file.text)))


def month_first(records: Iterator[tuple[int, dict[str, str]]]) -> Iterator[tuple[int, dict[str, Any]]]:
    """LDC and TREC write the month first, so their dates need no guessing."""
    for number, record in records:
        if match := re.match(r"(\d\d?)/(\d\d?)/(\d\d\d\d|\d\d)\b(.*)", record.get("time", "")):
            month, day, year, clock = match.groups()
            century = "" if len(year) == 4 else "19" if year > "50" else "20"
            record["time"] = f"{century}{year}-{month:0>2}-{day:0>2}{clock}"
        yield number, record


def attributes(tag: str) -> dict[str, str]:
    """The attributes in a tag's text, quoted or bare, under lower-case names."""
    return {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(tag[:5000])}


def tagged_lines(text: str, tag: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and attributes of each line that starts with a tag."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.lstrip()[: len(tag) + 2].upper().rstrip() == f"<{tag}":
            yield number, attributes(line)


def documents(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and fields of each <DOC>. A field runs to its closing tag, or to the start of another."""
    parts: dict[str, list[str]] | None = None
    field, annotated = "", False
    line = first_line = 1
    done = counted = 0
    for match in _TAG.finditer(text):
        closing, name = match[1], (match[2] or "P").upper()
        if match[2] and not match[2].isupper() and name not in _LOWER_CASE_TAGS:
            continue  # "a <b> c" in a story is text
        if parts is not None and field and not annotated:
            parts.setdefault(field, []).append(text[done : match.start()])
        done, annotated = match.end(), name == "ANNOTATION" and not closing
        if name == "DOC":
            if parts is not None:
                yield first_line, _finished(parts)
            line += text.count("\n", counted, done)
            parts, field, first_line, counted = None if closing else {}, "", line, done
        elif field == "text" and not (closing and name in {"TEXT", "BODY"}) and name not in {"TRAILER", "END_TIME"}:
            continue  # a heading inside the text is part of it
        elif name in _FIELDS or name in _ENDS_A_FIELD:
            field = "" if closing else _FIELDS.get(name, "")
            if parts and field not in {"text", "title"}:
                parts.pop(field, None)
    if parts is not None:
        parts.setdefault(field, []).append("" if annotated else text[done:])
        yield first_line, _finished(parts)


def _finished(parts: dict[str, list[str]]) -> dict[str, str]:
    fields = {name: unescaped(" ".join(pieces)).strip() for name, pieces in parts.items() if name}
    return {"id": fields.pop("docid", ""), "text": ""} | fields


def unescaped(text: str) -> str:
    """LDC's private entities, such as &Cx1f;, are typesetting codes, and become spaces."""
    return _ENTITY.sub(
        lambda match: " " if (known := html.unescape(match[0])).endswith(";") and len(known) > 1 else known, text
    )
