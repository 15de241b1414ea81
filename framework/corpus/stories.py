"""Making a story of a record."""

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from tdtlab.corpus import markup
from tdtlab.corpus.columns import (
    Fields,
    FieldSearch,
    check_named_columns,
    expected_columns,
    has_text,
    match_fields,
    other_keys,
)
from tdtlab.corpus.files import MAX_STORY_BYTES
from tdtlab.corpus.model import Story, sha256
from tdtlab.corpus.nesting import unwrapped, without
from tdtlab.corpus.records import Located, is_blank
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import with_clock
from tdtlab.errors import InputError, quoted, some

TOPIC_SEPARATOR = re.compile("[;|]")
_PYTHON_LIST = re.compile(r"""\[(\s*('[^']*'|"[^"]*"|\d+)\s*,)*\s*('[^']*'|"[^"]*"|\d+)?\s*\]""")
_CUT_SHORT = re.compile(r"\s?\[\+\d+ chars\]$")
"""How NewsAPI ends a body of which it gives only the start."""
_SAMPLE_RECORDS = 20
_UNLABELLED = Story("")[6:-3]
"""The fields between `topics` and `language`. Giving all fields by position halves the time that a story takes."""


class Shape(NamedTuple):
    """How the records that have a certain set of keys are read."""

    fields: Fields
    first_keys: tuple[Any, ...]
    """The preferred key of the id, text, title, source, time, topics and language, or None."""
    others: list[str]
    """The keys that a method may read besides."""
    sample: list[Mapping[str, Any]]
    """The first few records, flattened."""


class StoryMaker:
    """Makes a story of each record, with its time still as it was written and perhaps with no id.

    With `allow_empty`, a record that lacks the column of text is an empty story, if it has an id or a time.
    """

    def __init__(self, layout: Layout, *, keep_columns: bool = False, allow_empty: bool = False) -> None:
        self.layout, self._keep_columns, self._allow_empty = layout, keep_columns, allow_empty
        self._search = FieldSearch(layout)
        self.shapes: dict[tuple[str, ...], Shape] = {}
        """Records may differ in their keys, as when two exports are joined."""

    @property
    def columns_seen(self) -> list[str]:
        return list(dict.fromkeys(key for shape in self.shapes.values() for key in shape.sample[0]))

    def __call__(self, located: Located) -> Story:
        record = located.record
        flat, keys = self._search(record)
        fields, first_keys, others, sample = self.shapes.get(keys) or self._new_shape(keys, flat, located)
        if len(sample) < _SAMPLE_RECORDS:
            sample.append(flat)
        id_key, text_key, title_key, source_key, time_key, topics_key, language_key = first_keys
        value = flat.get
        id, text, title, source = value(id_key, ""), value(text_key, ""), value(title_key, ""), value(source_key, "")
        if not type(id) is type(text) is type(title) is type(source) is str:
            id, text = _as_text(id, "id", located), _as_text(text, "text", located)
            title, source = _as_text(title, "title", located), _as_text(source, "source", located)
        if text_key and (not text or text.endswith("chars]")):
            text = _best_text(flat, fields["text"], located)
        if len(text) > MAX_STORY_BYTES:
            raise InputError(
                f"{located}: the story is longer than the limit of {MAX_STORY_BYTES >> 20} million characters"
            )
        if "<" in text and markup.is_html(text):
            text = markup.html_as_text(text, located)
        time = value(time_key)
        if time_key and ("clock" in fields or type(time) is not str or not time.strip()):
            time = _time(flat, fields)
        topics = topics_of(flat[topics_key], located) if topics_key else ()
        language = tag if language_key and type(tag := flat[language_key]) is str else ""
        if text_key and flat is not record:
            record = without(record, text_key)
        extra = {key: record[key] for key in others} if others else None
        as_given = None
        if self._keep_columns:
            as_given = dict(record)
            as_given.pop(id_key, None)
            as_given.pop(text_key, None)
        return Story._make((id.strip(), text, title, time, source, topics, *_UNLABELLED, language, extra, as_given))

    def _new_shape(self, keys: tuple[str, ...], flat: Mapping[str, Any], located: Located) -> Shape:
        fields = match_fields(flat, self.layout)
        if not has_text(fields, self.layout) and not (self._allow_empty and {"id", "time"} & fields.keys()):
            raise self._no_text(str(located), list(flat))
        first_keys = (
            fields.get(field, [None])[0] for field in ("id", "text", "title", "source", "time", "topics", "language")
        )
        shape = Shape(fields, tuple(first_keys), other_keys(located.record, fields), [])
        return self.shapes.setdefault(keys, shape)

    def check_columns(self, where: str) -> None:
        """Refuse the records so far if none had a column of text, or one that the layout names."""
        seen = self.columns_seen
        if not any(has_text(shape.fields, self.layout) for shape in self.shapes.values()):
            raise self._no_text(where, seen)
        check_named_columns(seen, self.layout, where)

    def _no_text(self, where: str, keys: list[str]) -> InputError:
        found = some(map(quoted, keys), 20) or "no fields"
        return InputError(f"{where}: expected {expected_columns(self.layout)}. Found {found}")


def _best_text(record: Mapping[str, Any], keys: list[str], located: Located) -> str:
    """Choose a text where the preferred one is empty or cut short: the next whole one, unless that is shorter."""
    best = ""
    for key in keys:
        text, was_cut = _CUT_SHORT.subn("", _as_text(record[key], "text", located))
        best = max(best, text, key=len)
        if text and not was_cut:
            break
    return best


def _time(record: Mapping[str, Any], fields: Fields) -> Any:
    clock = record[fields["clock"][0]] if "clock" in fields else None
    for key in fields["time"]:
        if not is_blank(time := unwrapped(record[key], "time")):
            return time if clock is None or is_blank(clock) else with_clock(time, clock)
    return None if is_blank(clock) else clock


def content_digest(story: Story) -> str:
    """Hash a story's title and text, ignoring how its white space was saved."""
    return sha256(" ".join(story.full_text.split()))


def derived_id(content: str, time: datetime | None, copies: Counter[str]) -> str:
    """Derive an id from a story's content and time, numbering copies. It starts with a letter, so is no number."""
    id = "s" + sha256(f"{time} {content}")[:12]
    copies[id] += 1
    return id if copies[id] == 1 else f"{id}-{copies[id]}"


def _as_text(value: Any, field: str, located: Located) -> str:
    value = unwrapped(value, field)
    if isinstance(value, str):
        return str(value)
    if is_blank(value):
        return ""
    if isinstance(value, float) and field == "id" and abs(value) >= 2**53:
        raise InputError(f"{located}: the id {value} is a number too long to keep its digits. Save ids as text")
    if isinstance(value, int | float | date):
        return str(value).removesuffix(".0")
    value = value.tolist() if hasattr(value, "tolist") else value
    if field in {"text", "title"} and isinstance(value, list):
        parts = [part.get("text", part.get("value")) if isinstance(part, Mapping) else part for part in value]
        if all(isinstance(part, str) for part in parts):
            # Texts among objects are the plain and the styled runs of a paragraph, as Telegram writes them.
            return ("" if len(set(map(type, value))) > 1 else "\n").join(parts)
    raise InputError(f"{located}: the {field} is {quoted(value)}, but should be text. See --column {field}=NAME")


def topics_of(value: Any, located: Located) -> tuple[str, ...]:
    """Read a cell of topics: a list, text with ; or | between them, or a list as a data frame writes one to CSV."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) and _PYTHON_LIST.fullmatch(value.strip()[:10_000]):
        with contextlib.suppress(ValueError, SyntaxError):
            value = ast.literal_eval(value.strip())
    elif isinstance(value, str):
        value = TOPIC_SEPARATOR.split(value)
    listed = value if isinstance(value, list | tuple) else [value]
    topics = [topic.get("name", topic.get("val", topic)) if isinstance(topic, dict) else topic for topic in listed]
    return tuple(dict.fromkeys(filter(None, (_as_text(topic, "topics", located).strip() for topic in topics))))
