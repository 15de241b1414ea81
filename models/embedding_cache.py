"""Embeddings on disk, so that each text is encoded once."""

import contextlib
import sqlite3
import threading
import zlib
from pathlib import Path
from typing import Any

from tdtlab.messages import warn


class EmbeddingCache:
    """Vectors by key. A damaged file is started afresh, and one that cannot be written gives way to a temporary one."""

    def __init__(self, path: Path) -> None:
        self._path: Path | None = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()  # a Dask worker runs jobs in threads

    def get(self, key: bytes) -> bytes | None:
        # SQLite does not notice damage inside a value.
        row = self._execute("SELECT CAST(vector AS BLOB), checksum FROM embeddings WHERE key = ?", key)
        return row[0] if row and row[0] and row[1] == zlib.crc32(key + row[0]) else None

    def put(self, key: bytes, vector: bytes) -> None:
        self._execute("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?)", key, vector, zlib.crc32(key + vector))

    def _execute(self, statement: str, *values: Any) -> Any:
        with self._lock:
            for first_try in (True, False, False):
                try:
                    self._connection = self._connection or self._connect()
                    return self._connection.execute(statement, values).fetchone()
                except (OSError, sqlite3.Error) as error:
                    self._recover(error, first_try)
        return None

    def _connect(self) -> sqlite3.Connection:
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self._path or "", timeout=60, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute(
                "CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB, checksum INT)"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _recover(self, error: Exception, first_try: bool) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
        if self._path is None:
            return
        code = getattr(error, "sqlite_errorname", "")
        if first_try and code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            warn(f"The cache of embeddings {self._path} is damaged, so it is started afresh.")
            with contextlib.suppress(OSError):
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        elif not (first_try and code.startswith("SQLITE_BUSY")):  # two processes that create the file can collide
            reason = getattr(error, "strerror", None) or error
            warn(f"Cannot write to the cache in {self._path.parent} ({reason}), so embeddings are not kept.")
            self._path = None
