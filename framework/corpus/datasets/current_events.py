"""Wikipedia's Current Events portal: short dated entries, filed by its editors under the events they report."""

import copy
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.datasets.splitting import distinct_topics, whole
from tdtlab.corpus.model import Corpus, Split, Story, in_time_order, sha256

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MIN_WORDS = 6
_MIN_TOPIC_STORIES = 6
_MAX_TOPIC_SHARE = 0.03
_DEV_YEAR, _TEST_YEAR = 2021, 2022


def _convert(files: Files) -> Corpus:
    stories: dict[str, Story] = {}
    for path, page in files.items():
        _, year, month, day = path.removesuffix(".html").split("/")
        time = datetime(int(year), _MONTHS.index(month) + 1, int(day), tzinfo=UTC)
        for story in _entries(page.decode("utf-8"), time):
            stories.setdefault(story.id, story)
    return Corpus("current-events", in_time_order(stories.values()))


def _entries(page: str, time: datetime) -> Iterator[Story]:
    """Make a story of each list item that cites a source. Its topics are the items above it, innermost first."""
    import lxml.html

    for item in lxml.html.fromstring(page).iter("li"):
        entry = _without_sublists(item)
        citations = entry.find_class("external")
        for citation in citations:
            citation.drop_tree()
        words = entry.text_content().split()
        if citations and len(words) >= _MIN_WORDS:
            text = " ".join(words)
            topics = tuple(dict.fromkeys(name for heading in item.iterancestors("li") for name in _articles(heading)))
            source = citations[0].text_content().strip("() ")
            id = f"{time:%Y-%m-%d}-{sha256(text)[:8]}"
            yield Story(id, text, time=time, source=source, topics=topics, main_topic=topics[0] if topics else "")


def _without_sublists(item: Any) -> Any:
    stripped = copy.deepcopy(item)
    for sublist in stripped.findall(".//ul"):
        sublist.drop_tree()
    return stripped


def _articles(heading: Any) -> list[str]:
    depth = len(heading.xpath("ancestor::ul"))
    return heading.xpath(
        ".//a[count(ancestor::ul) = $depth and contains(@href, '/wiki/') and not(contains(@class, 'external'))]/@title",
        depth=depth,
        smart_strings=False,
    )


def _trackable(stream: Corpus) -> list[str]:
    """List the distinct topics of a useful size."""
    most = _MAX_TOPIC_SHARE * len(stream)
    return [topic for topic in distinct_topics(stream) if _MIN_TOPIC_STORIES <= len(stream.topic_rows[topic]) <= most]


def _split(corpus: Corpus, first_year: int, last_year: int) -> Split:
    """Make a split of the entries of some years, with all earlier ones as its background."""
    start = datetime(first_year, 1, 1, tzinfo=UTC)
    stream = corpus.between(start, start.replace(year=last_year + 1))
    return Split(stream, corpus.between(None, start), frozenset(_trackable(stream)))


def _dev(corpus: Corpus) -> Split:
    """Make the dev split, which shares no tracked topic with test.

    Only every third COVID topic is kept, so that the pandemic does not decide all tuning.
    """
    dev, test = _split(corpus, _DEV_YEAR, _DEV_YEAR), _split(corpus, _TEST_YEAR, _TEST_YEAR)
    topics = frozenset(dev.tracked_topics or ()).difference(test.tracked_topics or ())
    covid = sorted(topic for topic in topics if "COVID" in topic)
    return Split(dev.stream, dev.background, topics.difference(covid).union(covid[::3]))


CURRENT_EVENTS = Dataset(
    name="current-events",
    summary="14,157 dated news entries of about 26 words, April 2020 to February 2023",
    credit="Written and labelled by the editors of Wikipedia's Current Events portal; archived by kiwicopple",
    terms="CC BY-SA",
    limits="Labels are not exhaustive, a few renamed articles split a topic in two, times are days, and some "
    "pages are missing",
    source=github_folder(
        "kiwicopple/current-events",
        "e0d08186b8484917981ed3373bf354c4deabb195",
        rf"public/\d{{4}}/(?:{'|'.join(_MONTHS)})/\d+\.html",
        "current-events.tar.gz",
        "341a366f566f8f2999f8e291d3d6f6852c564acc76f99845b7330510aee44f5b",
    ),
    convert=_convert,
    splits={
        "dev": _dev,
        "test": lambda corpus: _split(corpus, _TEST_YEAR, _TEST_YEAR),
        "all": lambda corpus: _split(corpus, _DEV_YEAR, _TEST_YEAR),
        "whole": whole,
    },
    level="storyline",
)
