"""Reading a column of times as people write them."""

import re
import warnings
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from tdtlab.errors import InputError, quoted

_DAY_AND_MONTH = re.compile(r"(?:[A-Za-z]{3,9}\.?,? +)?(\d\d?)[/.\- ](\d\d?)[/.\- ](?:\d{4}|\d\d)(?![\d:])")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm])? ?(Z|[A-Z]{3,4}|[+-]\d\d:?\d\d)?")
_ZONE_HOURS = {
    "UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "JST": 9,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,  # RFC 2822
}  # fmt: skip
_EXAMPLE = "such as 2024-03-31 or 2024-03-31T14:05:00+01:00"


def read_times(
    values: Sequence[Any], where: Callable[[int], str], day_first: bool | None = None, *, alone: bool = False
) -> list[datetime]:
    """Read a column of times into UTC. One with no offset is taken as UTC. `where` locates a row, for messages.

    With `alone`, more rows are to come, so even 13/02/2024 does not settle whether the day is first.
    """
    times: dict[Any, datetime] = {}
    for row, value in enumerate(values):
        try:
            if value not in times:
                time = _parse_unambiguous(value)
                if time is None:
                    day_first = _day_comes_first(values, where, alone) if day_first is None else day_first
                    time = _parse_text(value.strip(), day_first)
                times[value] = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except InputError:
            raise
        except (ValueError, TypeError, OverflowError, Warning):
            raise InputError(
                f"{where(row)}: {quoted(value)} is not a whole date, or has an unknown zone. Write it {_EXAMPLE}"
            ) from None
    return [times[value] for value in values]


def _parse_unambiguous(value: Any) -> datetime | None:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise TypeError
    text = str(value).strip()
    if _NUMBER.fullmatch(text):
        return _parse_number(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _parse_number(text: str) -> datetime:
    """Read a date in digits, a spreadsheet's day number or a Unix time. From 1973 to 2100 their sizes differ."""
    number = float(text)
    for digits, form in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if len(text) == digits and text.isdigit() and "1800" <= text[:4] <= "2100":
            return datetime.strptime(text, form)
    if 10_000 <= number < 100_000:  # a spreadsheet's count of days
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400, 3))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 4.2e9:
            return datetime(1970, 1, 1) + timedelta(seconds=number / per_second)
    raise ValueError


def _day_comes_first(values: Sequence[Any], where: Callable[[int], str], alone: bool) -> bool:
    """Settle 01/02/2024 for the whole column, from the rows that can be read in only one way."""
    matches = ((row, _DAY_AND_MONTH.match(value.strip())) for row, value in enumerate(values) if isinstance(value, str))
    pairs = [(row, int(match[1]), int(match[2])) for row, match in matches if match]
    if alone and pairs:
        raise InputError(
            f"{where(0)}: for dates such as {quoted(values[0])} on a pipe, say --dates day-first or month-first"
        )
    day_first = next((row for row, first, _ in pairs if first > 12), None)
    month_first = next((row for row, _, second in pairs if second > 12), None)
    if day_first is not None and month_first is not None:
        raise InputError(
            f"{where(day_first)}: {quoted(values[day_first])} has the day first, but {where(month_first)} has "
            f"the month first ({quoted(values[month_first])}). Write all dates in one way, {_EXAMPLE}"
        )
    unclear = next((row for row, first, second in pairs if first != second), None)
    if day_first is None and month_first is None and unclear is not None:
        raise InputError(
            f"{where(unclear)}: {quoted(values[unclear])} could have the day or the month first, and no other "
            "row tells. Say which with --dates day-first or --dates month-first (in YAML, the corpus's `dates`)"
        )
    return day_first is not None


def _parse_text(text: str, day_first: bool) -> datetime:
    from dateutil import parser

    # dateutil fills a missing part from `default`, drops a zone that it does not know, and reads GMT+2 as -2.
    text = re.sub(r"\b(?:GMT|UTC) ?(?=[+-]\d)", "", text)
    day_first = day_first and bool(_DAY_AND_MONTH.match(text))
    with warnings.catch_warnings(action="error"):
        first, second = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if first != second:
        raise ValueError
    return first


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if seconds is not None or zone is None:
        return seconds
    if zone not in _ZONE_HOURS:
        raise ValueError
    return 3600 * _ZONE_HOURS[zone]


def read_period(start: Any, before: Any) -> tuple[datetime | None, datetime | None]:
    """Read the two ends of a period, either of which may be missing."""
    first, second = (read_times([time], lambda _: "the period")[0] if time else None for time in (start, before))
    return first, second


def month_first_as_iso(text: str) -> str:
    """Rewrite a time that starts with MM/DD/YY or MM/DD/YYYY, and leave any other as it is."""
    if not (match := re.match(r"(\d\d?)/(\d\d?)/(\d\d\d\d|\d\d)\b(.*)", text)):
        return text
    month, day, year, clock = match.groups()
    if len(year) == 2:
        year = f"19{year}" if year > "50" else f"20{year}"
    return f"{year}-{month:0>2}-{day:0>2}{clock}"


def with_clock(day: Any, clock: Any) -> Any:
    """Combine a date with the `time` column beside it, which holds the time of day or else the whole time."""
    if not _CLOCK.fullmatch(str(clock).strip()):
        return clock if ":" in str(clock) and ":" not in str(day) else day
    day = f"{day:%Y-%m-%d}" if isinstance(day, date) and str(day)[11:19] in {"", "00:00:00"} else str(day)
    return day if ":" in day else f"{day.strip()} {str(clock).strip()}"
