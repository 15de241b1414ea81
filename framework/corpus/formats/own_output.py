"""Telling tdtlab's own output from news, so that a folder may hold both."""

import re
from collections.abc import Iterable
from pathlib import Path

import orjson

from tdtlab import storage

LEDGER = ".tdtlab-files.json"
"""It lists the files that tdtlab wrote into a run folder or the like."""

DETECT_COLUMNS = ("id", "cluster", "new", "novelty")
TRACK_COLUMNS = ("topic", "id", "score", "decision")
_EVENT_COLUMNS = ("cluster", "status", "stories", "added", "copies")

_VALUE = r'(?:"(?:[^"\\]|\\.)*"|[^",{\[]*)'
_STARTS = [
    start
    for columns in (DETECT_COLUMNS, TRACK_COLUMNS, _EVENT_COLUMNS)
    for start in ("[,\t]".join(columns) + r"\b", r"\{" + ",".join(f'"{name}":{_VALUE}' for name in columns))
]
_ROWS = re.compile(f"(?:\xef\xbb\xbf)?(?:{'|'.join(_STARTS)})".encode("latin-1"))


def is_own(start: bytes) -> bool:
    """Whether a file that starts so holds the rows of `detect` or `track`, or is one of tdtlab's pages."""
    return bool(_ROWS.match(start)) or (start.startswith(b"<!doctype html>") and " · tdtlab</title>".encode() in start)


def listed_in_ledgers(paths: Iterable[Path]) -> set[Path]:
    """Return the files that tdtlab wrote, according to the ledgers among these paths."""
    return {path.parent / name for path in paths if path.name == LEDGER for name in written_files(path)}


def written_files(ledger: Path) -> dict[str, list[str]]:
    """Read a ledger: the digests of each file, by its path from the ledger's folder."""
    try:
        return dict(orjson.loads(ledger.read_bytes()))
    except (*storage.DAMAGED, TypeError):
        return {}
