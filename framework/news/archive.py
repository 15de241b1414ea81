"""The stories that a summary or a page is made from: those of a batch, or all that a state holds."""

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.links import link_of, site_of
from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.errors import InputError
from tdtlab.messages import counted
from tdtlab.news.batch import Batch
from tdtlab.news.state.store import Outline, Store
from tdtlab.news.state.stories import day_of
from tdtlab.news.time.clock import LARGEST_STEP, latest_day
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
    def of(cls, story: Story, language: str) -> Card:
        """`language` is the stream's. A story with no title has its opening for a headline."""
        title, url = excerpt(story.title, _LONGEST_HEADLINE), link_of(story)
        opening = excerpt(story.text.removeprefix(story.title), _OPENING)
        own = language_named(story.language) or language
        return cls(
            story.id,
            day_of(story),
            _outlet_of(story, url),
            title or opening or story.id,
            url,
            opening if title else "",
            own,
        )


def _outlet_of(story: Story, link: str) -> str:
    return excerpt(story.source, 80) or site_of(link)


class Archive(ABC):
    """Stories by their numbers, which count from 0 in the order of arrival."""

    forgotten = 0
    """How many earlier stories a state has forgotten."""

    def __init__(self, name: str, size: int, language: str) -> None:
        self.name, self.size, self._language = name, size, language
        self.card = functools.lru_cache(_CARDS_KEPT)(self._card)
        self._outlets: list[str | None] = [None] * size
        """They are kept for every story, since it takes long to read one from a state."""

    @abstractmethod
    def story(self, number: int) -> Story:
        """Call it while the archive is `opened`."""

    @abstractmethod
    def number_of(self, id: str) -> int | None:
        """The latest story with an id."""

    @abstractmethod
    def _own_days(self) -> Floats | None:
        """None if the stories have no times, and NaN for one that lacks the time that the others have."""

    def opened(self) -> AbstractContextManager[Any]:
        return nullcontext()

    @functools.cached_property
    def days(self) -> Floats | None:
        """Each story's day. One with none, or with one far beyond the stream's end, has that of the story before."""
        if (own := self._own_days()) is None:
            return None
        believed = own <= latest_day(own) + LARGEST_STEP.days
        return own[np.maximum.accumulate(np.where(believed, np.arange(len(own)), believed.argmax()))]

    @functools.cached_property
    def moments(self) -> Floats:
        """Where each story lies in time: its day, or else how many stories came before it."""
        return np.arange(self.size, dtype=float) + self.forgotten if self.days is None else self.days

    @functools.cached_property
    def own_moments(self) -> Floats:
        """The same, but with each date as the story bears it."""
        own = self._own_days()
        return self.moments if own is None else np.where(np.isnan(own), self.moments, own)

    def _card(self, number: int) -> Card:
        card = Card.of(self.story(number), self._language)
        self._outlets[number] = sys.intern(card.outlet)
        return card

    def outlet(self, number: int) -> str:
        if (outlet := self._outlets[number]) is None:
            story = self.story(number)
            outlet = self._outlets[number] = sys.intern(_outlet_of(story, link_of(story)))
        return outlet

    def date(self, moment: float) -> str:
        return "" if self.days is None else iso_date(moment)

    def start_of_latest(self, days: float) -> float:
        """The first moment of a dated stream's last few days."""
        return latest_day(self.moments) - days + 0.5 / SECONDS_PER_DAY

    @property
    def notes(self) -> list[str]:
        """What a reader must know of the dates. Where it was written, a story may have had another."""
        notes = ["Dates are in UTC."] if self.days is not None and (self.days % 1 > 0).any() else []
        if self.forgotten:
            notes.append(f"The state has forgotten {counted(self.forgotten, 'earlier story', 'earlier stories')}.")
        return notes


class BatchArchive(Archive):
    def __init__(self, batch: Batch, language: str) -> None:
        super().__init__(batch.corpus.name, len(batch.corpus), language)
        self._batch = batch

    def story(self, number: int) -> Story:
        return self._batch.story(number)

    def number_of(self, id: str) -> int | None:
        return self._numbers.get(id)

    def _own_days(self) -> Floats | None:
        return self._batch.corpus.days if self.size else None

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        return {story.id: number for number, story in enumerate(self._batch.corpus.stories)}


class StateArchive(Archive):
    """The stories that a state had at one time. It holds the file only while they are being read."""

    def __init__(self, store: Store) -> None:
        assert store.path
        self.path, self.forgotten, self.settings = store.path.resolve(), store.forgotten, store.settings() or {}
        super().__init__(store.path.name, store.size, language_of(self.settings))
        self._store: Store | None = None

    @contextmanager
    def opened(self) -> Iterator[Store]:
        if self._store:
            yield self._store
            return
        with closing(existing_state(self.path, reading=True)) as store, self.held_by(store):
            if store.forgotten != self.forgotten or store.size < self.size:
                raise InputError(f"{self.path} has lost stories since it gave these answers. Ask it again")
            yield store

    @contextmanager
    def held_by(self, store: Store) -> Iterator[None]:
        """Read from a store that is open already."""
        self._store = store
        try:
            yield
        finally:
            self._store = None

    def story(self, number: int) -> Story:
        assert self._store
        return self._store.linked_story(number)

    def number_of(self, id: str) -> int | None:
        assert self._store
        return max((number for number in self._store.numbers(id).values() if number < self.size), default=None)

    @functools.cached_property
    def outline(self) -> Outline:
        with self.opened() as store:
            return store.outline(self.size)

    def _own_days(self) -> Floats | None:
        days = self.outline.days
        return days if 2 * np.isnan(days).sum() < len(days) else None


def existing_state(path: Path, *, reading: bool) -> Store:
    if not path.is_file():
        raise InputError(f"there is no state {path}. `tdtlab detect --state` or `tdtlab track --state` makes one")
    return Store(path, reading=reading)


def language_of(settings: dict[str, Any]) -> str:
    return settings.get("parameters", {}).get("language", "english")


def iso_date(day: float) -> str:
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(days=day):%Y-%m-%d}"
