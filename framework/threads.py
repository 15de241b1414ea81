"""Sharing work among the cores. Kernels release the GIL, so threads run them at once. No result depends on how many."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

STORIES_WORTH_THREADS = 256
"""With fewer, handing topics to threads costs more than it saves."""
_MOST_THREADS = 8  # with more, they mostly wait for the GIL


def thread_count() -> int:
    return min(os.process_cpu_count() or 1, _MOST_THREADS)


def ahead[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, but another thread works on the next item while a result is in use. Items are taken one by one."""
    if len(items) < 2 or thread_count() < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(1) as thread:
        yield from thread.map(work, items, buffersize=2)


def side_by_side[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, on all cores. The first item is done alone, so that what they share is made once."""
    if len(items) < 3 or thread_count() < 2:
        yield from map(work, items)
        return
    yield work(items[0])
    with ThreadPoolExecutor(thread_count()) as threads:
        yield from threads.map(work, items[1:])
