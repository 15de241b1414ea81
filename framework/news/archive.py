"""The stories that a summary or a page is made from: those of a batch, or all that a state holds."""

import functools
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats
from tdtlab.corpus.links import link_of, site_of
from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.news.batch import Batch
from tdtlab.news.time.clock import latest_day
from tdtlab.text.key_terms import excerpt
from tdtlab.text.languages import language_named

_LONGEST_HEADLINE, _OPENING = 500, 280  # characters
_CARDS_KEPT = 50_000


class Card(NamedTuple):
    """What a reader is shown of a story."""

    id: str
    day: float | None
    outlet: str
    headline: str
    url: str
    opening: str
    language: str

    @classmethod
    def of(cls, story: Story, language: str) -> "Card":
        """`language` is the stream's. A story with no title has its opening for a headline."""
        title, url = excerpt(story.title, _LONGEST_HEADLINE), link_of(story)
        opening = excerpt(story.text.removeprefix(story.title), _OPENING)
        day = story.time.timestamp() / SECONDS_PER_DAY if story.time else None
        outlet = excerpt(story.source, 80) or site_of(url)
        own = language_named(story.language) or language
        return cls(story.id, day, outlet, title or opening or story.id, url, opening if title else "", own)


class Archive(ABC):
    """Stories by their numbers, which count from 0 in the order of arrival."""

    def __init__(self, name: str, size: int, days: Floats | None, language: str) -> None:
        """`days` is None if the stories have no times, and NaN for one that lacks the time that the others have."""
        self.name, self.size, self.days, self.language = name, size, days, language
        self.card = functools.lru_cache(_CARDS_KEPT)(lambda number: Card.of(self.story(number), language))

    @abstractmethod
    def story(self, number: int) -> Story:
        """Call it while the archive is `opened`."""

    @abstractmethod
    def number_of(self, id: str) -> int | None:
        """The latest story with an id."""

    def opened(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def latest(self, days: float) -> Bools:
        """Which stories are of the stream's last few days. Without times, all are."""
        return np.ones(self.size, bool) if self.days is None else self.days > latest_day(self.days) - days

    @property
    def zone_notes(self) -> list[str]:
        """A story that has a time of day may have another date where it was written."""
        return ["Dates are in UTC."] if self.days is not None and (self.days % 1 > 0).any() else []


class BatchArchive(Archive):
    def __init__(self, batch: Batch, language: str) -> None:
        super().__init__(batch.corpus.name, len(batch.corpus), batch.corpus.days, language)
        self._batch = batch

    def story(self, number: int) -> Story:
        return self._batch.story(number)

    def number_of(self, id: str) -> int | None:
        return self._numbers.get(id)

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        return {story.id: number for number, story in enumerate(self._batch.corpus.stories)}


def iso_date(day: float | None) -> str:
    return "" if day is None or np.isnan(day) else f"{datetime.fromtimestamp(0, UTC) + timedelta(days=day):%Y-%m-%d}"
