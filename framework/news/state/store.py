"""What a state holds: its settings, a log of all that the engine was given, with the answers, and a snapshot.

The snapshot only saves replaying the log, and is ignored by any other version of the code. So a state opens in
every later release.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import batched, chain, starmap
from typing import Any, NamedTuple

import numpy as np
import orjson

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.corpus.model import Story
from tdtlab.messages import say
from tdtlab.news.state import snapshot
from tdtlab.news.state.database import ADD_TO_LOG, Damaged, Database, packed, unpacked
from tdtlab.news.state.migration import log_of_format_1
from tdtlab.news.state.stories import content_of, day_of, linked_story, mark_of, stored_story, text_digest
from tdtlab.threads import side_by_side

_LOG_CHANGE = "INSERT INTO log (kind, content) VALUES (?, ?)"

StoryLookup = Callable[[list[int]], list[Story]]
"""Finds stories of the stream by their numbers."""

_PACKED_AT_ONCE, _ASKED_AT_ONCE = 256, 512


class LogEntry(NamedTuple):
    """A story with its answer, the background, or an edit."""

    kind: str
    content: Any
    answer: bytes = b""


class Answered(NamedTuple):
    number: int
    answer: bytes


class Outline(NamedTuple):
    """A value for each story. One that is missing is NaN among the days, and -1 among the numbers."""

    days: Floats
    clusters: Ints
    storylines: Ints
    copies: Bools


class Grouped(NamedTuple):
    """What a detector made of a story."""

    cluster: int | None = None
    copy: bool = False
    storyline: int | None = None


class Store(Database):
    """With no path it only remembers answers, for as long as a pipe is open."""

    keeps_columns = False
    """Whether the stories' other columns are logged too, for a method that may read them."""
    keeps_text = False
    """Whether a temporary file has the stories too."""

    def _open(self) -> None:
        super()._open()
        if self.one("PRAGMA user_version") == 1 and self._reading:
            self.execute("ROLLBACK")
            Store(self.path).close()
            self.execute("BEGIN")
        elif self.one("PRAGMA user_version") == 1:
            self.rebuild(log_of_format_1(self))
        self.size: int = self.one("SELECT max(number) + 1 FROM log") or 0
        """How many stories it holds."""
        since = self.one("SELECT since FROM unfinished")
        self.finished = self.size if since is None else since
        """How many stories came in runs that reached their end."""
        self.forgotten: int = sum(self.entries("forgotten"))
        """How many earlier stories it has been told to forget."""

    def settings(self) -> dict[str, Any] | None:
        stored = self.one("SELECT value FROM settings")
        with self._translating_errors():
            return orjson.loads(stored) if stored else None

    def start(self, settings: dict[str, Any], background: Iterable[Story]) -> None:
        with self.transaction():
            self.execute("INSERT INTO settings VALUES (?)", orjson.dumps(settings))
            self.execute(
                _LOG_CHANGE,
                "background",
                packed([content_of(story, with_columns=self.keeps_columns) for story in background]),
            )

    def forget_if_unused(self) -> None:
        """Empty a state that has no stories yet."""
        if not self.size:
            with self.transaction():
                self.execute("DELETE FROM settings")
                self.execute("DELETE FROM log")

    @property
    def position(self) -> int:
        return self.one("SELECT max(position) FROM log") or 0

    def log_edit(self, change: dict[str, Any]) -> None:
        with self.transaction():
            self.execute(_LOG_CHANGE, "edit", packed(change))

    def entries(self, kind: str) -> list[Any]:
        """Return the contents of the log's entries of a kind other than stories."""
        query = "SELECT content FROM log WHERE kind = ? AND number IS NULL ORDER BY position"
        with self._translating_errors():
            return [unpacked(content) for (content,) in self.execute(query, kind)]

    def log_stories(
        self,
        stories: Sequence[Story],
        answers: Sequence[bytes],
        groups: Sequence[Grouped] | None = None,
    ) -> None:
        """A story's digest is needed only if its id comes with other text, and is left until then if it can be."""
        contents = self._packed(stories) if self.path or self.keeps_text else [None] * len(stories)

        def rows() -> Iterator[tuple[Any, ...]]:
            for row, (story, content, answer) in enumerate(zip(stories, contents, answers, strict=True)):
                cluster, copy, storyline = groups[row] if groups else Grouped()
                identity = "story", self.size + row, story.id, None if content else text_digest(story)
                yield None, *identity, cluster, copy, day_of(story), zlib.crc32(answer), answer, content, storyline

        with self.transaction():
            if self.size == self.finished:
                self.execute("INSERT INTO unfinished VALUES (?)", self.finished)
            self._connection.executemany(ADD_TO_LOG, rows())
        self.size += len(stories)

    def _packed(self, stories: Sequence[Story]) -> Iterable[bytes | None]:
        """Other threads pack the later stories while the first are being written."""

        def pack(some: Sequence[Story]) -> list[bytes]:
            return [packed(content_of(story, with_columns=self.keeps_columns)) for story in some]

        return chain.from_iterable(side_by_side(pack, list(batched(stories, _PACKED_AT_ONCE, strict=False))))

    def finish(self) -> None:
        """Mark the run as having reached its end."""
        if self.size > self.finished:
            self.execute("DELETE FROM unfinished")

    def log_after(self, position: int) -> Iterator[LogEntry]:
        with self._translating_errors():
            for _, kind, content, answer, checksum in self.log_rows("kind, content, answer, checksum", position):
                if kind == "story":
                    yield LogEntry(kind, stored_story(unpacked(content)), self._verified(answer, checksum))
                elif kind in {"background", "edit"}:
                    yield LogEntry(kind, unpacked(content))

    def answer(self, story: Story) -> Answered | None:
        """Return the answer that a story with this id and text was given, if any."""
        query = "SELECT number, answer, checksum FROM log WHERE id = ? AND digest IS ?"
        for number, answer, checksum in self.execute(query, story.id, None):
            (earlier,) = self.stories([number])
            if earlier.full_text == story.full_text:
                return Answered(number, self._verified(answer, checksum))
            self.execute("UPDATE log SET digest = ? WHERE number = ?", text_digest(earlier), number)
        for number, answer, checksum in self.execute(query, story.id, text_digest(story)):
            return Answered(number, self._verified(answer, checksum))
        return None

    def identities(self, condition: str, *values: Any) -> Iterator[tuple[int, str, bytes]]:
        """Yield the number, id and digest of the stories that meet an SQL condition, the latest last."""
        query = f"SELECT number, id, digest FROM log WHERE {condition} ORDER BY number"
        for number, id, digest in self.execute(query, *values):
            yield number, id, digest or text_digest(*self.stories([number]))

    def _verified(self, answer: bytes, checksum: int) -> bytes:
        if zlib.crc32(answer) != checksum:
            raise Damaged(self.path, "an answer does not match its checksum")
        return answer

    def has_ids(self, ids: Sequence[str]) -> list[bool]:
        known: set[str] = set()
        for some in batched(ids, _ASKED_AT_ONCE, strict=False):
            known.update(*self.execute(f"SELECT id FROM log WHERE id IN ({', '.join('?' * len(some))})", *some))
        return [id in known for id in ids]

    def has_forgotten(self, story: Story) -> bool:
        """Whether it once had a story with this id and text. The id is tried first, which spares most digests."""
        if not self.has_forgotten_id(story.id):
            return False
        mark = mark_of(story.id, text_digest(story))
        return self._has_mark_between(mark, mark)

    def has_forgotten_id(self, id: str) -> bool:
        if not self.forgotten:
            return False
        return self._has_mark_between(mark_of(id, b"\x00" * 4), mark_of(id, b"\xff" * 4))

    def _has_mark_between(self, low: int, high: int) -> bool:
        return bisect_left(self._marks, low) < bisect_right(self._marks, high)

    @cached_property
    def _marks(self) -> list[int]:
        return sorted(chain(*self.entries("marks")))

    def numbers(self, id: str) -> dict[bytes, int]:
        """Return the numbers of the stories with this id, by the digests of their texts, the latest last."""
        return {digest: number for number, _, digest in self.identities("id = ?", id)}

    def stories(self, numbers: Iterable[int]) -> list[Story]:
        with self._translating_errors():
            return [stored_story(self._content(number)) for number in numbers]

    def linked_story(self, number: int) -> Story:
        with self._translating_errors():
            return linked_story(self._content(number))

    def _content(self, number: int) -> Any:
        return unpacked(self.one("SELECT content FROM log WHERE number = ?", number))

    def answers(self, numbers: range) -> list[bytes]:
        query = "SELECT answer, checksum FROM log WHERE number >= ? AND number < ? ORDER BY number"
        return list(starmap(self._verified, self.execute(query, numbers.start, numbers.stop)))

    def outline(self, size: int) -> Outline:
        """Return that of the first stories."""
        query = "SELECT day, cluster, storyline, copy FROM log WHERE number < ? ORDER BY number"
        days, *others = np.array(self.execute(query, size), float).reshape(-1, 4).T
        clusters, storylines, copies = (np.nan_to_num(column, nan=-1).astype(np.int64) for column in others)
        return Outline(days, clusters, storylines, copies > 0)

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
            self.rebuild()
            say(f"{self.path} was damaged, and has been rebuilt from its log.")
        return None
