"""Reading a column of times as people write them."""

import contextlib
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from tdtlab.corpus.spec import Layout
from tdtlab.corpus.written_times import AMBIGUOUS_ZONE, AmbiguousZone, full_year, parse_written
from tdtlab.errors import InputError, quoted

_DAY_AND_MONTH = re.compile(
    r"(?:[^\W\d]{2,12}\.?,? +)?(\d\d?)(?:[/.\- ]|\. )(\d\d?)(?:[/.\- ]|\. )(\d{4}|\d\d)(?![\d:])"
)
_NUMBER = re.compile(r"\d+(\.\d+)?")
_CLOCK = re.compile(r"\d\d?[:h]\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm]|Uhr)? ?(Z|[A-Z]{3,4}|[+-]\d\d:?\d\d)?")
_WRITTEN_DAY = (
    r"\b(?:\d\d?(?:er|st|nd|rd|th|\.)?[ -](?:de )?[^\W\d]{3,12}\.?,?[ -](?:de )?"
    r"|[^\W\d]{3,12}\.? \d\d?(?:st|nd|rd|th)?,? )"
    r"(?:1[89]|2\d)\d\d\b"
)
_NUMERIC_DAY = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)\b"
_DATE_LIKE = re.compile(rf"(?:[^\W\d]{{2,12}}\.?,? )?(?:{_WRITTEN_DAY}|{_NUMERIC_DAY}|\d{{8}}T\d)")
_DATE_IN_A_LINE = re.compile(rf"{_WRITTEN_DAY}|\d{{4}}[ ]?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]|\d{{4}}-\d\d-\d\d")
_CLOCK_IN_A_LINE = re.compile(
    r"\b\d\d?:\d\d(?::\d\d)?(?: ?[AP]M\b)?"
    r"(?: (?:UTC|[A-Z]{2,3}[TZK]|[ECMP]T|(?:Eastern|Pacific|Central European) (?:\w+ )?Time)\b(?: ?[+-]\d\d?:?\d*)?)?"
)
_EXAMPLE = "such as 2024-03-31 or 2024-03-31T14:05:00+01:00"


def read_times(
    values: Sequence[Any],
    where: Callable[[int], str],
    day_first: bool | None = None,
    *,
    alone: bool = False,
    unreadable: int = 0,
) -> list[Any]:
    """Read a column of times into UTC. One with no offset is taken as UTC. `where` locates a row, for messages.

    With `alone`, more rows are to come, so even 13/02/2024 does not settle whether the day is first. None stays None,
    and up to `unreadable` different values that are no dates become None.
    """
    with contextlib.suppress(TypeError, ValueError, OverflowError, KeyError):
        if all(value[4:5] == "-" for value in values):  # the usual case, which needs no care for each value
            return [_in_utc(time) for time in map(datetime.fromisoformat, values)]
    times: dict[Any, datetime | None] = {None: None}
    refused: list[int] = []
    for row, value in enumerate(values):
        try:
            if value not in times:
                time = _parse_unambiguous(value)
                if time is None:
                    day_first = _day_comes_first(values, where, alone) if day_first is None else day_first
                    text = _year_first(value.strip(), day_first)
                    time = _parse_unambiguous(text) or parse_written(text)
                times[value] = _in_utc(time)
        except InputError:
            raise
        except AmbiguousZone as zone:
            raise InputError(
                f"{where(row)}: in {quoted(value)}, {zone} is the name of several zones. Write the offset, as in +05:30"
            ) from None
        except (ValueError, TypeError, OverflowError) as error:
            refused.append(row)
            if len(refused) > unreadable or isinstance(error, TypeError):
                raise InputError(
                    f"{where(refused[0])}: {quoted(values[refused[0]])} is not a whole date, or has an unknown zone. "
                    f"Write it {_EXAMPLE}, or see --column time=NAME"
                ) from None
            times[value] = None
    return [times[value] for value in values]


def _in_utc(time: datetime) -> datetime:
    """A plain datetime, also from a subclass such as pandas's."""
    if type(time) is not datetime or not time.tzinfo:
        time = datetime.combine(time, time.time(), time.tzinfo or UTC)
    return time.astimezone(UTC)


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
    number, text = float(text), text.removesuffix(".0")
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


def _year_first(text: str, day_first: bool) -> str:
    """Rewrite a time that starts with the day and month as numbers, and leave any other as it is."""
    if not (match := _DAY_AND_MONTH.match(text)):
        return text
    day, month = (match[1], match[2]) if day_first else (match[2], match[1])
    return f"{full_year(match[3])}-{month:0>2}-{day:0>2}{text[match.end() :]}"


def day_first(layout: Layout) -> bool | None:
    return None if layout.dates is None else layout.dates == "day-first"


def looks_like_date(value: Any, *, or_unix_time: bool = False) -> bool:
    """A quick test, which is not always right."""
    if isinstance(value, date):
        return True
    text = str(value).strip()
    if _NUMBER.fullmatch(text):
        return or_unix_time and 8 <= len(text) <= 19
    return len(text) < 60 and "://" not in text and bool(_DATE_LIKE.match(text))


def date_within(text: str) -> str:
    """Pick a written date, with any time of day, out of a line such as "Sport, lundi 3 mars 2031, p. 16"."""
    line = " ".join(text[:300].split())
    if not (day := _DATE_IN_A_LINE.search(line)):
        return ""
    clock = _CLOCK_IN_A_LINE.search(line, day.end())
    # An export cannot be asked which IST it means, and its day is right in any case.
    return f"{day[0]} {clock[0]}" if clock and not AMBIGUOUS_ZONE.search(clock[0]) else day[0]


def read_period(start: Any, before: Any) -> tuple[datetime | None, datetime | None]:
    """Read the two ends of a period, either of which may be missing."""
    first, second = (read_times([time], lambda _: "the period")[0] if time else None for time in (start, before))
    return first, second


def month_first_as_iso(text: str) -> str:
    return _year_first(text, False)


def with_clock(day: Any, clock: Any) -> Any:
    """Combine a date with the `time` column beside it, which holds the time of day or else the whole time."""
    if not _CLOCK.fullmatch(str(clock).strip()):
        return clock if ":" in str(clock) and ":" not in str(day) else day
    day = f"{day:%Y-%m-%d}" if isinstance(day, date) and str(day)[11:19] in {"", "00:00:00"} else str(day)
    return day if ":" in day else f"{day.strip()} {str(clock).strip()}"
