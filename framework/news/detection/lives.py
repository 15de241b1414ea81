"""The whole life of each event or storyline, from its stories and from what a state remembers of forgotten ones."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.news.archive import Archive, Card
from tdtlab.news.coverage import Volume, outlets_of, volume_of
from tdtlab.news.detection.names import Name, grown_name, sampled_headlines


class Life(NamedTuple):
    """`stories` leaves out the `copies`. `first` and `last` are moments of the archive."""

    stories: int
    copies: int
    first: float
    last: float
    name: Name
    headline: str
    terms: str
    first_story: Card
    outlets: Mapping[str, int] = {}
    volume: Volume = ()
    """These two are of the forgotten stories alone."""

    @classmethod
    def from_json(cls, fields: list[Any]) -> Self:
        life = cls(*fields)
        return life._replace(name=Name(*life.name), first_story=Card(*life.first_story))


class Lives:
    """The groups of one level: the events, or the storylines."""

    def __init__(self, archive: Archive, keys: Ints, copies: Bools, pasts: Mapping[int, Life]) -> None:
        """`keys` has each story's group, or -1. `pasts` are the lives of the stories that a state has forgotten."""
        self._archive, self.keys, self._copies, self.pasts = archive, keys, copies, pasts
        self.limit = max([int(keys.max(initial=-1)), *pasts]) + 1
        """One more than the highest key."""
        self._lives: dict[int, Life] = {}

    @cached_property
    def _sorted(self) -> tuple[Ints, list[int]]:
        order = np.argsort(self.keys, kind="stable")
        return order, np.searchsorted(self.keys[order], np.arange(self.limit + 1)).tolist()

    def members(self, key: int) -> Ints:
        """The numbers of a group's stories, copies included."""
        order, bounds = self._sorted
        return order[bounds[key] : bounds[key + 1]]

    def originals(self, key: int) -> Ints:
        members = self.members(key)
        return members[~self._copies[members]]

    def count(self, among: Bools) -> Ints:
        """How many of some stories each group has."""
        return np.bincount(self.keys[among & (self.keys >= 0)], minlength=self.limit)

    @cached_property
    def sizes(self) -> Ints:
        """Each group's stories over its whole life, copies aside."""
        sizes = self.count(~self._copies)
        sizes[list(self.pasts)] += np.array([past.stories for past in self.pasts.values()], int)
        return sizes

    def forgotten_since(self, start: float) -> Ints:
        """How many forgotten stories each group has from a moment on. Their times of day are not known."""
        counts = np.zeros(self.limit, int)
        for key, past in self.pasts.items():
            if past.first >= start:
                counts[key] = past.stories
            elif past.last >= start:
                counts[key] = max(1, sum(count for moment, count in past.volume if moment + 1 > start))
        return counts

    def opened_among(self, stories: Bools, start: float = np.inf) -> Bools:
        """Which groups have as their first one of some stories, or a forgotten one from the moment `start` on."""
        order, bounds = self._sorted
        has_stories = np.diff(bounds) > 0
        opened = np.zeros(self.limit, bool)
        opened[has_stories] = stories[order[np.array(bounds[:-1], int)[has_stories]]]
        opened[list(self.pasts)] = [past.first >= start for past in self.pasts.values()]
        return opened

    def life(self, key: int) -> Life:
        """Call it while the archive is opened."""
        if key not in self._lives:
            self._lives[key] = self._life(key) if len(self.members(key)) else self.pasts[key]
        return self._lives[key]

    def outlets(self, key: int) -> Mapping[str, int]:
        return outlets_of(self._archive, self.members(key), self.life(key).outlets)

    def as_past(self, key: int, whole: Lives) -> Life:
        """A group's life, for when its stories here are forgotten. Its words are those that it has in the `whole`."""
        life, now = self.life(key), whole.life(key)
        volume = volume_of(self._archive, self.originals(key), life.volume)
        return life._replace(
            name=now.name, headline=now.headline, terms=now.terms, outlets=self.outlets(key), volume=volume
        )

    def _life(self, key: int) -> Life:
        archive, members, originals = self._archive, self.members(key), self.originals(key)
        moments = archive.own_moments[members].tolist()
        past = self.pasts.get(key) or Life(0, 0, moments[0], moments[0], Name(), "", "", archive.card(members.item(0)))
        headlines = sampled_headlines(originals if len(originals) else members, archive.card)
        name = grown_name(past.name, originals, past.stories, archive.card)
        is_mostly_past = past.stories > len(originals)
        return past._replace(
            stories=past.stories + len(originals),
            copies=past.copies + len(members) - len(originals),
            first=min(past.first, *moments),
            last=max(past.last, *moments),
            name=name,
            headline=past.headline if is_mostly_past else headlines.typical,
            terms=past.terms if is_mostly_past else headlines.terms,
        )


class Past(NamedTuple):
    """What a state remembers of the stories that it has forgotten."""

    events: Mapping[int, Life] = {}
    storylines: Mapping[int, Life] = {}
    storyline_of: Mapping[int, int] = {}
    """That of each of the `events`."""
    lost_events: Mapping[int, int] = {}
    """For a storyline, how many of its events are not remembered at all."""

    def as_json(self) -> list[Any]:
        return [list(field.items()) for field in self]

    @classmethod
    def from_json(cls, fields: list[Any]) -> Self:
        events, storylines = ({key: Life.from_json(life) for key, life in pairs} for pairs in fields[:2])
        return cls(events, storylines, dict(fields[2]), dict(fields[3]))
