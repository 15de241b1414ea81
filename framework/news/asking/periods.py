"""The stories that `--since` means."""

import math
import re
from datetime import date
from typing import NamedTuple

from tdtlab.arrays import Bools
from tdtlab.corpus.model import SECONDS_PER_DAY
from tdtlab.corpus.times import read_times
from tdtlab.errors import InputError, quoted
from tdtlab.news.archive import Archive

_SPAN = re.compile(r"(\d{1,6}) ?(h|d|w)(?:ours?|ays?|eeks?)?", re.IGNORECASE)
_UNITS = {"h": (1 / 24, "hour"), "d": (1, "day"), "w": (7, "week")}


class Period(NamedTuple):
    stories: Bools | None = None
    """None for all time."""
    words: str = ""
    start: float = math.inf


def period_of(archive: Archive, since: str | date | None) -> Period:
    if since is None or not archive.size:
        return Period()
    if archive.days is None:
        raise InputError(f"the stories in {archive.name} have no times, so --since and --new have no meaning")
    if span := _SPAN.fullmatch(str(since).strip()):
        count, (days, unit) = int(span[1]), _UNITS[span[2].lower()]
        start = archive.start_of_latest(count * days)
        return Period(archive.days >= start, f"in the last {unit if count == 1 else f'{count} {unit}s'}", start)
    try:
        (time,) = read_times([str(since)], lambda _: "--since", alone=True)
    except InputError:
        raise InputError(
            f"--since is {quoted(since)}, but should be a date with the year first, such as 2024-03-31 or "
            "2024-03-31T14:05+01:00, or a span such as 7d or 12h"
        ) from None
    words = f"since {time:%Y-%m-%d %H:%M} UTC".removesuffix(" 00:00 UTC")
    start = time.timestamp() / SECONDS_PER_DAY
    return Period(archive.days >= start, words, start)
