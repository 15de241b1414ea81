"""The line that tells a user what was read, so that a wrong guess is seen at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median
from typing import Any

from tdtlab.corpus.column_names import FIELD_NAMES, PARENT, folded
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.stories import Shape, StoryMaker
from tdtlab.corpus.times import looks_like_date
from tdtlab.errors import quoted, some
from tdtlab.messages import counted, say

_BODY_LETTERS = 40
"""A shorter text is not taken for a body."""


@dataclass
class Reading:
    """What is learned while a file, a folder or a pipe is read."""

    formats: dict[str, None] = field(default_factory=dict)
    encodings: dict[str, None] = field(default_factory=dict)
    repeats: int = 0
    empty: int = 0

    def tell_of(self, corpus: Corpus, maker: StoryMaker | None = None) -> None:
        if corpus:
            first, last = corpus.stories[0].time, corpus.stories[-1].time
            self.tell(corpus.name, len(corpus), (first, last) if first and last else None, maker)

    def tell(self, name: str, count: int, span: tuple[datetime, datetime] | None, maker: StoryMaker | None) -> None:
        parts = [f"Read {counted(count, 'story', 'stories')} from {name} ({some(self.formats)})"]
        if maker:
            parts.append(_columns_used(maker))
        parts.append(" to ".join(dict.fromkeys(time.date().isoformat() for time in span)) if span else "no times")
        parts += filter(None, self.encodings)
        if self.empty:
            parts.append(f"{self.empty:,} with no text")
        if self.repeats:
            parts.append(f"{counted(self.repeats, 'repeat')} left out")
        say("; ".join([*parts, *(unused_columns(maker) if maker else ())]) + ".")


def _columns_used(maker: StoryMaker) -> str:
    used = []
    for name in ("text", "title", "time"):
        keys = dict.fromkeys(shape.fields[name][0] for shape in maker.shapes.values() if name in shape.fields)
        if keys:
            used.append(f"{name} from {' or '.join(quoted(key, 40) for key in list(keys)[:3])}")
        elif name == "text":
            used.append("no column of text")
    return ", ".join(used)


def unused_columns(maker: StoryMaker) -> list[str]:
    """Name the columns that look like dates or like the body but were not read, unless the user chose the field."""
    found: dict[str, dict[str, None]] = {"time": {}, "text": {}}
    for shape in maker.shapes.values():
        for name, key in _look_alikes(shape):
            found[name][quoted(key, 40)] = None
    return [
        f"not used, but like {'dates' if name == 'time' else 'a body'}: {some(keys, 3)} (see --column {name}=NAME)"
        for name, keys in found.items()
        if keys and name not in maker.layout.columns
    ]


def _look_alikes(shape: Shape) -> Iterator[tuple[str, str]]:
    """Yield each field with the key of a column that could hold it."""
    used = {keys[0] for keys in shape.fields.values()}
    lengths = {key: median(_prose_length(record.get(key)) for record in shape.sample) for key in shape.sample[0]}
    longest = max((lengths[key] for key in shape.fields.get("text", ())[:1]), default=0)
    for key in shape.sample[0]:
        if key in used or key.startswith((f"{PARENT}.", *(f"{outer}." for outer in used))):
            continue
        values = [record[key] for record in shape.sample if isinstance(record.get(key), str | int | float | datetime)]
        named_so = any(word in folded(key) for word in FIELD_NAMES["time"])
        if 2 * sum(looks_like_date(value, or_unix_time=named_so) for value in values) > len(shape.sample):
            yield "time", key
        elif lengths[key] > max(2 * longest, _BODY_LETTERS):
            yield "text", key


def _prose_length(value: Any) -> int:
    """Return the length of a value that is written in words, unlike a link."""
    if isinstance(value, list):
        return sum(len(part) for part in value if isinstance(part, str) and len(part) > _BODY_LETTERS and " " in part)
    return len(value) if isinstance(value, str) and (value.count(" ") > 3 or not value.isascii()) else 0
