"""The loose SGML of TREC and LDC. It is not XML: closing tags go missing, and text holds bare < and &."""

import html
import re
from collections.abc import Iterator

from tdtlab.corpus.files import SNIFF_LENGTH
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.delimited import Delimited
from tdtlab.corpus.records import Located, with_positions
from tdtlab.corpus.times import month_first_as_iso

_TAG = re.compile(
    r"""<(/?)([A-Za-z][\w.-]{0,30})(?:\s+[\w.-]{1,40}=(?:"[^"<>]{0,300}"|[^\s"<>]{1,300})){0,20}\s{0,9}/?>|<!--[^<>]{0,300}-->"""
)
_DOC_TAG = re.compile(r"^\s*<DOC[\s>]", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_LONGEST_TAG = 5000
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
    order = 20
    description = "SGML"

    def recognises(self, file: InputFile) -> bool:
        return file.suffix not in Delimited.suffixes and bool(_DOC_TAG.search(file.start[:SNIFF_LENGTH]))

    def records(self, file: InputFile) -> Iterator[Located]:
        return with_positions(file.path, "line", documents(file.text))


def tagged_lines(text: str, tag: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the number of each line that starts with a tag, and its attributes under lower-case names."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.lstrip()[: len(tag) + 2].upper().rstrip() == f"<{tag}":
            attributes = _ATTRIBUTE.findall(line[:_LONGEST_TAG])
            yield number, {name.lower(): "".join(values) for name, *values in attributes}


def documents(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line and fields of each <DOC>. A field runs to its closing tag, or to the start of another."""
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
                yield first_line, _joined_fields(parts)
            line += text.count("\n", counted, done)
            parts = None if closing else {}
            field, first_line, counted = "", line, done
        elif field == "text" and not (closing and name in {"TEXT", "BODY"}) and name not in {"TRAILER", "END_TIME"}:
            continue  # a heading inside the text is part of it
        elif name in _FIELDS or name in _ENDS_A_FIELD:
            field = "" if closing else _FIELDS.get(name, "")
            if parts and field not in {"text", "title"}:
                parts.pop(field, None)
    if parts is not None:
        parts.setdefault(field, []).append("" if annotated else text[done:])
        yield first_line, _joined_fields(parts)


def _joined_fields(parts: dict[str, list[str]]) -> dict[str, str]:
    fields = {name: unescaped(" ".join(pieces)).strip() for name, pieces in parts.items() if name}
    if "time" in fields:
        fields["time"] = month_first_as_iso(fields["time"])  # as LDC and TREC write dates, so there is no guessing
    return {"id": fields.pop("docid", ""), "text": ""} | fields


def unescaped(text: str) -> str:
    """Replace entities with their characters. LDC's typesetting codes, such as &Cx1f;, become spaces."""
    return _ENTITY.sub(
        lambda match: " " if (character := html.unescape(match[0])).endswith(";") and len(character) > 1 else character,
        text,
    )
