"""Getting a data set's files: downloading or copying them, verifying their digest, and storing them."""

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

from tdtlab import storage
from tdtlab.errors import InputError, Report, refuse, some
from tdtlab.messages import say, warn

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
        same_name = sorted(file for file in path.rglob(self.filename) if file.is_file())
        return self._verified([*same_name, path], str(path))

    def _verified(self, candidates: list[Path], origin: str) -> Files:
        """Return the first copy that has the right digest. A repository may hold other files of the same name."""
        problems = []
        for candidate in candidates:
            where = origin if candidate == candidates[-1] else str(candidate)
            try:
                copies = self._copies(candidate)
            except _UNREADABLE as error:
                reason = getattr(error, "strerror", None) or f"{error}. It may be damaged or cut short"
                problems.append(f"cannot read {where}: {reason}")
                continue
            for files in copies:
                if (digest := self.digest_of(files)) == self.sha256:
                    return files
                # Git for Windows changes line endings as it checks out.
                restored = {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}
                if self.digest_of(restored) == self.sha256:
                    return restored
                problems.append(f"{where} is not the expected data: its SHA-256 is {digest}, not {self.sha256}")
        raise InputError(some(problems, 3) or f"{origin} holds neither {self.filename} nor the files from it")

    def _copies(self, path: Path) -> list[Files]:
        """List the possible copies of the data in a file or folder, one for each root folder of its members."""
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


@dataclass(frozen=True)
class LocalCopy:
    """A data set's verified files, stored as a zip file in tdtlab's home."""

    name: str
    source: Source

    @property
    def _zip_path(self) -> Path:
        return storage.home() / "data" / f"{self.name}-{self.source.sha256[:12]}.zip"

    @property
    def present(self) -> bool:
        return self._zip_path.exists()

    @property
    def intact(self) -> bool:
        return self._stored_files() is not None

    def get(self, path: Path | None = None, report: Report = refuse) -> Files:
        """Download the files, or read them from `path`, then verify and store them. Report a failure to store."""
        try:
            files = self.source.download() if path is None else self.source.copy(path)
        except InputError as error:
            raise InputError(
                f"cannot get the data set {self.name}: {error}.\nTo supply it yourself, fetch {self.source.url} "
                f"on any machine and run: tdtlab data get {self.name} --from THAT_FILE"
            ) from None
        try:
            with (
                storage.replacing(self._zip_path) as file,
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                for name, content in files.items():
                    archive.writestr(name, content)
        except OSError as error:
            report(
                InputError(
                    f"the data set {self.name} cannot be kept in {self._zip_path.parent} ({error.strerror}). "
                    "Set TDTLAB_HOME to a writable folder"
                )
            )
        return dict(sorted(files.items()))

    def files(self) -> Files:
        """Return the stored files, downloading them if they are missing or damaged."""
        if files := self._stored_files():
            return files
        say(f"The data set {self.name} is {'damaged or unreadable' if self.present else 'not on this machine yet'}.")
        return self.get(report=lambda error: warn(f"Going on, but {error}."))

    def _stored_files(self) -> Files | None:
        try:
            with zipfile.ZipFile(self._zip_path) as archive:
                files = {name: archive.read(name) for name in sorted(archive.namelist())}
            return files if self.source.digest_of(files) == self.source.sha256 else None
        except storage.DAMAGED:
            return None


def github_file(repository: str, commit: str, path: str, sha256: str) -> Source:
    return Source(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}", path.rpartition("/")[2], sha256)


def github_folder(repository: str, commit: str, members: str, filename: str, sha256: str) -> Source:
    return Source(f"https://github.com/{repository}/archive/{commit}.tar.gz", filename, sha256, members)


def _entries(path: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Yield the name of each file in a folder or archive, with a function that reads it without unpacking."""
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
