"""The events and storylines of an archive, as they look from one run or one period."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.interfaces import UNCLUSTERED
from tdtlab.messages import counted
from tdtlab.news.archive import Archive, StateArchive
from tdtlab.news.detection.lives import Lives, Past
from tdtlab.news.detection.summaries import Event, Storyline, event_table, storyline_table
from tdtlab.report.table import Table

_EVENTS_OF_A_STORYLINE = 3


class Chronicle:
    def __init__(self, archive: Archive, clusters: Ints, storylines: Ints, copies: Bools, past: Past) -> None:
        self.archive, self.copies, self.past = archive, copies, past
        self.events = Lives(archive, clusters, copies, past.events)
        self.storyline_of = np.full(self.events.limit, UNCLUSTERED)
        """For each event."""
        self.storyline_of[list(past.storyline_of)] = list(past.storyline_of.values())
        np.maximum.at(self.storyline_of, clusters[clusters >= 0], storylines[clusters >= 0])
        self.storylines = Lives(archive, storylines, copies, past.storylines)
        self.has_storylines = self.storylines.limit > 0 and not (storylines[clusters >= 0] < 0).any()
        """Whether every story of an event has one. A state may hold answers from before its detector gave any."""

    @classmethod
    def of_state(cls, archive: StateArchive) -> Self:
        with archive.opened() as store:
            past = next(map(Past.from_json, store.entries("past")), Past())
            return cls(archive, *archive.outline[1:], past)

    @cached_property
    def event_counts(self) -> Ints:
        """How many events each storyline has had."""
        counts = np.bincount(self.storyline_of[self.storyline_of >= 0], minlength=self.storylines.limit)
        counts[list(self.past.lost_events)] += np.array(list(self.past.lost_events.values()), int)
        return counts


class _Level:
    """The groups that are in view, the largest addition first."""

    def __init__(self, lives: Lives, keys: Ints, fresh: Bools | None, start: float, copies: Bools) -> None:
        self.added = lives.sizes if fresh is None else lives.count(fresh & ~copies) + lives.forgotten_since(start)
        self.new = np.ones(lives.limit, bool) if fresh is None else lives.opened_among(fresh, start)
        self.ranked = keys[np.argsort(-self.added[keys], kind="stable")]

    def status(self, key: int) -> str:
        if self.new[key]:
            return "new"
        return "growing" if self.added[key] else "repeated"


class View:
    """Summarises those of some `events` that have one of the `shown` stories. The `fresh` stories count as added.

    Each may be None for all, with those that a state has forgotten. Otherwise those count from the moment `start` on.
    """

    def __init__(
        self,
        chronicle: Chronicle,
        shown: Bools | None = None,
        fresh: Bools | None = None,
        events: Bools | None = None,
        start: float = np.inf,
    ) -> None:
        self.chronicle, self._has_period = chronicle, fresh is not None
        self._is_chosen = events is not None
        lives = chronicle.events
        self.stories = np.ones(len(lives.keys), bool) if shown is None else shown
        if events is not None:
            self.stories = self.stories & np.isin(lives.keys, np.flatnonzero(events))
        forgotten = lives.forgotten_since(-np.inf if shown is None else start) * (1 if events is None else events)
        in_view = lives.count(self.stories) + forgotten > 0
        self._forgotten = chronicle.archive.forgotten if shown is None and events is None else int(forgotten.sum())
        self.event_keys = np.flatnonzero(in_view)
        storylines = np.unique(chronicle.storyline_of[in_view & chronicle.has_storylines])
        self._events = _Level(lives, self.event_keys, fresh, start, chronicle.copies)
        self._storylines = _Level(chronicle.storylines, storylines[storylines >= 0], fresh, start, chronicle.copies)

    def __len__(self) -> int:
        return len(self._events.ranked)

    def events(self, top: int | None = None) -> Iterator[Event]:
        with self.chronicle.archive.opened():
            yield from map(self._event, self._events.ranked[:top].tolist())

    def storylines(self, top: int | None = None) -> Iterator[Storyline]:
        with self.chronicle.archive.opened():
            yield from map(self._storyline, self._storylines.ranked[:top].tolist())

    def _event(self, key: int) -> Event:
        life, date = self.chronicle.events.life(key), self.chronicle.archive.date
        storyline = int(self.chronicle.storyline_of[key])
        return Event(
            cluster=key,
            status=self._events.status(key),
            stories=life.stories,
            added=int(self._events.added[key]),
            copies=life.copies,
            first=date(life.first),
            last=date(life.last),
            terms=life.terms,
            headline=life.headline,
            storyline=None if storyline == UNCLUSTERED else storyline,
            name=life.name.text,
            outlets=len(self.chronicle.events.outlets(key)),
            first_id=life.first_story.id,
            first_headline=life.first_story.headline,
            first_url=life.first_story.url,
        )

    def _storyline(self, key: int) -> Storyline:
        chronicle = self.chronicle
        life = chronicle.storylines.life(key)
        events = self._events.ranked[chronicle.storyline_of[self._events.ranked] == key]
        return Storyline(
            storyline=key,
            status=self._storylines.status(key),
            stories=life.stories,
            added=int(self._storylines.added[key]),
            events=int(chronicle.event_counts[key]),
            new_events=int(self._events.new[events].sum()),
            first=chronicle.archive.date(life.first),
            last=chronicle.archive.date(life.last),
            terms=life.terms,
            largest=list(map(self._event, events[:_EVENTS_OF_A_STORYLINE].tolist())),
            name=life.name.text,
        )

    def title(self, stories: int | None = None) -> str:
        if stories is None:
            stories = int(self.stories.sum()) + self._forgotten

        def new(level: _Level) -> str:
            return f", {level.new[level.ranked].sum():,} of them new" if self._has_period else ""

        title = f"{counted(stories, 'story', 'stories')} in {counted(len(self), 'event')}{new(self._events)}"
        if storylines := len(self._storylines.ranked):
            title += f"{',' * self._has_period} and {counted(storylines, 'storyline')}{new(self._storylines)}"
        return title

    def table(self, title: str, top: int) -> Table:
        """Events stand under their storylines, unless they were chosen one by one."""
        chronicle, notes = self.chronicle, []
        storylines = [] if self._is_chosen else list(self.storylines(top))
        if top < (len(self._storylines.ranked) if storylines else len(self)):
            kind = "storyline" if storylines else "event"
            which = f"largest {kind} is" if top == 1 else f"{top} largest {kind}s are"
            notes.append(f"The {which} shown; --top N shows more.")
        if any(storyline.events > len(storyline.largest) for storyline in storylines):
            notes.append(f"A storyline shows up to {_EVENTS_OF_A_STORYLINE} of its events.")
        if copies := int(chronicle.copies[self.stories].sum()):
            notes.append(f"{counted(copies, 'syndicated copy is', 'syndicated copies are')} not counted.")
        notes += chronicle.archive.notes
        columns = {"has_period": self._has_period, "dated": chronicle.archive.days is not None}
        if storylines:
            return storyline_table(title, storylines, notes, **columns)
        return event_table(title, list(self.events(top)), notes, **columns)
