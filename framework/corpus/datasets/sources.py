"""Where a data set's files come from: a download or a local copy, checked against a known digest."""

import hashlib
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tdtlab.errors import InputError, some

Files = dict[str, bytes]
"""The contents of a data set's files, by their paths in its repository."""

_UNREADABLE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Source:
    """One file or, if `members` is given, those files of an archive whose paths match it.

    An archive's own bytes can change, so there `sha256` is a digest of the members that are read.
    """

    url: str
    filename: str
    sha256: str
    members: str | None = None

    def download(self) -> Files:
        from tdtlab.corpus.datasets.downloading import download

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, self.filename)
            download(self.url, path)
            return self._verified([path], f"the download from {self.url}")

    def copy(self, path: Path) -> Files:
        """Read the file, or a folder that holds it or its unpacked members."""
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        namesakes = sorted(file for file in path.rglob(self.filename) if file.is_file())
        return self._verified([*namesakes, path], str(path))

    def _verified(self, places: list[Path], origin: str) -> Files:
        """The first copy that has the right digest. A name proves nothing: a repository may hold a namesake."""
        problems = []
        for place in places:
            where = origin if place == places[-1] else str(place)
            try:
                copies = self._copies(place)
            except _UNREADABLE as error:
                problems.append(f"cannot read {where}: {_why_unreadable(error)}")
                continue
            for files in copies:
                if (found := self.digest_of(files)) == self.sha256:
                    return files
                # Git for Windows changes line endings as it checks out.
                restored = {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}
                if self.digest_of(restored) == self.sha256:
                    return restored
                problems.append(f"{where} is not the expected data: its SHA-256 is {found}, not {self.sha256}")
        raise InputError(some(problems, 3) or f"{origin} holds neither {self.filename} nor the files from it")

    def _copies(self, path: Path) -> list[Files]:
        """What could be the data, in a file or folder. Members under different roots are different copies."""
        if self.members is None:
            return [{self.filename: path.read_bytes()}] if path.is_file() else []
        wanted = re.compile(f"(?:^|/)(?P<path>{self.members})$")
        by_root: dict[str, Files] = defaultdict(dict)
        for name, read in _entries(path):
            if match := wanted.search(name):
                by_root[name[: match.start()]][match["path"]] = read()
        return [by_root[root] for root in sorted(by_root)]

    def digest_of(self, files: Files) -> str:
        if self.members is None:
            return hashlib.sha256(files[self.filename]).hexdigest()
        listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
        return hashlib.sha256(listing.encode()).hexdigest()


def github_file(repository: str, commit: str, path: str, sha256: str) -> Source:
    return Source(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}", path.rpartition("/")[2], sha256)


def github_folder(repository: str, commit: str, members: str, filename: str, sha256: str) -> Source:
    return Source(f"https://github.com/{repository}/archive/{commit}.tar.gz", filename, sha256, members)


def _entries(path: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """The name of each file in a folder or archive, and a function that reads it. Nothing is unpacked to disk."""
    if path.is_dir():
        yield from ((file.as_posix(), file.read_bytes) for file in path.resolve().rglob("*") if file.is_file())
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipfile.Path(zipped, name).read_bytes) for name in zipped.namelist())
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield member.name, file.read
    else:
        with path.open("rb") as start:
            raise tarfile.ReadError(f"it is not a whole zip or tar archive, and starts with {start.read(20)!r}")


def _why_unreadable(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"{error}. It may be damaged or cut short"
