"""The news page of `detect`: storylines, their events, and the events' stories."""

from functools import cache
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, lowest_first
from tdtlab.messages import counted
from tdtlab.news.coverage import volume_of
from tdtlab.news.detection.chronicle import Chronicle, View
from tdtlab.news.detection.lives import Lives
from tdtlab.news.page import Listing, news_page, outlet_view

_EARLIER_EVENTS = 1000
"""How many of the largest events are shown though none of their stories is listed."""


def events_page(chronicle: Chronicle, fresh: Bools | None, fresh_words: str, only: Bools | None = None) -> str:
    """The page has all the events, or `only` some."""
    archive, events = chronicle.archive, chronicle.events
    view = View(chronicle, events=only)
    wanted = np.flatnonzero(view.stories)
    largest = view.event_keys[lowest_first(-events.sizes[view.event_keys], _EARLIER_EVENTS)]
    forgotten = [point for key in view.event_keys.tolist() if key in events.pasts for point in events.pasts[key].volume]
    if only is None:
        events_in_view = chronicle.event_counts
    else:
        events_in_view = np.bincount(
            chronicle.storyline_of[view.event_keys].clip(0), minlength=chronicle.storylines.limit
        )
    outlets = cache(_outlets)  # the contents are made again for each size of page that is tried

    def contents(listing: Listing) -> dict[str, Any]:
        keys = np.union1d(events.keys[listing.numbers], largest)
        keys = keys[keys >= 0]
        storylines = np.unique(chronicle.storyline_of[keys]) if chronicle.has_storylines else keys[:0]
        storylines = storylines[events_in_view[storylines] > 1]
        left_out = len(view) - len(keys)
        return {
            "events": [
                _group(events, key, listing)
                | outlets(events, key)
                | {"stories": _listed(events, key, listing), "storyline": chronicle.storyline_of[key]}
                for key in keys.tolist()
            ],
            "storylines": [
                _group(chronicle.storylines, key, listing)
                | outlets(chronicle.storylines, key)
                | {"eventCount": chronicle.event_counts[key]}
                for key in storylines.tolist()
            ],
            "open": f"all-e{keys[0]}" if only is not None and len(keys) == 1 else "",
            "copies": np.flatnonzero(chronicle.copies[listing.numbers]),
            "earlier": volume_of(archive, listing.unlisted(wanted[~chronicle.copies[wanted]]), forgotten, most=1000),
            "notes": [f"{counted(left_out, 'small earlier event is', 'small earlier events are')} left out."]
            * bool(left_out),
        }

    return news_page(archive, wanted, fresh, fresh_words, contents, script="events.js", counts=view.title())


def _listed(lives: Lives, key: int, listing: Listing) -> list[int]:
    return [position for position in listing.positions[lives.members(key)].tolist() if position >= 0]


def _group(lives: Lives, key: int, listing: Listing) -> dict[str, Any]:
    """What repeats the first story is left out, since most events have no other."""
    life = lives.life(key)
    first = -1 if key in lives.pasts else int(listing.positions[lives.members(key)[0]])
    group: dict[str, Any] = {"key": key, "first": first if first >= 0 else listing.story(life.first_story)}
    group |= {"size": life.stories, "span": [life.first, life.last]}
    if life.name.stems:
        group |= {"name": life.name.text, "headline": life.headline}
    if earlier := volume_of(listing.archive, listing.unlisted(lives.originals(key)), life.volume):
        group["earlier"] = earlier
    return group


def _outlets(lives: Lives, key: int) -> dict[str, Any]:
    life = lives.life(key)
    return outlet_view(lives.outlets(key)) if life.stories + life.copies > 1 else {}
