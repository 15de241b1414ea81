"""What the runner asks of a task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from tdtlab.scoring.measures import Outcome
from tdtlab.text.block import Block


class Inputs(NamedTuple):
    """The analysed text that a system is run on."""

    stream: Block
    background: Block | None = None
    archive: Block | None = None
    """Past stories that a tracker may search, which are the background unless it names others."""
    units: Block | None = None
    """The stream as automatic boundaries cut it."""

    @property
    def shown(self) -> Block:
        return self.stream if self.units is None else self.units


class Task(Protocol):
    @property
    def digest(self) -> str:
        """Stands for everything but the text and the method that an outcome depends on."""

    @property
    def topic_names(self) -> Sequence[str]: ...

    @property
    def notes(self) -> list[str]:
        """What the protocol left out."""

    def parts(self, count: int) -> Sequence[Task]:
        """At most `count` tasks whose outcomes, joined, are this one's."""

    def run(self, variants: Sequence[Any], inputs: Inputs) -> Iterator[Outcome]:
        """The outcome of each variant. Variants of a tracker differ only in parameters that decide."""
