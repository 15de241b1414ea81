"""Rewinding an engine when the clock corrects itself.

While the clock is unsettled, a checkpoint of the engine stays at the last settled story. So a misdated story is
answered by its own date, and the stories after it as if it had been dated rightly.
"""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from tdtlab.corpus.model import Story
from tdtlab.messages import warn
from tdtlab.news.state.store import LogEntry, StoryLookup
from tdtlab.news.time.clock import Clock, Time, retimed
from tdtlab.news.time.notices import Notices

_REPLAYED_AT_ONCE = 2048

Answer = Callable[[range, list[Story]], Sequence[bytes]]
"""Has the engine answer some rows, given as stories with their times of arrival. Returns the stored answers."""


class Timeline:
    def __init__(self, engine: Any, lookup: StoryLookup, notices: Notices) -> None:
        self.engine, self._lookup, self._notices = engine, lookup, notices
        self._clock = Clock(engine.latest, engine.reader.stories_read > 0)
        self._checkpoint: Any = None
        self._pending: list[LogEntry] = []
        """What the engine was given after the checkpoint."""
        self._can_copy = True

    @property
    def settled(self) -> tuple[Any, int]:
        """The engine at the last settled story, and how many entries of the log came after it."""
        return self._checkpoint or self.engine, len(self._pending)

    def edit(self, change: dict[str, Any]) -> None:
        self.engine.edit(change, self._lookup)
        if self._checkpoint:
            self._pending.append(LogEntry("edit", change))

    def arrive(self, stories: Sequence[Story], answer: Answer, *, replayed: bool = False) -> list[bytes]:
        """Have the next stories answered at the clock's times, and return their stored answers."""
        stored: list[bytes] = []
        for stretch in self._clock.stretches([story.time for story in stories]):
            arrived = [stories[row] for row in stretch.rows]
            if stretch.corrected and self._checkpoint:
                self._rewind(stretch.corrected)
            if stretch.unsettled <= len(arrived):  # all earlier stories are settled
                self._checkpoint = self._copy(self.engine) if stretch.unsettled else None
                self._pending = []
            self._notices.check_dates(arrived, stretch, self.engine.latest, replayed)
            timed = list(map(retimed, arrived, stretch.times, strict=True))
            answers = answer(stretch.rows, timed)
            stored += answers
            if self._checkpoint:
                self._pending += [LogEntry("story", *pair) for pair in zip(timed, answers, strict=True)]
                self._advance_checkpoint(stretch.unsettled)
        return stored

    def restore(self, entries: Iterable[LogEntry]) -> None:
        """Take the clock and the engine through the log of earlier runs."""

        def replay(rows: range, timed: list[Story]) -> list[bytes]:
            answers = [group[row].answer for row in rows]
            self.engine.replay(timed, answers, self._lookup)
            return answers

        for group in _groups(entries):
            if group[0].kind == "story":
                self.arrive([entry.content for entry in group], replay, replayed=True)
            else:
                self.edit(group[0].content)

    def _rewind(self, times: list[Time]) -> None:
        """Go back to the checkpoint, and replay the pending stories with corrected times."""
        for position, time in zip(self._story_positions(), times, strict=True):
            entry = self._pending[position]
            self._pending[position] = entry._replace(content=retimed(entry.content, time))
        self.engine = self._copy(self._checkpoint)
        self._replay(self.engine, self._pending)

    def _advance_checkpoint(self, unsettled: int) -> None:
        first_unsettled = self._story_positions()[-unsettled]
        self._replay(self._checkpoint, self._pending[:first_unsettled])
        del self._pending[:first_unsettled]

    def _story_positions(self) -> list[int]:
        return [position for position, entry in enumerate(self._pending) if entry.kind == "story"]

    def _replay(self, engine: Any, entries: Sequence[LogEntry]) -> None:
        for group in _groups(entries):
            if group[0].kind == "story":
                engine.replay([entry.content for entry in group], [entry.answer for entry in group], self._lookup)
            else:
                engine.edit(group[0].content, self._lookup)

    def _copy(self, engine: Any) -> Any:
        """Copy an engine, but share its analyser, whose numbering of words does not depend on time."""
        analyser = engine.reader.analyser
        try:
            return copy.deepcopy(engine, {id(analyser): analyser}) if self._can_copy else None
        except Exception as error:  # a plugin may hold anything
            self._can_copy = False
            warn(f"The method cannot be copied ({error}), so a date far ahead is believed at once.")
            return None


def _groups(entries: Iterable[LogEntry]) -> Iterator[list[LogEntry]]:
    """Yield consecutive stories together, and each edit alone."""
    for kind, same_kind in groupby(entries, lambda entry: entry.kind):
        while group := list(islice(same_kind, _REPLAYED_AT_ONCE if kind == "story" else 1)):
            yield group
