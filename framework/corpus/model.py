"""Stories, corpora and splits."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.corpus.on_demand import OnDemand, picked
from tdtlab.corpus.segmentation import Segmentation
from tdtlab.errors import InputError
from tdtlab.storage import digest, plain_json

if TYPE_CHECKING:
    from scipy.sparse import csr_array


SECONDS_PER_DAY = 86_400
MEDIA = ("newswire", "broadcast", "translated newswire", "translated broadcast")
_CONTENT = attrgetter("id", "text", "title", "time", "source", "topics", "main_topic", "brief", "news", "medium")
"""What a corpus's digest covers. Run folders and states hold such digests, so it must not change."""


class SourceSpan(NamedTuple):
    """Where a story lies in a source file. Token numbers include both ends, and are 0 if it has no tokens."""

    file: str
    first: int
    last: int
    start_second: float | None = None
    end_second: float | None = None


class ListedTopic(NamedTuple):
    """A topic as a NIST index file gives it."""

    on_topic: list[str]
    off_topic: list[str]
    test_files: dict[str, int]
    """Each file's id, with the first token that is tested."""
    variable_nt: bool = False
    """NIST's Nt=V, under which the list of training stories is used whole."""


class Listing(NamedTuple):
    """What a NIST index or control file asks of a system."""

    pointer_type: str
    files: Sequence[str]
    """The ids of the source files of a detection or first-story index."""
    topics: Mapping[str, ListedTopic]


class LabelledPair(NamedTuple):
    """The ids of two stories, and whether they are about the same thing."""

    story1: str
    story2: str
    truth: bool
    topic: str = "all pairs"


class Story(NamedTuple):
    """One news story, with its labels."""

    id: str
    text: str = ""
    title: str = ""
    time: datetime | None = None
    source: str = ""
    topics: tuple[str, ...] = ()
    main_topic: str = ""
    """Which of several topics counts when clustering is scored."""
    brief: tuple[str, ...] = ()
    """Topics that it mentions only briefly, for which NIST does not score it."""
    news: bool = True
    """False for a trailer or an advertisement, which methods are shown but which is never scored."""
    medium: str = ""
    """One of MEDIA, where it is known."""
    span: SourceSpan | None = None
    language: str = ""
    """As its column gives it, such as "fr" or "French"."""
    extra: Mapping[str, Any] | None = None
    """The user's other columns, which a method may read. None of them holds labels."""
    as_given: Mapping[str, Any] | None = None
    """All the user's columns but the id and the text, as they were written, for the rows of `detect` and `track`."""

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
    nist_rules: bool = False
    """Whether tracking follows TDT3eval: testing starts at the next source file, and one-sided topics count."""
    simulated: bool = False
    segments: Corpus | None = None
    """Where boundaries are automatic: what methods are shown in place of the stories."""
    segmentation: Segmentation | None = None
    """How the segments lie over the stories."""
    listing: Listing | None = None
    pairs: tuple[LabelledPair, ...] = ()
    """The labels of a corpus that was judged pair by pair, for link detection."""

    def __len__(self) -> int:
        return len(self.stories)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self):,} stories, {len(self.topic_rows):,} topics>"

    @property
    def headers(self) -> Sequence[Story]:
        """The stories, for a pass that needs no text. Those of a very large corpus come without it, and so faster."""
        return self.stories.sources if isinstance(self.stories, OnDemand) else self.stories

    @property
    def dated(self) -> bool:
        return bool(self.stories) and self.stories[0].time is not None

    @property
    def listed_topics(self) -> Mapping[str, ListedTopic]:
        return self.listing.topics if self.listing else {}

    @cached_property
    def days(self) -> Floats | None:
        """Each story's time in days since 1970."""
        if not self.dated:
            return None
        return np.array([story.time.timestamp() for story in self.headers if story.time]) / SECONDS_PER_DAY

    @cached_property
    def topic_rows(self) -> dict[str, Ints]:
        """The positions of each topic's stories, with topics in the order of their names."""
        return _rows_by_name(story.topics for story in self.headers)

    @cached_property
    def brief_rows(self) -> dict[str, Ints]:
        return _rows_by_name(story.brief for story in self.headers)

    @cached_property
    def news(self) -> Bools:
        return np.array([story.news for story in self.headers], bool)

    @cached_property
    def tokenless(self) -> Ints:
        """The positions of the stories that have no tokens in their source file."""
        return np.flatnonzero([bool(story.span and not story.span.last) for story in self.headers])

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the stories, their order and their labels."""
        counts = () if self.counts is None else (self.counts.indptr, self.counts.indices, self.counts.data)
        pieces = (self.stories[start : start + 1000] for start in range(0, len(self), 1000))
        stories = [
            digest([(*_CONTENT(story), tuple(story.span) if story.span else None) for story in piece])
            for piece in pieces
        ]
        segments = self.segments.digest if self.segments else None
        return digest(stories, segments, *(part.astype("<i8") for part in counts))

    @cached_property
    def languages_digest(self) -> str:
        return digest([story.language for story in self.headers])

    @cached_property
    def columns_digest(self) -> str:
        """A SHA-256 of the stories' other columns, which only some methods read."""
        return digest(plain_json([story.extra for story in self.headers]))

    def check_shares_terms(self, other: Corpus) -> None:
        if (self.counts is None) != (other.counts is None):
            raise InputError(f"{self.name} and {other.name} share no terms: one is text and the other counts")

    def take(self, rows: Iterable[int]) -> Corpus:
        chosen = list(rows)
        counts = None if self.counts is None else self.counts[chosen]
        taken = replace(self, stories=picked(self.stories, chosen), counts=counts)
        if self.segments and self.segmentation:
            segmentation, kept = self.segmentation.take(np.array(chosen, int))
            return replace(taken, segments=self.segments.take(kept.tolist()), segmentation=segmentation)
        return taken

    def between(self, start: datetime | None, end: datetime | None) -> Corpus:
        """Take the stories from `start` up to but not including `end`."""
        return self.take(
            row
            for row, story in enumerate(self.headers)
            if story.time and (start is None or start <= story.time) and (end is None or story.time < end)
        )


@dataclass(frozen=True, eq=False)
class Split:
    """A stream, the past that methods may know, and the topics that are scored (None for all)."""

    stream: Corpus
    background: Corpus | None = None
    tracked_topics: frozenset[str] | None = None
    clustered_topics: frozenset[str] | None = None
    level: str = ""
    """What a topic is, where a data set says so: see `Dataset.level`."""


def _rows_by_name(names: Iterable[Sequence[str]]) -> dict[str, Ints]:
    rows = defaultdict(list)
    for row, story_names in enumerate(names):
        for name in story_names:
            rows[name].append(row)
    return {name: np.array(rows[name]) for name in sorted(rows)}


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def in_time_order(stories: Iterable[Story]) -> list[Story]:
    """Sort by time, and then by a hash of the id, so that the order says nothing about labels."""
    return sorted(stories, key=lambda story: (story.time, sha256(story.id)))
