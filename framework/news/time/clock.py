"""The stream's clock: the time at which a method is told that each story arrives.

It never runs back, so a late story arrives at the latest time so far. A date far ahead of it may be a gap in the
news or a mistake, which only later stories can tell, so the times from there on stay *unsettled* for a while.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.model import SECONDS_PER_DAY, Story

Time = datetime | None

LARGEST_STEP = timedelta(days=1)
"""A story dated further ahead of the clock is a *jump*."""
HALF_A_YEAR = timedelta(days=180)
"""A jump this long is more likely a mistake than a gap."""
SETTLING_STORIES = 20
"""How many later stories settle whether a jump was real, and whether a new stream is dated."""


class Stretch(NamedTuple):
    """Consecutive stories that can be answered together."""

    rows: range
    times: list[Time]
    corrected: list[Time] | None
    """New times for the stories that were unsettled before these, if these stories call for any."""
    unsettled: int
    """How many stories are unsettled after these. It is 0, or it includes them all."""


class Clock:
    def __init__(self, latest: Time, started: bool) -> None:
        """`latest` is the time of the last settled story, and `started` says whether there is one."""
        self._latest, self._started = latest, started
        self._dates: list[Time] = []
        """The dates that the unsettled stories bear. `_times` has the times at which they are taken to arrive."""
        self._times: list[Time] = []

    def stretches(self, dates: Sequence[Time]) -> Iterator[Stretch]:
        """Yield the times of the next stories. They do not depend on how the stream is cut into calls."""
        start, corrected = 0, None
        times: list[Time] = []
        for row, date in enumerate(dates):
            unsettled = len(self._dates)
            time, correction = self._advance(date)
            if correction:
                yield from _split(range(start, row), times, corrected, unsettled)
                start, times, corrected = row, [], correction
            times.append(time)
        yield from _split(range(start, len(dates)), times, corrected, len(self._dates))

    def _advance(self, date: Time) -> tuple[Time, list[Time] | None]:
        """Return the next story's time, and new times for the unsettled stories if it changes them."""
        if not self._dates and self._settles_at_once(date):
            self._latest = advanced(self._latest, date)
            return self._latest, None
        self._dates.append(date)
        times = self._likeliest_times()
        correction = None if times[:-1] == self._times else times[:-1]
        self._times = times.copy()
        while self._dates and (len(self._dates) > SETTLING_STORIES or self._settles_at_once(self._dates[0])):
            del self._dates[0]
            self._latest, self._started = self._times.pop(0), True
        return times[-1], correction

    def _settles_at_once(self, date: Time) -> bool:
        return self._started and not (date and self._latest and date - self._latest > LARGEST_STEP)

    def _likeliest_times(self) -> list[Time]:
        clock, dates = self._latest, self._dates
        if clock is None and 2 * dates.count(None) > len(dates):
            return [None] * len(dates)
        times = []
        for row, date in enumerate(dates):
            jumps = date and (clock is None or date - clock > LARGEST_STEP)
            if date and not (jumps and _is_misdated(date, clock, dates[row + 1 :])):
                clock = max(clock or date, date)
            times.append(clock)
        first = next(filter(None, times))
        return [time or first for time in times]


def _is_misdated(date: datetime, clock: Time, later: Sequence[Time]) -> bool:
    """Judge a jump: whether more of the later stories fall in the gap before it than came with it beyond the gap.

    Stories from before the gap are no evidence. While the count could go either way, the latest story is believed,
    since it is the one being answered.
    """
    evidence = [other for other in later if other and (clock is None or clock - other <= LARGEST_STEP)]
    if not evidence:
        return bool(later and clock)
    in_gap = [date - other > LARGEST_STEP for other in evidence]
    if not any(in_gap):
        return False
    against, beyond = sum(in_gap), 1 + in_gap.index(True)
    undecided = len(later) < SETTLING_STORIES and 2 * beyond <= SETTLING_STORIES
    return against > beyond or (in_gap[-1] and (against == beyond or undecided))


def arrival_days(days: Floats) -> Floats:
    """The clock at each of some stories, from their own days, of which one at least is not NaN."""
    start = datetime.fromtimestamp(0, UTC)
    dates = [start + timedelta(days=day) for day in days[~np.isnan(days)].tolist()]
    times: list[Any] = []
    for stretch in Clock(None, False).stretches(dates):
        times[len(times) - len(stretch.corrected or ()) :] = [*(stretch.corrected or ()), *stretch.times]
    latest_dated = np.maximum(np.cumsum(~np.isnan(days)) - 1, 0)
    return np.array([time.timestamp() / SECONDS_PER_DAY for time in times])[latest_dated]


def confirmed_day(days: Floats, largest_step: timedelta = LARGEST_STEP) -> float:
    """How far the clock has come, before any larger step that too few stories have followed to confirm it."""
    latest = arrival_days(days[-10 * SETTLING_STORIES :])[-SETTLING_STORIES // 2 - 1 :]
    jumps = np.flatnonzero(np.diff(latest) > largest_step.days)
    return float(latest[jumps[0] if len(jumps) else -1])


def latest_day(days: Floats) -> float:
    """The likeliest end of a stream. A few last stories are left out if they lie far beyond most of the others."""
    known = days[~np.isnan(days)]
    confirmed = confirmed_day(known, HALF_A_YEAR)
    return confirmed if np.median(known) <= confirmed else float(known[-1])


def advanced(clock: Time, date: Time) -> Time:
    """Move a clock on to a date, but never back. An undated stream's clock stays None."""
    return date if clock and date and date > clock else clock


def retimed(story: Story, time: Time) -> Story:
    return story if story.time == time else story._replace(time=time)


def _split(rows: range, times: list[Time], corrected: list[Time] | None, unsettled: int) -> Iterator[Stretch]:
    """Yield the settled stories, and then the unsettled ones."""
    settled = max(0, len(rows) - unsettled)
    if settled:
        yield Stretch(rows[:settled], times[:settled], corrected, 0)
    if rows[settled:]:
        yield Stretch(rows[settled:], times[settled:], None if settled else corrected, unsettled)
