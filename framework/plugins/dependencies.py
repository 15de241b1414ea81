"""What a plugin's code has read in this process, so that nothing made from it is reused once it has changed.

That is every module that is not an installed library, every file that the code opens or that a parameter names, and
the environment variables that the code names. Each is stamped when it is first seen.
"""

import contextlib
import functools
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tdtlab import storage

Stamps = dict[str, str]
"""By path, or by `$` and the name of an environment variable. A lone `$` is the working folder."""

PLUGIN_PREFIX = "tdtlab_plugin_"
"""Starts the names of plugin files' modules, and of the folders that hold copies of them. These have their digests."""
_VARIABLE = re.compile(rb"""["']([A-Z][A-Z0-9_]+)["']""")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "__pycache__"}

_stamps: Stamps = {}
_written: set[str] = set()
_imported: set[str] = set()
_watchers: list[object] = []


def is_foreign(module: str) -> bool:
    return module.partition(".")[0] != "tdtlab"


def own_folders() -> list[Path]:
    """Those of tdtlab's code, which in a clone lie side by side."""
    packages = ("tdtlab", "tdtlab.trackers", "tdtlab.detectors", "tdtlab.models", "tdtlab.defaults")
    return [Path(importlib.import_module(name).__path__[0]) for name in packages]


@contextlib.contextmanager
def watching(active: bool = True) -> Iterator[None]:
    """Take note of what the code inside the block reads."""
    if not active:
        yield
        return
    _add_hook()
    before = set(sys.modules)
    # Python trusts bytecode whose source has the same size and second, which a quick edit can leave.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    _watchers.append(None)
    try:
        yield
    finally:
        _watchers.pop()
        sys.dont_write_bytecode = writes_bytecode
        for name, file in _own_modules().items():
            _note(file)
            _imported.update({name} - before)


def note_named_files(value: Any) -> None:
    """Parameters that are paths, since a compiled library opens a file unseen."""
    if isinstance(value, Mapping | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            note_named_files(part)
    elif isinstance(value, str) and os.path.exists(path := os.path.expanduser(value)):  # noqa: PTH110, PTH111
        for each in [Path(path), *Path(path).rglob("*")]:
            _note(each)


def note_variables(source: bytes) -> None:
    for name in _VARIABLE.findall(source):
        _stamps.setdefault(key := f"${name.decode()}", _stamp(key))


def stamps() -> Stamps:
    return dict(_stamps)


def unchanged(earlier: Stamps) -> bool:
    return all(_stamp(key) == stamp for key, stamp in earlier.items())


def forget_if_changed() -> set[str] | None:
    """If anything has changed, start again, and return the modules that must be imported again."""
    changed = {key for key, stamp in stamps().items() if _stamp(key) != stamp}
    if not changed:
        return None
    stale = _imported | {name for name, file in _own_modules().items() if file in changed}
    _stamps.clear()
    _imported.clear()
    return stale


@functools.cache
def installed_libraries() -> str:
    """A digest of their names and versions."""
    folders = (Path(folder) for folder in sys.path if Path(folder).name in _LIBRARY_FOLDERS)
    return storage.digest(sorted(path.name for folder in folders for path in folder.glob("*.dist-info")))


def _stamp(key: str) -> str:
    if key.startswith("$"):
        return storage.digest(os.environ.get(key[1:]) if key[1:] else os.fsencode(Path.cwd()))
    try:
        status = Path(key).stat()
    except OSError, ValueError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _note(given: str | os.PathLike[str]) -> None:
    path = os.path.abspath(given)  # noqa: PTH100
    if path in _stamps or path in _written or not _is_own(path):
        return
    _stamps[path] = _stamp(path)
    if not path.endswith(".py"):
        _stamps.setdefault("$", _stamp("$"))  # from another folder, the same code may open another file
    elif Path(path).is_file():
        note_variables(Path(path).read_bytes())


def _is_own(path: str) -> bool:
    """Whether it is the user's, and not part of Python, a library, tdtlab, its caches or the system."""
    parts = path.split(os.sep)  # noqa: PTH206
    if _LIBRARY_FOLDERS.intersection(parts) or any(part.startswith((PLUGIN_PREFIX, "kernels-")) for part in parts):
        return False
    return not path.startswith((*_fixed_folders(), f"{storage.home() / 'cache'}{os.sep}"))


@functools.cache
def _fixed_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev", *own_folders()]
    return tuple(f"{folder}{os.sep}" for folder in folders)


def module_files() -> dict[str, Any]:
    """The file of each imported module, if it has one. Asking a lazy module for the attribute would load it."""
    return {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}


def _own_modules() -> dict[str, str]:
    return {
        name: file
        for name, file in module_files().items()
        if isinstance(file, str) and _is_own_source(file) and not name.startswith((PLUGIN_PREFIX, "__m"))
    }


@functools.cache
def _is_own_source(file: str) -> bool:
    return file.endswith(".py") and _is_own(os.path.abspath(file))  # noqa: PTH100


@functools.cache
def _add_hook() -> None:
    """A hook cannot be removed, so it is added only once there is a plugin to watch."""
    _fixed_folders()
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watchers or event not in {"open", "sqlite3.connect", "os.listdir", "os.scandir"}:
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    path = os.fsdecode(arguments[0])
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT):
        _written.add(path := os.path.abspath(path))  # noqa: PTH100
        _stamps.pop(path, None)
    elif path.endswith(".pyc"):
        with contextlib.suppress(ValueError):
            _note(importlib.util.source_from_cache(path))
    elif event == "open" or "importlib" not in sys._getframe(1).f_code.co_filename:  # it lists all of sys.path
        _note(path)
