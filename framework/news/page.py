"""What the news pages of `detect` and `track` share: the stories that are listed, and staying within a size."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.news.archive import Archive, Card
from tdtlab.report.pages import render, script_data
from tdtlab.text.key_terms import excerpt

DATA_BYTES = 9_500_000
_LIMITS = ((25_000, 280), (25_000, 120), (25_000, 0), (12_000, 0), (5_000, 0), (1_000, 0))
"""How many stories are listed, and how many characters of each one's opening, to be tried until the page fits."""
_OUTLETS = 8
_RECENT_DAYS = (1, 3, 7, 14, 30)
_ENOUGH_RECENT = 100  # stories


class Listing:
    """The latest of the stories that a page is about. The others appear only in its counts and charts."""

    def __init__(self, archive: Archive, wanted: Ints, most: int, opening: int) -> None:
        self.archive, self.numbers, self._opening = archive, wanted[-most:], opening
        self.most = most
        self.positions = np.full(archive.size, -1)
        self.positions[self.numbers] = np.arange(len(self.numbers))
        self.notes = []
        if len(wanted) > most:
            self.notes.append(
                f"Only the latest {most:,} of {len(wanted):,} stories are listed and searched. The counts and charts "
                "have them all."
            )
        if not opening:
            self.notes.append("The stories' openings are left out.")

    def story(self, card: Card) -> list[Any]:
        opening = excerpt(card.opening, self._opening + 2) if self._opening else ""
        return [card.id, card.day, card.outlet, card.headline, card.url, opening]

    def unlisted(self, numbers: Ints) -> Ints:
        return numbers[self.positions[numbers] < 0]


def outlet_view(outlets: Mapping[str, int]) -> dict[str, Any]:
    return {"outlets": list(islice(outlets.items(), _OUTLETS)), "outletCount": len(outlets)}


def news_page(
    archive: Archive,
    wanted: Ints,
    fresh: Bools | None,
    fresh_words: str,
    contents: Callable[[Listing], dict[str, Any]],
    *,
    script: str,
    counts: str,
) -> str:
    """Make a page about the `wanted` stories. It opens with the `fresh` ones, which came `fresh_words`.

    `contents` gives the script's own data, with its `notes` on what that leaves out.
    """
    if fresh is None or fresh.all():
        fresh, fresh_words = _recent(archive)
    with archive.opened():
        for most, opening in _LIMITS:
            listing = Listing(archive, wanted, most, opening)
            data = contents(listing)
            notes = [*listing.notes, *data.pop("notes"), *archive.notes]
            data |= {
                "stories": [listing.story(archive.card(number)) for number in listing.numbers.tolist()],
                "moments": archive.moments[listing.numbers],
                "fresh": np.flatnonzero(fresh[listing.numbers]),
                "freshWords": fresh_words,
                "dated": archive.days is not None,
            }
            if len((embedded := script_data(data)).encode()) <= DATA_BYTES:
                break
    return render(
        "news.html",
        title=archive.name,
        subtitle=counts,
        notes=notes,
        dated=archive.days is not None,
        script=script,
        data=embedded,
    )


def _recent(archive: Archive) -> tuple[Bools, str]:
    """The stream's end: its last day, or more if that has few stories."""
    enough = min(_ENOUGH_RECENT, -(-archive.size // 10))
    if archive.days is None:
        words = f"in the last {enough} stories" if enough > 1 else "at the end"
        return np.arange(archive.size) >= archive.size - enough, words
    for days in _RECENT_DAYS:
        if (recent := archive.days >= archive.start_of_latest(days)).sum() >= enough:
            break
    return recent, "in the last day" if days == 1 else f"in the last {days} days"
