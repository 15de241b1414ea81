"""Where a data set's files come from: a download or a local copy, checked against a known digest."""

import hashlib
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdtlab.errors import InputError
from tdtlab.messages import say

Files = dict[str, bytes]
"""The contents of a data set's files, by their paths in its repository."""

_TIMEOUT_SECONDS = 30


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
        import pooch
        import requests

        pooch.get_logger().setLevel("WARNING")
        say(f"Downloading {self.url}")
        with tempfile.TemporaryDirectory() as folder, _ProgressBar(self.filename) as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, timeout=_TIMEOUT_SECONDS, chunk_size=1 << 16)
            try:
                path = Path(folder, self.filename)
                downloader(self.url, str(path), None)
            except requests.RequestException as error:
                raise InputError(f"the download of {self.url} failed: {_cause(error)}") from None
            return self._verified(self._read(path), f"the download from {self.url}")

    def copy(self, path: Path) -> Files:
        """Read the file, or a folder that holds it or its unpacked members."""
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
        if path.is_dir() and (found := next(iter(sorted(path.rglob(self.filename))), None)):
            path = found
        return self._verified(self._read(path), str(path))

    def _read(self, path: Path) -> Files:
        try:
            if self.members is None:
                return {self.filename: path.read_bytes()} if path.is_file() else {}
            wanted = re.compile(f"(?:^|/)(?P<path>{self.members})$")
            return {match["path"]: read() for name, read in _entries(path) if (match := wanted.search(name))}
        except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"cannot read {path.name}; it may be cut short: {str(error).splitlines()[0]}") from None

    def _verified(self, files: Files, origin: str) -> Files:
        if not files:
            raise InputError(f"{origin} holds neither {self.filename} nor the files from it")
        found = self.digest_of(files)
        if found != self.sha256:
            raise InputError(f"{origin} is not the expected data: its SHA-256 is {found}, not {self.sha256}")
        return files

    def digest_of(self, files: Files) -> str:
        if self.members is None:
            return hashlib.sha256(files[self.filename]).hexdigest()
        listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
        return hashlib.sha256(listing.encode()).hexdigest()


def github_file(repository: str, commit: str, path: str, sha256: str) -> Source:
    return Source(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}", path.rpartition("/")[2], sha256)


def github_folder(repository: str, commit: str, members: str, filename: str, sha256: str) -> Source:
    return Source(f"https://github.com/{repository}/archive/{commit}.tar.gz", filename, sha256, members)


def _entries(path: Path) -> Iterator[tuple[str, Any]]:
    """The name of each file in a folder or archive, and a function that reads it. Nothing is unpacked to disk."""
    if path.is_dir():
        yield from ((file.absolute().as_posix(), file.read_bytes) for file in path.rglob("*") if file.is_file())
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipfile.Path(zipped, name).read_bytes) for name in zipped.namelist())
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield member.name, file.read


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut short"
    return "the server did not answer in time" if isinstance(error, requests.Timeout) else "there is no connection"


class _ProgressBar:
    """A Rich progress bar with the few members of tqdm's that Pooch calls."""

    total = 0

    def __init__(self, name: str) -> None:
        from rich import progress
        from rich.console import Console

        columns = (
            "{task.description}",
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
        )
        self._progress = progress.Progress(*columns, console=Console(stderr=True), transient=True)
        self._task = self._progress.add_task(name, total=None)

    def __enter__(self) -> "_ProgressBar":
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    def update(self, size: int) -> None:
        self._progress.update(self._task, advance=size, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        pass
