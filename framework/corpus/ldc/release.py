"""Finding the files of an LDC release, in any of its layouts."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import re
import shutil
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.files import MAX_EXPANSION, plain_name
from tdtlab.corpus.formats.own_output import listed_in_ledgers
from tdtlab.corpus.ldc.names import SOURCE_FILE, file_id, in_period, version_of
from tdtlab.corpus.ldc.relevance import PILOT_TABLE, TABLE_NAME
from tdtlab.errors import InputError
from tdtlab.messages import say, warn
from tdtlab.stopping import on_stop

_PILOT = "tdt-corpus.sgml"
_ARCHIVES = (".tgz", ".tar.gz", ".tar")


@dataclass(frozen=True)
class Release:
    roots: list[Path]
    files: dict[str, dict[str, Path]]
    """For each file id in time order, its versions, such as `as1`, `ccap.tkn` and `ccap.tkn_bnd`."""
    named_like_tables: list[Path]
    pilot: Path | None

    @classmethod
    def at(cls, root: Path) -> Release | None:
        """The release in a folder, or None if there is no text of one."""
        release = cls.found_in(root)
        return release if release.has_text else None

    @classmethod
    def found_in(cls, root: Path) -> Release:
        """Whatever a folder holds of a release, which may be only its topics, or nothing."""
        paths = list(_walk(root)) if root.is_dir() else []
        if plain_name(root).lower() == _PILOT:
            paths = [root, *root.parent.glob(f"{PILOT_TABLE}*")]
        files: dict[str, dict[str, Path]] = defaultdict(dict)
        for path in paths:
            if (match := SOURCE_FILE.fullmatch(name := plain_name(path))) and match["extension"]:
                files[file_id(name)].setdefault(version_of(name), path)
        pilot = next((path for path in paths if plain_name(path).lower() == _PILOT), None)
        tables = [path for path in paths if TABLE_NAME.fullmatch(plain_name(path))]
        return cls([root], dict(sorted(files.items())), tables, pilot)

    @classmethod
    def joined(cls, parts: Sequence[Release]) -> Release:
        """Several discs as one release: the tables, the boundaries or an index of one may serve another's text."""
        files: dict[str, dict[str, Path]] = defaultdict(dict)
        for part in parts:
            for id, versions in part.files.items():
                if twice := sorted(files[id].keys() & versions.keys()):
                    raise InputError(f"cannot join {files[id][twice[0]]} and {versions[twice[0]]}: give one copy only")
                files[id] |= versions
        return cls(
            [root for part in parts if part.has_text for root in part.roots],
            dict(sorted(files.items())),
            [path for part in parts for path in part.named_like_tables],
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


def _walk(folder: Path, unpack: bool = True) -> Iterator[Path]:
    paths = sorted(folder.rglob("*"))
    # The reference beside our NIST output has tables that are named like a release's, and would displace them.
    ours = listed_in_ledgers(paths)
    for path in paths:
        if path.is_file() and not path.name.startswith(".") and path not in ours:
            packed = unpack and path.name.lower().endswith(_ARCHIVES)
            yield from _walk(_unpacked(path), unpack=False) if packed else [path]


def _unpacked(archive: Path) -> Path:
    """Some releases come as tar files. Their source files and relevance tables are unpacked once, into the cache."""
    status = archive.stat()
    key = storage.digest(str(archive.resolve()), status.st_size, status.st_mtime, "with folders")
    folder = storage.home() / "cache" / "unpacked" / key[:16]
    if not os.path.isdir(folder) and not _writable(folder.parent):  # noqa: PTH112 (Path.is_dir raises in a closed home)
        folder = _temporary_folder() / folder.name
    if not folder.exists():
        say(f"Unpacking {archive.name} into {folder}")
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target, room = Path(scratch, "files"), max(1 << 26, MAX_EXPANSION * status.st_size)
            target.mkdir()
            try:
                with tarfile.open(archive) as tar:
                    for member in tar:
                        name = plain_name(Path(member.name))
                        wanted = SOURCE_FILE.fullmatch(name) or TABLE_NAME.fullmatch(name) or name.lower() == _PILOT
                        if (room := room - member.size) < 0:
                            raise InputError(f"{archive} unpacks to over {MAX_EXPANSION} times its size, the limit")
                        if wanted and member.isfile() and (content := tar.extractfile(member)):
                            # Folders keep apart tables of one name. Made flat, they cannot lead out of the target.
                            own = target / re.sub(r"\W", "_", str(Path(member.name).parent))[-100:]
                            own.mkdir(exist_ok=True)
                            with (own / Path(member.name).name).open("wb") as file:
                                shutil.copyfileobj(content, file)
            except (tarfile.TarError, EOFError) as error:
                raise InputError(f"cannot unpack {archive}: {error}") from None
            target.rename(folder)
    return folder


def _writable(folder: Path) -> bool:
    """Whether a file can be made in the folder, which is created if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@functools.cache
def _temporary_folder() -> Path:
    """It is private, and goes when the process ends, even by a signal, because the text is licensed."""
    warn(f"Unpacked archives cannot be kept in {storage.home()}. Set TDTLAB_HOME to a writable folder to keep them")
    folder = Path(tempfile.mkdtemp(prefix="tdtlab-unpacked-"))
    remove, until_exit = functools.partial(shutil.rmtree, folder, ignore_errors=True), contextlib.ExitStack()
    until_exit.enter_context(on_stop(remove))
    until_exit.callback(remove)
    atexit.register(until_exit.close)
    return folder
