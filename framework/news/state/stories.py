"""A story as a state holds it, and what it is known by."""

import hashlib
import zlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np

from tdtlab.corpus.links import link_of
from tdtlab.corpus.model import SECONDS_PER_DAY, Story

_FIELDS = ("id", "text", "title", "time", "source", "extra", "language")
_ARRAY = "numpy dtype"


def text_digest(story: Story) -> bytes:
    """Hash a story's words, whatever the white space. With the id, this tells whether the story has been seen."""
    return hashlib.blake2b(" ".join(story.full_text.split()).encode("utf-8", "replace"), digest_size=8).digest()


def mark_of(id: str, digest: bytes) -> int:
    """What is left of a forgotten story, by which it is known if it comes again."""
    return zlib.crc32(id.encode()) << 32 | int.from_bytes(digest[:4])


def day_of(story: Story) -> float | None:
    return story.time.timestamp() / SECONDS_PER_DAY if story.time else None


def content_of(story: Story, *, with_columns: bool) -> list[Any]:
    """A story's form in the log: the `_FIELDS`, and then its link."""
    columns = columns_as_json(story.extra) if with_columns else None
    return [story.id, story.text, story.title, story.time, story.source, columns, story.language, link_of(story)]


def linked_story(content: list[Any]) -> Story:
    """Rebuild a story for people to read: with its link, and with no other columns."""
    link = "".join(content[len(_FIELDS) :])
    return stored_story(content)._replace(extra={"url": link} if link else None)


def stored_story(content: list[Any]) -> Story:
    """Rebuild a story from its form in the log. The fields after the title may be missing."""
    fields: dict[str, Any] = dict(zip(_FIELDS, content, strict=False))
    fields["time"] = datetime.fromisoformat(fields["time"]) if fields.get("time") else None
    fields["extra"] = columns_from_json(fields.get("extra"))
    return Story(**fields)


def columns_as_json(columns: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """A story's other columns, with each array marked by its type, so that it comes back as it was."""
    return {
        name: {_ARRAY: value.dtype.str, "items": value} if isinstance(value, np.ndarray) else value
        for name, value in (columns or {}).items()
    } or None


def columns_from_json(columns: dict[str, Any] | None) -> dict[str, Any] | None:
    return columns and {
        name: np.array(value["items"], value[_ARRAY]) if isinstance(value, dict) and _ARRAY in value else value
        for name, value in columns.items()
    }
