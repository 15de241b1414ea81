"""Where tdtlab keeps things, and how it writes them: whole or not at all, and with no pickles."""

import contextlib
import hashlib
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
import platformdirs


def home() -> Path:
    """The folder for data sets and caches, which `TDTLAB_HOME` moves."""
    return Path(os.environ.get("TDTLAB_HOME") or platformdirs.user_data_dir("tdtlab")).expanduser()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is completely written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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
    """A digest of the code and word lists under some folders, for the keys of caches."""
    files = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in {".py", ".txt"}]
    return digest(*(path.read_bytes() for path in files))
