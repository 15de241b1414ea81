"""Sequences whose items are made as they are asked for, such as stories whose text is on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any


class OnDemand[Source, Item](Sequence[Item]):
    """What `make` gives for each of the `sources`. Nothing is kept."""

    def __init__(self, make: Callable[[Source], Item], sources: Sequence[Source]) -> None:
        self.make, self.sources = make, sources

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, which: Any) -> Any:
        chosen = self.sources[which]
        return list(map(self.make, chosen)) if isinstance(which, slice) else self.make(chosen)

    def __iter__(self) -> Iterator[Item]:
        return map(self.make, self.sources)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)  # `make` may read a file that another process cannot


def picked[Item](items: Sequence[Item], rows: Iterable[int]) -> Sequence[Item]:
    """The items at some positions. Those that are made on demand still are."""
    if isinstance(items, OnDemand):
        return OnDemand(items.make, picked(items.sources, rows))
    return [items[row] for row in rows]
