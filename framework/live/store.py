"""The state file: one SQLite database, which a single writer holds at a time.

What lasts is its settings, a log of all that the engine was given, and the answers. The snapshot only saves
replaying the log, and is ignored by any other version of the code. So a state opens in every later release.
"""

import io
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.errors import InputError
from tdtlab.live import snapshot

FORMAT = 1
_APPLICATION_ID = 0x7464746C  # "tdtl"
_SCHEMA = """
    CREATE TABLE settings (value BLOB);
    CREATE TABLE log (
        position INTEGER PRIMARY KEY, kind TEXT, number INTEGER, id TEXT UNIQUE, digest BLOB, content BLOB, answer BLOB,
        cluster INTEGER, copy INTEGER, day REAL
    );
    CREATE INDEX by_cluster ON log (cluster, copy, day) WHERE cluster IS NOT NULL;
    CREATE TABLE sketches (cluster INTEGER, sketch INTEGER, PRIMARY KEY (cluster, sketch)) WITHOUT ROWID;
    CREATE TABLE snapshot (part INTEGER PRIMARY KEY, content BLOB)
"""


class Logged(NamedTuple):
    """A story with its answer, or a change such as new seeds."""

    kind: str
    content: Any
    answer: Any


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path it is a temporary file, which remembers ids for as long as a pipe is open."""
        self.path = path
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._db = sqlite3.connect(path or "", timeout=0, isolation_level=None, check_same_thread=False)
            try:
                self._open()
            except BaseException:
                self._db.close()
                raise

    def _open(self) -> None:
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        ours, version, tables = (
            self._one(f"PRAGMA {name}") for name in ("application_id", "user_version", "schema_version")
        )
        if tables and ours != _APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database, not a tdtlab state")
        if version > FORMAT:
            raise InputError(f"{self.path} has format {version}, but this tdtlab reads up to {FORMAT}. Upgrade it")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = NORMAL")
        with self.transaction():
            if not tables:
                for statement in _SCHEMA.split(";"):
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {FORMAT}")
        self._stories = self._one("SELECT number + 1 FROM log WHERE kind = 'story' ORDER BY position DESC LIMIT 1") or 0

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise InputError(f"{self.path} is in use by another tdtlab. Wait until that one has finished") from None
            if error.sqlite_errorcode & 0xFF in {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}:
                raise OSError(f"cannot write the state {self.path}: {error}") from None
            raise InputError(f"cannot use {self.path} as a tdtlab state: {error}") from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        self._db.close()

    def _one(self, query: str, *values: Any) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row and row[0]

    def settings(self) -> dict[str, Any] | None:
        stored = self._one("SELECT value FROM settings")
        return stored and orjson.loads(stored)

    def start(self, settings: dict[str, Any]) -> None:
        self._db.execute("INSERT INTO settings VALUES (?)", [orjson.dumps(settings)])

    def forget_if_unused(self) -> None:
        if not self._stories:
            with self.transaction():
                self._db.execute("DELETE FROM settings")
                self._db.execute("DELETE FROM log")

    @property
    def position(self) -> int:
        return self._one("SELECT max(position) FROM log") or 0

    def log_change(self, kind: str, content: Any) -> None:
        self._db.execute("INSERT INTO log (kind, content) VALUES (?, ?)", [kind, _packed(content)])

    def log_story(
        self, story: Story, digest: bytes, answer: bytes, cluster: int | None = None, copy: bool = False
    ) -> None:
        content = _packed([story.id, story.text, story.title, story.time, story.source]) if self.path else None
        row = [
            story.id,
            digest,
            content,
            answer,
            cluster,
            copy,
            story.time and story.time.timestamp() / SECONDS_PER_DAY,
        ]
        self._db.execute("INSERT INTO log VALUES (NULL, 'story', ?, ?, ?, ?, ?, ?, ?, ?)", [self._stories, *row])
        self._stories += 1

    def log_after(self, position: int) -> Iterator[Logged]:
        for kind, content, answer in self._db.execute(
            "SELECT kind, content, answer FROM log WHERE position > ? ORDER BY position", [position]
        ):
            yield Logged(kind, _story(content) if kind == "story" else _unpacked(content), answer)

    def seen(self, id: str) -> tuple[bytes, bytes] | None:
        """The digest and the answer of a story that has arrived."""
        return self._db.execute("SELECT digest, answer FROM log WHERE id = ?", [id]).fetchone()

    def story(self, id: str, *, among_first: int) -> Story | None:
        content = self._one("SELECT content FROM log WHERE id = ? AND number < ?", id, among_first)
        return content and _story(content)

    def is_copy(self, cluster: int, sketch: Sequence[int]) -> bool:
        """Record a story's sketch, and say whether its cluster had any part of it already."""
        rows = [(cluster, part) for part in set(sketch)]
        return self._db.executemany("INSERT OR IGNORE INTO sketches VALUES (?, ?)", rows).rowcount < len(rows)

    def cluster_totals(self, cluster: int) -> tuple[int, int, float | None, float | None]:
        """Its distinct stories, its copies, and its first and last days."""
        query = "SELECT count(*) - sum(copy), sum(copy), min(day), max(day) FROM log WHERE cluster = ?"
        return self._db.execute(query, [cluster]).fetchone()

    def save_snapshot(self, engine: Any, version: str, modules: set[str]) -> None:
        nodes, arrays = snapshot.encode(engine, modules)
        with self.transaction():
            self._db.execute("DELETE FROM snapshot")
            self._db.execute(
                "INSERT INTO snapshot VALUES (-2, ?), (-1, ?)",
                [orjson.dumps([version, self.position]), orjson.dumps(nodes)],
            )
            self._db.executemany("INSERT INTO snapshot VALUES (?, ?)", enumerate(map(_array_bytes, arrays)))

    def load_snapshot(self, version: str | None, modules: set[str]) -> tuple[Any, int] | None:
        """The engine, and the position in the log that it had reached."""
        saved_by, position = orjson.loads(self._one("SELECT content FROM snapshot WHERE part = -2") or b"[0, 0]")
        if saved_by != version:
            return None
        nodes, *arrays = (
            content for (content,) in self._db.execute("SELECT content FROM snapshot WHERE part >= -1 ORDER BY part")
        )
        try:
            return snapshot.decode(
                orjson.loads(nodes), [np.load(io.BytesIO(each)) for each in arrays], modules
            ), position
        except (ValueError, KeyError, IndexError, TypeError, EOFError, ImportError):
            return None


def _array_bytes(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _packed(content: Any) -> bytes:
    return zlib.compress(orjson.dumps(content, default=list), 1)


def _unpacked(content: bytes) -> Any:
    return orjson.loads(zlib.decompress(content))


def _story(content: bytes) -> Story:
    id, text, title, time, source = _unpacked(content)
    return Story(id, text, title, time and datetime.fromisoformat(time), source)
