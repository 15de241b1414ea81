"""Cut UTF-8 text into numbered chunks, at the speed of a compiled loop.

A chunk is a run of ASCII letters, ASCII digits and non-ASCII bytes. No word spans two chunks, so the
Unicode rules, stopping and stemming need to see each distinct chunk only once.

An ASCII chunk is one word, so it is put in lower case here and its capital is noted. Any other chunk may hold several
words, and keeps its case for the Unicode rules to judge.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tdtlab.arrays import Ints, offsets
from tdtlab.compiled import borrowing_kernel, kernel
from tdtlab.prefetching import prefetch

_IN_CHUNK = np.array([byte >= 128 or chr(byte).isalnum() for byte in range(256)], np.uint8)
_HIGH_BITS = np.uint64(0x8080808080808080)
_CASE_BITS = np.uint64(0x2020202020202020)
"""Setting these puts ASCII letters in lower case, and leaves digits as they are."""
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_PIECES_PER_SLOT = 2
_LARGE_TABLE = 1 << 18  # slots. From here on, memory counts for more than the time that growing takes


class Scanner:
    """Numbers chunks in the order in which they first appear.

    Chunks are compared eight bytes (a piece) at a time. `_spellings` holds them all, each padded with at least one
    zero byte. `_slots` is an open hash table of rows (first piece, second piece, number << 32 | offset in
    `_spellings`). So nearly every word is found by the same steps, whatever its length, with no branch to mispredict.
    """

    def __init__(self) -> None:
        self._allocate(1 << 12)

    def __getstate__(self) -> dict[str, Any]:
        """A snapshot leaves out the hash table, which the next scan rebuilds."""
        return vars(self) | {"_slots": self._slots[:0]}

    @property
    def size(self) -> int:
        """The bytes taken by the chunks seen so far."""
        return 8 * int(self._filled[1])

    def scan(self, texts: Sequence[bytes]) -> tuple[Ints, Ints, list[bytes]]:
        """The chunks of all texts, where each text's chunks start, and the spellings of those that are new.

        A chunk is given as twice its number, plus 1 if it is ASCII and has a capital among its first four characters.
        """
        old_size = self.size
        if not len(self._slots):
            self._rebuild(len(self._spellings) // _PIECES_PER_SLOT)
        while (scanned := self._try_scan(texts)) is None:
            self._rebuild(len(self._slots) * (4 if len(self._slots) < _LARGE_TABLE else 2))
        new = self._spellings.view(np.uint8)[old_size : self.size].tobytes()
        return *scanned, new.replace(b"\0", b" ").split()

    def _rebuild(self, slots: int) -> None:
        seen = self._spellings.tobytes()[: self.size]
        self._allocate(slots)
        self._try_scan([seen])  # the same order gives the same numbers

    def _allocate(self, slots: int) -> None:
        self._slots = np.zeros((slots, 3), np.uint64)
        self._spellings = np.zeros(slots * _PIECES_PER_SLOT, np.uint64)
        self._filled = np.zeros(2, np.int64)  # chunks, pieces

    def _try_scan(self, texts: Sequence[bytes]) -> tuple[Ints, Ints] | None:
        written = b" ".join([*texts, bytes(16)])
        text = np.frombuffer(written, np.uint8)
        # An overlapping view, in which item i is the eight bytes from byte i on.
        piece_at: Ints = np.ndarray(len(text) - 7, "<u8", written, strides=(1,))
        bounds = offsets([len(story) + 1 for story in texts])
        chunks, starts = np.empty(len(text) // 2, np.uint32), np.zeros(len(bounds), np.int64)
        fits = _scan(text, piece_at, bounds, self._slots, self._spellings, self._filled, chunks, starts)
        return (chunks[: starts[-1]], starts) if fits else None


@kernel
def _scan(
    text: Ints,
    piece_at: Ints,
    bounds: Ints,
    slots: Ints,
    spellings: Ints,
    filled: Ints,
    chunks: Ints,
    starts: Ints,
) -> bool:
    """Fill `chunks` and `starts`, or return False when the table needs to grow."""
    last_slot = np.uint64(len(slots) - 1)
    chunk_count = 0
    for story in range(len(bounds) - 1):
        edges = _find_edges(text[bounds[story] : bounds[story + 1]])
        keys = np.empty((len(edges) // 2, 2), np.uint64)
        for chunk in range(len(keys)):  # a pass of its own, so that the slots are loaded while it goes on
            start, size = bounds[story] + edges[2 * chunk], np.int64(edges[2 * chunk + 1] - edges[2 * chunk])
            fold = _fold(piece_at, start, size)
            keys[chunk, 0], keys[chunk, 1] = fold, _hash(piece_at, start, size, fold) & last_slot
            prefetch(slots, keys[chunk, 1])
        for chunk in range(len(keys)):
            start, size = bounds[story] + edges[2 * chunk], np.int64(edges[2 * chunk + 1] - edges[2 * chunk])
            fold, slot, pieces = keys[chunk, 0], keys[chunk, 1], size // 8 + 1
            first, second = _piece(piece_at, start, size, 0, fold), _piece(piece_at, start, size, 1, fold)
            while True:
                if slots[slot, 0] == first and slots[slot, 1] == second:
                    offset = np.int64(slots[slot, 2] & _LOW_BYTES[4])
                    piece = 2
                    while piece < pieces and spellings[offset + piece] == _piece(piece_at, start, size, piece, fold):
                        piece += 1
                    if piece >= pieces:
                        break
                elif slots[slot, 0] == 0:
                    if 2 * filled[0] >= len(slots) or filled[1] + pieces > len(spellings):
                        return False
                    for piece in range(pieces):
                        spellings[filled[1] + piece] = _piece(piece_at, start, size, piece, fold)
                    slots[slot, 0], slots[slot, 1] = first, second
                    slots[slot, 2] = np.uint64(filled[0] << 32 | filled[1])
                    filled[0] += 1
                    filled[1] += pieces
                    break
                slot = (slot + np.uint64(1)) & last_slot
            capital = (_piece(piece_at, start, size, 0, np.uint64(0)) ^ first) & _LOW_BYTES[4] != 0
            chunks[np.uint64(chunk_count)] = (slots[slot, 2] >> np.uint64(32)) * np.uint64(2) + np.uint64(capital)
            chunk_count += 1
        starts[story + 1] = chunk_count
    return True


@borrowing_kernel
def _fold(piece_at: Ints, start: int, size: int) -> np.uint64:
    """The bits that put a chunk in lower case, or none if it is not ASCII."""
    bits = _piece(piece_at, start, size, 0, np.uint64(0)) | _piece(piece_at, start, size, 1, np.uint64(0))
    for piece in range(2, size // 8 + 1):
        bits |= _piece(piece_at, start, size, piece, np.uint64(0))
    return np.uint64(0) if bits & _HIGH_BITS else _CASE_BITS


@borrowing_kernel
def _hash(piece_at: Ints, start: int, size: int, fold: np.uint64) -> np.uint64:
    mixed = _piece(piece_at, start, size, 0, fold) * _GOLDEN_RATIO
    for piece in range(1, max(size // 8 + 1, 2)):
        mixed = (mixed ^ (mixed >> np.uint64(29)) ^ _piece(piece_at, start, size, piece, fold)) * _GOLDEN_RATIO
    return mixed >> np.uint64(36)


@borrowing_kernel
def _piece(piece_at: Ints, start: int, size: int, piece: int, fold: np.uint64) -> int:
    return (piece_at[np.uint64(start + 8 * piece)] | fold) & _LOW_BYTES[np.uint64(min(max(size - 8 * piece, 0), 8))]


@kernel
def _find_edges(text: Ints) -> Ints:
    """List where chunks start and end, with no branch to mispredict."""
    edges = np.empty(len(text) + 1, np.uint32)
    count, was_inside = np.uint64(0), np.uint8(0)
    for position in range(len(text)):
        inside = _IN_CHUNK[text[position]]
        edges[count] = position
        count += np.uint64(inside ^ was_inside)
        was_inside = inside
    return edges[:count]
