"""Where tdtlab keeps things, and how it writes them: whole or not at all, and with no pickles."""

import contextlib
import errno
import hashlib
import os
import secrets
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
import platformdirs

from tdtlab.stopping import on_stop


def home() -> Path:
    """The folder for data sets and caches, which `TDTLAB_HOME` moves."""
    try:
        return Path(os.environ.get("TDTLAB_HOME") or platformdirs.user_data_dir("tdtlab")).expanduser()
    except RuntimeError:  # an account with no home folder gets one in which nothing can be kept
        return Path(os.devnull, "tdtlab")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is completely written.

    The result is as if it had been written in place: a link is followed, and permissions and ownership are kept.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):  # a named pipe or a device
        with path.open("wb") as file:
            yield file
        return
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with on_stop(partial.unlink), open(partial, "xb", opener=open_private if old else None) as file:
            yield file
        if old:
            with contextlib.suppress(OSError, AttributeError):  # few may give a file away, and Windows cannot
                os.chown(partial, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def open_private(path: str, flags: int) -> int:
    """An `opener` under which a new file can be read by its owner alone."""
    return os.open(path, flags, 0o600)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_arrays(path: Path, header: Any, arrays: Mapping[str, np.ndarray]) -> None:
    """Write a JSON header and some arrays as an .npz file, the same bytes for the same content."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), orjson.dumps(header), zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.compress_type = zipfile.ZIP_STORED if array.dtype.kind == "f" else zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


DAMAGED = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error)
"""What `read_arrays` raises for a file that is missing or not whole."""


def read_arrays(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
        arrays = {name: stored[name] for name in stored.files if name != "header.json"}
        return orjson.loads(bytes(stored["header.json"])), arrays


def plain_json(content: Any) -> bytes:
    """JSON of users' own values too: arrays, tuples and sets become lists, and anything else its text."""

    def plain(value: Any) -> Any:
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)  # or the order would depend on the hash seed
        return list(value) if isinstance(value, tuple) else str(value)

    return orjson.dumps(content, plain, orjson.OPT_NON_STR_KEYS)


def digest(*parts: Any) -> str:
    """A SHA-256 over bytes, arrays and anything that JSON can hold."""
    whole = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = part.tobytes()
        elif not isinstance(part, bytes):
            part = orjson.dumps(part, option=orjson.OPT_SORT_KEYS)
        whole.update(hashlib.sha256(part).digest())
    return whole.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_digest(*folders: Path) -> str:
    """A digest of the code, word lists and weights under some folders, whatever their line endings."""
    files = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"), key=Path.as_posix)
        if path.suffix in {".py", ".txt", ".json"}
    ]
    return digest(*(path.read_bytes().replace(b"\r\n", b"\n") for path in files))
