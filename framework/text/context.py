"""Notes on the stream that a method has made once, for all its topics."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from tdtlab.errors import PluginError, some
from tdtlab.text.block import Block


class Context(ABC):
    """Notes on the stream that are the same for every topic, and so are made only once. It sees no labels."""

    @property
    @abstractmethod
    def key(self) -> str:
        """Contexts with the same key must make the same notes."""

    @abstractmethod
    def observe(self, stories: Block, *, arriving: bool) -> dict[str, Any]:
        """Arrays with a row for each story, for `Block.context`. Only `arriving` stories may be remembered."""


class JoinedContexts(Context):
    """The notes of several contexts, for a method that wraps others."""

    def __init__(self, contexts: Iterable[Context]) -> None:
        self._contexts = {context.key: context for context in contexts}

    @property
    def key(self) -> str:
        return " + ".join(self._contexts)

    def observe(self, stories: Block, *, arriving: bool) -> dict[str, Any]:
        notes: dict[str, Any] = {}
        for context in self._contexts.values():
            new_notes = context.observe(stories, arriving=arriving)
            if shared := notes.keys() & new_notes.keys():
                raise PluginError(f"two contexts with different keys both note {some(sorted(shared))}. Rename one's")
            notes |= new_notes
        return notes
