"""Notices about odd stories: one when the first of a kind comes, and one more at the end if others did."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tdtlab.corpus.model import Story
from tdtlab.messages import warn
from tdtlab.news.time.clock import HALF_A_YEAR, Stretch, Time

_LATE = "Dated before a story that came earlier, so taken as arriving after it: {}."
_SORTING = " A file is put in order by date, but a pipe is not, so give newest-first news as a file."
_AHEAD = "Dated over half a year after the story before: {}. The stream's clock follows only if later stories do."
_MISDATED = "Dated days ahead of the stories that followed, so the stream's clock ignores the date: {}."
REUSED_ID = "The id was seen before with other text, so this is a new story, and the id now means it: {}."
FORGOTTEN = "Seen before and since forgotten by the state, so given no answer: {}."
_NAMED = 5
_LONGEST_NAME = 100


class _Arrival(NamedTuple):
    story: Story
    time: Time
    reportable: bool
    """Whether it came in this run, or had its time corrected in this run."""


class Notices:
    def __init__(self, piped: bool) -> None:
        self._piped = piped
        self._names: dict[str, list[str]] = {}
        self._counts: Counter[str] = Counter()
        self._reported: dict[str, int] = {}
        self._unsettled: list[_Arrival] = []

    def add(self, kind: str, names: Sequence[str]) -> None:
        """Count some stories under one of the messages, and give that message if they are its first."""
        if not names:
            return
        self._names[kind] = [*self._names.get(kind, ()), *(name[:_LONGEST_NAME] for name in names[:_NAMED])][:_NAMED]
        self._counts[kind] += len(names)
        if kind not in self._reported:
            self._reported[kind] = len(names)
            warn(self._message(kind) + (_SORTING if kind == _LATE and self._piped else ""))

    def check_dates(self, stories: Sequence[Story], stretch: Stretch, clock: Time, replayed: bool) -> None:
        """Compare a stretch's dates with its times. A story is called late or misdated only once that is settled."""
        for row, time in enumerate(stretch.corrected or ()):
            if time != self._unsettled[row].time:
                self._unsettled[row] = _Arrival(self._unsettled[row].story, time, not replayed)
        arrived = [_Arrival(story, time, not replayed) for story, time in zip(stories, stretch.times, strict=True)]
        self._unsettled += arrived
        settled = len(self._unsettled) - stretch.unsettled
        self._add_odd_dates(self._unsettled[:settled])
        del self._unsettled[:settled]
        if stretch.unsettled and not replayed:
            for story, before in zip(stories, [clock, *stretch.times], strict=False):
                if story.time and before and story.time - before > HALF_A_YEAR:
                    self.add(_AHEAD, [_with_date(story)])

    def sum_up(self) -> None:
        """Report the stories that are still unsettled, and the totals that have grown since their first notice."""
        self._add_odd_dates(self._unsettled)
        for kind, count in self._counts.items():
            if count > self._reported[kind]:
                warn(f"{count:,} stories in all. {self._message(kind)}")

    def _add_odd_dates(self, arrivals: Sequence[_Arrival]) -> None:
        dated = [
            (story, story.time, time) for story, time, reportable in arrivals if reportable and story.time and time
        ]
        self.add(_LATE, [story.id for story, date, time in dated if date < time])
        self.add(_MISDATED, [_with_date(story) for story, date, time in dated if date > time])

    def _message(self, kind: str) -> str:
        more = self._counts[kind] - _NAMED
        return kind.format(", ".join(self._names[kind]) + (f" and {more:,} more" if more > 0 else ""))


def _with_date(story: Story) -> str:
    return f"{story.id} ({story.time:%Y-%m-%d})"
