"""Deleting a state's old stories.

What is left is the log of a shorter stream, which any later release can replay. Before it stand a `horizon`, which says
how much is gone, and for `detect` the `past`, which sums up the events as they were there.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, lowest_first
from tdtlab.errors import InputError
from tdtlab.news.archive import StateArchive
from tdtlab.news.detection.chronicle import Chronicle
from tdtlab.news.detection.lives import Past
from tdtlab.news.state.database import LOG_COLUMNS, packed, unpacked
from tdtlab.news.state.store import Horizon, Store, columns_as_json
from tdtlab.news.time.clock import arrival_days, latest_day
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit
from tdtlab.storage import plain_json

REMEMBERED_EVENTS = 2000
"""Of the events that have no story left, so many of the largest keep their summaries."""

_Entries = list[tuple[str, Any]]
"""The kinds and contents of entries of the log."""


def stories_to_forget(
    archive: StateArchive, keep_days: float | None, keep_stories: int | None
) -> tuple[int, float | None]:
    """Return the number of the first story to keep, and the day of its arrival. Stories of one time stay together."""
    first = archive.size if keep_stories is None else max(archive.size - keep_stories, 0)
    if archive.days is None:
        if keep_days is not None and archive.size:
            raise InputError(f"the stories in {archive.name} have no times, so give --keep-stories, not --keep-days")
        return first, None
    arrivals = arrival_days(archive.days)
    if keep_days is not None:
        first = min(first, int(np.searchsorted(arrivals, latest_day(archive.days) - keep_days, "right")))
    day = float(arrivals[min(first, archive.size - 1)])
    return int(np.searchsorted(arrivals, day)), day


def forget_before(store: Store, archive: StateArchive, first: int, day: float | None) -> int:
    """Write the log afresh from the story with the number `first`. Return how many stories are gone."""
    if not first:
        return 0
    kept = np.arange(archive.size) >= first
    if archive.settings["task"] == "track":
        opening, edits = [], _edits_of_topics(store, kept)
    else:
        opening, edits = _past_of_events(store, archive, first), {}
    if forgotten := int((~kept).sum()):
        horizon = Horizon(store.horizon.stories + forgotten, day)
        store.rebuild(_log(store, kept, [("horizon", horizon), *opening], edits))
    return forgotten


def _log(store: Store, kept: Bools, opening: _Entries, edits: dict[int, Any]) -> Iterator[tuple[Any, ...]]:
    """Yield the new rows. `edits` has the contents of those that stay, by their old positions."""
    positions, numbers = count(1), count()

    def row(kind: str, content: Any) -> tuple[Any, ...]:
        return next(positions), kind, *[None] * 8, packed(content), None

    yield from (row("background", background) for background in store.entries("background"))
    yield from (row(*entry) for entry in opening)
    for position, kind, number, *others in store.log_rows(LOG_COLUMNS):
        if kind == "story" and kept[number]:
            yield next(positions), kind, next(numbers), *others
        elif position in edits:
            yield row(kind, edits[position])


def _past_of_events(store: Store, archive: StateArchive, first: int) -> _Entries:
    whole = Chronicle.of_state(archive)
    _, clusters, storylines, copies = archive.outline
    old = Chronicle(archive, clusters[:first], storylines[:first], copies[:first], whole.past)
    known = np.flatnonzero(old.events.sizes)
    going_on = np.isin(known, clusters[first:])
    ended = known[~going_on]
    events = np.union1d(known[going_on], ended[lowest_first(-old.events.sizes[ended], REMEMBERED_EVENTS)])
    lines = np.intersect1d(
        np.union1d(old.storyline_of[events], storylines[first:]), np.flatnonzero(old.storylines.sizes)
    )
    lost = Counter(old.past.lost_events) + Counter(old.storyline_of[np.setdiff1d(known, events)].tolist())
    past = Past(
        events={key: old.events.as_past(key, whole.events) for key in events.tolist()},
        storylines={key: old.storylines.as_past(key, whole.storylines) for key in lines.tolist()},
        storyline_of=dict(zip(events.tolist(), old.storyline_of[events].tolist(), strict=True)),
        lost_events={key: lost[key] for key in lines.tolist() if lost[key]},
    )
    used = {"clusters": whole.events.limit, "storylines": whole.storylines.limit}
    for earlier in store.entries("edit"):
        used = {kind: max(limit, earlier[kind]) for kind, limit in used.items()}
    return [("past", past.as_json()), ("edit", used)]


def _edits_of_topics(store: Store, kept: Bools) -> dict[int, Any]:
    """Return the edits for the new log. A forgotten seed becomes one from outside the stream, with its text.

    A story that was rejected, or has no text, can be named only by its number, so it is marked as `kept`.
    """
    query = "SELECT position, content FROM log WHERE kind = 'edit' AND number IS NULL ORDER BY position"
    edits = {position: Edit(**unpacked(content)) for position, content in store.execute(query)}
    kept[[number for edit in edits.values() for _, _, number in edit.rejected]] = True

    def number_of(seed: Seed, position: int) -> int | None:
        """An awaited seed is the first story with its id after the edit."""
        if seed.has_text or seed.number is not None:
            return seed.number
        return store.one("SELECT min(number) FROM log WHERE id = ? AND position > ?", seed.id, position)

    located = {
        position: [(seed, number_of(seed, position)) for seed in (Seed(*fields) for fields in edit.seeds)]
        for position, edit in edits.items()
    }
    numbers = sorted({number for seeds in located.values() for _, number in seeds if number is not None})
    stories = dict(zip(numbers, store.stories(numbers), strict=True))
    kept[[number for number, story in stories.items() if not story.full_text.strip()]] = True
    renumbered = (np.cumsum(kept) - 1).tolist()

    def carried(seed: Seed, number: int | None) -> Seed:
        if number is None or kept[number]:
            return seed if seed.number is None else seed._replace(number=renumbered[seed.number])
        story = stories[number]
        columns = plain_json(columns_as_json(story.extra)).decode()
        return Seed(seed.topic, seed.id, story.title.strip(), story.text.strip(), False, None, columns, story.language)

    return {
        position: edit._replace(
            seeds=[carried(*pair) for pair in located[position]],
            rejected=[(topic, id, renumbered[number]) for topic, id, number in edit.rejected],
        )._asdict()
        for position, edit in edits.items()
    }
