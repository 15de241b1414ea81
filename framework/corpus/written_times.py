"""Reading a time that is written with words, in any language.

dateparser takes a millisecond for each time. So it is asked only about a time's *wording*: the same text with fixed
numbers for the year, day and time of day. That tells the month, the half of the day and the zone.
"""

import functools
import re
from datetime import datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

_LONGEST = 120
_CLOCK = re.compile(r"(?<![\d+-])(\d\d?)(?:[:h]|\.(?=\d\d ?(?:Uhr|uur|[AaPp][Mm]\b)))(\d\d)(?::(\d\d(?:[.,]\d+)?))?")
_HOUR_ALONE = re.compile(r"(?<![\d:.])(\d\d?) ?([AaPp]\.?[Mm]\b|Uhr\b)")
_OFFSET = re.compile(r"(?:(?<![A-Z])(?:GMT|UTC))? ?([+-])(\d\d?):?(\d\d)?(?: ?\(.*\)| [A-Z]{2,5})?(?=( \d{4})?$)")
"""It may be followed by the zone's name, as in JavaScript's dates, or by the year, as in Twitter's."""
_ISO_DAY = re.compile(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)(?!\d)\.?")
_NUMBER = re.compile(r"\d+")
_PLACE = re.compile(r"[ \[(]+([A-Z][a-z]+(?:/[A-Z][\w-]+){1,2}|[ECMP]T|(?:[A-Z][a-z]+ ){1,3}Time)[\])]?$")
_PLACES = {
    **dict.fromkeys(("ET", "Eastern Time"), "America/New_York"),
    **dict.fromkeys(("CT", "Central Time"), "America/Chicago"),
    **dict.fromkeys(("MT", "Mountain Time"), "America/Denver"),
    **dict.fromkeys(("PT", "Pacific Time"), "America/Los_Angeles"),
    "Central European Time": "Europe/Paris",
}
"""These name no offset, but a place with its summer time."""
AMBIGUOUS_ZONE = re.compile(r"\b(?:IST|AST|ADT|GST|SST|AMT|WST|ECT|ACT)\b")
"""Each is used in several parts of the world. IST is India's, Israel's and Ireland's."""


class AmbiguousZone(Exception):
    """A zone's name stands for several offsets."""


def parse_written(text: str) -> datetime:
    """Read a time whose day is in words, or in numbers with the year first. Raise `ValueError` if it is none."""
    if len(text) > _LONGEST:
        raise ValueError
    text = " ".join(text.split())
    if ":" not in text:
        text = _HOUR_ALONE.sub(r"\1:00 \2", text)
    clock = _CLOCK.search(text)
    hour, within_hour = 0, timedelta()
    zone: tzinfo | None = None
    before, after = text, ""
    if clock:
        before, (after, zone) = text[: clock.start()], _without_zone(text[clock.end() :])
        hour, minute, second = int(clock[1]), int(clock[2]), float((clock[3] or "0").replace(",", "."))
        if hour > 24 or minute > 59 or second > 60:
            raise ValueError
        within_hour = timedelta(minutes=minute, seconds=second)
    # All the hours from 1 to 11, and from 13 on, are alike in what "AM" or "PM" does to them.
    like_hour = hour if hour in {0, 12} else 1 if hour < 12 else 13
    wording, day = _without_day(f"{before}\0{after}" if clock else before)
    time = _parse_wording(wording.replace("\0", f"{like_hour:02}:00"))
    if time is None:
        raise ValueError
    time = time.replace(**day) + timedelta(hours=hour - like_hour) + within_hour
    return time.replace(tzinfo=zone) if zone else time


def _without_zone(text: str) -> tuple[str, tzinfo | None]:
    """Take an offset or a place off the text that follows the time of day. Names of zones are left to dateparser."""
    if offset := _OFFSET.search(text):
        zone = datetime.fromisoformat(f"2001-01-01T00:00{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}").tzinfo
        return text[: offset.start()] + text[offset.end() :], zone
    if place := _PLACE.search(text):
        name = _PLACES.get(re.sub("Standard |Daylight |Summer ", "", place[1]), place[1])
        try:
            return text[: place.start()], ZoneInfo(name)
        except KeyError, OSError:
            raise ValueError from None
    if ambiguous := AMBIGUOUS_ZONE.search(text):
        raise AmbiguousZone(ambiguous[0])
    return text, None


def _without_day(text: str) -> tuple[str, dict[str, Any]]:
    """Put a fixed year and day into a text, and return it with the true ones."""
    if iso := _ISO_DAY.search(text):
        day = dict(zip(("year", "month", "day"), map(int, iso.groups()), strict=True))
        return f"{text[: iso.start()]}2001-01-15{text[iso.end() :]}", day
    numbers = _NUMBER.findall(text)
    if len(numbers) < 2:
        raise ValueError
    if len(numbers) > 2:  # as in 2031年3月4日
        return text, {}
    roles = ["year", "day"] if int(numbers[0]) > 31 else ["day", "year"]
    written = dict(zip(roles, numbers, strict=True))
    fixed = iter({"year": "2001", "day": "15"}[role] for role in roles)
    return _NUMBER.sub(lambda _: next(fixed), text), {"year": full_year(written["year"]), "day": int(written["day"])}


def full_year(digits: str) -> int:
    """Read a year. One of two digits is from 1951 to 2050."""
    if len(digits) not in {2, 4}:
        raise ValueError
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year > 50 else 2000)


@functools.lru_cache(1 << 14)
def _parse_wording(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        return _parser().get_date_data(text).date_obj


@functools.cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    # With no memory of earlier languages and no relative dates, a text always gives the same time.
    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return DateDataParser(try_previous_locales=False, settings=settings)
