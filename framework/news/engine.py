"""A method with the reader of its stream: the part of a session that is copied, and saved as a snapshot."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError
from tdtlab.interfaces import Method
from tdtlab.news.batch import bounded_spans
from tdtlab.news.state.store import Store, StoryLookup
from tdtlab.news.time.clock import Time, advanced, retimed
from tdtlab.plugins.driving import new_reader
from tdtlab.plugins.versions import has_foreign_code
from tdtlab.text.block import Block
from tdtlab.threads import ahead

_BLOCK_STORIES, _BLOCK_TEXT = 4096, 6_000_000


class Engine(ABC):
    """Answers a stream's stories. The answers depend on their order, and not on how they are cut into pieces."""

    task: ClassVar[str]
    no_answer: ClassVar[bytes]
    """The stored form of the answer to a story that the method is not given."""

    def __init__(self, method: Method, background: Corpus | None) -> None:
        if method.statistics == "whole-file":
            raise InputError("statistics: whole-file reads the future, so it is allowed only in experiments")
        if "background" in method.needs() and background is None:
            raise InputError(f"{method.needs()['background']} needs a --background")
        self.method: Any = method
        self.reader = new_reader(method, background)
        self.latest: Time = None
        self._runs_in_threads = not has_foreign_code(method)
        """A plugin was never promised to be called from several."""

    @abstractmethod
    def answer(self, corpus: Corpus, lookup: StoryLookup, explain: bool) -> Any:
        """Run the method on the next stories."""

    @abstractmethod
    def edit(self, change: dict[str, Any], lookup: StoryLookup) -> None:
        """Apply a change that the log holds between two stories."""

    @abstractmethod
    def replay(self, stories: Sequence[Story], stored: Sequence[bytes], lookup: StoryLookup) -> None:
        """Run the method on stories whose answers are already in the log."""

    @abstractmethod
    def log(self, store: Store, stories: Sequence[Story], answers: Any) -> list[bytes]:
        """Log what `answer` returned, and return each story's answer as it was stored."""

    @abstractmethod
    def from_stored(self, stored: Sequence[bytes]) -> Any:
        """Turn stored answers into what `answer` returns."""

    def _advance_clock(self, time: Time) -> None:
        """Move the clock for the next story. The stream's first story sets it, or leaves the stream undated."""
        self.latest = advanced(self.latest, time) if self.reader.stories_read else time

    def _blocks(self, corpus: Corpus) -> Iterator[Block]:
        """Analyse the next stories in parts, each while the method works on the one before."""
        spans = bounded_spans((len(story.text) for story in corpus.stories), _BLOCK_TEXT, _BLOCK_STORIES)
        parts = [corpus] if len(spans) == 1 else list(map(corpus.take, spans))
        return ahead(self._read, parts) if self._runs_in_threads else map(self._read, parts)

    def _read(self, corpus: Corpus) -> Block:
        """Analyse the next stories. The method sees times that never run back, or none at all."""
        self._advance_clock(corpus.stories[0].time)
        stories = []
        for story in corpus.stories:
            self.latest = advanced(self.latest, story.time)
            stories.append(retimed(story, self.latest))
        return self.reader.read(replace(corpus, stories=stories))
