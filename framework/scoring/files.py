"""Reading anyone's output from a table: trials, or stories with their clusters."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import offsets
from tdtlab.corpus.fields import folded
from tdtlab.corpus.files import collector_paused, read_text
from tdtlab.corpus.formats.tables import delimited
from tdtlab.errors import InputError, quoted
from tdtlab.scoring.clustering import NO_CLUSTER, UNLABELLED, Clustering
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


class Columns(NamedTuple):
    values: dict[str, list[Any]]
    lines: list[int]


@collector_paused()
def read_columns(path: Path, *layouts: Sequence[str], optional: Sequence[str] = ()) -> Columns:
    """The columns of the first layout that the file has, with their values typed."""

    def names(header: Sequence[str]) -> list[str]:
        plain = [folded(cell) for cell in header]
        return [name if _SYNONYMS.get(name) in plain else _SYNONYMS.get(name, name) for name in plain]

    expected = " or ".join(f"the columns {', '.join(layout)}" for layout in layouts)
    table = delimited(
        read_text(path),
        path,
        lambda header: any(set(layout) <= set(names(header)) for layout in layouts),
        expected,
        spaces=True,
    )
    found = names(table.header)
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
    values = read_columns(path, TRIAL_COLUMNS, CLUSTER_COLUMNS).values
    topics = sorted(set(values["topic"]) - {""})
    labels = numbered([*topics, *values["topic"]], UNLABELLED)[1][len(topics) :]
    if "cluster" in values:
        clusters = numbered(values["cluster"], NO_CLUSTER)[1]
        return Clustering(topics, np.ones(len(topics), bool), labels, clusters, np.zeros(len(labels)))
    order = np.argsort(labels, kind="stable")
    columns = (
        numbered(values["story"])[1],
        *(np.array(values[name]) for name in ("truth", "score", "decision")),
    )
    stories, targets, scores, accepted = (column[order] for column in columns)
    return Trials(topics, offsets(np.bincount(labels)), stories, targets, scores, accepted)
