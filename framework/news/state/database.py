"""The SQLite file behind a state: opening it for one writer and any readers, and writing it afresh."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from compression import zstd
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from tdtlab import storage
from tdtlab.errors import InputError
from tdtlab.stopping import uninterrupted

FORMAT = 2
_APPLICATION_ID = 0x7464746C  # "tdtl"
_SCHEMA = f"""
    CREATE TABLE settings (value BLOB);
    CREATE TABLE log (
        position INTEGER PRIMARY KEY, kind TEXT, number INTEGER UNIQUE, id TEXT, digest BLOB, cluster INTEGER,
        copy INTEGER, day REAL, checksum INTEGER, answer BLOB, content BLOB, storyline INTEGER,
        UNIQUE (id, digest)
    );
    CREATE INDEX outline ON log (number, day, cluster, storyline, copy);
    CREATE INDEX by_kind ON log (kind) WHERE number IS NULL;
    CREATE TABLE unfinished (since INTEGER);
    CREATE TABLE snapshot (part INTEGER PRIMARY KEY, content BLOB);
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT}
"""
LOG_COLUMNS = "kind, number, id, digest, cluster, copy, day, checksum, answer, content, storyline"
ADD_TO_LOG = "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_PAGE_BYTES = 2048  # larger ones are quicker to write, but each story leaves part of a page empty
_PAGES_BETWEEN_SYNCS = 4000  # a live story that meets one waits for the disk
_PATIENCE = 5  # seconds. Another process locks the whole file only for a moment, as when it closes
_PACKING: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class Damaged(InputError):
    def __init__(self, path: Path | None, cause: object) -> None:
        super().__init__(f"the state {path} is damaged ({cause}). Restore a copy of it, or start a new one")


class Database:
    def __init__(self, path: Path | None, *, reading: bool = False) -> None:
        """With no path it is a temporary file. One that is opened for `reading` does not see later writes."""
        self.path, self._reading = path, reading
        with ExitStack() as opened:
            if path and not reading:
                path.parent.mkdir(parents=True, exist_ok=True)
                opened.enter_context(_only_writer(path))
                if not path.exists():
                    open(path, "ab", opener=storage.open_private).close()  # it will hold the text of the news
            with self._translating_errors():
                self._connection = sqlite3.connect(
                    _address(path, reading), timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True
                )
            opened.callback(self._connection.close)
            self._open()
            self._opened = opened.pop_all()

    def _open(self) -> None:
        if self._reading:
            self.execute("PRAGMA query_only = ON")
            self.execute("BEGIN")
        application, format, tables = (
            self.one(f"PRAGMA {name}") for name in ("application_id", "user_version", "schema_version")
        )
        if tables and application != _APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database, not a tdtlab state")
        if format > FORMAT:
            raise InputError(f"{self.path} has format {format}, but this tdtlab reads up to {FORMAT}. Upgrade it")
        if self._reading:
            if not tables:
                raise InputError(f"{self.path} is empty, and is no tdtlab state yet")
            return
        if not tables:
            self.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute(f"PRAGMA wal_autocheckpoint = {_PAGES_BETWEEN_SYNCS}")
        with self.transaction():
            if not tables:
                _create_tables(self._connection)

    def close(self) -> None:
        """Close the file. That moves the write-ahead log into it, so that it stands alone."""
        with uninterrupted():
            self._opened.close()

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Turn the errors of SQLite, and those of unpacking what it returns, into messages."""
        try:
            yield
        except (zlib.error, zstd.ZstdError, orjson.JSONDecodeError) as error:
            raise Damaged(self.path, error) from None
        except sqlite3.DatabaseError as error:
            raise self._translated(error) from None

    def _translated(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF  # the primary code
        if code == sqlite3.SQLITE_BUSY:
            return _in_use(self.path)
        if code in {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}:
            return OSError(f"cannot write the state {self.path}: {error}")
        if code == sqlite3.SQLITE_CORRUPT:
            return Damaged(self.path, error)
        return InputError(f"cannot use {self.path} as a tdtlab state: {error}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with uninterrupted(), self._translating_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def execute(self, query: str, *values: Any) -> list[Any]:
        """Return all the rows, since a query that was left open would block closing."""
        try:
            return self._connection.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._translated(error) from None

    def one(self, query: str, *values: Any) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.execute(query, *values)
        return rows[0][0] if rows else None

    def log_rows(self, columns: str, after: int = 0) -> Iterator[Any]:
        """Yield the position and some columns of each later entry of the log."""
        query = f"SELECT position, {columns} FROM log WHERE position > ? ORDER BY position LIMIT 256"
        while rows := self.execute(query, after):
            yield from rows
            after = rows[-1][0]

    def _is_intact(self) -> bool:
        with suppress(Damaged):
            return self.one("PRAGMA quick_check(1)") == "ok"
        return False

    def rebuild(self, log: Iterable[Sequence[Any]] | None = None) -> None:
        """Write the file afresh in the present format, all at once or not at all, and without its snapshot."""
        with self._translating_errors(), closing(sqlite3.connect("")) as new:
            new.execute(f"PRAGMA page_size = {self.one('PRAGMA page_size')}")
            _create_tables(new)
            with new:
                new.executemany("INSERT INTO settings VALUES (?)", self.execute("SELECT * FROM settings"))
                new.executemany(ADD_TO_LOG, log or self.log_rows(LOG_COLUMNS))
            with uninterrupted():
                new.backup(self._connection)


def _in_use(path: Path | None) -> InputError:
    return InputError(f"{path} is in use by another tdtlab. Wait until that one has finished")


@contextmanager
def _only_writer(path: Path) -> Iterator[None]:
    """Keep other writers out between transactions too. SQLite's own lock for that would keep out readers."""
    import filelock

    lock = Path(f"{path.resolve()}-lock")
    try:
        held = filelock.FileLock(lock, thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise _in_use(path) from None
    except OSError as error:
        raise InputError(f"cannot use {path} as a tdtlab state: {error.strerror}") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


def _address(path: Path | None, reading: bool) -> str:
    """A reader too makes files beside the state, unless SQLite is told that it cannot change."""
    if path is None:
        return ""
    path = path.resolve()
    is_fixed = reading and not Path(f"{path}-wal").exists()
    is_fixed = is_fixed and not all(os.access(each, os.W_OK) for each in (path, path.parent))
    return path.as_uri() + ("?immutable=1" if is_fixed else "?mode=rw")


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA.split(";"):
        connection.execute(statement)


def packed(content: Any) -> bytes:
    return zstd.compress(storage.plain_json(content), options=_PACKING)


def unpacked(content: bytes) -> Any:
    """What was converted from format 1 keeps its zlib compression."""
    return orjson.loads(zstd.decompress(content) if content.startswith(_ZSTANDARD) else zlib.decompress(content))
