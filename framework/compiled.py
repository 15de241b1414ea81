"""The decorator for compiled inner loops, and the cache of their machine code."""

import contextlib
import dis
import functools
import hashlib
import os
import pickle
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from tdtlab import storage
from tdtlab.messages import say
from tdtlab.prefetching import prefetch

_CONFIG: Any = numba.config  # its names are made at run time
_LIBRARIES = {"builtins", "math", "numba", "numpy"}
"""What comes from these is known by its name, since their versions are part of every key."""


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first use, keep the result on disk, and release the GIL while it runs."""
    options |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = _Kernel(function, targetoptions=options)
    compiled._cache = _Cache(compiled)
    return compiled


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums the compiler may reorder, to vectorise them. The same input still gives the same output."""
    return kernel(function, fastmath={"reassoc"})


def borrowing_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that makes and returns no array, and so need not count references, which is slow for tuples of them.

    It is inlined into its callers, since passing such tuples is slow too.
    """
    return kernel(function, _nrt=False, forceinline=True)


class _Kernel(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile a kernel again for each constant that another passes to it."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)


class _Cache(caching.NullCache):
    """A file for each signature of a kernel, named after all that the machine code bakes in.

    Numba's own cache notices edits to the kernel's file only, and fails if it is damaged or has nowhere to write.
    """

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled
        self._names: dict[Any, str | None] = {}
        self.versions: set[str] = set()
        """The kernel's versions in use in this process: several, if a constant was changed between two compilations."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # all that stored code needs. Numba's own cache loads the whole compiler
        name = self._names[signature] = self._name(signature, context)
        if name and (stored := _read(name)):
            return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        if name:
            # Symbols are named after this, and the linker would take a namesake that was loaded earlier.
            self._compiled.py_func.__qualname__ = name
        _say_once("Compiling inner loops for this machine. That takes up to half a minute, once for each method.")
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        name = self._names.pop(signature)
        if name and not result.library.has_dynamic_globals:  # those are addresses in this process
            _write(name, serialize.dumps(result._reduce()))

    def _name(self, signature: Any, context: Any) -> str | None:
        try:
            version = _version(self._compiled, ())
            self.versions.add(version)
            arguments = _describe(signature, (), ())
        except _Indescribable:
            return None
        tools = [sys.version, numba.__version__, np.__version__, _CONFIG.BOUNDSCHECK]
        key = storage.digest(version, arguments, tools, context.codegen().magic_tuple())
        return f"{self._compiled.py_func.__name__}_{key[:24]}"


class _Indescribable(Exception):
    """A kernel uses a value whose changes we could not notice, so its code is not kept."""


def _version(compiled: Any, callers: tuple[Any, ...]) -> str:
    """A digest of a kernel's bytecode and options, and of every value and kernel that it names."""
    function = compiled.py_func
    global_names, attributes = _names(function.__code__)
    parts = (
        function.__module__,
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        tuple(cell.cell_contents for cell in function.__closure__ or ()),
        {name: function.__globals__[name] for name in global_names if name in function.__globals__},
        compiled.targetoptions,
        compiled.locals,
    )
    return storage.digest(_describe(parts, attributes, (*callers, compiled)))


@functools.cache
def _names(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals that some code reads, and the names that it may look up in a module."""
    global_names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    attributes = set(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            global_names.update(_names(inner)[0])
            attributes.update(_names(inner)[1])
    return tuple(sorted(global_names)), tuple(sorted(attributes))


def _describe(value: Any, attributes: tuple[str, ...], within: tuple[Any, ...]) -> Any:
    """Describe a value as JSON that differs whenever the compiler would see a difference.

    `within` is the kernels and modules that lead to the value, by which a cycle is noticed.
    """

    def describe(part: Any) -> Any:
        return _describe(part, attributes, within)

    match value:
        case np.ndarray() | np.generic():
            return [type(value).__name__, repr(value.dtype), value.shape, storage.digest(value.tobytes())]
        case None | int() | float() | complex() | str() | bytes() | slice() | np.dtype():
            return repr(value)
        case tuple():
            return [describe(type(value)), *map(describe, value)]
        case set() | frozenset():
            return sorted(map(describe, value), key=repr)
        case dict():
            return describe(tuple(value.items()))
        case CodeType():
            return describe(
                (value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, value.co_varnames)
            )
        case numba.types.Omitted():  # its key is an address
            return describe(value.value)
        case numba.types.Type():
            return [type(value).__name__, describe(value.key)]
        case type() if hasattr(value, "_fields"):
            return [value.__module__, value.__qualname__, describe((value._fields, value.__new__.__defaults__))]
        case _ if any(value is outer for outer in within):
            return ["cycle", within.index(value)]
        case ModuleType() if value.__name__.partition(".")[0] in _LIBRARIES:
            return value.__name__
        case ModuleType():
            members = {name: getattr(value, name) for name in attributes if hasattr(value, name)}
            return _describe(members, attributes, (*within, value))
        case _ if value is prefetch:  # it changes no result
            return "prefetch"
        case _ if numba.extending.is_jitted(value):
            cache = getattr(value, "_cache", None)
            return sorted({_version(value, within), *(cache.versions if isinstance(cache, _Cache) else ())})
        case object(__module__=str(module), __name__=name) if module.partition(".")[0] in _LIBRARIES:
            return [module, name]
    raise _Indescribable


def _folders() -> Iterator[Path]:
    """Where machine code may be kept, best first. Each user has a folder of their own."""
    name = f"kernels-{os.geteuid()}" if os.name == "posix" else "kernels"
    if _CONFIG.CACHE_DIR:
        yield Path(_CONFIG.CACHE_DIR, name)
    yield Path(__file__).with_name("__pycache__") / name
    with contextlib.suppress(RuntimeError):  # an account with no home folder
        yield Path(platformdirs.user_cache_dir("tdtlab")).expanduser() / name
    yield storage.home() / "cache" / name


def _belongs_to_user(status: os.stat_result) -> bool:
    return os.name != "posix" or status.st_uid == os.geteuid()


def _is_private(folder: Path) -> bool:
    """Whether only this user can use the folder. Whoever can write to it can have us run their code."""
    status = folder.lstat()
    return os.name != "posix" or (_belongs_to_user(status) and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _read(name: str) -> bytes | None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            if not _is_private(folder):
                continue
            with (folder / name).open("rb") as file:
                checksum, content = file.read(hashlib.sha256().digest_size), file.read()
                # The open file is asked too, in case the folder was swapped for another just now.
                if _belongs_to_user(os.fstat(file.fileno())) and checksum == _checksum(name, content):
                    return content
    return None


def _write(name: str, content: bytes) -> None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            folder.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
            if _is_private(folder):
                storage.write_file(folder / name, _checksum(name, content) + content)
                return
    _say_once(
        "There is nowhere to keep compiled code, so every run compiles. Set NUMBA_CACHE_DIR to a writable folder."
    )


@functools.cache
def _say_once(message: str) -> None:
    say(message)
