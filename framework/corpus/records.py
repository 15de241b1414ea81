"""From rows with named fields to a corpus."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tdtlab.corpus.model import Corpus, Story, sha256
from tdtlab.corpus.times import read_times
from tdtlab.errors import InputError, quoted, some

FIELD_NAMES = {
    "id": ("id", "docno", "docid", "storyid", "articleid", "uid", "guid"),
    "text": ("text", "body", "content", "article", "fulltext", "bodytext"),
    "title": ("title", "headline"),
    "time": ("time", "datetime", "timestamp", "date", "published", "publishedat", "pubdate", "createdat"),
    "source": ("source", "outlet", "publisher"),
    "topics": ("topics", "topic", "labels", "label", "events", "event", "cluster"),
}
"""The names that each field goes by, the preferred one first. Case, spaces and punctuation are ignored."""


def plain_name(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def corpus_from_records(name: str, records: Sequence[Mapping[str, Any]], place: Callable[[int], str]) -> Corpus:
    """Stories in time order, with equal times in the order given. `place` says where a record is."""
    if not records:
        raise InputError(f"{name} holds no stories")
    columns = _columns(records, place)
    texts, titles, sources, ids = (
        [_text(value, field, row, place) for row, value in enumerate(columns[field])]
        for field in ("text", "title", "source", "id")
    )
    topics = [_topics(value, row, place) for row, value in enumerate(columns["topics"])]
    times = _times(columns["time"], place)
    ids = _complete_ids([each.strip() for each in ids], zip(times, titles, texts, strict=True), place)
    stories = list(map(Story, ids, texts, titles, times, sources, topics))
    if times[0] is not None:
        stories.sort(key=lambda story: story.time)  # type: ignore[arg-type, return-value]
    return Corpus(name, stories)


def _columns(records: Sequence[Mapping[str, Any]], place: Callable[[int], str]) -> dict[str, list[Any]]:
    """Each field's values. Records may differ in their keys, as when two exports are joined."""
    layouts: dict[tuple[str, ...], dict[str, str]] = {}
    columns: dict[str, list[Any]] = {field: [None] * len(records) for field in FIELD_NAMES}
    for row, record in enumerate(records):
        keys = tuple(record)
        if keys not in layouts:
            layouts[keys] = _layout(keys, place(row))
        for field, key in layouts[keys].items():
            columns[field][row] = record[key]
    return columns


def _layout(keys: Sequence[str], where: str) -> dict[str, str]:
    key_of = {plain_name(key): key for key in reversed(keys)}
    layout = {
        field: found[0]
        for field, names in FIELD_NAMES.items()
        if (found := [key_of[name] for name in names if name in key_of])
    }
    if "text" not in layout and "title" not in layout:
        raise InputError(
            f"{where}: no field holds the story's text. Found {some(map(quoted, keys), 12) or 'no fields'}; "
            f"expected one of {', '.join(FIELD_NAMES['text'] + FIELD_NAMES['title'])}"
        )
    return layout


def _text(value: Any, field: str, row: int, place: Callable[[int], str]) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    raise InputError(f"{place(row)}: {field} is {quoted(value)}, but should be text")


def _topics(value: Any, row: int, place: Callable[[int], str]) -> tuple[str, ...]:
    if value is None:
        return ()
    names = (
        _text(each, "a topic", row, place).strip() for each in (value if isinstance(value, list | tuple) else [value])
    )
    return tuple(dict.fromkeys(filter(None, names)))


def _times(values: list[Any], place: Callable[[int], str]) -> Sequence[Any]:
    missing = [row for row, value in enumerate(values) if value is None or value == ""]
    if len(missing) == len(values):
        return [None] * len(values)
    if missing:
        raise InputError(
            f"{place(missing[0])}: the story has no time ({len(missing):,} of {len(values):,} have none), so its "
            "place in the stream is unknown. Give every story a time, or none of them"
        )
    return read_times(values, place)


def _complete_ids(ids: list[str], contents: Iterable[tuple[Any, str, str]], place: Callable[[int], str]) -> list[str]:
    """A story without an id gets one from its content. Copies of it are numbered."""
    copies: Counter[str] = Counter()
    first_row: dict[str, int] = {}
    for row, (time, title, text) in enumerate(contents):
        if not ids[row]:
            derived = sha256(f"{time}\n{title}\n{text}")[:12]
            copies[derived] += 1
            ids[row] = derived if copies[derived] == 1 else f"{derived}-{copies[derived]}"
        if first_row.setdefault(ids[row], row) != row:
            raise InputError(f"{place(row)}: the id {quoted(ids[row])} is also at {place(first_row[ids[row]])}")
    return ids
