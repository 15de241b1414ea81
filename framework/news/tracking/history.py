"""The stream's earlier stories, for training: the first and the latest as they were read on arrival, the rest again."""

from collections.abc import Sequence

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.corpus.model import Corpus, Story
from tdtlab.news.state.store import StoryLookup
from tdtlab.news.time.clock import Time
from tdtlab.plugins.driving import OFF_TOPIC_STORIES
from tdtlab.text.block import Block
from tdtlab.text.reader import StreamReader

_KEPT = OFF_TOPIC_STORIES
"""How many stories are kept at each end of the stream, and so the most that a new topic is set against."""


class Opening:
    """The stream's first stories. Statistics change most at the start, so reading these again would change them."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []

    def add(self, stories: Block) -> None:
        if (room := _KEPT - int(stories.numbers[0])) > 0:
            self._blocks.append(stories[:room].copy())

    @property
    def stories(self) -> Block | None:
        if len(self._blocks) > 1:
            self._blocks = [Block.join(self._blocks)]
        return self._blocks[0] if self._blocks else None


class Recent:
    """The stream's latest stories."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []

    def add(self, stories: Block) -> None:
        self._blocks.append(stories)
        while self._blocks[0].numbers[-1] <= stories.numbers[-1] - _KEPT:
            del self._blocks[0]

    def up_to(self, newer: Block | None) -> Block | None:
        """Return what the latest stories would be if `newer` ones were added."""
        if newer and len(newer) >= _KEPT:
            return _last(newer)
        if len(self._blocks) > 1:
            self._blocks = [Block.join([_last(block) for block in self._blocks])]
        parts = [*map(_last, self._blocks), *filter(None, [newer])]
        return _last(Block.join(parts)) if parts else None


class History:
    """All the stories before some moment. Those of the background have negative numbers."""

    def __init__(
        self, opening: Opening, recent: Block | None, lookup: StoryLookup, reader: StreamReader, now: Time
    ) -> None:
        self._opening, self._recent, self._lookup, self._reader, self._now = opening, recent, lookup, reader, now
        self._last_read: Block | None = None

    @property
    def size(self) -> int:
        """How many stories the stream has had."""
        return int(self._recent.numbers[-1]) + 1 if self._recent else 0

    @property
    def latest_numbers(self) -> Ints:
        """The numbers of the recent stream or, if it has not begun, of the end of the background."""
        stories = self._recent or self._reader.background
        return stories.numbers[-_KEPT:] if stories else np.zeros(0, np.int64)

    def recent_but(self, numbers: Sequence[int]) -> Block | None:
        """The latest stories of the stream, less those with some numbers."""
        return self._recent[~np.isin(self._recent.numbers, numbers)] if self._recent else None

    def stories(self, numbers: Ints) -> list[Block]:
        """Return the stories with these rising numbers, in as few blocks as they come from."""
        recent_from = int(self._recent.numbers[0]) if self._recent else 0
        ends = np.searchsorted(numbers, [0, min(_KEPT, recent_from), recent_from])
        background, opening, middle, recent = np.split(numbers.astype(np.int64), ends)
        blocks = [
            self._read_again(background) if len(background) else None,
            self._opening.stories[opening] if len(opening) and self._opening.stories else None,
            self._read_again(middle) if len(middle) else None,
            self._recent[recent - recent_from] if self._recent else None,
        ]
        return [block for block in blocks if block]

    def story(self, number: int) -> Block:
        (story,) = self.stories(np.array([number]))
        return story.copy()

    def _read_again(self, numbers: Ints) -> Block:
        if self._last_read and np.array_equal(self._last_read.numbers, numbers):  # as for each of several new topics
            return self._last_read
        background, now = self._reader.background, self._now
        before = background[numbers[numbers < 0] + len(background)] if background else ()
        stories = [
            Story(story.id, story.text, story.title, language=story.language, extra=dict(story.columns))
            for story in before
        ]
        stories += self._lookup(numbers[numbers >= 0].tolist())
        timed = [story._replace(time=min(story.time, now) if story.time and now else now) for story in stories]
        self._last_read = self._reader.read_again(Corpus("earlier", timed), numbers)
        return self._last_read


def _last(stories: Block) -> Block:
    return stories[-_KEPT:] if len(stories) > _KEPT else stories
