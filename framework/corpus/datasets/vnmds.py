"""Vietnamese articles in very small events, collected for summarising several documents."""

import io
import re
import zipfile
from datetime import UTC, datetime

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.hashing import in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_file
from tdtlab.corpus.datasets.splitting import alternating
from tdtlab.corpus.model import Corpus, Story

_FILE = "KTLAB-200document-clusters.zip"
_BODY = re.compile(r"clusters/(?P<event>\w+)/(?P<id>\d+)\.body\.txt")
_FIELD = re.compile(r"^([A-Z]+):(.*)", re.MULTILINE)


def _convert(files: Files) -> Corpus:
    stories = []
    with zipfile.ZipFile(io.BytesIO(files[_FILE])) as archive:
        for path in filter(None, map(_BODY.fullmatch, archive.namelist())):
            body = archive.read(path[0]).decode("utf-8-sig")
            info = archive.read(path[0].replace(".body.", ".info.")).decode("utf-8-sig")
            stories.append(_story(path["id"], path["event"], body, dict(_FIELD.findall(info))))
    return Corpus("vnmds", in_hashed_order(stories))


def _story(id: str, event: str, body: str, info: dict[str, str]) -> Story:
    text = f"{_untokenised(info['SUMMARY'])}\n{body.strip()}".strip()
    time = datetime.strptime(f"{info['TIME'].strip()} +0700", "%d/%m/%Y %H:%M %z").astimezone(UTC)
    return Story(id, text, _untokenised(info["TITLE"]), time, topics=(event,), language="vi")


def _untokenised(text: str) -> str:
    """Titles and leads come with `_` between the syllables of a word, and with spaces around punctuation."""
    return re.sub(r" (?=[,.;:!?)])|(?<=\() ", "", text.replace("_", " ")).strip()


VNMDS = Dataset(
    name="vnmds",
    summary="628 dated Vietnamese articles in 199 events",
    credit="Collected and clustered by Trần Mai Vũ et al., VNU Hanoi",
    terms="The articles are their publishers' copyright",
    limits="Events have about three articles, and none has the six that tracking needs",
    source=github_file(
        "lupanh/VietnameseMDS",
        "16207757f68c629e5b53fe1d3d42b8ef5b42e99f",
        _FILE,
        "4a9acacf79ac6e91d3febb707c8ae251206aca9e8a8dc0e13a1293c15f1f68e5",
    ),
    convert=_convert,
    splits=alternating(),
    level="event",
)
