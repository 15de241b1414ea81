"""RSS and Atom."""

import io
import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from tdtlab.corpus import markup
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.errors import InputError
from tdtlab.messages import warn

_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]", re.IGNORECASE)
_IN_UTF8 = {"content-type": "application/xml; charset=utf-8"}


class Feed(Format):
    suffixes = (".rss", ".atom", ".xml", ".rdf")
    order = 10

    def recognises(self, file: InputFile) -> bool:
        return file.start.startswith("<") and bool(_ROOT.search(file.start[:20_000]))

    def records(self, file: InputFile) -> Iterator[dict[str, Any]]:
        import feedparser

        content = file.text.strip().encode()
        if b"<rss" in content[:20_000]:  # or feedparser would take a photo's caption for a body
            content = content.replace(b"media:description", b"media:caption")
        markup.refuse_entities(content, file.path)
        # Given a stream, feedparser opens no file or address.
        parsed = feedparser.parse(
            io.BytesIO(content), response_headers=_IN_UTF8, sanitize_html=False, resolve_relative_uris=False
        )
        self.description = "Atom" if parsed.get("version", "").startswith("atom") else "RSS"
        if problem := parsed.get("bozo_exception"):
            if not re.search(rb"</(\w+:)?(rss|feed|RDF)\s*>", content, re.IGNORECASE):
                raise InputError(f"{file.path} is a feed that is cut short. Download it again")
            warn(f"{file.path} is not well-formed XML ({problem}), and is read as far as it can be.")
        outlet = _plain(parsed.feed.get("title_detail"), file)
        for entry in parsed.entries:
            bodies = [*entry.get("content", ()), entry.get("summary_detail")]
            guid, link = entry.get("id", ""), entry.get("link", "")
            link = link if "://" in link else ""  # feedparser may take any guid for one
            yield {
                "id": (link or guid) if guid.isdigit() else guid,  # another feed may use the same numbers
                "date": entry.get("published") or dict(entry).get("updated"),
                "title": " ".join(_plain(entry.get("title_detail"), file).split()),
                "source": entry.get("source", {}).get("title") or outlet,
                "url": link,
                "text": max((_plain(body, file) for body in bodies), key=len) or entry.get("summary", ""),
            }

    def identity(self, record: Mapping[str, Any]) -> Hashable:
        if "#" in record["id"] and record["url"]:  # the BBC adds a story's place in the feed to its guid
            return record["id"].partition("#")[0], record["url"]
        if record["id"]:
            return record["id"], *record["url"].split("/")[2:3]  # with the site
        return record["url"], record["title"] or record["text"], record["date"]


def _plain(detail: Mapping[str, str] | None, file: InputFile) -> str:
    """Return the text of a title or a body, which a feed may give as HTML."""
    if not detail:
        return ""
    return markup.html_as_text(detail["value"], file.path) if "html" in detail["type"] else detail["value"].strip()
