"""From records with named fields to stories."""

import ast
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

from tdtlab.corpus.columns import check_named_columns, field_keys, other_keys
from tdtlab.corpus.files import MAX_STORY_BYTES, collector_paused
from tdtlab.corpus.model import Corpus, Story, sha256
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import read_times
from tdtlab.errors import InputError, quoted
from tdtlab.messages import warn

_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm])? ?(Z|[A-Z]{3,4}|[+-]\d\d:?\d\d)?")


class Located(NamedTuple):
    """A record, and where it stands: "news.csv, line" and 7."""

    where: str
    number: int
    record: Mapping[Any, Any]

    def __str__(self) -> str:
        return f"{self.where} {self.number}" if self.number else self.where


def with_positions(name: object, unit: str, records: Iterable[tuple[int, Mapping[str, Any]]]) -> Iterator[Located]:
    """Numbered records, as the lines, rows or items of a file."""
    where = f"{name}, {unit}"
    return (Located(where, number, record) for number, record in records)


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
            found = field_keys(keys, self._layout, str(located))
            self._keys[keys] = found, other_keys(keys, found)
        (fields, others), value = self._keys[keys], record.get
        id, text = value(fields.get("id"), ""), value(fields.get("text"), "")
        title, source = value(fields.get("title"), ""), value(fields.get("source"), "")
        if not type(id) is type(text) is type(title) is type(source) is str:
            named = {"id": id, "text": text, "title": title, "source": source}
            id, text, title, source = map(_as_text, named.values(), named, repeat(located))
        if len(text) > MAX_STORY_BYTES:
            raise InputError(
                f"{located}: the story is longer than the limit of {MAX_STORY_BYTES >> 20} million characters"
            )
        time = None
        if "time" in fields:
            time = record[fields["time"]]
            time = _with_clock(time, record[fields["clock"]]) if "clock" in fields else time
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
    """Stories in time order, with equal times in the order given. `set_aside` may move a story's text to disk."""
    make = StoryMaker(layout, keep_columns=keep_columns)
    stories: list[Story] = []
    wheres: list[str] = []
    numbers = array("q")
    unnamed: dict[int, str] = {}
    for located in records:
        story = make(located)
        if not story.id:
            unnamed[len(stories)] = content_digest(story)
        stories.append(set_aside(story) if set_aside else story)
        wheres.append(located.where)
        numbers.append(located.number)
    if stories:
        check_named_columns(make.columns_seen, layout, name)
        if not make.found_text and "text" not in layout.columns:
            warn(
                f"{name} has no column of text that is known by name, so only titles are read. See --column text=NAME."
            )

    def place(row: int) -> str:
        return str(Located(wheres[row], numbers[row], {}))

    times = _times([story.time for story in stories], place, layout)
    copies: Counter[str] = Counter()
    first_row: dict[str, int] = {}
    for row, (story, time) in enumerate(zip(stories, times, strict=True)):
        id = story.id or derived_id(unnamed[row], time, copies)
        if first_row.setdefault(id, row) != row:
            raise InputError(
                f"{place(row)}: the id {quoted(id)} is also at {place(first_row[id])}. Each story needs its own"
            )
        if time is not None or not story.id:
            stories[row] = story._replace(id=id, time=time)
    if stories and times[0] is not None:
        stories.sort(key=attrgetter("time"))
    return Corpus(name, stories)


def content_digest(story: Story) -> str:
    """The same for a story however its white space was saved."""
    return sha256(" ".join(story.full_text.split()))


def derived_id(content: str, time: datetime | None, copies: Counter[str]) -> str:
    """An id from a story's content and time, with copies numbered. A letter leads, so that it is never a number."""
    id = "s" + sha256(f"{time} {content}")[:12]
    copies[id] += 1
    return id if copies[id] == 1 else f"{id}-{copies[id]}"


def day_first(layout: Layout) -> bool | None:
    return None if layout.dates is None else layout.dates == "day-first"


def is_blank(value: Any) -> bool:
    """None, white space, or one of the values that data frames have for a missing one."""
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
    """A list, or text with ; or | between topics, or a list as a data frame writes one to CSV."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) and re.fullmatch(
        r"""\[(\s*('[^']*'|"[^"]*"|\d+)\s*,)*\s*('[^']*'|"[^"]*"|\d+)?\s*\]""", value.strip()[:10_000]
    ):
        try:
            value = ast.literal_eval(value.strip())
        except (ValueError, SyntaxError):
            value = [value]
    listed = (
        value if isinstance(value, list | tuple) else re.split("[;|]", value) if isinstance(value, str) else [value]
    )
    return tuple(dict.fromkeys(filter(None, (_as_text(each, "topics", located).strip() for each in listed))))


def _with_clock(day: Any, clock: Any) -> Any:
    """A `time` column beside a date holds the time of day, or else the whole time."""
    if is_blank(day) or is_blank(clock):
        return clock if is_blank(day) else day
    if not _CLOCK.fullmatch(str(clock).strip()):
        return clock if ":" in str(clock) and ":" not in str(day) else day
    day = f"{day:%Y-%m-%d}" if isinstance(day, date) and str(day)[11:19] in {"", "00:00:00"} else str(day)
    return day if ":" in day else f"{day.strip()} {str(clock).strip()}"


def _times(values: list[Any], place: Callable[[int], str], layout: Layout) -> list[Any]:
    missing = values.count(None)
    if missing == len(values):
        return values
    if missing:
        raise InputError(
            f"{place(values.index(None))}: the story has no time ({missing:,} of {len(values):,} have none), so its "
            "place in the stream is unknown. Give it one, or ignore all times with --column time=none"
        )
    return read_times(values, place, day_first(layout))
