"""What a state holds: its settings, a log of all that the engine was given, with the answers, and a snapshot.

The snapshot only saves replaying the log, and is ignored by any other version of the code. So a state opens in
every later release.
"""

import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.messages import say
from tdtlab.news.state import snapshot
from tdtlab.news.state.database import ADD_TO_LOG, Damaged, Database, packed, unpacked
from tdtlab.news.state.migration import log_of_format_1


class Logged(NamedTuple):
    """A story with its answer, the background, or an edit of the topics."""

    kind: str
    content: Any
    answer: Any


class Answered(NamedTuple):
    number: int
    answer: bytes


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path it only remembers answers, for as long as a pipe is open."""
        self.path, self._db = path, Database(path)
        self.keeps_columns = False
        """Whether the stories' other columns are logged too, for a method that may read them."""
        self.transaction, self.close = self._db.transaction, self._db.close
        try:
            if self._db.format == 1:
                self._db.rebuild(log_of_format_1(self._db))
            self._stories = self._db.one("SELECT max(number) + 1 FROM log") or 0
            since = self._db.one("SELECT since FROM unfinished")
            self.finished = self._stories if since is None else since
            """How many stories came in runs that reached their end."""
        except BaseException:
            self.close()
            raise

    def settings(self) -> dict[str, Any] | None:
        stored = self._db.one("SELECT value FROM settings")
        with self._db.explained():
            return stored and orjson.loads(stored)

    def start(self, settings: dict[str, Any]) -> None:
        self._db.execute("INSERT INTO settings VALUES (?)", orjson.dumps(settings))

    def forget_if_unused(self) -> None:
        if not self._stories:
            with self.transaction():
                self._db.execute("DELETE FROM settings")
                self._db.execute("DELETE FROM log")

    @property
    def position(self) -> int:
        return self._db.one("SELECT max(position) FROM log") or 0

    def log_change(self, kind: str, content: Any) -> None:
        self._db.execute("INSERT INTO log (kind, content) VALUES (?, ?)", kind, packed(content))

    def content_of(self, story: Story) -> list[Any]:
        """A story as the log has it."""
        fields = [story.id, story.text, story.title, story.time, story.source]
        return [*fields, story.extra] if self.keeps_columns else fields

    def log_story(
        self, story: Story, digest: bytes, answer: bytes, cluster: int | None = None, copy: bool = False
    ) -> None:
        content = packed(self.content_of(story)) if self.path else None
        day = story.time and story.time.timestamp() / SECONDS_PER_DAY
        if self._stories == self.finished:
            self._db.execute("INSERT INTO unfinished VALUES (?)", self.finished)
        about = self._stories, story.id, digest, cluster, copy, day
        self._db.execute(ADD_TO_LOG, None, "story", *about, zlib.crc32(answer), answer, content)
        self._stories += 1

    def finish(self) -> None:
        if self._stories > self.finished:
            self._db.execute("DELETE FROM unfinished")

    def log_after(self, position: int) -> Iterator[Logged]:
        with self._db.explained():
            for _, kind, content, *answer in self._db.log_rows("kind, content, answer, checksum", position):
                if kind == "story":
                    yield Logged(kind, stored_story(unpacked(content)), self._verified(*answer))
                else:
                    yield Logged(kind, unpacked(content), None)

    def answer(self, id: str, digest: bytes) -> Answered | None:
        """What a story with this id and text was given."""
        found = self._db.execute("SELECT number, answer, checksum FROM log WHERE id = ? AND digest = ?", id, digest)
        return Answered(found[0][0], self._verified(*found[0][1:])) if found else None

    def _verified(self, answer: bytes, checksum: int) -> bytes:
        if zlib.crc32(answer) != checksum:
            raise Damaged(self.path, "an answer does not match its checksum")
        return answer

    def has_id(self, id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM log WHERE id = ? LIMIT 1", id))

    def numbers(self, id: str) -> dict[bytes, int]:
        """The numbers of the stories with this id, by the digests of their texts, the latest last."""
        return dict(self._db.execute("SELECT digest, number FROM log WHERE id = ? ORDER BY number", id))

    def stories(self, numbers: Iterable[int]) -> list[Story]:
        with self._db.explained():
            return [
                stored_story(unpacked(self._db.one("SELECT content FROM log WHERE number = ?", number)))
                for number in numbers
            ]

    def is_copy(self, cluster: int, sketch: Sequence[int]) -> bool:
        """Record a story's sketch, and say whether its cluster had any part of it already."""
        rows = [(cluster, part) for part in set(sketch)]
        return self._db.execute_many("INSERT OR IGNORE INTO sketches VALUES (?, ?)", rows) < len(rows)

    def cluster_totals(self, cluster: int) -> tuple[int, int, float | None, float | None]:
        """Its distinct stories, its copies, and its first and last days."""
        query = "SELECT count(*) - sum(copy), sum(copy), min(day), max(day) FROM log WHERE cluster = ?"
        return self._db.execute(query, cluster)[0]

    def save_snapshot(self, engine: Any, position: int, version: str, modules: set[str]) -> None:
        """`position` is that of the last entry which the engine was given."""
        nodes, arrays = snapshot.encode(engine, modules)
        with self.transaction():
            self._db.execute("DELETE FROM snapshot")
            checksum = 0
            for part, content in enumerate(chain([orjson.dumps(nodes)], map(_array_bytes, arrays))):
                checksum = zlib.crc32(content, checksum)
                self._db.execute("INSERT INTO snapshot VALUES (?, ?)", part, content)
            self._db.execute("INSERT INTO snapshot VALUES (-1, ?)", orjson.dumps([version, position, checksum]))

    def load_snapshot(self, version: str | None, modules: set[str]) -> tuple[Any, int] | None:
        """The engine, and the position in the log that it had reached. A damaged snapshot is thrown away."""
        with suppress(ValueError, KeyError, IndexError, TypeError, EOFError, ImportError):
            saved_by, position, expected = orjson.loads(self._db.one("SELECT content FROM snapshot WHERE part = -1"))
            if saved_by == version:
                parts = [
                    row[0] for row in self._db.execute("SELECT content FROM snapshot WHERE part >= 0 ORDER BY part")
                ]
                checksum = 0
                for content in parts:
                    checksum = zlib.crc32(content, checksum)
                if checksum == expected:
                    arrays = [np.load(io.BytesIO(each)) for each in parts[1:]]
                    return snapshot.decode(orjson.loads(parts[0]), arrays, modules), position
        if not self._db.is_sound():
            self._db.rebuild()
            say(f"{self.path} was damaged, and has been rebuilt from its log.")
        return None


def _array_bytes(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def stored_story(content: list[Any]) -> Story:
    """The story that `content_of` stands for. The fields after the title may be missing."""
    fields: dict[str, Any] = dict(zip(("id", "text", "title", "time", "source", "extra"), content, strict=False))
    fields["time"] = fields.get("time") and datetime.fromisoformat(fields["time"])
    return Story(**fields)
