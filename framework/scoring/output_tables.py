"""Reading anyone's output from a table: trials, or stories with their clusters."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tdtlab.corpus.column_names import FIELD_NAMES, OUTPUT_NAMES, first_named, folded
from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.files import collector_paused
from tdtlab.corpus.formats.delimited import TextTable
from tdtlab.corpus.formats.own_output import TRACK_COLUMNS
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.corpus.tables import path_of, read_table
from tdtlab.errors import InputError, quoted, some
from tdtlab.scoring.trials import Trials

_KEYS = ("topic", "story", "story1", "story2")
_GROUPED = re.compile(r"[-+\N{MINUS SIGN}]?[1-9]\d{0,2}[,.]\d{3}")
_TREC_LINE = re.compile(r"\s*[^\s,;]\S*[ \t]+(?:[Qq]0|0)[ \t]+\S+[ \t]+\d+[ \t]+[-+.\d]\S*([ \t]|$)", re.MULTILINE)
YES_WORDS = {"yes", "y", "true", "1", "1.0", "target"}
NO_WORDS = {"no", "n", "false", "0", "0.0", "nontarget", "non-target"}


def _yes_or_no(text: str) -> bool:
    word = text.casefold()
    if word not in YES_WORDS and word not in NO_WORDS:
        raise ValueError("TARGET or NONTARGET, YES or NO, true or false, or 1 or 0")
    return word in YES_WORDS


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
    "truth": _yes_or_no,
    "decision": _yes_or_no,
    "score": _number,
    "novelty": _number,
    "rank": _number,
}


class OutputTable(NamedTuple):
    """Typed values by column, and where each row stood."""

    values: dict[str, list[Any]]
    source: TextTable
    numbers: list[int]

    def where(self, row: int) -> str:
        return self.source.where(self.numbers[row])

    def positions(self, column: str, stream: Corpus) -> list[int]:
        """Where in the stream each story of a column is."""
        position = {story.id: row for row, story in enumerate(stream.stories)}
        for row, story in enumerate(self.values[column]):
            if story not in position:
                raise InputError(
                    f"{self.where(row)}: the story {quoted(story)} is not in this split of {stream.name}, whose ids "
                    f"look like {quoted(stream.stories[0].id)}"
                )
        return [position[story] for story in self.values[column]]

    def answering(self, blank: Trials, given: Iterable[Any], wanted: list[Any], words: Callable[[Any], str]) -> Trials:
        """The trials with this table's answers. `given` and `wanted` are the keys of its rows and of the trials."""
        row_of = {key: row for row, key in enumerate(given)}
        if missing := [key for key in wanted if key not in row_of]:
            examples = some(map(words, missing), 2)
            raise InputError(f"{self.source.name} lacks {len(missing):,} of the {len(wanted):,} trials: {examples}")
        return self.ranking(blank, row_of, wanted)

    def ranking(self, blank: Trials, row_of: Mapping[Any, int], wanted: Iterable[Any]) -> Trials:
        """The same, where a trial that has no row ranks last. With no decisions, those that have one are accepted."""
        count = len(self.numbers)
        scores = self.values.get("score") or [-rank for rank in self.values.get("rank", [-1.0] * count)]
        decisions = self.values.get("decision") or [True] * count
        rows = [row_of.get(key, count) for key in wanted]
        return replace(blank, scores=np.array([*scores, NO_OUTPUT])[rows], accepted=np.array([*decisions, False])[rows])


@collector_paused()
def read_output_table(
    source: Any, *layouts: Sequence[str], optional: Sequence[str] = (), name: str = "the output"
) -> OutputTable:
    """The columns of the first layout that a file has, or rows in memory, which messages call `name`."""

    def is_header(header: Sequence[str]) -> bool:
        return any(set(layout) <= set(_names(header)) for layout in layouts)

    expected = " or ".join(f"the columns {', '.join(layout)}" for layout in layouts if "topics" not in layout)
    text = read_text(path) if (path := path_of(source)) else None
    table = _trec_run(str(path), text or "") or read_table(source, name, is_header, expected, text)
    if not is_header(table.header):
        raise InputError(f"{table.name} is a TREC run, but expected {expected}")
    found = _names(table.header)
    wanted = [
        *next(layout for layout in layouts if set(layout) <= set(found)),
        *(name for name in optional if name in found),
    ]
    if repeated := [name for name in wanted if found.count(name) > 1]:
        raise InputError(f"{table.name}: the header has the column {repeated[0]!r} more than once")
    rows = list(table.rows)
    if not rows:
        raise InputError(f"{table.name} has a header but no rows")
    values = {}
    for name in wanted:
        column = found.index(name)
        read = _name if name in _KEYS and not (name == "topic" and "cluster" in wanted) else _READERS.get(name, str)
        texts = [cells[column] for _, cells in rows]
        typed = dict.fromkeys(texts)
        if read is _number and (unclear := _unclear_number(typed)):
            raise InputError(
                f"{table.where(rows[texts.index(unclear)][0])}: in the {name} {quoted(unclear)}, the mark may be a "
                "decimal one or stand between thousands. Write decimal points, and nothing between thousands"
            )
        for text in typed:
            try:
                typed[text] = read(text.strip())
            except ValueError as allowed:
                line = rows[texts.index(text)][0]
                raise InputError(f"{table.where(line)}: {name} is {quoted(text)}, but should be {allowed}") from None
        values[name] = [typed[text] for text in texts]
    output = OutputTable(values, table, [number for number, _ in rows])
    _refuse_repeats(output, ["story"] if "cluster" in wanted else [name for name in wanted if name in _KEYS])
    return output


def _trec_run(name: str, text: str) -> TextTable | None:
    """Read lines of `topic Q0 story rank score tag`, if the text starts with one."""
    if not _TREC_LINE.match(text):
        return None

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, fields in enumerate(map(str.split, text.splitlines()), 1):
            if 0 < len(fields) < 5:
                found = quoted(" ".join(fields))
                raise InputError(f"{name}, line {number}: found {found}, but expected `topic Q0 story rank score tag`")
            if fields:
                yield number, [fields[0], fields[2], fields[4]]

    return TextTable(name, "line", ["topic", "story", "score"], rows())


def _names(header: Sequence[str]) -> list[str]:
    """Our name for each column. In the rows of `detect` and `track`, a story's labels have the name that it gave."""
    plain = [folded(cell) for cell in header]
    ours = {first_named(usual, plain): name for name, usual in OUTPUT_NAMES.items()}
    names = [ours.get(column, name) for column, name in enumerate(plain)]
    if tuple(plain[:4]) == TRACK_COLUMNS:
        own, role = "topic", "topics"
    elif "cluster" in names and "topic" not in names:
        own, role = "cluster", "topic"
    else:
        return names
    usual = (f"story{name}" if name == own else name for name in FIELD_NAMES["topics"])
    labels = next((name for name in usual if name in plain), None)
    return [role if written == labels else name for written, name in zip(plain, names, strict=True)]


def _refuse_repeats(table: OutputTable, key: Sequence[str]) -> None:
    first_row: dict[tuple[str, ...], int] = {}
    for row, names in enumerate(zip(*(table.values[name] for name in key), strict=True)):
        if first_row.setdefault(names, row) != row:
            what = " and ".join(f"{kind} {quoted(name)}" for kind, name in zip(key, names, strict=True))
            earlier = f"{table.source.unit} {table.numbers[first_row[names]]}"
            raise InputError(f"{table.where(row)}: {what} already stand on {earlier}")


def numbered(names: Sequence[str], blank: int = -1) -> tuple[list[str], np.ndarray]:
    """The distinct names in the order of their first use, and each name's position among them."""
    distinct = [name for name in dict.fromkeys(names) if name]
    number = {name: position for position, name in enumerate(distinct)} | {"": blank}
    return distinct, np.array([number[name] for name in names], np.int64)
