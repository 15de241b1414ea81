"""Labels that come apart from the stories: a table, TREC qrels, or LDC's relevance tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tdtlab.corpus.files import read_text
from tdtlab.corpus.formats import sgml
from tdtlab.corpus.judgement_tables import judged_cells, judgement_columns, level_of
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.tables import path_of, read_table
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn

_EXPECTED = "the columns topic and id"


class Judgement(NamedTuple):
    where: str
    topic: str
    story: str
    level: str


def read_judgements(source: Any, encoding: str | None = None) -> list[Judgement]:
    """From a path, or from rows in memory."""
    judgements = []
    for where, topic, story, given in _cells(source, encoding):
        level = level_of(given)
        if level is None or not topic.strip() or not story.strip():
            raise InputError(
                f"{where}: found topic {quoted(topic)}, story {quoted(story)} and level {quoted(given)}. "
                "Both names are needed, and the level is YES, BRIEF, NO or a number"
            )
        judgements.append(Judgement(where, topic.strip(), story.strip(), level))
    if not judgements:
        warn(f"{source} holds no judgements")
    return judgements


def _cells(source: Any, encoding: str | None) -> Iterable[tuple[str, str, str, str]]:
    """Where each judgement stands, and its topic, story and level."""
    if not (path := path_of(source)):
        return judged_cells(read_table(source, "judgements", _known_columns, _EXPECTED))
    text = read_text(path, encoding)
    if re.search("<(ONTOPIC|TOPICSET)", text[:100_000], re.IGNORECASE):
        return (
            (f"{path}, line {line}", given.get("topicid", ""), given.get("docno", ""), given.get("level", ""))
            for line, given in sgml.tagged_lines(text, "ONTOPIC")
        )
    start = [line for line in text[:5000].splitlines() if not line.startswith("#")]
    punctuated = any(judgement_columns(re.split("[\t,;|]", line)) for line in start)
    if punctuated or text.lstrip().startswith("{") or any(judgement_columns(line.split()) for line in start):
        return judged_cells(read_table(path, "judgements", _known_columns, _EXPECTED, text, spaces=not punctuated))
    return _qrels(path, text)


def _known_columns(cells: Sequence[str]) -> int:
    return len(judgement_columns(cells))


def _qrels(path: Path, text: str) -> Iterator[tuple[str, str, str, str]]:
    for line, fields in enumerate(map(str.split, text.splitlines()), 1):
        if not fields or fields[0].startswith("#"):
            continue
        # A run's ranks stand where the levels do, and would make every story that it returned relevant.
        is_run = len(fields) == 6 and fields[1].upper() in {"Q0", "0"} and level_of(fields[4])
        if len(fields) < 4 or is_run:
            raise InputError(
                f"{path}, line {line}: found {quoted(' '.join(fields))}{', as in a TREC run' if is_run else ''}, but "
                f"expected TREC's `topic 0 id relevance`, or a header with {_EXPECTED}"
            )
        story = fields[1] if fields[1].startswith("TDT") else fields[2]  # the pilot corpus, or TREC
        yield f"{path}, line {line}", fields[0], story, fields[3]


def with_judgements(corpus: Corpus, judgements: Iterable[Judgement], *, all_present: bool = True) -> Corpus:
    """The corpus with these labels added. An explicit NO is the same as no judgement.

    Without `all_present` it may be any part of what was judged, as a period of a release is.
    """
    by_story: dict[str, dict[str, Judgement]] = defaultdict(dict)
    for judgement in judgements:
        earlier = by_story[judgement.story].setdefault(judgement.topic, judgement)
        if earlier.level != judgement.level:
            raise InputError(
                f"{judgement.where}: story {judgement.story} is {judgement.level} for topic {judgement.topic}, but "
                f"{earlier.where} says {earlier.level}"
            )
    absent = sorted(by_story.keys() - {story.id for story in corpus.stories})
    if absent and (all_present or len(absent) == len(by_story)):
        problem = f"{len(absent):,} of the {len(by_story):,} judged stories are not in {corpus.name}"
        problem += f": {some(map(quoted, absent), 3)}"
        if all_present and len(absent) == len(by_story):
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
