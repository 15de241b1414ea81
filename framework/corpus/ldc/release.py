"""Finding the source files and relevance tables of an LDC release, in any of its layouts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from tdtlab.corpus.files import plain_name, read_start
from tdtlab.corpus.formats.own_output import listed_in_ledgers
from tdtlab.corpus.ldc.names import SOURCE_FILE, file_id, in_period, version_of
from tdtlab.errors import InputError, some
from tdtlab.messages import say, warn

_PILOT = "tdt-corpus.sgml"
_ARCHIVES = (".tgz", ".tar.gz", ".tar")
_PILOT_TABLE = "tdt-corpus.judgments"
_TABLE_NAME = re.compile(rf".*topic_?rel.*|{re.escape(_PILOT_TABLE)}", re.IGNORECASE)
# Off-topic tables serve only to build indexes, and may contradict the judgements that are scored.
_NOT_JUDGEMENTS = re.compile(r"\.(dtd|comments|html?|pdf)$|off_?topic", re.IGNORECASE)
_TABLE_START = re.compile(rb"(\xef\xbb\xbf)?(\s|#[^\n]*\n|<[!?][^>]*>)*<(TOPICSET|ONTOPIC)\b", re.IGNORECASE)
_EDITION = re.compile(r"(.*)\.v(\d+(?:[._]\d+)*)", re.IGNORECASE)


@dataclass(frozen=True)
class Release:
    roots: list[Path]
    files: dict[str, dict[str, Path]]
    """For each file id in time order, its versions, such as `as1`, `ccap.tkn` and `ccap.tkn_bnd`."""
    table_candidates: list[Path]
    """The files that are named like relevance tables."""
    pilot: Path | None

    @classmethod
    def found_in(cls, root: Path) -> Self:
        """Find the files of a release in a folder, which may hold only its topics, or nothing."""
        paths = list(_walk(root)) if root.is_dir() else []
        if plain_name(root).lower() == _PILOT:
            paths = [root, *root.parent.glob(f"{_PILOT_TABLE}*")]
        files: dict[str, dict[str, Path]] = defaultdict(dict)
        for path in paths:
            name = plain_name(path)
            if (match := SOURCE_FILE.fullmatch(name)) and match["extension"]:
                files[file_id(name)].setdefault(version_of(name), path)
        pilot = next((path for path in paths if plain_name(path).lower() == _PILOT), None)
        tables = [path for path in paths if _TABLE_NAME.fullmatch(plain_name(path))]
        return cls([root], dict(sorted(files.items())), tables, pilot)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Join several discs into one release, as the tables, boundaries or index of one may serve another's text."""
        files: dict[str, dict[str, Path]] = defaultdict(dict)
        for part in parts:
            for id, versions in part.files.items():
                if twice := sorted(files[id].keys() & versions.keys()):
                    raise InputError(f"cannot join {files[id][twice[0]]} and {versions[twice[0]]}: give one copy only")
                files[id] |= versions
        return cls(
            [root for part in parts if part.has_text for root in part.roots],
            dict(sorted(files.items())),
            [path for part in parts for path in part.table_candidates],
            next((part.pilot for part in parts if part.pilot), None),
        )

    def __str__(self) -> str:
        return " + ".join(map(str, self.roots))

    @property
    def has_text(self) -> bool:
        return bool(self.files or self.pilot)

    def covers(self, start: datetime | None, end: datetime | None) -> bool:
        pilot_years = (start is None or start.year <= 1995) and (end is None or end.year > 1994)
        return bool(self.pilot and pilot_years) or any(in_period(id, start, end) for id in self.files)


def is_table(path: Path) -> bool:
    name = plain_name(path)
    if name.lower() == _PILOT_TABLE:
        return True
    if _NOT_JUDGEMENTS.search(name):
        return False
    return bool(_TABLE_START.match(read_start(path)))


def relevance_tables(candidates: Sequence[Path]) -> list[Path]:
    """Pick the relevance tables among these files, and only the latest edition of each."""
    tables = [path for path in candidates if is_table(path)]
    others = [path for path in candidates if path not in tables and not _NOT_JUDGEMENTS.search(plain_name(path))]
    if others:
        warn(
            f"Not read as relevance tables, since they do not start with <TOPICSET> or <ONTOPIC>: "
            f"{some(map(str, others))}. Name any that holds labels under `judgements`"
        )
    latest = dict(sorted(map(_edition, tables)))
    current = [path for path in tables if _edition(path) in latest.items()]
    if older := [path.name for path in tables if path not in current]:
        say(f"Using the latest edition of each relevance table, and not {some(older)}")
    return current


def _edition(path: Path) -> tuple[str, list[int]]:
    match = _EDITION.fullmatch(plain_name(path))
    return (match[1], [int(number) for number in re.split("[._]", match[2])]) if match else (str(path), [])


def _walk(folder: Path, unpack: bool = True) -> Iterator[Path]:
    paths = sorted(folder.rglob("*"))
    # The reference beside our NIST output has tables that are named like a release's, and would displace them.
    ours = listed_in_ledgers(paths)
    for path in paths:
        if path.is_file() and not path.name.startswith(".") and path not in ours:
            packed = unpack and path.name.lower().endswith(_ARCHIVES)
            yield from _walk(_unpacked(path), unpack=False) if packed else [path]


def _unpacked(archive: Path) -> Path:
    from tdtlab.corpus.ldc.unpacking import unpacked

    return unpacked(archive, _belongs_to_release)


def _belongs_to_release(path: Path) -> bool:
    name = plain_name(path)
    return bool(SOURCE_FILE.fullmatch(name) or _TABLE_NAME.fullmatch(name)) or name.lower() == _PILOT
