"""The decorator for compiled inner loops."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from tdtlab.messages import say

_KERNEL_FILES: dict[Callable[..., Any], frozenset[str]] = {}


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first use, keep the result on disk, and release the GIL while it runs.

    Numba notices edits to a kernel's own file only. The cache entry is therefore named after the files of
    the kernels that it could call, so that editing one of those never leaves stale machine code in use.
    """
    imported = [value for value in function.__globals__.values() if numba.extending.is_jitted(value)]
    files = {inspect.getfile(function)}.union(*(_KERNEL_FILES.get(callee, ()) for callee in imported))
    function.__qualname__ += "_" + hashlib.sha256(b"".join(sorted(map(_digest, files)))).hexdigest()[:8]
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    _KERNEL_FILES[compiled] = frozenset(files)
    return compiled


def loose_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums the compiler may reorder, to vectorise them. The same input still gives the same output."""
    return kernel(function, fastmath={"reassoc"})


@functools.cache
def _digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"] in _KERNEL_FILES:
            self.said = True
            say("Compiling inner loops for this machine. It takes a few seconds and happens once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
