"""Reuters-21578, which serves as a background."""

import html
import re
from email.utils import parsedate_to_datetime

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.model import Corpus, Story, in_time_order

_STORY = re.compile(r'NEWID="(\d+)".*?<DATE>(.*?)</DATE>.*?<TEXT([^>]*)>(.*?)</TEXT>', re.DOTALL)
_TIME = re.compile(r"(\d+-\w+-\d+) +\d?(\d\d:\d\d:\d\d)")  # one story has the hour 605


def _convert(files: Files) -> Corpus:
    stories = []
    for content in files.values():
        for number, date, kind, markup in _STORY.findall(content.decode("latin-1")):
            day, clock = _TIME.findall(date)[0]
            time = parsedate_to_datetime(f"{day} {clock} GMT")  # unlike strptime, it ignores the locale
            text = markup if "UNPROC" in kind else _inside("BODY", markup)
            stories.append(Story(f"reuters-{number}", _plain(text), _plain(_inside("TITLE", markup)), time))
    return Corpus("reuters21578", in_time_order(stories))


def _inside(tag: str, markup: str) -> str:
    return markup.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _plain(text: str) -> str:
    return html.unescape(text).strip()


REUTERS = Dataset(
    name="reuters21578",
    summary="21,578 dated newswire stories of 1987",
    credit="Reuters-21578, Distribution 1.0, by David Lewis",
    terms="Reuters' copyright; for research only",
    limits="No event labels, so it serves only as a background",
    source=github_folder(
        "marius92mc/document-classification-reuters21578",
        "16fcbe758eb7423fa53727d4ac5a3c1d366d8293",
        r"classification/data/reut2-\d+\.sgm",
        "reuters21578.tar.gz",
        "5f1d57117c5d8bb9fc2ec7615716ec5ab69c3d03745f768e132b397f35e77743",
    ),
    convert=_convert,
)
