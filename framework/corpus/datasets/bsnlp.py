"""Articles on six large topics, each in six Slavic languages."""

from datetime import UTC, datetime

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.hashing import hashed_id, in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.datasets.splitting import alternating
from tdtlab.corpus.model import Corpus, Story

_TOPICS = ("asia_bibi", "brexit", "covid-19", "nord_stream", "ryanair", "us_election_2020")
_FIRST_DAY, _LAST_DAY = "2009-01-01", "2021-03-31"  # dates outside these are placeholders or mistakes
_MIN_CHARACTERS = 81


def _convert(files: Files) -> Corpus:
    by_text: dict[str, Story] = {}
    for path, content in files.items():
        *_, topic, _, language, _ = path.split("/")
        _, _, day, _, title, *lines = content.decode().replace("\r\n", "\n").split("\n")
        text = "\n".join(lines).strip()
        if _FIRST_DAY <= day <= _LAST_DAY and len(text) >= _MIN_CHARACTERS:
            time = datetime.fromisoformat(day).replace(tzinfo=UTC)
            story = Story(hashed_id(path), text, title.strip(), time, topics=(topic,), language=language)
            first = by_text.setdefault(text, story)
            if topic not in first.topics:
                by_text[text] = first._replace(topics=(*first.topics, topic))
    return Corpus("bsnlp", in_hashed_order(by_text.values()))


BSNLP = Dataset(
    name="bsnlp",
    summary="4,684 dated articles on 6 topics, each in six Slavic languages",
    credit="Collected by Piskorski, Marcińczuk and Yangarber for the BSNLP shared tasks",
    terms="The articles are their publishers' copyright",
    limits="Its topics are themes, and each is a large share of the stream, so it suits only tracking. Times are days",
    source=github_folder(
        "UL-FRI-Zitnik/BSNLP-2021-Shared-Task",
        "5163242ff2e0b41d760afb3b9e9f4508f8dbaac6",
        rf"data/datasets/bsnlp/(?:{'|'.join(_TOPICS)})/raw/(?:bg|cs|pl|ru|sl|uk)/[^/]+\.txt",
        "bsnlp.tar.gz",
        "8f3b4423397e24d5cbe44a61883088620879145f030d8abd8e308f5ed1170caf",
    ),
    convert=_convert,
    splits=alternating(),
)
