"""Deleting a state's old stories.

What is left is the log of a shorter stream, which any later release can replay. Before it stand the count and the
marks of the `forgotten` stories, and for `detect` the `past`, which sums up the events as they were.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, count
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, lowest_first
from tdtlab.errors import InputError
from tdtlab.news.archive import StateArchive
from tdtlab.news.detection.chronicle import Chronicle
from tdtlab.news.detection.lives import Past
from tdtlab.news.state.database import LOG_COLUMNS, packed, unpacked
from tdtlab.news.state.store import Store
from tdtlab.news.state.stories import mark_of
from tdtlab.news.time.clock import arrival_days, confirmed_day
from tdtlab.news.tracking.findings import Findings, by_topic
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit

REMEMBERED_EVENTS = 2000
"""Of the events that have no story left, so many of the largest keep their summaries."""
_REMEMBERED_MARKS = 500_000
_MATCHES_KEPT, _OPENING_KEPT = 20, 200

_Entries = list[tuple[str, Any]]
"""The kinds and contents of entries of the log."""


def first_kept(archive: StateArchive, keep_days: float | None, keep_stories: int | None) -> int:
    """The number of the first story to keep. The days end before any jump in the dates that may yet be a mistake."""
    first = archive.size if keep_stories is None else max(archive.size - keep_stories, 0)
    if keep_days is None or not archive.size:
        return first
    if archive.days is None:
        raise InputError(f"the stories in {archive.name} have no times, so give --keep-stories, not --keep-days")
    start = confirmed_day(archive.days) - keep_days
    return min(first, int(np.searchsorted(arrival_days(archive.days), start, "right")))


def forget_before(store: Store, archive: StateArchive, first: int) -> int:
    """Write the log afresh from the story with the number `first`. Return how many stories are gone."""
    if not first:
        return 0
    kept = np.arange(archive.size) >= first
    if archive.settings["task"] == "track":
        logged = _edits(store)
        kept[_needed_by_topics(store, archive, logged, first)] = True
        opening, edits = [], _renumbered_edits(logged, kept)
    else:
        opening, edits = _past_of_events(store, archive, first), {}
    old = store.identities("number < ?", first)
    if marks := [mark_of(id, digest) for number, id, digest in old if not kept[number]]:
        remembered = [*chain(*store.entries("marks")), *marks][-_REMEMBERED_MARKS:]
        opening += [("forgotten", store.forgotten + len(marks)), ("marks", remembered)]
        store.rebuild(_log(store, kept, opening, edits))
    return len(marks)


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


def _edits(store: Store) -> dict[int, Edit]:
    query = "SELECT position, content FROM log WHERE kind = 'edit' AND number IS NULL ORDER BY position"
    return {position: Edit(**unpacked(content)) for position, content in store.execute(query)}


def _needed_by_topics(store: Store, archive: StateArchive, edits: dict[int, Edit], first: int) -> list[int]:
    """The old stories from which the trackers can be made again much as they are.

    Those are the seeds and the rejected stories; each topic's latest matches, which it has learned from; and the
    stream's opening, without which the seeds would be weighed by statistics of themselves alone.
    """
    needed = list(range(min(_OPENING_KEPT, (store.forgotten + first) // 5, first)))
    for position, edit in edits.items():
        needed += [number for _, _, number in edit.rejected]
        for seed in (Seed(*fields) for fields in edit.seeds):
            if seed.number is not None:
                needed.append(seed.number)
            elif seed.was_awaited:
                query = "SELECT number FROM log WHERE id = ? AND position > ? ORDER BY position LIMIT 1"
                needed += chain(*store.execute(query, seed.id, position))
    findings = Findings.of_state(archive, None, None)
    old = by_topic(findings.matches[findings.matches["row"] < first], len(findings.topics))
    for topic, matches in zip(findings.topics, old, strict=False):
        needed += [] if topic.retired else matches["row"][-_MATCHES_KEPT:].tolist()
    return needed


def _renumbered_edits(edits: dict[int, Edit], kept: Bools) -> dict[int, Any]:
    numbers = (np.cumsum(kept) - 1).tolist()

    def renumbered(seed: Seed) -> Seed:
        return seed if seed.number is None else seed._replace(number=numbers[seed.number])

    return {
        position: edit._replace(
            seeds=[renumbered(Seed(*fields)) for fields in edit.seeds],
            rejected=[(topic, id, numbers[number]) for topic, id, number in edit.rejected],
        )._asdict()
        for position, edit in edits.items()
    }
