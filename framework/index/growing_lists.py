"""Many growing lists of (item, value) in flat arrays, for compiled loops."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints, grown
from tdtlab.compiled import kernel

START, END, LIMIT = range(3)


class Lists(NamedTuple):
    """The list of a key is `items[start:end]` and `values[start:end]`, where `segments[key]` is (start, end, limit).

    A list that reaches its limit moves to the free space, which begins at `used[0]`.
    """

    segments: Ints
    items: Ints
    values: Floats
    used: Ints

    def with_keys(self, count: int) -> "Lists":
        return self._replace(segments=grown(self.segments, count))


def empty_lists() -> Lists:
    return Lists(np.zeros((0, 3), np.int64), np.empty(0, np.int32), np.empty(0), np.zeros(1, np.int64))


@kernel
def with_space(lists: Lists, keys: Ints, extra: int, oldest: int) -> Lists:
    """Lists in which each of `keys` can take `extra` more items. Leading items under `oldest` may be dropped."""
    segments = lists.segments
    needed = at_most = 0
    for key in keys:
        size = _roomy(segments[key, END] - segments[key, START]) + extra
        at_most += size
        needed += size * (segments[key, END] + extra > segments[key, LIMIT])
    if needed:
        if lists.used[0] + needed > len(lists.items):
            lists = _repacked(lists, oldest, at_most)
        _, items, values, used = lists
        for key in keys:
            if segments[key, END] + extra > segments[key, LIMIT]:
                used[0] = _move(segments[key], items, values, items, values, used[0], extra)
    return lists


@kernel
def _roomy(size: int) -> int:
    return 2 * size + 1


@kernel
def _move(
    segment: Ints, items: Ints, values: Floats, new_items: Ints, new_values: Floats, place: int, extra: int
) -> int:
    """Copy a list to `place`, with room to grow, and return where that room ends."""
    size = segment[END] - segment[START]
    for k in range(size):
        new_items[place + k], new_values[place + k] = items[segment[START] + k], values[segment[START] + k]
    segment[START], segment[END], segment[LIMIT] = place, place + size, place + _roomy(size) + extra
    return segment[LIMIT]


@kernel
def _repacked(lists: Lists, oldest: int, spare: int) -> Lists:
    segments, items, values, used = lists
    needed = 0
    for key in range(len(segments)):
        while segments[key, START] < segments[key, END] and items[segments[key, START]] < oldest:
            segments[key, START] += 1
        needed += _roomy(segments[key, END] - segments[key, START])
    size = 2 * needed + spare  # at least the number of keys, so that walking them all is rare
    new_items, new_values = np.zeros(size, np.int32), np.zeros(size)
    used[0] = 0
    for key in range(len(segments)):
        if segments[key, START] < segments[key, END]:
            used[0] = _move(segments[key], items, values, new_items, new_values, used[0], 0)
        else:
            segments[key, START] = segments[key, END] = segments[key, LIMIT] = 0
    return Lists(segments, new_items, new_values, used)
