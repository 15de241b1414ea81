"""Stories, corpora and splits."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.storage import digest

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SECONDS_PER_DAY = 86_400


class Story(NamedTuple):
    id: str
    text: str = ""
    title: str = ""
    time: datetime | None = None
    source: str = ""
    topics: tuple[str, ...] = ()
    main_topic: str = ""
    """Which of several topics counts when clustering is scored."""

    @property
    def full_text(self) -> str:
        return f"{self.title}\n{self.text}" if self.title else self.text

    @property
    def cluster_topics(self) -> tuple[str, ...]:
        return (self.main_topic,) if self.main_topic else self.topics


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Stories in the order of their arrival. Either all have times or none has."""

    name: str
    stories: Sequence[Story]
    counts: csr_array | None = None
    """A row of term counts for each story, in a corpus that has no text."""
    caveat: str = ""
    """What a reader of results must know, such as that the stories are invented."""
    licensed: bool = False
    """Whether the text stays out of run folders and reports unless it is asked for."""

    def __len__(self) -> int:
        return len(self.stories)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self):,} stories, {len(self.topic_rows):,} topics>"

    @property
    def dated(self) -> bool:
        return bool(self.stories) and self.stories[0].time is not None

    @cached_property
    def days(self) -> Floats | None:
        """Each story's time in days since 1970."""
        if not self.dated:
            return None
        return np.array([story.time.timestamp() for story in self.stories if story.time]) / SECONDS_PER_DAY

    @cached_property
    def topic_rows(self) -> dict[str, Ints]:
        """The positions of each topic's stories, with topics in the order of their names."""
        rows = defaultdict(list)
        for row, story in enumerate(self.stories):
            for topic in story.topics:
                rows[topic].append(row)
        return {topic: np.array(rows[topic]) for topic in sorted(rows)}

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the stories, their order and their labels."""
        counts = () if self.counts is None else (self.counts.indptr, self.counts.indices, self.counts.data)
        return digest([tuple(story) for story in self.stories], *(part.astype("<i8") for part in counts))

    def take(self, rows: Iterable[int]) -> Corpus:
        chosen = list(rows)
        counts = None if self.counts is None else self.counts[chosen]
        return replace(self, stories=[self.stories[row] for row in chosen], counts=counts)

    def between(self, start: datetime | None, end: datetime | None) -> Corpus:
        """The stories from `start` up to but not including `end`."""
        return self.take(
            row
            for row, story in enumerate(self.stories)
            if story.time and (start is None or start <= story.time) and (end is None or story.time < end)
        )


@dataclass(frozen=True, eq=False)
class Split:
    """A stream, the past that methods may know, and the topics that are scored (None for all)."""

    stream: Corpus
    background: Corpus | None = None
    tracked_topics: frozenset[str] | None = None
    clustered_topics: frozenset[str] | None = None


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def in_time_order(stories: Iterable[Story]) -> list[Story]:
    """By time, and then by a hash of the id, so that the order says nothing about labels."""
    return sorted(stories, key=lambda story: (story.time, sha256(story.id)))
