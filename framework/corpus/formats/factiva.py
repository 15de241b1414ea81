"""Factiva's exports, as XML or as a saved page."""

import re
from collections.abc import Iterator
from typing import Any

from tdtlab.corpus import markup
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.times import date_within

_XML = re.compile(r"<(?:\w+:)?(?:PPSResponse|ppsarticle\w*|accessionNo)[\s>]")
_ARTICLE_CLASS = re.compile(r"\barticle \w{2,4}Article\b")
_HTML = re.compile(r"""<div[^<>]{0,200}class=["'][^"'<>]{0,40}""" + _ARTICLE_CLASS.pattern, re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(\D{1,4} )?\d\d?:\d\d\b.{0,12}")
_ACCESSION = re.compile(r"\b(?=\w*\d{8})[A-Za-z0-9]{20,25}$")


class Factiva(Format):
    suffixes = (".xml", ".html", ".htm")
    order = 11

    def recognises(self, file: InputFile) -> bool:
        if not file.start.startswith("<"):
            return False
        return bool(_XML.search(file.start) or ("Article" in file.text and _HTML.search(file.text)))

    def records(self, file: InputFile) -> Iterator[dict[str, str]]:
        if _XML.search(file.start):
            self.description = "Factiva XML"
            return map(_from_xml, markup.parse_xml(file.text.encode(), file.path).iter("{*}article"))
        self.description = "Factiva HTML"
        divisions = markup.parse_html(file.text, file.path).iter("div")
        articles = (division for division in divisions if _ARTICLE_CLASS.search(division.get("class", "")))
        return (_from_fields(_indexed_fields(article) or _displayed_fields(article)) for article in articles)


def _from_xml(article: Any) -> dict[str, str]:
    def text(name: str) -> str:
        element = article.find(f"{{*}}{name}")
        if element is None:
            return ""
        paragraphs = list(element.iter("{*}paragraph")) or [element]
        return "\n\n".join(" ".join("".join(paragraph.itertext()).split()) for paragraph in paragraphs)

    names = {"AN": "accessionNo", "HD": "headline", "SN": "sourceName", "BY": "byline", "SE": "sectionName"}
    names |= {"LA": "baseLanguage", "LP": "leadParagraph", "TD": "tailParagraphs"}
    fields = {code: text(name) for code, name in names.items()}
    return _from_fields(fields) | {
        "id": fields["AN"],
        "date": f"{text('publicationDate')} {text('publicationTime')}".strip(),
    }


def _indexed_fields(article: Any) -> dict[str, str]:
    """Read an article that was saved with its indexing: a table with a row for each of Factiva's field codes."""
    rows = ([*row.iterchildren("td")] for row in article.iter("tr"))
    fields = {markup.text_of(cells[0]): markup.text_of(cells[1]) for cells in rows if len(cells) == 2}
    return fields if "PD" in fields else {}


def _displayed_fields(article: Any) -> dict[str, str]:
    """Read an article without field codes. Its headline is followed by the length, date, time and source, in turn."""
    divisions = list(article.iterchildren("div"))
    headline = next((row for row, division in enumerate(divisions) if division.get("id") == "hd"), -1)
    lines = list(filter(None, map(markup.text_of, divisions[headline + 1 :])))
    date = next((row for row, line in enumerate(lines) if date_within(line)), len(lines))
    later = [*lines[date:], "", "", ""]
    day = later.pop(0)
    time = later.pop(0) if _TIME_OF_DAY.fullmatch(later[0]) else ""
    return {
        "HD": markup.text_of(divisions[headline]) if headline >= 0 else "",
        "BY": "".join(map(markup.text_of, markup.with_class(article, "author")[:1])),
        "PD": day,
        "ET": time if time[:1].isdigit() else "",
        "SN": later[0],
        "TD": "\n\n".join(map(markup.text_of, markup.with_class(article, "articleParagraph"))),
        "AN": markup.text_of(article)[-40:],
    }


def _from_fields(fields: dict[str, str]) -> dict[str, str]:
    def field(code: str) -> str:
        return " ".join(fields.get(code, "").split())

    accession = _ACCESSION.search(field("AN"))
    return {
        "id": accession[0] if accession else "",
        "date": date_within(f"{field('PD')} {field('ET')}") or field("PD"),
        "title": field("HD"),
        "source": field("SN"),
        "author": field("BY"),
        "section": field("SE"),
        "language": field("LA"),
        "text": "\n\n".join(filter(None, (fields.get("LP"), fields.get("TD")))),
    }
