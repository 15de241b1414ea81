"""Unpacking a release that comes as tar files, once, into the cache."""

import atexit
import contextlib
import functools
import lzma
import re
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.files import MAX_EXPANSION
from tdtlab.errors import InputError
from tdtlab.messages import say, warn
from tdtlab.stopping import on_stop

_MOST_PADDING = 1 << 24  # bytes after the last file
_LAYOUT = "with folders, checked"
"""Part of the cache's key, to be changed whenever other files are unpacked, or to other places."""


def unpacked(archive: Path, wanted: Callable[[Path], bool]) -> Path:
    """Unpack the wanted files of a tar file into the cache, unless that has been done, and return the folder."""
    status = archive.stat()
    key = storage.digest(str(archive.resolve()), status.st_size, status.st_mtime, _LAYOUT)
    folder = storage.home() / "cache" / "unpacked" / key[:16]
    if not folder.is_dir() and not _writable(folder.parent):
        folder = _temporary_folder() / folder.name
    if not folder.exists():
        say(f"Unpacking {archive.name} into {folder}")
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target = Path(scratch, "files")
            target.mkdir()
            try:
                _extract(archive, wanted, target)
            except (tarfile.TarError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"cannot unpack {archive}: {error}") from None
            target.rename(folder)
    return folder


def _extract(archive: Path, wanted: Callable[[Path], bool], target: Path) -> None:
    """Extract the wanted files of a tar file, within the limit on expansion."""
    bytes_left = max(64 << 20, MAX_EXPANSION * archive.stat().st_size)
    with tarfile.open(archive) as tar:
        for member in tar:
            bytes_left -= member.size
            if bytes_left < 0:
                raise InputError(f"{archive} unpacks to over {MAX_EXPANSION} times its size, the limit")
            path = Path(member.name)
            if wanted(path) and member.isfile() and (content := tar.extractfile(member)):
                # Folders keep apart tables of one name. Made flat, they cannot lead out of the target.
                folder = target / re.sub(r"\W", "_", str(path.parent))[-100:]
                folder.mkdir(exist_ok=True)
                with (folder / path.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
        # tarfile stops before the checksum of a compressed file, and so would pass damaged text.
        tar.fileobj.read(_MOST_PADDING)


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
    """Make a private folder that is removed when the process ends, even by a signal, as the text is licensed."""
    warn(f"Unpacked archives cannot be kept in {storage.home()}. Set TDTLAB_HOME to a writable folder to keep them")
    folder = Path(tempfile.mkdtemp(prefix="tdtlab-unpacked-"))
    remove, until_exit = functools.partial(shutil.rmtree, folder, ignore_errors=True), contextlib.ExitStack()
    until_exit.enter_context(on_stop(remove))
    until_exit.callback(remove)
    atexit.register(until_exit.close)
    return folder
