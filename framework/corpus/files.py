"""Opening users' files, which may be compressed, within limits of size."""

import bz2
import contextlib
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from tdtlab.errors import InputError, some

MAX_STORY_BYTES = 32 << 20
MAX_TEXT_BYTES = 1 << 30
"""For a format that is read whole. JSON Lines is read a line at a time, and has no such limit."""
MAX_EXPANSION = 500
"""How many times larger than its compressed form a file may be, once it is past `_FREE_BYTES`. News reaches 5."""
_FREE_BYTES = 64 << 20


@contextlib.contextmanager
def _only_member(path: Path, mode: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files ({some(names)}). Unpack it, and name the folder")
        with archive.open(names[0]) as file:
            yield file


_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member}


def plain_name(path: Path) -> str:
    """A file's name without the ending that says how it is compressed."""
    return path.stem if path.suffix.lower() in _OPENERS else path.name


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed if its name says so. Faults in reading it become input errors."""
    try:
        opener = _OPENERS.get(path.suffix.lower())
        with opener(path, "rb") if opener else path.open("rb", buffering=1 << 20) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def check_expansion(path: Path, unpacked: int) -> None:
    if unpacked > _FREE_BYTES and path.is_file() and unpacked > MAX_EXPANSION * path.stat().st_size:
        raise InputError(f"{path} unpacks to over {MAX_EXPANSION} times its size, the limit. If it is sound, unpack it")


def lines_of(file: IO[bytes], path: Path) -> Iterator[bytes]:
    total = next_check = 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_STORY_BYTES + 1), b""), 1):
        if len(line) > MAX_STORY_BYTES:
            raise InputError(f"{path}, line {number}: the line is longer than the limit of {MAX_STORY_BYTES >> 20} MiB")
        total += len(line)
        if total > next_check:
            check_expansion(path, total)
            next_check = total + (1 << 20)
        yield line


def read_bytes(path: Path) -> bytes:
    content = bytearray()
    with opened(path) as file:
        while piece := file.read(1 << 24):
            content += piece
            check_expansion(path, len(content))
            if len(content) > MAX_TEXT_BYTES:
                raise InputError(
                    f"{path} holds over {MAX_TEXT_BYTES >> 30} GiB, the limit for any format but JSON Lines"
                )
    return bytes(content)


def decoded(content: bytes, name: object, encoding: str | None = None) -> str:
    import chardet

    try:
        encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot read {name} as text: {error}. Save it as UTF-8, or name its --encoding") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    return decoded(read_bytes(path), path, encoding)
