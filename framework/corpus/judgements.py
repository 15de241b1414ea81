"""Labels that come apart from the stories: a table, TREC qrels, or LDC's relevance tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tdtlab.corpus.fields import FIELD_NAMES, folded
from tdtlab.corpus.files import read_text
from tdtlab.corpus.formats import sgml, tables
from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn

_LEVELS = {"yes": "YES", "true": "YES", "target": "YES", "brief": "BRIEF", "no": "NO", "false": "NO", "nontarget": "NO"}
_COLUMNS = {
    "story": (*FIELD_NAMES["id"], "story"),
    "topic": (*FIELD_NAMES["topics"], "topicid", "qid", "queryid"),
    "level": ("level", "relevance", "rel", "relevant", "judgement", "judgment", "truth"),
}


class Judgement(NamedTuple):
    where: str
    topic: str
    story: str
    level: str


def read_judgements(path: Path) -> Iterator[Judgement]:
    text = read_text(path)
    start = [line for line in text[:5000].splitlines() if not line.startswith("#")]
    if "<ONTOPIC" in text[:100_000].upper():
        for line, given in sgml.tagged_lines(text, "ONTOPIC"):
            yield _judgement(
                f"{path}, line {line}", given.get("topicid", ""), given.get("docno", ""), given.get("level", "")
            )
    elif any(_columns(re.split(separator, line)) for line in start for separator in ("[\t,;|]", " ")):
        table = tables.delimited(
            text, path, lambda cells: len(_columns(cells)), "the columns topic and id", spaces=True
        )
        at = _columns(table.header)
        for line, cells in table.rows:
            level = cells[at["level"]] if "level" in at else "yes"
            yield _judgement(f"{path}, line {line}", cells[at["topic"]], cells[at["story"]], level)
    else:
        for line, fields in enumerate(map(str.split, text.splitlines()), 1):
            if fields and not fields[0].startswith("#"):
                if len(fields) < 4:
                    raise InputError(
                        f"{path}, line {line}: found {quoted(' '.join(fields))}, but expected TREC's "
                        "`topic 0 id relevance`, or a header with the columns topic and id"
                    )
                story = fields[1] if fields[1].startswith("TDT") else fields[2]  # the pilot corpus, or TREC
                yield _judgement(f"{path}, line {line}", fields[0], story, fields[3])


def _columns(header: Sequence[str]) -> dict[str, int]:
    names = [folded(cell) for cell in header]
    found = {
        column: at[0]
        for column, usual in _COLUMNS.items()
        if (at := [names.index(name) for name in usual if name in names])
    }
    return found if {"story", "topic"} <= found.keys() else {}


def _judgement(where: str, topic: str, story: str, level: str) -> Judgement:
    word = level.strip().casefold()
    if word.removeprefix("-").replace(".", "", 1).isdecimal():
        word = "yes" if float(word) > 0 else "no"
    if word not in _LEVELS or not topic.strip() or not story.strip():
        found = f"topic {quoted(topic)}, story {quoted(story)} and level {quoted(level)}"
        raise InputError(f"{where}: found {found}. Both names are needed, and the level is YES, BRIEF, NO or a number")
    return Judgement(where, topic.strip(), story.strip(), _LEVELS[word])


def with_judgements(corpus: Corpus, judgements: Iterable[Judgement], *, all_present: bool = True) -> Corpus:
    """The corpus with these labels added. An explicit NO is the same as no judgement."""
    by_story: dict[str, dict[str, Judgement]] = defaultdict(dict)
    for judgement in judgements:
        earlier = by_story[judgement.story].setdefault(judgement.topic, judgement)
        if earlier.level != judgement.level:
            raise InputError(
                f"{judgement.where}: story {judgement.story} is {judgement.level} for topic {judgement.topic}, but "
                f"{earlier.where} says {earlier.level}"
            )
    if all_present and (absent := sorted(by_story.keys() - {story.id for story in corpus.stories})):
        problem = f"{len(absent):,} of the {len(by_story):,} judged stories are not in {corpus.name}"
        problem += f": {some(map(quoted, absent), 3)}"
        if len(absent) == len(by_story):
            raise InputError(f"{problem}. Its ids look like {quoted(corpus.stories[0].id)}")
        warn(problem)

    def judged(story: str, level: str) -> tuple[str, ...]:
        return tuple(topic for topic, judgement in by_story[story].items() if judgement.level == level)

    stories = [
        story._replace(
            topics=tuple(dict.fromkeys(story.topics + judged(story.id, "YES"))),
            brief=story.brief + judged(story.id, "BRIEF"),
        )
        if story.id in by_story and story.news
        else story
        for story in corpus.stories
    ]
    return replace(corpus, stories=stories)
