"""Reading anyone's output from a table: trials, or stories with their clusters."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import offsets
from tdtlab.corpus.fields import FIELD_NAMES, folded
from tdtlab.corpus.files import collector_paused, read_text
from tdtlab.corpus.formats.json import json_table
from tdtlab.corpus.formats.own_output import TRACK_COLUMNS
from tdtlab.corpus.formats.tables import delimited
from tdtlab.corpus.records import Located, topics_of
from tdtlab.errors import InputError, quoted, some
from tdtlab.scoring.clustering import NO_CLUSTER, UNLABELLED, UNSCORED, Clustering
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials

_SYNONYMS = {
    "id": "story",
    "docno": "story",
    "storyid": "story",
    "topicid": "topic",
    "target": "truth",
    "label": "truth",
}
_GROUPED = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[,.]\d{3}")
_YES = {"yes", "y", "true", "1", "1.0", "target"}
_NO = {"no", "n", "false", "0", "0.0", "nontarget", "non-target"}


def _yes_or_no(text: str) -> bool:
    word = text.casefold()
    if word not in _YES and word not in _NO:
        raise ValueError("TARGET or NONTARGET, YES or NO, true or false, or 1 or 0")
    return word in _YES


def _number(text: str) -> float:
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("a finite number")
    return number


def _unclear_number(texts: Collection[str]) -> str | None:
    """A number whose mark may be a decimal one or stand between thousands, where the rest do not settle which."""
    marked = {mark: [text for text in texts if mark in text] for mark in ",."}
    grouped = {mark: [text for text in found if _GROUPED.fullmatch(text.strip())] for mark, found in marked.items()}
    if marked[","] and (marked["."] or grouped[","] == marked[","]):
        return next(iter(grouped[","] or grouped["."]), None)
    return None


def _name(text: str) -> str:
    if not text:
        raise ValueError("a name")
    return text


_READERS: dict[str, Callable[[str], Any]] = {
    "story": _name,
    "truth": _yes_or_no,
    "decision": _yes_or_no,
    "score": _number,
    "novelty": _number,
}
TRIAL_COLUMNS = ("topic", "story", "truth", "decision", "score")
CLUSTER_COLUMNS = ("story", "topic", "cluster")
_LABELLED_MATCHES = ("topic", "story", "topics", "decision", "score")
"""What `track --all` writes for stories that have labels."""


class Columns(NamedTuple):
    values: dict[str, list[Any]]
    lines: list[int]


@collector_paused()
def read_columns(path: Path, *layouts: Sequence[str], optional: Sequence[str] = ()) -> Columns:
    """The columns of the first layout that the file has, with their values typed."""

    def is_header(header: Sequence[str]) -> bool:
        return any(set(layout) <= set(_names(header)) for layout in layouts)

    expected = " or ".join(f"the columns {', '.join(layout)}" for layout in layouts if layout != _LABELLED_MATCHES)
    text = read_text(path)
    if text.lstrip().startswith("{"):
        table = json_table(text, path)
        if not is_header(table.header):
            raise InputError(f"{path}: expected {expected}. Found {some(map(quoted, table.header), 12)}")
    else:
        table = delimited(text, path, is_header, expected, spaces=True)
    found = _names(table.header)
    wanted = [
        *next(layout for layout in layouts if set(layout) <= set(found)),
        *(name for name in optional if name in found),
    ]
    if repeated := [name for name in wanted if found.count(name) > 1]:
        raise InputError(f"{path}: the header has the column {repeated[0]!r} more than once")
    rows = list(table.rows)
    if not rows:
        raise InputError(f"{path} has a header but no rows")
    values = {}
    for name in wanted:
        column = found.index(name)
        read = _name if name == "topic" and "cluster" not in wanted else _READERS.get(name, str)
        texts = [cells[column] for _, cells in rows]
        typed = dict.fromkeys(texts)
        if read is _number and (unclear := _unclear_number(typed)):
            raise InputError(
                f"{path}, line {rows[texts.index(unclear)][0]}: in the {name} {quoted(unclear)}, the mark may be a "
                "decimal one or stand between thousands. Write decimal points, and nothing between thousands"
            )
        for text in typed:
            try:
                typed[text] = read(text.strip())
            except ValueError as allowed:
                line = rows[texts.index(text)][0]
                raise InputError(f"{path}, line {line}: {name} is {quoted(text)}, but should be {allowed}") from None
        values[name] = [typed[text] for text in texts]
    columns = Columns(values, [line for line, _ in rows])
    _refuse_repeats(path, columns, ("story",) if "cluster" in wanted else ("topic", "story"))
    return columns


def _names(header: Sequence[str]) -> list[str]:
    """Our name for each column. In the rows of `detect` and `track`, a story's labels have the name that it gave."""
    plain = [folded(cell) for cell in header]
    names = [name if _SYNONYMS.get(name) in plain else _SYNONYMS.get(name, name) for name in plain]
    if tuple(plain[:4]) == TRACK_COLUMNS:
        own, role = "topic", "topics"
    elif "cluster" in names and "topic" not in names:
        own, role = "cluster", "topic"
    else:
        return names
    usual = (f"story{name}" if name == own else name for name in FIELD_NAMES["topics"])
    labels = next((name for name in usual if name in plain), None)
    return [role if written == labels else name for written, name in zip(plain, names, strict=True)]


def _refuse_repeats(path: Path, columns: Columns, key: Sequence[str]) -> None:
    first_line: dict[tuple[str, ...], int] = {}
    for line, names in zip(columns.lines, zip(*(columns.values[name] for name in key), strict=True), strict=True):
        if first_line.setdefault(names, line) != line:
            what = " and ".join(f"{kind} {quoted(name)}" for kind, name in zip(key, names, strict=True))
            raise InputError(f"{path}, line {line}: {what} already stand on line {first_line[names]}")


def numbered(names: Sequence[str], blank: int = -1) -> tuple[list[str], np.ndarray]:
    """The distinct names in the order of their first use, and each name's position among them."""
    distinct = [name for name in dict.fromkeys(names) if name]
    number = {name: place for place, name in enumerate(distinct)} | {"": blank}
    return distinct, np.array([number[name] for name in names], np.int64)


def read_scored(path: Path) -> Outcome:
    values, lines = read_columns(path, TRIAL_COLUMNS, _LABELLED_MATCHES, CLUSTER_COLUMNS)
    cells = zip(values.get("topic" if "cluster" in values else "topics", ()), lines, strict=False)
    labels = [topics_of(cell, Located(f"{path}, line", line, {})) for cell, line in cells]
    if "cluster" in values:
        return _clustering(labels, values["cluster"])
    topics = sorted(set(values["topic"]))
    if labels and {cell.casefold() for cell in values["topics"]} <= (_YES | _NO) - set(topics):
        values["truth"] = list(map(_yes_or_no, values["topics"]))  # a column `label` that was added to the rows
    elif labels:
        if all(values["decision"]):
            raise InputError(f"{path} holds only matches, and so none of the misses. Write it with `track --all`")
        _refuse_selection(path, values["topic"], values["story"])
        values["truth"] = [topic in own for topic, own in zip(values["topic"], labels, strict=True)]
        if not any(values["truth"]):
            raise InputError(f"{path}: no story is labelled with a topic that was tracked ({some(topics)})")
    numbers = numbered([*topics, *values["topic"]])[1][len(topics) :]
    order = np.argsort(numbers, kind="stable")
    columns = (numbered(values["story"])[1], *(np.array(values[name]) for name in ("truth", "score", "decision")))
    stories, targets, scores, accepted = (column[order] for column in columns)
    return Trials(topics, offsets(np.bincount(numbers)), stories, targets, scores, accepted)


def _refuse_selection(path: Path, topics: Sequence[str], stories: Sequence[str]) -> None:
    """Each topic is tried on every story from its start, so one that starts earlier has all of another's stories."""
    tried: dict[str, set[str]] = {}
    for topic, story in zip(topics, stories, strict=True):
        tried.setdefault(topic, set()).add(story)
    for later, earlier in pairwise(sorted(tried, key=lambda topic: len(tried[topic]))):
        if not tried[later] <= tried[earlier]:
            raise InputError(
                f"{path} holds only some trials: the topics {quoted(later)} and {quoted(earlier)} each lack stories "
                "that the other has. Write it with `track --all`, and without --top"
            )


def _clustering(labels: Sequence[tuple[str, ...]], clusters: Sequence[str]) -> Clustering:
    """As in an experiment, a story on several topics is not scored."""
    topics = sorted({own[0] for own in labels if len(own) == 1})
    number: dict[tuple[str, ...], int] = {(topic,): place for place, topic in enumerate(topics)} | {(): UNLABELLED}
    numbers, found = np.array([number.get(own, UNSCORED) for own in labels]), numbered(clusters, NO_CLUSTER)[1]
    return Clustering(topics, np.ones(len(topics), bool), numbers, found, np.zeros(len(labels)))
