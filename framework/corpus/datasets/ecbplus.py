"""ECB+: articles on pairs of events that look alike, such as two earthquakes in Indonesia."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.hashing import in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.datasets.splitting import alternating
from tdtlab.corpus.model import Corpus, Story

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\b{_MONTH}(?: \.)? \d\d?(?:st|nd|rd|th)?(?: ,)? \d{{4}}"
    rf"|\b\d\d?(?:st|nd|rd|th)? {_MONTH}(?: [.,])? \d{{4}}"
    r"|\b\d{4} [-.] \d\d [-.] \d\d"
    r"|^(?:posted|updated|published)\b.*\d",
    re.IGNORECASE,
)
_HEAD_LINES = 5
_DATE_LINE_WORDS = 23
_SPACES_OF_TOKENISING = re.compile(r" (?=[,.;:!?)]|'s\b|n't\b)|(?<=[($]) ")


def _convert(files: Files) -> Corpus:
    """Only the later event of each pair has links, dates and titles, so they would give the label away."""
    stories = []
    for path, content in files.items():
        id = PurePosixPath(path).stem
        event, sentences = re.sub(r"_\d+", "", id), _sentences(content)
        if event.endswith("plus"):
            sentences = _without_link_and_dates(sentences)
            paragraphs = [sentences[:1], sentences[1:]]  # the first sentence is the title
        else:
            paragraphs = [sentences]
        if text := "\n".join(_untokenised(" ".join(paragraph)) for paragraph in paragraphs).strip():
            stories.append(Story(id, text, topics=(event,), language="en"))
    return Corpus("ecbplus", in_hashed_order(stories))


def _sentences(content: bytes) -> list[str]:
    from lxml import etree

    tokens: dict[str, list[str]] = defaultdict(list)
    for token in etree.fromstring(content).iter("token"):
        tokens[token.get("sentence")].extend((token.text or "").split())
    return [" ".join(words) for words in tokens.values()]


def _without_link_and_dates(sentences: list[str]) -> list[str]:
    head, rest = sentences[1 : 1 + _HEAD_LINES], sentences[1 + _HEAD_LINES :]
    return [line for line in head if len(line.split()) > _DATE_LINE_WORDS or not _DATE.search(line)] + rest


def _untokenised(text: str) -> str:
    text = re.sub(r"(?<=\d) ([,.:]) (?=\d)", r"\1", text)
    return _SPACES_OF_TOKENISING.sub("", text).replace(" - ", "-")


def _pair_of(event: str) -> str:
    return event.partition("ecb")[0]


ECBPLUS = Dataset(
    name="ecbplus",
    summary="981 articles in 43 pairs of look-alike events",
    credit="ECB+, by Cybulska and Vossen, after Bejan and Harabagiu",
    terms="Annotations CC BY 3.0; the articles are their publishers' copyright",
    limits="Undated, and the text is put together from tokens. Some articles are a single sentence",
    source=github_folder(
        "tommasoc80/EventStoryLine",
        "46edefee5e82e0917b823abe0a18bf8c7770f15c",
        r"ECB\+_LREC2014/ECB\+/\d+/\d+_\d+ecb(?:plus)?\.xml",
        "ecbplus.tar.gz",
        "90b5ad05c38bd629af34ba917bc0406f64bffe758a3e2e91e189e668a94b629a",
    ),
    convert=_convert,
    splits=alternating(_pair_of),
    level="event",
    parent_of=_pair_of,
)
