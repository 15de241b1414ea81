"""Full articles on 31 disasters, political crises and attacks."""

import statistics
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.reuters import REUTERS
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.datasets.splitting import whole
from tdtlab.corpus.model import Corpus, Split, Story, in_time_order, sha256

_FIRST_MEDIAN = datetime(2020, 1, 1, tzinfo=UTC)


def _convert(files: Files) -> Corpus:
    """Read the articles, and shift the events in time so that they overlap.

    As dated they barely do, so the date alone would beat every tracker.
    """
    events_of_text: dict[str, dict[str, datetime]] = defaultdict(dict)
    for path in files:
        if not path.endswith("_times.txt"):
            texts, dates = (
                files[name].decode().split("\n") for name in (path, path.removesuffix(".txt") + "_times.txt")
            )
            for text, date in zip(texts, dates, strict=True):
                if _is_english(text):
                    time = datetime.strptime(date.strip(), "%m/%d/%Y").replace(tzinfo=UTC)
                    events_of_text[text.strip()].setdefault(PurePosixPath(path).stem, time)

    articles: dict[str, dict[str, datetime]] = defaultdict(dict)
    for text, events in events_of_text.items():
        if len(events) == 1:  # a text under several events is boilerplate
            ((event, time),) = events.items()
            articles[event][text] = time

    stories = []
    for rank, event in enumerate(sorted(articles)):
        shift = _FIRST_MEDIAN + timedelta(days=rank) - statistics.median_high(articles[event].values())
        stories += [
            Story(sha256(text)[:10], text, time=time + shift, topics=(event,)) for text, time in articles[event].items()
        ]
    return Corpus("epimine", in_time_order(stories), caveat="the dates are synthetic")


def _is_english(text: str) -> bool:
    """Guess that a text is English if at least 1% of its words are "the"."""
    words = text.lower().split()
    return bool(words) and words.count("the") >= 0.01 * len(words)


def _split(corpus: Corpus, which: slice) -> Split:
    topics = frozenset(list(corpus.topic_rows)[which])
    return Split(corpus, REUTERS.load(), topics, topics)


EPIMINE = Dataset(
    name="epimine",
    summary="1,296 articles of about 480 words on 31 events",
    credit="Collected and labelled by Kargupta et al.",
    terms="The articles are their publishers' copyright",
    limits="The dates are synthetic: each event is shifted so that all overlap. A few first articles are misdated",
    source=github_folder(
        "pkargupta/epimine",
        "d46f064add8f5fad3a0ff3139f46f3b73d1ffa52",
        r"episode_dataset/[^/]+/(?P<event>[^/]+)/(?P=event)(?:_times)?\.txt",
        "epimine.tar.gz",
        "b5a65a8770f53980f679a3b24d6e9b757289b2d5bfb2f0f2af757d4d48e8feef",
    ),
    convert=_convert,
    splits={
        "dev": lambda corpus: _split(corpus, slice(0, None, 2)),
        "test": lambda corpus: _split(corpus, slice(1, None, 2)),
        "all": lambda corpus: _split(corpus, slice(None)),
        "whole": whole,
    },
    companions=(REUTERS.name,),
    level="storyline",
)
