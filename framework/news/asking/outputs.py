"""The answers of `events`: a state's events, one event's stories, or the matches of its topics."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tdtlab.arrays import Bools
from tdtlab.corpus.formats.own_output import DETECT_COLUMNS, TRACK_COLUMNS
from tdtlab.errors import InputError, unknown
from tdtlab.interfaces import Tracker
from tdtlab.messages import counted
from tdtlab.news.archive import StateArchive, iso_date
from tdtlab.news.asking.periods import Period
from tdtlab.news.detection.chronicle import Chronicle, View
from tdtlab.news.detection.engine import unpacked_answer
from tdtlab.news.detection.lives import Lives
from tdtlab.news.detection.page import events_page
from tdtlab.news.detection.summaries import event_columns
from tdtlab.news.output import Output, columns_of, detect_row, rows_of_trials
from tdtlab.news.request import Request
from tdtlab.news.tracking.definitions import Definition
from tdtlab.news.tracking.findings import Findings, best_of_each_topic
from tdtlab.news.tracking.page import topics_page
from tdtlab.news.tracking.selection import Selection
from tdtlab.news.tracking.summaries import match_table, match_title
from tdtlab.registry import TRACKERS
from tdtlab.report.row_files import Row
from tdtlab.report.table import Table

_SHOWN, _SHOWN_OF_EACH_TOPIC, _STORIES_SHOWN = 15, 5, 50


class _Answer(Output):
    def __init__(self, archive: StateArchive, period: Period, top: int | None) -> None:
        self._archive, self._period, self._top, self.inputs = archive, period, top, [archive.path]
        self._in_period = np.ones(archive.size, bool) if period.stories is None else period.stories

    def _titled(self, counts: str) -> str:
        return f"{words[0].upper()}{words[1:]}: {counts}" if (words := self._period.words) else counts


class EventList(_Answer):
    def __init__(
        self, archive: StateArchive, period: Period, new: bool, storyline: int | None, top: int | None
    ) -> None:
        super().__init__(archive, period, top)
        self._chronicle = chronicle = Chronicle.of_state(archive)
        self._chosen: Bools | None = None
        """Which events were asked for."""
        if storyline is not None:
            _check_number(chronicle.storylines, storyline, "storyline", archive)
            self._chosen = chronicle.storyline_of == storyline
        if new:
            opened = chronicle.events.opened_among(self._in_period, period.start)
            self._chosen = opened if self._chosen is None else opened & self._chosen
        self._view = View(chronicle, period.stories, period.stories, self._chosen, period.start)

    def __len__(self) -> int:
        return min(len(self._view), self._top or len(self._view))

    @property
    def columns(self) -> list[str]:
        return event_columns(storylines=self._chronicle.storylines.limit > 0)

    def __iter__(self) -> Iterator[Row]:
        columns = self.columns
        return ({name: getattr(event, name) for name in columns} for event in self._view.events(self._top))

    def table(self) -> Table:
        return self._view.table(self._titled(self._view.title()), self._top or _SHOWN)

    def to_html(self) -> str:
        return events_page(self._chronicle, self._period.stories, self._period.words, self._chosen)


class EventStories(_Answer):
    def __init__(self, archive: StateArchive, period: Period, event: int, top: int | None) -> None:
        super().__init__(archive, period, top)
        self._chronicle, self._event = Chronicle.of_state(archive), event
        _check_number(self._chronicle.events, event, "event", archive)
        members = self._chronicle.events.members(event)
        numbers = members[self._in_period[members]].tolist()
        self._count = len(numbers)
        self._numbers = numbers[-top:] if top else numbers
        self._has_storylines = self._chronicle.storylines.limit > 0

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def columns(self) -> list[str]:
        with self._archive.opened():
            return columns_of(
                map(self._archive.story, self._numbers), [*DETECT_COLUMNS, *["storyline"] * self._has_storylines]
            )

    def __iter__(self) -> Iterator[Row]:
        with self._archive.opened() as store:
            for number in self._numbers:
                cluster, new, novelty, _, storyline = unpacked_answer(*store.answers(range(number, number + 1)))
                yield detect_row(
                    self._archive.story(number), cluster, new, novelty, storyline if self._has_storylines else None
                )

    def table(self) -> Table:
        shown = self._numbers[-(self._top or _STORIES_SHOWN) :]
        with self._archive.opened():
            life, cards = self._chronicle.events.life(self._event), list(map(self._archive.card, shown))
        columns = {
            "date": ["" if card.day is None else iso_date(card.day) for card in cards],
            "outlet": [card.outlet for card in cards],
            "id": [card.id for card in cards],
            "headline": [card.headline for card in cards],
        }
        columns = {heading: cells for heading, cells in columns.items() if any(cells) or not cards}
        notes = [f"The latest {len(shown)} are shown; --top N shows more."] * (len(shown) < self._count)
        if life.copies:
            notes.append(f"The event has {counted(life.copies, 'syndicated copy', 'syndicated copies')}.")
        if past := self._chronicle.events.pasts.get(self._event):
            first = f"{self._archive.date(past.first)} {past.first_story.headline}".strip()
            notes.append(f"{counted(past.stories, 'earlier story is', 'earlier stories are')} forgotten, from: {first}")
        title = self._titled(f"{counted(self._count, 'story', 'stories')} in event {self._event}, {life.name.text}")
        return Table.of(
            title, list(columns), list(zip(*columns.values(), strict=True)), legend=notes + self._archive.notes
        )

    def to_html(self) -> str:
        return events_page(
            self._chronicle,
            self._period.stories,
            self._period.words,
            np.arange(self._chronicle.events.limit) == self._event,
        )


def _check_number(lives: Lives, key: int, kind: str, archive: StateArchive) -> None:
    if not (0 <= key < lives.limit and lives.sizes[key] + len(lives.members(key))):
        known = f"Its {kind}s have numbers up to {lives.limit - 1}" if lives.limit else f"It has no {kind}s"
        raise InputError(
            f"{archive.name} has no {kind} {key}{', or has forgotten it' * bool(archive.forgotten)}. {known}"
        )


class TopicMatches(_Answer):
    def __init__(
        self, archive: StateArchive, period: Period, topic: str | None, strictness: float, top: int | None, method: Any
    ) -> None:
        super().__init__(archive, period, top)
        tracker = _tracker_of(archive, method, needed=bool(strictness))
        self._selection = Selection(tracker, False, strictness, top)
        self._findings = Findings.of_state(archive, tracker, period.stories)
        names = [each.name for each in self._findings.topics]
        if topic is not None and str(topic) not in names:
            raise InputError(unknown("topic", topic, names))
        self._only = None if topic is None else names.index(str(topic))
        self._names = dict(enumerate(names)) if self._only is None else {self._only: names[self._only]}
        matches = self._findings.matches
        has_keywords = np.array([bool(each.keywords) for each in self._findings.topics], bool)[matches["topic"]]
        chosen = np.isin(matches["topic"], list(self._names)) & self._in_period[matches["row"]]
        self._matches = matches[chosen & self._selection.spares(matches["score"], has_keywords)]
        self._trials = self._matches if top is None else best_of_each_topic(self._matches, top)
        self._explained = bool(self._findings.terms)

    def __len__(self) -> int:
        return len(self._trials)

    @property
    def columns(self) -> list[str]:
        with self._archive.opened():
            stories = map(self._archive.story, np.unique(self._trials["row"]).tolist())
            return columns_of(stories, [*TRACK_COLUMNS, *["terms"] * self._explained])

    def __iter__(self) -> Iterator[Row]:
        with self._archive.opened():
            terms = self._findings.explanation if self._explained else None
            yield from rows_of_trials(self._trials, self._archive.story, self._names, terms)

    def table(self) -> Table:
        title = self._titled(match_title(len(self._matches), len(self._names), int(self._in_period.sum())))
        shown = self._top or (_SHOWN_OF_EACH_TOPIC if self._only is None else _STORIES_SHOWN)
        with self._archive.opened():
            labels = {topic: name + self._state_of(self._findings.topics[topic]) for topic, name in self._names.items()}
        return match_table(title, self._archive, self._matches, labels, shown, self._findings.explanation)

    def _state_of(self, topic: Definition) -> str:
        if topic.retired:
            return ", retired"
        awaited = (seed.id for seed in topic.seeds if seed.was_awaited)
        return ", waiting for seeds" if None in map(self._archive.number_of, awaited) else ""

    def to_html(self) -> str:
        return topics_page(
            self._archive,
            self._findings,
            self._period.stories,
            self._period.words,
            self._selection.strictness,
            only=self._only,
        )


def _tracker_of(archive: StateArchive, method: Any, *, needed: bool) -> Tracker | None:
    """Only strictness calls for the tracker, so the answers of a plugin can be read without it."""
    if not (needed or method or archive.settings["method"] in TRACKERS):
        return None
    tracker, _ = Request(method, archive.path).resolve("track", archive.settings)
    assert isinstance(tracker, Tracker)
    return tracker
