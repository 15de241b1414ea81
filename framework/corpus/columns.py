"""Finding the columns that hold a story's fields."""

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tdtlab.corpus.column_names import (
    BODY_NAMES,
    CLOCK_NAMES,
    DOUBTFUL_NAMES,
    FIELD_NAMES,
    HIDDEN_FROM_METHODS,
    PARENT,
    SUMMARY_NAMES,
    folded,
    unaccented,
)
from tdtlab.corpus.nesting import flattened
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import looks_like_date
from tdtlab.errors import InputError, quoted, unknown

Fields = dict[str, list[str]]
"""The keys of each field that a record has. Where the first is blank, the next stands in."""

_ABOUT_OTHER_THINGS = {
    *("author", "user", "owner", "from", "source", "publisher", "category", "section", "place", "location"),
    *("image", "media", "thumbnail", "video", "embed", "card", "error"),
    *("reply", "quote", "quotedstatus", "retweetedstatus", PARENT),
}
"""The text inside these objects is not the story's."""
_FIELDS_WITH_STAND_INS = {"text", "time"}


class BorrowedLayout(Layout):
    """The stream's layout, applied to another file. Its column names count only where that file has them."""


class SeedLayout(BorrowedLayout):
    """The layout of a file of seeds, in which a record may be just an id, or keywords."""


def borrowed(layout: Layout, kind: type[BorrowedLayout] = BorrowedLayout) -> Layout:
    """Adapt a stream's layout to its seeds or its background, whose times are ignored."""
    return kind(columns=layout.columns | {"time": "none"}, encoding=layout.encoding)


def seed_layout(layout: Layout) -> Layout:
    return borrowed(layout, SeedLayout)


class _Key(NamedTuple):
    path: str
    holder: str
    """The path of the object that holds it, with a final dot, or nothing at the top."""
    name: str


def match_fields(record: Mapping[str, Any], layout: Layout) -> Fields:
    """Find the keys of each field of a flat record: the one that the layout names, or else those with usual names."""
    fields = _named_fields(list(record), layout)
    settled = {field for field, name in layout.columns.items() if field in fields or name == "none"}
    if not isinstance(layout, BorrowedLayout):
        settled = set(layout.columns)
    taken = {key for keys in fields.values() for key in keys}
    free = [key for path in record if path not in taken for key in _readings(path)]
    if "text" not in settled:
        fields["text"] = _text_keys(free, record, layout)
    # Other fields are looked for only beside the text, so that a post is not given the date of one that it quotes.
    text = next(iter(fields.get("text") or _by_name(free, FIELD_NAMES["title"], record, nested=True)), "")
    near = [key for key in free if text.startswith(key.holder)]
    for field, names in FIELD_NAMES.items():
        if field != "text" and field not in settled:
            keys = _by_name(near, names, record) or _by_name(near, names, record, nested=True)
            fields[field] = keys if field in _FIELDS_WITH_STAND_INS else keys[:1]
    if "time" not in settled:
        clock = _by_name(near, CLOCK_NAMES, record)[:1]
        if dates := [key for key in fields["time"] if key not in clock]:
            fields |= {"time": dates, "clock": clock}
        fields["time"] += [key for key in [f"{PARENT}.date"] if key in record]
    if "source" not in settled and not fields["source"]:
        fields["source"] = [key for key in [f"{PARENT}.name"] if key in record]
    return {field: keys for field, keys in fields.items() if keys}


class FieldSearch:
    """Decides where a record's fields are looked for: at its top if the body is there, or else in all its objects."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._body_at_top: dict[tuple[str, ...], str] = {}
        self._names = {name for names in FIELD_NAMES.values() for name in names}
        self._may_hold_field = functools.lru_cache(10_000)(self._has_known_name)

    def __call__(self, record: Mapping[str, Any]) -> tuple[Mapping[str, Any], tuple[str, ...]]:
        """Return a flat record, and those of its keys on which `match_fields` depends."""
        keys = tuple(record)
        if (body := self._body_at_top.get(keys)) is None:
            body = self._body_at_top[keys] = self._find_body(record)
        if body and type(record[body]) is not dict:
            return record, keys
        flat = flattened(record)
        return flat, keys if flat is record else (*keys, "", *filter(self._may_hold_field, flat))

    def _find_body(self, record: Mapping[str, Any]) -> str:
        """Return the key of a body that is not nested, unless a field that the user has named is."""
        fields = match_fields(record, self._layout)
        key = fields.get("text", [""])[0]
        is_body = "text" in self._layout.columns or unaccented(key) in BODY_NAMES
        all_found = all(field in fields or name == "none" for field, name in self._layout.columns.items())
        return key if is_body and all_found else ""

    def _has_known_name(self, path: str) -> bool:
        is_named = folded(path) in map(folded, self._layout.columns.values())
        return is_named or any(key.name in self._names for key in _readings(path))


def _named_fields(keys: Sequence[str], layout: Layout) -> Fields:
    """Find the columns that the layout names. A number that is no column's name is a position, from 1."""
    key_of = {folded(key): key for key in reversed(keys)}
    by_position = not (isinstance(layout, BorrowedLayout) and names_fields(keys))
    fields: Fields = {}
    for field, name in layout.columns.items():
        if name in keys or folded(name) in key_of:
            fields[field] = [name if name in keys else key_of[folded(name)]]
        elif by_position and 0 < position(name) <= len(keys):
            fields[field] = [keys[position(name) - 1]]
    return fields


def position(name: str) -> int:
    """Return the position that a column's name may stand for, or 0."""
    return int(name) if name.isascii() and name.isdigit() and len(name) < 4 else 0


def _readings(path: str) -> Iterable[_Key]:
    """A dot may be part of a name, as in R's Publication.Date, or else follow the name of any object."""
    parts = path.split(".")
    for depth in range(len(parts)):
        yield _Key(path, "".join(f"{part}." for part in parts[:depth]), unaccented("".join(parts[depth:])))
        if unaccented(parts[depth]) in _ABOUT_OTHER_THINGS and parts[depth] != "_source":  # Elasticsearch's story
            return


def _text_keys(keys: Sequence[_Key], record: Mapping[str, Any], layout: Layout) -> list[str]:
    """List the keys of a body, the outermost first, and then those of a summary."""
    bodies, summaries = BODY_NAMES, SUMMARY_NAMES
    if isinstance(layout, SeedLayout):  # where `story` is an id
        bodies, summaries = [name for name in bodies if name != "story"], [*summaries, "keywords"]
    found = [
        _by_name(keys, names, record) or _by_name(keys, names, record, nested=True) for names in (bodies, summaries)
    ]
    return found[0] + found[1]


def _by_name(keys: Sequence[_Key], names: list[str], record: Mapping[str, Any], *, nested: bool = False) -> list[str]:
    """Return the paths of the keys, at the top or else nested, that have one of some names, the preferred first."""
    found = [key for key in keys if key.name in names and bool(key.holder) == nested and _suits(key, record[key.path])]
    found.sort(key=lambda key: (key.holder.count("."), names.index(key.name)))
    return list(dict.fromkeys(key.path for key in found))


def _suits(key: _Key, value: Any) -> bool:
    """Whether a column of a doubtful name holds what its field should, as far as one value can tell."""
    if key.name == "article" and str(value).isdigit():
        return False
    if key.name not in DOUBTFUL_NAMES or value is None or (isinstance(value, str) and not value):
        return True
    if key.name in FIELD_NAMES["time"]:
        return looks_like_date(value, or_unix_time=True)
    return isinstance(value, str) and (" " in value.strip() or not value.isascii())


def names_fields(keys: Iterable[str]) -> int:
    """Count the keys that have the usual name of a field."""
    return sum(any(unaccented(key) in names for names in FIELD_NAMES.values()) for key in keys)


def has_text(fields: Collection[str], layout: Layout) -> bool:
    """Whether some fields are enough for a story, or for a seed."""
    return "text" in fields or "title" in fields or ("id" in fields and isinstance(layout, SeedLayout))


def other_keys(keys: Iterable[str], fields: Fields) -> list[str]:
    """List the columns that a method may read besides a story's fields: all that are not named like labels."""
    used = {keys[0] for field, keys in fields.items() if field != "language"}
    shown = (key for key in keys if folded(key) not in HIDDEN_FROM_METHODS and not key.startswith(f"{PARENT}."))
    return [key for key in shown if key not in used]


def expected_columns(layout: Layout) -> str:
    if isinstance(layout, SeedLayout):
        return "the columns topic and id, or topic and text, or topic and keywords"
    if "text" in layout.columns:
        return f"the column {quoted(layout.columns['text'])}"
    return (
        f"a column for the text ({', '.join(BODY_NAMES[:4])}, title...; or name it with --column text=NAME, or give "
        "its number)"
    )


def check_named_columns(seen: Sequence[str], layout: Layout, name: str) -> None:
    if isinstance(layout, BorrowedLayout):
        return
    found = _named_fields(seen, layout)
    for field, column in layout.columns.items():
        if column != "none" and field not in found:
            raise InputError(f"{name}: for the {field}, {unknown('column', column, seen)}")
