"""Records, which are a file's rows or rows in memory, and the stories that are made of them."""

import ast
import contextlib
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from operator import attrgetter
from typing import Any, NamedTuple

from tdtlab.corpus.columns import FIELD_NAMES, check_named_columns, field_keys, other_keys
from tdtlab.corpus.files import MAX_STORY_BYTES, collector_paused
from tdtlab.corpus.model import Corpus, Story, sha256
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import read_times, with_clock
from tdtlab.errors import InputError, Report, quoted, refuse
from tdtlab.messages import warn

TOPIC_SEPARATOR = re.compile("[;|]")
_PYTHON_LIST = re.compile(r"""\[(\s*('[^']*'|"[^"]*"|\d+)\s*,)*\s*('[^']*'|"[^"]*"|\d+)?\s*\]""")


class Located(NamedTuple):
    """A record with its location for messages, such as "news.csv, line" and 7."""

    where: str
    number: int
    record: Mapping[Any, Any]

    def __str__(self) -> str:
        return f"{self.where} {self.number}" if self.number else self.where


def with_positions(name: object, unit: str, records: Iterable[tuple[int, Mapping[str, Any]]]) -> Iterator[Located]:
    """Locate numbered records as the lines, rows or items of a file."""
    where = f"{name}, {unit}"
    return (Located(where, number, record) for number, record in records)


def given_records(rows: Any, name: str, report: Report = refuse) -> Iterator[Located]:
    """Yield the records of a pandas or Polars frame, or of a list of dicts, named tuples, stories or texts."""
    if hasattr(rows, "to_dicts"):
        rows = rows.to_dicts()
    elif hasattr(rows, "to_dict") and hasattr(rows, "columns"):
        rows = (rows.reset_index() if any(rows.index.names) else rows).to_dict("records")
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"{name} is {quoted(rows)}, but should be a path, a data frame, or a list of dicts")
    for number, row in enumerate(rows, 1):
        if (record := _as_record(row)) is None:
            report(InputError(f"{name}, item {number}: found {quoted(row)}, but expected a dict or a named tuple"))
        else:
            yield Located(f"{name}, item", number, {str(key): _storable(value) for key, value in record.items()})


def _as_record(row: Any) -> Mapping[Any, Any] | None:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, Story):
        fields = {key: getattr(row, key) for key in FIELD_NAMES if getattr(row, key) or key == "text"}
        return fields | {key: value for key, value in (row.extra or {}).items() if key not in fields}
    if isinstance(row, str):
        return {"text": row}
    return row._asdict() if hasattr(row, "_asdict") else None


def _storable(value: Any) -> Any:
    """Replace lone surrogates, as from a cut emoji, with question marks, since they cannot be stored."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "replace").decode()
    if type(value) is list:
        return [_storable(part) if isinstance(part, str) else part for part in value]
    return value


class StoryMaker:
    """Makes a story of each record, with its time still as it was written and perhaps with no id."""

    def __init__(self, layout: Layout, *, keep_columns: bool = False) -> None:
        self._layout, self._keep_columns = layout, keep_columns
        self._keys: dict[tuple[str, ...], tuple[dict[str, str], list[str]]] = {}
        """For each set of keys: the key of each field, and the keys that a method may read besides."""

    @property
    def columns_seen(self) -> list[str]:
        return list(dict.fromkeys(key for keys in self._keys for key in keys))

    @property
    def found_text(self) -> bool:
        return any("text" in fields for fields, _ in self._keys.values())

    def __call__(self, located: Located) -> Story:
        record, keys = located.record, tuple(located.record)
        if keys not in self._keys:  # records may differ in their keys, as when two exports are joined
            fields = field_keys(keys, self._layout, str(located))
            self._keys[keys] = fields, other_keys(keys, fields)
        fields, others = self._keys[keys]
        value: Callable[..., Any] = record.get
        id, text = value(fields.get("id"), ""), value(fields.get("text"), "")
        title, source = value(fields.get("title"), ""), value(fields.get("source"), "")
        if not type(id) is type(text) is type(title) is type(source) is str:
            named = {"id": id, "text": text, "title": title, "source": source}
            id, text, title, source = (_as_text(cell, field, located) for field, cell in named.items())
        if len(text) > MAX_STORY_BYTES:
            raise InputError(
                f"{located}: the story is longer than the limit of {MAX_STORY_BYTES >> 20} million characters"
            )
        time = None
        if "time" in fields:
            time = record[fields["time"]]
            if "clock" in fields and not is_blank(clock := record[fields["clock"]]):
                time = clock if is_blank(time) else with_clock(time, clock)
            time = None if is_blank(time) else time
        topics = topics_of(record[fields["topics"]], located) if "topics" in fields else ()
        extra = {key: record[key] for key in others} if others else None
        as_given = None
        if self._keep_columns:
            as_given = dict(record)
            as_given.pop(fields.get("id"), None)
            as_given.pop(fields.get("text"), None)
        return Story(id.strip(), text, title, time, source, topics, extra=extra, as_given=as_given)


@collector_paused()
def corpus_from_records(
    name: str,
    records: Iterable[Located],
    layout: Layout,
    *,
    keep_columns: bool = False,
    set_aside: Callable[[Story], Story] | None = None,
) -> Corpus:
    """Make a corpus in time order, with equal times as given. `set_aside` may move a story's text to disk."""
    make_story = StoryMaker(layout, keep_columns=keep_columns)
    stories: list[Story] = []
    wheres: list[str] = []  # with `numbers`, the location of each story, in little memory
    numbers = array("q")
    digests_without_id: dict[int, str] = {}
    for located in records:
        story = make_story(located)
        if not story.id:
            digests_without_id[len(stories)] = content_digest(story)
        stories.append(set_aside(story) if set_aside else story)
        wheres.append(located.where)
        numbers.append(located.number)
    if stories:
        check_named_columns(make_story.columns_seen, layout, name)
        if not make_story.found_text and "text" not in layout.columns:
            warn(
                f"{name} has no column of text that is known by name, so only titles are read. See --column text=NAME."
            )

    def where(row: int) -> str:
        return str(Located(wheres[row], numbers[row], {}))

    times = _times([story.time for story in stories], where, layout)
    copies: Counter[str] = Counter()
    first_row: dict[str, int] = {}
    for row, (story, time) in enumerate(zip(stories, times, strict=True)):
        id = story.id or derived_id(digests_without_id[row], time, copies)
        if first_row.setdefault(id, row) != row:
            raise InputError(
                f"{where(row)}: the id {quoted(id)} is also at {where(first_row[id])}. Each story needs its own"
            )
        if time is not None or not story.id:
            stories[row] = story._replace(id=id, time=time)
    if stories and times[0] is not None:
        stories.sort(key=attrgetter("time"))
    return Corpus(name, stories)


def content_digest(story: Story) -> str:
    """Hash a story's title and text, ignoring how its white space was saved."""
    return sha256(" ".join(story.full_text.split()))


def derived_id(content: str, time: datetime | None, copies: Counter[str]) -> str:
    """Derive an id from a story's content and time, numbering copies. It starts with a letter, so is no number."""
    id = "s" + sha256(f"{time} {content}")[:12]
    copies[id] += 1
    return id if copies[id] == 1 else f"{id}-{copies[id]}"


def day_first(layout: Layout) -> bool | None:
    return None if layout.dates is None else layout.dates == "day-first"


def is_blank(value: Any) -> bool:
    """Whether a value is None, white space, or a data frame's mark for a missing value."""
    if isinstance(value, str):
        return not value or value.isspace()
    return (
        value is None or type(value).__name__ in {"NAType", "NaTType"} or (isinstance(value, float) and value != value)
    )


def _as_text(value: Any, field: str, located: Located) -> str:
    if isinstance(value, str):
        return str(value)
    if is_blank(value):
        return ""
    if isinstance(value, float) and field == "id" and abs(value) >= 2**53:
        raise InputError(f"{located}: the id {value} is a number too long to keep its digits. Save ids as text")
    if isinstance(value, int | float | date):
        return str(value).removesuffix(".0")
    if field == "source" and isinstance(value, Mapping) and "name" in value:
        return _as_text(value["name"], field, located)
    if field == "text" and isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    raise InputError(f"{located}: the {field} is {quoted(value)}, but should be text. See --column {field}=NAME")


def topics_of(value: Any, located: Located) -> tuple[str, ...]:
    """Read a cell of topics: a list, text with ; or | between them, or a list as a data frame writes one to CSV."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) and _PYTHON_LIST.fullmatch(value.strip()[:10_000]):
        with contextlib.suppress(ValueError, SyntaxError):
            value = ast.literal_eval(value.strip())
    elif isinstance(value, str):
        value = TOPIC_SEPARATOR.split(value)
    topics = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(filter(None, (_as_text(topic, "topics", located).strip() for topic in topics))))


def _times(values: list[Any], where: Callable[[int], str], layout: Layout) -> list[Any]:
    missing = values.count(None)
    if missing == len(values):
        return values
    if missing:
        raise InputError(
            f"{where(values.index(None))}: the story has no time ({missing:,} of {len(values):,} have none), so its "
            "place in the stream is unknown. Give it one, or ignore all times with --column time=none"
        )
    return read_times(values, where, day_first(layout))
