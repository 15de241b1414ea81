"""Articles from many outlets on the events of a few days, as Ground News clustered them."""

import re
from collections import defaultdict
from typing import Any

import orjson

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.hashing import hashed_id, in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.datasets.splitting import alternating
from tdtlab.corpus.model import Corpus, Story

_MIN_WORDS = 50
_OPENING_CHARACTERS = 300
_COMMON_WORDS = {
    "en": {"the", "and", "of", "to", "in", "that", "is"},
    "es": {"el", "los", "las", "del", "y", "que", "en"},
    "de": {"der", "die", "und", "das", "den", "nicht", "ist"},
    "pt": {"do", "da", "não", "em", "os", "que", "uma"},
}
_MIN_COMMON_SHARE = 0.05

_Page = dict[str, Any]


def _convert(files: Files) -> Corpus:
    pages = sorted(map(orjson.loads, files.values()), key=lambda page: page["story_id"])  # as they were scraped
    articles = [
        _story(source, event)
        for page, event in zip(pages, _events(pages), strict=True)
        for source in page["sources"]
        if len((source["text"] or "").split()) >= _MIN_WORDS
    ]
    events_of_opening = defaultdict(set)
    for story in articles:
        events_of_opening[_opening(story)].add(story.topics)

    kept: dict[str, Story] = {}
    texts = set()
    for story in articles:
        is_boilerplate = len(events_of_opening[_opening(story)]) > 1
        if not (story.id in kept or story.text in texts or is_boilerplate or _is_other_page(story)):
            kept[story.id] = story
            texts.add(story.text)
    return Corpus("groundnews", in_hashed_order(kept.values()))


def _events(pages: list[_Page]) -> list[str]:
    """Name each page's event. Many were scraped twice, so pages that share half the smaller one's links are merged."""
    links = [{source["news_link"] for source in page["sources"]} for page in pages]
    events = [page["metadata"]["url"].rpartition("/")[2] for page in pages]
    for later, own in enumerate(links):
        for earlier, other in enumerate(links[:later]):
            if own & other and 2 * len(own & other) >= min(len(own), len(other)):
                events = [events[earlier] if event == events[later] else event for event in events]
    return events


def _story(source: dict[str, str], event: str) -> Story:
    id, text = hashed_id(source["news_link"]), source["text"]
    return Story(id, text, source["news_title"], topics=(event,), language=_language(text))


def _opening(story: Story) -> str:
    return story.text[:_OPENING_CHARACTERS]


def _language(text: str) -> str:
    words = text.lower().split()
    counts = {language: sum(word in common for word in words) for language, common in _COMMON_WORDS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] >= _MIN_COMMON_SHARE * len(words) else "und"


def _is_other_page(story: Story) -> bool:
    """Whether the scraper got a paywall or a menu. Titles are in English, so only English text can be told."""
    title, text = (set(re.findall(r"\w{4,}", part.lower())) for part in (story.title, story.text))
    return story.language == "en" and title.isdisjoint(text)


GROUNDNEWS = Dataset(
    name="groundnews",
    summary="1,628 articles of August 2025 in 64 events",
    credit="Ground News's clusters, scraped by sakhadib",
    terms="The articles are their publishers' copyright",
    limits="The clusters are probably machine-made, and not exhaustive. Undated, since the scraper's times give the "
    "label away",
    source=github_folder(
        "sakhadib/Ground-News-Scraper",
        "8ccbe08a6bb258f653e71ff8e89537acbe002bff",
        r"json(?:_old)?/GN_\w+\.json",
        "groundnews.tar.gz",
        "a8ecbed0e028c870db41b161b8224c061ff6f34f1bc887029f4cdcaefb823b7e",
    ),
    convert=_convert,
    splits=alternating(),
    level="event",
)
