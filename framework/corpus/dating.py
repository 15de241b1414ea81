"""Giving every story of a file a place in time, although a few have no date or an absurd one."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import day_first, read_times
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn

Time = datetime | None

_FEW = 0.05
"""The share of a file's dates that may be unreadable, or far from the rest. One always may."""
_MOST_UNREADABLE = 1000
_PLACEHOLDERS = {date(1, 1, 1), date(1899, 12, 30), date(1900, 1, 1), date(1969, 12, 31), date(1970, 1, 1)}
"""The zeros of programs' calendars, which they write for a date that they do not know."""
_AFTER_PLACEHOLDERS = datetime(1970, 1, 2, tzinfo=UTC)
_FAR_BEFORE, _FAR_AFTER = timedelta(days=50 * 365), timedelta(days=10 * 365)
"""The gaps that make a date absurd, if they are also twice the span of the rest. Old stories may be real."""


def stream_times(
    values: Sequence[Any], where: Callable[[int], str], named: Callable[[int], str], layout: Layout
) -> tuple[Sequence[Time], Sequence[Time]]:
    """Return each story's time as it was written, and its time in the stream. Blank values are None.

    `where` locates a row for an error, and `named` for a notice.
    """
    blank = values.count(None)
    if blank == len(values):
        return values, values
    if 2 * blank > len(values):
        raise InputError(
            f"{where(values.index(None))}: the story has no time, and nor have most ({blank:,} of {len(values):,}), so "
            "their order is unknown. Name another column with --column time=NAME, or ignore times with time=none"
        )
    allowed = min(_few(len(values) - blank), _MOST_UNREADABLE, len(values) - blank - 1)
    written = read_times(values, where, day_first(layout), unreadable=allowed)
    if 2 * (written.count(None) - blank) > len(values) - blank:
        # A value that is repeated counts only once toward `allowed`. With none allowed, the first is refused.
        read_times(values, where, day_first(layout), unreadable=0)
    if None not in written and min(written) > _AFTER_PLACEHOLDERS and max(written) - min(written) < _FAR_AFTER:
        return written, written
    times = _without_placeholders(written)
    if undated := [row for row, time in enumerate(times) if time is None]:
        _notice(undated, values, named, "no usable date", "the time of the story before it in the file")
    first, last = _believable_span(sorted(filter(None, times)))
    if absurd := [row for row, time in enumerate(times) if time and not first <= time <= last]:
        _notice(absurd, values, named, "a date many years from all the rest", "the nearest of their times")
    placed, latest = [], next(time for time in times if time and first <= time <= last)
    for time in times:
        latest = time if time and first <= time <= last else latest
        placed.append(min(max(time or latest, first), last))
    return written, placed


def _few(count: int) -> int:
    return max(1, int(_FEW * count))


def _without_placeholders(times: list[Time]) -> list[Time]:
    """Take out the zeros of calendars, unless the other stories are of those years too."""
    early = {time for time in times if time and time < _AFTER_PLACEHOLDERS}
    zeros = {time for time in early if time.date() in _PLACEHOLDERS}
    if not zeros or min((time for time in times if time and time not in zeros), default=min(zeros)).year < 1975:
        return times
    return [None if time in zeros else time for time in times]


def _believable_span(times: list[datetime]) -> tuple[datetime, datetime]:
    """Return the first and the last of some sorted times that are not absurd."""
    few = _few(len(times)) if len(times) > 2 else 0
    first, last = few, len(times) - 1 - few
    two_spans = 2 * (times[last] - times[first])
    while first > 0 and times[first] - times[first - 1] <= max(_FAR_BEFORE, two_spans):
        first -= 1
    while last < len(times) - 1 and times[last + 1] - times[last] <= max(_FAR_AFTER, two_spans):
        last += 1
    return (times[first], times[last]) if 2 * (last - first + 1) > len(times) else (times[0], times[-1])


def _notice(rows: list[int], values: Sequence[Any], named: Callable[[int], str], fault: str, remedy: str) -> None:
    examples = (named(row) + ("" if values[row] is None else f": {quoted(values[row], 40)}") for row in rows)
    subject = "1 story has" if len(rows) == 1 else f"{len(rows):,} stories have"
    warn(f"{subject} {fault}, and {'' if len(rows) == 1 else 'each '}is given {remedy}: {some(examples, 3)}.")
