"""The stream's earlier stories, for training: the latest as they were read on arrival, and older ones read again."""

from collections.abc import Callable

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.corpus.model import Corpus, Story
from tdtlab.live.clock import Time
from tdtlab.text.block import Block
from tdtlab.text.reader import StreamReader

KEPT = 1000
"""How many of the latest stories are kept, and so the most that a new topic is set against."""

Past = Callable[[list[int]], list[Story]]
"""Finds stories of the stream by their numbers."""


class Recent:
    """The stream's latest stories."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []

    def add(self, stories: Block) -> None:
        self._blocks.append(stories)
        spare = sum(map(len, self._blocks)) - KEPT
        while len(self._blocks[0]) <= spare:
            spare -= len(self._blocks.pop(0))

    def up_to(self, newer: Block | None) -> Block | None:
        """The latest stories, if `newer` ones were added."""
        if newer and len(newer) >= KEPT:
            return _last(newer)
        if len(self._blocks) > 1:
            self._blocks = [Block.join([_last(block) for block in self._blocks])]
        parts = [*map(_last, self._blocks), *filter(None, [newer])]
        return _last(Block.join(parts)) if parts else None


class History:
    """All the stories before some moment. Those of the background have negative numbers."""

    def __init__(self, recent: Block | None, past: Past, reader: StreamReader, now: Time) -> None:
        self._recent, self._past, self._reader, self._now = recent, past, reader, now

    @property
    def latest_numbers(self) -> Ints:
        """Those of the recent stream or, if it has not begun, of the end of the background."""
        stories = self._recent or self._reader.background
        return stories.numbers[-KEPT:] if stories else np.zeros(0, np.int64)

    def stories(self, numbers: Ints) -> list[Block]:
        """The stories with these rising numbers, in one or two blocks."""
        recent = self._recent
        old = numbers[numbers < recent.numbers[0]] if recent else numbers
        blocks = [self._read_again(old.astype(np.int64))] if len(old) else []
        if recent and len(old) < len(numbers):
            blocks.append(recent[np.isin(recent.numbers, numbers)])
        return blocks

    def story(self, number: int) -> Block:
        (story,) = self.stories(np.array([number]))
        return Block(story.detached())

    def _read_again(self, numbers: Ints) -> Block:
        background, now = self._reader.background, self._now
        before = background[numbers[numbers < 0] + len(background)] if background else ()
        stories = [Story(story.id, story.text, story.title) for story in before]
        stories += self._past(numbers[numbers >= 0].tolist())
        timed = [story._replace(time=min(story.time, now) if story.time and now else now) for story in stories]
        return self._reader.read_again(Corpus("earlier", timed), numbers)


def _last(stories: Block) -> Block:
    return stories[len(stories) - KEPT :] if len(stories) > KEPT else stories
