"""Europresse's and Eureka's HTML exports."""

import re
from collections.abc import Iterator
from typing import Any

from tdtlab.corpus import markup
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.times import date_within

_MARK = re.compile(r"""<\w+[^<>]{0,200}class=["']?[^"'<>]{0,80}DocPublicationName""", re.IGNORECASE)
_DOCUMENT_NUMBER = re.compile(r"\b([a-z]{2,12}·(\d{8})·\S+)")
_ISSUE = re.compile(r"\n|, no\. ")


class Europresse(Format):
    suffixes = (".html", ".htm")
    order = 12
    description = "Europresse HTML"

    def recognises(self, file: InputFile) -> bool:
        return file.start.startswith("<") and bool(_MARK.search(file.text))

    def records(self, file: InputFile) -> Iterator[dict[str, str]]:
        page = markup.parse_html(file.text, file.path)
        articles = page.xpath("//article[not(ancestor::article)]")
        if not articles:  # older exports have a table for each
            names = markup.with_class(page, "DocPublicationName")
            articles = dict.fromkeys(next(name.iterancestors("table"), page) for name in names)
        return map(_record, articles)


def _record(article: Any) -> dict[str, str]:
    def texts(*classes: str) -> list[str]:
        return [markup.text_of(element) for element in markup.with_class(article, *classes)]

    whole = markup.text_of(article)
    title = next(iter(texts("titreArticleVisu") or texts("titreArticle")), "")
    sections = map(markup.text_of, article.iter("section"))
    body = "\n\n".join(texts("docOcurrContainer") or texts("DocText") or sections)
    body = "" if texts("link-not-hosted") == [body] else body  # which only points to the publisher's site
    if not body and article.tag != "article":
        body = whole.partition(title)[2].partition("©")[0].strip() if title else whole
    numbers = _DOCUMENT_NUMBER.findall(whole)
    number, numbered_day = numbers[-1] if numbers else ("", "")
    # A monthly's header has no day. The date in the number is that of filing, which may be a day late.
    dates = [
        date_within(" ".join(texts("DocHeader"))),
        numbered_day,
        date_within(whole.partition(title or body or " ")[0]),
    ]
    return {
        "id": number,
        "date": next(filter(None, dates), ""),
        "title": " ".join(title.split()),
        "source": _ISSUE.split("".join(texts("DocPublicationName")[:1]))[0],
        "text": "\n\n".join([*texts("rdp__subtitle"), body]).strip(),
    }
