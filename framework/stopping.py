"""Ending in good order on SIGTERM, SIGHUP and, for the command, Ctrl-C.

The handler tidies up and ends the process, rather than raise an exception: one raised inside Numba's glue code
is lost or crashes the interpreter.
"""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_cleanups: list[tuple[int, Callable[[], Any]]] = []
_postponing: list[object] = []
_postponed: list[int] = []


@contextlib.contextmanager
def on_stop(cleanup: Callable[[], Any]) -> Iterator[None]:
    """Call `cleanup` if a signal ends the process inside the block. A program's own handlers are left in place."""
    entry = os.getpid(), cleanup
    _cleanups.append(entry)
    _swap_handlers(signal.SIG_DFL, _stop)
    try:
        yield
    finally:
        _cleanups.remove(entry)
        if not _cleanups:
            _swap_handlers(_stop, signal.SIG_DFL)


@contextlib.contextmanager
def stopping_on_interrupt() -> Iterator[None]:
    """Treat Ctrl-C like SIGTERM, with exit status 130."""
    _swap_handlers(signal.default_int_handler, _stop, [signal.SIGINT])
    try:
        yield
    finally:
        _swap_handlers(_stop, signal.default_int_handler, [signal.SIGINT])


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes inside the block takes effect after it."""
    _postponing.append(None)
    try:
        yield
    finally:
        _postponing.pop()
        if _postponed and not _postponing:
            signal.raise_signal(_postponed.pop())


def _swap_handlers(old: Any, new: Any, signals: list[Any] = _ENDING) -> None:
    if threading.current_thread() is threading.main_thread():
        for number in signals:
            if signal.getsignal(number) is old:
                signal.signal(number, new)


def _stop(number: int, _: object) -> None:
    if _postponing:
        _postponed.append(number)
        return
    _postponing.append(None)  # a second signal must not cut the cleanups short
    for process, cleanup in reversed(_cleanups):
        if process == os.getpid():  # a forked child inherits the list
            with contextlib.suppress(Exception):
                cleanup()
    if number != signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)
