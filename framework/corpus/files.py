"""Opening users' files, which may be compressed, within limits of size."""

import bz2
import contextlib
import gc
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from pathlib import Path
from typing import IO, Any

from tdtlab.errors import InputError, some

MAX_STORY_BYTES = 32 << 20
MAX_TEXT_BYTES = 1 << 30
"""For a format that is read whole. JSON Lines and delimited text are read a line at a time, with no such limit."""
MAX_EXPANSION = 500
"""How many times larger than its compressed form a file may be, once it is past `_FREE_BYTES`. News reaches 5."""
_FREE_BYTES = 4 << 20
_SIP_BYTES = 1 << 14
SNIFF_LENGTH = 5000
"""How much of a file is looked at to tell its format."""


@contextlib.contextmanager
def _only_member(packed: IO[bytes], mode: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(packed) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise InputError(f"{packed.name} holds {len(names)} files ({some(names)}). Unpack it, and name the folder")
        try:
            file = archive.open(names[0])
        except RuntimeError as error:  # a password, or a method of compression such as Windows's Deflate64
            raise InputError(f"cannot read {packed.name}: {error}. Unpack it, and name the file") from None
        with file:
            yield file


class _Sipped(io.FileIO):
    """Gives a decompressor little at a time, so that the position tells how much it has used."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size if size is None else min(size, _SIP_BYTES))


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zip": _only_member,
}


def plain_name(path: Path) -> str:
    """Return a file's name without the extension of any compression."""
    return path.stem if path.suffix.lower() in _OPENERS else path.name


def suffix(path: Path) -> str:
    return Path(plain_name(path)).suffix.lower()


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a file as bytes, decompressing it if its name says so. Faults in reading it become input errors."""
    try:
        opener = _OPENERS.get(path.suffix.lower())
        with _Sipped(path) if opener not in {None, _only_member} else path.open("rb", buffering=1 << 20) as file:
            if opener is None:
                yield file
                return
            with opener(file, "rb") as unpacked:
                yield io.BufferedReader(_LimitedReader(path, file, unpacked), 1 << 20)
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def check_expansion(path: Path, unpacked: int, packed: int) -> None:
    if unpacked > max(_FREE_BYTES, MAX_EXPANSION * packed):
        raise InputError(f"{path} unpacks to over {MAX_EXPANSION} times its size, the limit. If it is sound, unpack it")


class _LimitedReader(io.RawIOBase):
    """Stops a decompression as soon as it has grown past the limit."""

    def __init__(self, path: Path, packed: IO[bytes], unpacked: Any) -> None:
        self._path, self._packed, self._unpacked, self._size = path, packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._unpacked.readinto(buffer)
        self._size += size
        check_expansion(self._path, self._size, self._packed.tell())
        return size


def read_start(path: Path) -> bytes:
    with opened(path) as file:
        return file.read(SNIFF_LENGTH)


def read_whole(file: IO[bytes], name: object) -> bytes:
    content = io.BytesIO()
    while piece := file.read(1 << 24):
        content.write(piece)
        if content.tell() > MAX_TEXT_BYTES:
            raise InputError(
                f"{name} holds over {MAX_TEXT_BYTES >> 30} GiB, the limit for a file that is read whole. Split it into "
                "a folder of smaller files"
            )
    return content.getvalue()


def zip_archive(content: bytes, path: Path) -> zipfile.ZipFile:
    """Open a document that is a zip archive, such as a workbook, unless it would unpack past the limit."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_expansion(path, sum(member.file_size for member in archive.infolist()), len(content))
    return archive


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector. Rows form no cycles, and looking for some takes a third of the reading time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
