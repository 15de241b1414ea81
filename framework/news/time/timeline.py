"""An engine that can go back. While the clock is unsettled, a copy of it stays behind at the last settled story.

So a misdated story is answered by its own date, and the stories after it as if it had been dated rightly.
"""

import copy
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from tdtlab.corpus.model import Story
from tdtlab.messages import warn
from tdtlab.news.state.store import Logged
from tdtlab.news.time.clock import Clock, Stretch, Time
from tdtlab.news.time.notices import AHEAD, LATE, MISDATED, Notices

_STRIKING_GAP = timedelta(days=180)

Replay = Callable[[Any, Sequence[Logged]], None]
"""Gives an engine entries that have been answered before."""
Answer = Callable[[range, list[Story]], Sequence[bytes]]
"""Has the engine answer some rows, given as stories with their times of arrival. Returns the stored answers."""


class _Timed(NamedTuple):
    story: Story
    time: Time
    is_news: bool
    """Whether this run has something to say of it: it came in this run, or its time was corrected in it."""


class Timeline:
    def __init__(self, engine: Any, replay: Replay) -> None:
        self.engine = engine
        self._replay = replay
        self._clock = Clock(engine.latest, engine.reader.stories_read > 0)
        self._behind: Any = None
        self._since: list[Logged] = []
        """What the engine was given after the copy behind it."""
        self._can_copy = True
        self._unsettled: list[_Timed] = []

    @property
    def settled(self) -> tuple[Any, int]:
        """The engine at the last settled story, and how many entries of the log came after it."""
        return self._behind or self.engine, len(self._since)

    def changed(self, entry: Logged) -> None:
        """Take note of a change that was made to the engine."""
        if self._behind:
            self._since.append(entry)

    def arrive(self, stories: Sequence[Story], answer: Answer, notices: Notices | None = None) -> None:
        for stretch in self._clock.stretches([story.time for story in stories]):
            own = stories[stretch.rows.start : stretch.rows.stop]
            if stretch.corrected and self._behind:
                self._go_back(stretch.corrected)
            if stretch.unsettled <= len(own):
                self._behind, self._since = self._copy(self.engine) if stretch.unsettled else None, []
            self._report(own, stretch, notices)
            timed = [
                story if story.time == time else story._replace(time=time)
                for story, time in zip(own, stretch.times, strict=True)
            ]
            answers = answer(stretch.rows, timed)
            if self._behind:
                self._since += [Logged("story", *each) for each in zip(timed, answers, strict=True)]
                self._catch_up(stretch.unsettled)

    def _go_back(self, times: list[Time]) -> None:
        for place, time in zip(self._places(), times, strict=True):
            story = self._since[place].content
            self._since[place] = self._since[place]._replace(content=story._replace(time=time))
        self.engine = self._copy(self._behind)
        self._replay(self.engine, self._since)

    def _catch_up(self, unsettled: int) -> None:
        first = self._places()[-unsettled]
        self._replay(self._behind, self._since[:first])
        self._since = self._since[first:]

    def _places(self) -> list[int]:
        return [place for place, entry in enumerate(self._since) if entry.kind == "story"]

    def _copy(self, engine: Any) -> Any:
        """The copies share the analyser, whose numbering of words does not depend on time."""
        analyser = engine.reader.analyser
        try:
            return copy.deepcopy(engine, {id(analyser): analyser}) if self._can_copy else None
        except Exception as error:  # a plugin may hold anything
            self._can_copy = False
            warn(f"The method cannot be copied ({error}), so a date far ahead is believed at once.")
            return None

    def _report(self, stories: Sequence[Story], stretch: Stretch, notices: Notices | None) -> None:
        """A story is called late or misdated only once that is settled. A replay has no `notices`."""
        for place, time in enumerate(stretch.corrected or ()):
            if time != self._unsettled[place].time:
                self._unsettled[place] = self._unsettled[place]._replace(time=time, is_news=bool(notices))
        arrived = [_Timed(story, time, bool(notices)) for story, time in zip(stories, stretch.times, strict=True)]
        timed = self._unsettled + arrived
        settled = len(timed) - stretch.unsettled
        self._unsettled = timed[settled:]
        if not notices:
            return
        _name_odd(timed[:settled], notices)
        clock = self.engine.latest
        for story, time, _ in arrived if stretch.unsettled else ():
            if story.time and clock and story.time - clock > _STRIKING_GAP:
                notices.add(AHEAD, [_with_date(story)])
            clock = time

    def report_unsettled(self, notices: Notices) -> None:
        _name_odd(self._unsettled, notices)


def _name_odd(timed: Sequence[_Timed], notices: Notices) -> None:
    dated = [(story, story.time, time) for story, time, is_news in timed if is_news and story.time and time]
    notices.add(LATE, [story.id for story, date, time in dated if date < time])
    notices.add(MISDATED, [_with_date(story) for story, date, time in dated if date > time])


def _with_date(story: Story) -> str:
    return f"{story.id} ({story.time:%Y-%m-%d})"
