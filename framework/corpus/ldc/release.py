"""Finding the files of an LDC release, in any of its layouts."""

from __future__ import annotations

import functools
import re
import shutil
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.files import MAX_EXPANSION, plain_name
from tdtlab.errors import InputError
from tdtlab.messages import say

_SOURCE_FILE = re.compile(r"(\d{8}_\d{4}_\d{4}_[a-z0-9]+_[a-z0-9]+)(?:\.(ccap|fdch))?(?:\.(\w+))?", re.IGNORECASE)
_RELEVANCE = re.compile(r".*topic_?rel.*|tdt-corpus\.judgments", re.IGNORECASE)
_PILOT = "tdt-corpus.sgml"
_ARCHIVES = (".tgz", ".tar.gz", ".tar")


@functools.lru_cache(maxsize=1 << 16)
def file_id(path: str) -> str:
    """A source file's id, without its folder, its extension or the mark of its kind of transcript."""
    name = path.replace("\\", "/").rpartition("/")[2]
    match = _SOURCE_FILE.match(name)
    return match[1].upper() if match else name.partition(".")[0]


def file_time(id: str) -> datetime:
    return datetime.strptime(id[:8], "%Y%m%d").replace(tzinfo=UTC) + timedelta(
        hours=int(id[9:11]), minutes=int(id[11:13])
    )


@dataclass(frozen=True)
class Release:
    root: Path
    files: dict[str, dict[str, Path]]
    """For each file id in time order, its versions by extension. Boundary tables go by their later names."""
    relevance_tables: list[Path]
    pilot: Path | None

    @classmethod
    def at(cls, root: Path) -> Release | None:
        """The release in a folder, or None if there is none."""
        paths = list(_walk(root)) if root.is_dir() else []
        if plain_name(root).lower() == _PILOT:
            paths = [root, *root.parent.glob("tdt-corpus.judgments*")]
        versions: dict[str, dict[str, dict[str, Path]]] = defaultdict(lambda: defaultdict(dict))
        for path in paths:
            if (match := _SOURCE_FILE.fullmatch(plain_name(path))) and match[3]:
                extension = re.sub(r"^bnd(.+)", r"\1_bnd", match[3].lower())
                versions[match[1].upper()][(match[2] or "").lower()].setdefault(extension, path)
        pilot = next((path for path in paths if plain_name(path).lower() == _PILOT), None)
        if not versions and not pilot:
            return None
        # Where a programme has both, captions are used and not the separate transcript.
        files = {id: kinds["fdch"] | kinds["ccap"] | kinds[""] for id, kinds in sorted(versions.items())}
        return cls(root, files, [path for path in paths if _RELEVANCE.fullmatch(plain_name(path))], pilot)

    def covers(self, start: datetime | None, end: datetime | None) -> bool:
        pilot_years = (start is None or start.year <= 1995) and (end is None or end.year > 1994)
        return bool(self.pilot and pilot_years) or any(in_period(id, start, end) for id in self.files)


def in_period(id: str, start: datetime | None, end: datetime | None) -> bool:
    time = file_time(id)
    return (start is None or start <= time) and (end is None or time < end)


def _walk(folder: Path, unpack: bool = True) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.name.startswith("."):
            packed = unpack and path.name.lower().endswith(_ARCHIVES)
            yield from _walk(_unpacked(path), unpack=False) if packed else [path]


def _unpacked(archive: Path) -> Path:
    """Some releases come as tar files. Their source files and relevance tables are unpacked once, into the cache."""
    status = archive.stat()
    folder = (
        storage.home()
        / "cache"
        / "unpacked"
        / storage.digest(str(archive.resolve()), status.st_size, status.st_mtime)[:16]
    )
    if not folder.exists():
        say(f"Unpacking {archive.name} into {folder}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target, room = Path(scratch, "files"), max(1 << 26, MAX_EXPANSION * status.st_size)
            target.mkdir()
            try:
                with tarfile.open(archive) as tar:
                    for member in tar:
                        name = plain_name(Path(member.name))
                        wanted = _SOURCE_FILE.fullmatch(name) or _RELEVANCE.fullmatch(name) or name.lower() == _PILOT
                        if (room := room - member.size) < 0:
                            raise InputError(f"{archive} unpacks to over {MAX_EXPANSION} times its size, the limit")
                        if wanted and member.isfile() and (content := tar.extractfile(member)):
                            with (target / Path(member.name).name).open("wb") as file:
                                shutil.copyfileobj(content, file)
            except (tarfile.TarError, EOFError) as error:
                raise InputError(f"cannot unpack {archive}: {error}") from None
            target.rename(folder)
    return folder
