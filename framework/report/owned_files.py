"""Writing files into a folder without ever destroying one that is not ours.

A ledger in the folder holds the digest of each file that we wrote. A file that is not in it, or has been
edited since, is never replaced or removed.
"""

import contextlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock
import orjson

from tdtlab import storage
from tdtlab.corpus.formats.own_output import LEDGER, written_files
from tdtlab.errors import InputError, some
from tdtlab.stopping import on_stop

_STAGING = ".tdtlab-staging"
_LOCK = ".tdtlab-lock"


def check_writable(folder: Path, names: Iterable[str]) -> None:
    """Refuse now, before any work, a folder where these files would replace someone else's."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is a file, not a folder")
    ledger = written_files(folder / LEDGER)
    if foreign := [name for name in names if not _is_free(folder, name, ledger)]:
        raise InputError(
            f"{folder} holds files that tdtlab did not write, or that were edited since: {some(foreign)}. "
            "Move them, or choose another --out"
        )


@contextlib.contextmanager
def replacing_files(folder: Path) -> Iterator[Path]:
    """Give a scratch folder to fill. Its files then take the place of those that we wrote before."""
    folder.mkdir(parents=True, exist_ok=True)
    staging = folder / _STAGING
    with filelock.FileLock(folder / _LOCK), on_stop(lambda: shutil.rmtree(staging)):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            yield staging
            files = sorted(path for path in staging.rglob("*") if path.is_file())
            new = {path.relative_to(staging).as_posix(): [storage.file_digest(path)] for path in files}
            check_writable(folder, new)
            old = written_files(folder / LEDGER)
            # Both versions are ours until the move is over, so that a killed run can be run again.
            _write_ledger(folder, old | {name: digests + old.get(name, []) for name, digests in new.items()})
            for name in new:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(folder / name)
            for name in old.keys() - new.keys():
                if _is_free(folder, name, old):
                    (folder / name).unlink(missing_ok=True)
            _write_ledger(folder, new)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _is_free(folder: Path, name: str, ledger: dict[str, list[str]]) -> bool:
    """Whether a file may be written: it does not exist, or is as tdtlab left it, and no link leads elsewhere."""
    path = folder / name
    if path.is_symlink() or not path.resolve().is_relative_to(folder.resolve()):
        return False
    return not path.exists() or (path.is_file() and storage.file_digest(path) in ledger.get(name, []))


def _write_ledger(folder: Path, ledger: dict[str, list[str]]) -> None:
    storage.write_file(folder / LEDGER, orjson.dumps(ledger, option=orjson.OPT_INDENT_2))
