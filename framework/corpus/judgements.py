"""Labels that come apart from the stories: a table, TREC qrels, or LDC's relevance tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tdtlab.corpus.column_names import (
    FIELD_NAMES,
    LABEL_NAMES,
    LEVEL_NAMES,
    QUERY_NAMES,
    STORY_NAMES,
    TOPIC_NAMES,
    first_named,
    folded,
)
from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.files import SNIFF_LENGTH
from tdtlab.corpus.formats import sgml
from tdtlab.corpus.formats.delimited import TextTable
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.stories import TOPIC_SEPARATOR
from tdtlab.corpus.tables import path_of, read_table
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn

_EXPECTED = "the columns topic and id"
_LEVELS = (
    dict.fromkeys(("yes", "y", "true", "target", "relevant", "ontopic"), "YES")
    | dict.fromkeys(("no", "n", "false", "nontarget", "irrelevant", "nonrelevant", "notrelevant", "offtopic"), "NO")
    | {"brief": "BRIEF"}
)
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?")
_BOOKKEEPING = ("", "unnamed0", "index", "id", "iteration", "iter", "q0", "0")


class Judgement(NamedTuple):
    where: str
    topic: str
    story: str
    level: str


def read_judgements(source: Any, encoding: str | None = None) -> list[Judgement]:
    """Read judgements from a path or from rows in memory."""
    judgements = []
    for where, topic, story, cell in _raw_judgements(source, encoding):
        level = level_of(cell)
        if level is None or not topic.strip() or not story.strip():
            raise InputError(
                f"{where}: found topic {quoted(topic)}, story {quoted(story)} and level {quoted(cell)}. "
                "Both names are needed, and the level is YES, BRIEF, NO or a number"
            )
        judgements.append(Judgement(where, topic.strip(), story.strip(), level))
    if not judgements:
        warn(f"{source} holds no judgements")
    return judgements


def _raw_judgements(source: Any, encoding: str | None) -> Iterable[Judgement]:
    """Recognise the format, and yield the judgements with their cells as written."""
    if not (path := path_of(source)):
        return _table_judgements(read_table(source, "judgements", _known_columns, _EXPECTED))
    text = read_text(path, encoding)
    if re.search("<(ONTOPIC|TOPICSET)", text[:100_000], re.IGNORECASE):
        return (
            Judgement(f"{path}, line {line}", tag.get("topicid", ""), tag.get("docno", ""), tag.get("level", ""))
            for line, tag in sgml.tagged_lines(text, "ONTOPIC")
        )
    start = [line for line in text[:SNIFF_LENGTH].splitlines() if not line.startswith("#")]
    punctuated = any(judgement_columns(re.split("[\t,;|]", line)) for line in start)
    if punctuated or text.lstrip().startswith("{") or any(judgement_columns(line.split()) for line in start):
        return _table_judgements(read_table(path, "judgements", _known_columns, _EXPECTED, text, spaces=not punctuated))
    return _qrels_judgements(path, text)


def _known_columns(cells: Sequence[str]) -> int:
    return len(judgement_columns(cells))


def _qrels_judgements(path: Path, text: str) -> Iterator[Judgement]:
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
        yield Judgement(f"{path}, line {line}", fields[0], story, fields[3])


def with_judgements(corpus: Corpus, judgements: Iterable[Judgement], *, all_present: bool = True) -> Corpus:
    """Add labels to a corpus. An explicit NO is the same as no judgement.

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
    if corpus and absent and (all_present or len(absent) == len(by_story)):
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


def level_of(cell: str) -> str | None:
    """Read a cell as YES, BRIEF or NO, or None if it is no level."""
    if _NUMBER.fullmatch(cell.strip()):
        return "YES" if float(cell) > 0 else "NO"
    return _LEVELS.get(folded(cell))


def judgement_columns(header: Sequence[str]) -> dict[str, int]:
    """Find the columns of the story, the topic and any level, or none unless the first two are named.

    `label` is the topic only where no other column is.
    """
    names = [folded(cell) for cell in header]
    has_topic = not set(names).isdisjoint(TOPIC_NAMES)
    usual = {
        "story": STORY_NAMES,
        "topic": TOPIC_NAMES if has_topic else LABEL_NAMES,
        "level": (*LEVEL_NAMES, *LABEL_NAMES, "score") if has_topic else (*LEVEL_NAMES, "score"),
    }
    column_of = {role: column for role in usual if (column := first_named(usual[role], names)) is not None}
    return column_of if {"story", "topic"} <= column_of.keys() else {}


def _table_judgements(table: TextTable) -> Iterator[Judgement]:
    """Yield the judgements of a table, with their cells as written."""
    header, rows = table.header, list(table.rows)
    column_of = judgement_columns(header)
    columns = [[cells[column].strip() for _, cells in rows] for column in range(len(header))]
    if ambiguity := _ambiguity(header, columns, column_of):
        raise InputError(f"{table.name}: {ambiguity}")
    topic_name = folded(header[column_of["topic"]])
    if topic_name in LABEL_NAMES and "level" not in column_of and _graded(columns[column_of["topic"]]):
        warn(f"{table.name}: the labels are read as topics, not as grades. If they are grades, add a column `topic`")
    # As in a file of stories, such a cell may hold several topics.
    may_list = topic_name in FIELD_NAMES["topics"]
    for line, cells in rows:
        cell, level = cells[column_of["topic"]].strip(), cells[column_of["level"]] if "level" in column_of else "YES"
        if may_list and re.fullmatch(r"\[.*\]", cell):
            raise InputError(f"{table.where(line)}: found the list {quoted(cell)}. Write its topics with ; between")
        for topic in TOPIC_SEPARATOR.split(cell) if may_list else [cell]:
            # With no level, a row with no topic is a story that is on none.
            if topic.strip() or "level" in column_of:
                yield Judgement(table.where(line), topic, cells[column_of["story"]], level)


def _ambiguity(header: Sequence[str], columns: list[list[str]], column_of: dict[str, int]) -> str | None:
    """Say why the table could be read in two ways, if it could."""
    names = [folded(cell) for cell in header]
    level_name = names[column_of["level"]] if "level" in column_of else None
    topic, topics = quoted(header[column_of["topic"]]), columns[column_of["topic"]]
    if "rank" in names and level_name in {None, "score"}:
        return "its `rank` column is that of a system's results. If these are judgements, add a column `level`"
    if names[column_of["topic"]] in LABEL_NAMES and level_name is None and _binary(topics):
        return (
            f"the column {topic} holds only {_examples(topics)}, which may be topics, or the levels of a topic that is "
            "not named. Rename it `topic`, or add a column `topic`"
        )
    if level_name is None:
        for column, cells in enumerate(columns):
            if column not in column_of.values() and names[column] not in _BOOKKEEPING and _graded(cells):
                return (
                    f"the column {quoted(header[column])} holds {_examples(cells)}, and may say which rows are off the "
                    "topic. Rename it `level`, or remove it if every row is on its topic"
                )
        return None
    level, levels = quoted(header[column_of["level"]]), columns[column_of["level"]]
    if level_name == "score" and any(_NUMBER.fullmatch(cell) and float(cell) % 1 for cell in levels):
        return (
            f"the column {level} holds fractions ({_examples(levels)}), as a system's results do. "
            "Rename it `level` if any number above 0 means YES"
        )
    if (
        level_name in LABEL_NAMES
        and levels
        and names[column_of["topic"]] not in QUERY_NAMES
        and _names_topics(levels, topics)
    ):
        return (
            f"the column {level} holds {_examples(levels)}, so either it or {topic} may be the topic. "
            "Keep the one that is, or rename it `level` if it holds YES, BRIEF, NO or grades"
        )
    return None


def _binary(cells: list[str]) -> bool:
    filled = set(cells) - {""}
    return bool(filled) and all(
        float(cell) in {-1, 0, 1} if _NUMBER.fullmatch(cell) else level_of(cell) for cell in filled
    )


def _graded(cells: list[str]) -> bool:
    """Whether a column looks like levels, of which some are blank or not YES."""
    filled = set(cells) - {""}
    levels = {level_of(cell) for cell in filled}
    small = all(abs(float(cell)) <= 5 for cell in filled if _NUMBER.fullmatch(cell))
    return small and None not in levels and (bool(levels - {"YES"}) or (bool(levels) and "" in cells))


def _names_topics(labels: list[str], topics: list[str]) -> bool:
    """Whether labels look like topics: words, or numbers that match the topics one to one, as class numbers do."""
    levels = set(map(level_of, set(labels)))
    one_to_one = 1 < len(set(zip(labels, topics, strict=True))) == len(set(labels)) == len(set(topics))
    return levels == {None} or (one_to_one and "NO" in levels and not _binary(labels))


def _examples(cells: list[str]) -> str:
    return some(map(quoted, sorted(set(cells))), 3)
