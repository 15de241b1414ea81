"""What a state holds: its settings, a log of all that the engine was given, with the answers, and a snapshot.

The snapshot only saves replaying the log, and is ignored by any other version of the code. So a state opens in
every later release.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import orjson

from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.messages import say
from tdtlab.news.state import snapshot
from tdtlab.news.state.database import ADD_TO_LOG, Damaged, Database, packed, unpacked
from tdtlab.news.state.migration import log_of_format_1

_LOG_CHANGE = "INSERT INTO log (kind, content) VALUES (?, ?)"

StoryLookup = Callable[[list[int]], list[Story]]
"""Finds stories of the stream by their numbers."""

_ARRAY = "numpy dtype"


class LogEntry(NamedTuple):
    """A story with its answer, the background, or an edit of the topics."""

    kind: str
    content: Any
    answer: bytes = b""


class Answered(NamedTuple):
    number: int
    answer: bytes


class Totals(NamedTuple):
    """Of a cluster or a storyline. `stories` includes the `copies`, and `first` and `last` are days."""

    stories: int
    copies: int
    first: float | None
    last: float | None


class Store(Database):
    """With no path it only remembers answers, for as long as a pipe is open."""

    keeps_columns = False
    """Whether the stories' other columns are logged too, for a method that may read them."""

    def _open(self) -> None:
        super()._open()
        if self.one("PRAGMA user_version") == 1:
            self._rebuild(log_of_format_1(self))
        self._stories = self.one("SELECT max(number) + 1 FROM log") or 0
        since = self.one("SELECT since FROM unfinished")
        self.finished = self._stories if since is None else since
        """How many stories came in runs that reached their end."""

    def settings(self) -> dict[str, Any] | None:
        stored = self.one("SELECT value FROM settings")
        with self._translating_errors():
            return orjson.loads(stored) if stored else None

    def start(self, settings: dict[str, Any], background: Iterable[Story]) -> None:
        with self.transaction():
            self.execute("INSERT INTO settings VALUES (?)", orjson.dumps(settings))
            self.execute(_LOG_CHANGE, "background", packed(list(map(self._content_of, background))))

    def forget_if_unused(self) -> None:
        """Empty a state that has no stories yet."""
        if not self._stories:
            with self.transaction():
                self.execute("DELETE FROM settings")
                self.execute("DELETE FROM log")

    @property
    def position(self) -> int:
        return self.one("SELECT max(position) FROM log") or 0

    def log_edit(self, change: dict[str, Any]) -> None:
        with self.transaction():
            self.execute(_LOG_CHANGE, "edit", packed(change))

    def _content_of(self, story: Story) -> list[Any]:
        """Return a story as the log has it."""
        fields = [story.id, story.text, story.title, story.time, story.source]
        columns = columns_as_json(story.extra) if self.keeps_columns else None
        return [*fields, columns, story.language] if columns or story.language else fields

    def log_story(
        self,
        story: Story,
        digest: bytes,
        answer: bytes,
        cluster: int | None = None,
        copy: bool = False,
        storyline: int | None = None,
    ) -> None:
        content = packed(self._content_of(story)) if self.path else None
        day = story.time.timestamp() / SECONDS_PER_DAY if story.time else None
        if self._stories == self.finished:
            self.execute("INSERT INTO unfinished VALUES (?)", self.finished)
        self.execute(
            ADD_TO_LOG,
            None,
            "story",
            self._stories,
            story.id,
            digest,
            cluster,
            copy,
            day,
            zlib.crc32(answer),
            answer,
            content,
            storyline,
        )
        self._stories += 1

    def finish(self) -> None:
        """Mark the run as having reached its end."""
        if self._stories > self.finished:
            self.execute("DELETE FROM unfinished")

    def log_after(self, position: int) -> Iterator[LogEntry]:
        with self._translating_errors():
            for _, kind, content, answer, checksum in self.log_rows("kind, content, answer, checksum", position):
                if kind == "story":
                    yield LogEntry(kind, stored_story(unpacked(content)), self._verified(answer, checksum))
                else:
                    yield LogEntry(kind, unpacked(content))

    def answer(self, id: str, digest: bytes) -> Answered | None:
        """Return the answer that a story with this id and text was given, if any."""
        query = "SELECT number, answer, checksum FROM log WHERE id = ? AND digest = ?"
        for number, answer, checksum in self.execute(query, id, digest):
            return Answered(number, self._verified(answer, checksum))
        return None

    def _verified(self, answer: bytes, checksum: int) -> bytes:
        if zlib.crc32(answer) != checksum:
            raise Damaged(self.path, "an answer does not match its checksum")
        return answer

    def has_id(self, id: str) -> bool:
        return bool(self.execute("SELECT 1 FROM log WHERE id = ? LIMIT 1", id))

    def numbers(self, id: str) -> dict[bytes, int]:
        """Return the numbers of the stories with this id, by the digests of their texts, the latest last."""
        return dict(self.execute("SELECT digest, number FROM log WHERE id = ? ORDER BY number", id))

    def stories(self, numbers: Iterable[int]) -> list[Story]:
        with self._translating_errors():
            return [
                stored_story(unpacked(self.one("SELECT content FROM log WHERE number = ?", number)))
                for number in numbers
            ]

    def is_copy(self, cluster: int, sketch: Sequence[int]) -> bool:
        """Record a story's sketch, and say whether its cluster had any part of it already."""
        rows = [(cluster, part) for part in set(sketch)]
        return self._connection.executemany("INSERT OR IGNORE INTO sketches VALUES (?, ?)", rows).rowcount < len(rows)

    def cluster_totals(self, clusters: Iterable[int]) -> dict[int, Totals]:
        query = "SELECT count(*), sum(copy), min(day), max(day) FROM log WHERE cluster = ?"
        return {cluster: Totals(*self.execute(query, cluster)[0]) for cluster in clusters}

    def storyline_clusters(self, storylines: Iterable[int]) -> dict[int, list[int]]:
        """Return each storyline's clusters, the earliest first."""
        query = "SELECT DISTINCT cluster FROM log WHERE storyline = ? ORDER BY cluster"
        return {storyline: [cluster for (cluster,) in self.execute(query, storyline)] for storyline in storylines}

    def save_snapshot(self, engine: Any, position: int, version: str, modules: set[str]) -> None:
        """Replace the snapshot. `position` is that of the last entry which the engine was given."""
        parts, checksums = snapshot.encode(engine, modules), []
        with self.transaction():
            self.execute("DELETE FROM snapshot")
            for number, part in enumerate(parts):
                self.execute("INSERT INTO snapshot VALUES (?, ?)", number, part)
                checksums.append(zlib.crc32(part))
            self.execute("INSERT INTO snapshot VALUES (-1, ?)", orjson.dumps([version, position, checksums]))

    def load_snapshot(self, version: str | None, modules: set[str]) -> tuple[Any, int] | None:
        """Return the engine, and the position in the log that it had reached. A damaged snapshot is thrown away."""
        with suppress(ValueError, KeyError, IndexError, TypeError, EOFError, ImportError):
            saved_by, position, checksums = orjson.loads(self.one("SELECT content FROM snapshot WHERE part = -1"))
            if saved_by == version:
                parts = [part for (part,) in self.execute("SELECT content FROM snapshot WHERE part >= 0 ORDER BY part")]
                if list(map(zlib.crc32, parts)) == checksums:
                    return snapshot.decode(parts, modules), position
        if not self._is_intact():
            self._rebuild()
            say(f"{self.path} was damaged, and has been rebuilt from its log.")
        return None


def stored_story(content: list[Any]) -> Story:
    """Rebuild a story from its form in the log. The fields after the title may be missing."""
    fields: dict[str, Any] = dict(
        zip(("id", "text", "title", "time", "source", "extra", "language"), content, strict=False)
    )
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
