"""Which columns of a table of judgements hold the story, the topic and the level."""

import re
from collections.abc import Iterator, Sequence

from tdtlab.corpus.columns import (
    FIELD_NAMES,
    LABEL_NAMES,
    LEVEL_NAMES,
    QUERY_NAMES,
    STORY_NAMES,
    TOPIC_NAMES,
    first_named,
    folded,
)
from tdtlab.corpus.formats.delimited import TextTable
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn

_LEVELS = (
    dict.fromkeys(("yes", "y", "true", "target", "relevant", "ontopic"), "YES")
    | dict.fromkeys(("no", "n", "false", "nontarget", "irrelevant", "nonrelevant", "notrelevant", "offtopic"), "NO")
    | {"brief": "BRIEF"}
)
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?")
_BOOKKEEPING = ("", "unnamed0", "index", "id", "iteration", "iter", "q0", "0")


def level_of(cell: str) -> str | None:
    """YES, BRIEF or NO, or None if the cell is no level."""
    if _NUMBER.fullmatch(cell.strip()):
        return "YES" if float(cell) > 0 else "NO"
    return _LEVELS.get(folded(cell))


def judgement_columns(header: Sequence[str]) -> dict[str, int]:
    """Empty unless a story and a topic are named. `label` is the topic only where no other column is."""
    names = [folded(cell) for cell in header]
    has_topic = not set(names).isdisjoint(TOPIC_NAMES)
    usual = {
        "story": STORY_NAMES,
        "topic": TOPIC_NAMES if has_topic else LABEL_NAMES,
        "level": (*LEVEL_NAMES, *LABEL_NAMES, "score") if has_topic else (*LEVEL_NAMES, "score"),
    }
    found = {column: at for column, wanted in usual.items() if (at := first_named(wanted, names)) is not None}
    return found if {"story", "topic"} <= found.keys() else {}


def judged_cells(table: TextTable) -> Iterator[tuple[str, str, str, str]]:
    """Where each judgement stands, and its topic, story and level."""
    header, rows = table.header, list(table.rows)
    at = judgement_columns(header)
    columns = [[cells[place].strip() for _, cells in rows] for place in range(len(header))]
    if doubt := _doubt(header, columns, at):
        raise InputError(f"{table.name}: {doubt}")
    topic_name = folded(header[at["topic"]])
    if topic_name in LABEL_NAMES and "level" not in at and _graded(columns[at["topic"]]):
        warn(f"{table.name}: the labels are read as topics, not as grades. If they are grades, add a column `topic`")
    # As in a file of stories, such a cell may hold several topics.
    may_list = topic_name in FIELD_NAMES["topics"]
    for line, cells in rows:
        cell, level = cells[at["topic"]].strip(), cells[at["level"]] if "level" in at else "YES"
        if may_list and re.fullmatch(r"\[.*\]", cell):
            raise InputError(f"{table.where(line)}: found the list {quoted(cell)}. Write its topics with ; between")
        for topic in re.split("[;|]", cell) if may_list else [cell]:
            # With no level, a row with no topic is a story that is on none.
            if topic.strip() or "level" in at:
                yield table.where(line), topic, cells[at["story"]], level


def _doubt(header: Sequence[str], columns: list[list[str]], at: dict[str, int]) -> str | None:
    """Why the table could be read in two ways, if it could."""
    names = [folded(cell) for cell in header]
    level_name = names[at["level"]] if "level" in at else None
    topic, topics = quoted(header[at["topic"]]), columns[at["topic"]]
    if "rank" in names and level_name in {None, "score"}:
        return "its `rank` column is that of a system's results. If these are judgements, add a column `level`"
    if names[at["topic"]] in LABEL_NAMES and level_name is None and _binary(topics):
        return (
            f"the column {topic} holds only {_examples(topics)}, which may be topics, or the levels of a topic that is "
            "not named. Rename it `topic`, or add a column `topic`"
        )
    if level_name is None:
        for place, cells in enumerate(columns):
            if place not in at.values() and names[place] not in _BOOKKEEPING and _graded(cells):
                return (
                    f"the column {quoted(header[place])} holds {_examples(cells)}, and may say which rows are off the "
                    "topic. Rename it `level`, or remove it if every row is on its topic"
                )
        return None
    level, levels = quoted(header[at["level"]]), columns[at["level"]]
    if level_name == "score" and any(_NUMBER.fullmatch(cell) and float(cell) % 1 for cell in levels):
        return (
            f"the column {level} holds fractions ({_examples(levels)}), as a system's results do. "
            "Rename it `level` if any number above 0 means YES"
        )
    if level_name in LABEL_NAMES and levels and names[at["topic"]] not in QUERY_NAMES and _names_topics(levels, topics):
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
    """Whether labels are words, or numbers that go with the topics one to one, as the numbers of classes do."""
    levels = set(map(level_of, set(labels)))
    one_to_one = 1 < len(set(zip(labels, topics, strict=True))) == len(set(labels)) == len(set(topics))
    return levels == {None} or (one_to_one and "NO" in levels and not _binary(labels))


def _examples(cells: list[str]) -> str:
    return some(map(quoted, sorted(set(cells))), 3)
