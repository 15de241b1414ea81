"""Headlines of two days in 2014, as Google News clustered them."""

import csv
import html
import io
from datetime import UTC, datetime

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.hashing import in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_file
from tdtlab.corpus.datasets.splitting import alternating
from tdtlab.corpus.model import Corpus, Story

_FILE = "uci-news-aggregator.csv"


def _convert(files: Files) -> Corpus:
    rows = csv.DictReader(io.StringIO(files[_FILE].decode(), newline=""))
    stories = [
        Story(
            row["ID"],
            title=html.unescape(row["TITLE"]),
            time=_day(row["TIMESTAMP"]),
            topics=(row["STORY"],),
            language="en",
        )
        for row in rows
        if row["TIMESTAMP"]  # the file ends in the middle of a row
    ]
    return Corpus("uci-headlines", in_hashed_order(stories))


def _day(milliseconds: str) -> datetime:
    """Clusters were crawled one after another, so the time of day would give the label away."""
    return datetime.fromtimestamp(int(milliseconds) // 1000, UTC).replace(hour=0, minute=0, second=0)


UCI_HEADLINES = Dataset(
    name="uci-headlines",
    summary="6,366 headlines of March 2014 in 87 events",
    credit="The first rows of Gasparetti's News Aggregator set, with Google News's clusters",
    terms="The headlines are their publishers' copyright",
    limits="The clusters are machine-made. Times are the days of the crawl",
    source=github_file(
        "pratikaher88/IPythonNotebooks",
        "8482bf77238c09f993e4e1a16c789bdc8c4a61fe",
        _FILE,
        "a5e7e39cffa3fdc02d561031d07792d02b91eba287fbbf3ea1f3e015b5d044a7",
    ),
    convert=_convert,
    splits=alternating(),
    family="headlines",
    level="event",
)
