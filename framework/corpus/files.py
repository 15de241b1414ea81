"""Opening users' files, which may be compressed."""

import bz2
import contextlib
import gzip
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from tdtlab.errors import InputError

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MAX_LINE_BYTES = 32 << 20
MAX_TEXT_BYTES = 1 << 30


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed if its name says so. Faults in reading it become input errors."""
    try:
        opener = _OPENERS.get(path.suffix.lower())
        with opener(path, "rb") if opener else path.open("rb", buffering=1 << 20) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with opened(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
            if len(line) > MAX_LINE_BYTES:
                raise InputError(
                    f"{path}, line {number}: the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
                )
            yield number, line


def read_text(path: Path, encoding: str | None = None) -> str:
    import chardet

    with opened(path) as file:
        content = file.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_TEXT_BYTES >> 30} GiB")
    try:
        return content.decode(
            encoding or chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"] or "utf-8"
        ).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot read {path} as text: {error}. Save it as UTF-8") from None
