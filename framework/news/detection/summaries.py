"""What is said of an event and of a storyline, and the tables that show them."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tdtlab.messages import counted
from tdtlab.report.table import Cell, Table
from tdtlab.text.key_terms import excerpt

_HEADLINE = 90  # characters

_Row = dict[str, Cell]


class Event(NamedTuple):
    """An event's summary. `stories` counts syndicated copies once, over its whole life, and `added` in this batch."""

    cluster: int
    status: str
    stories: int
    added: int
    copies: int
    first: str
    last: str
    terms: str
    headline: str
    """That of its most typical story."""
    storyline: int | None
    name: str
    outlets: int
    first_id: str
    first_headline: str
    first_url: str


class Storyline(NamedTuple):
    """A storyline's summary. As with an event, `stories` and `events` are over its whole life."""

    storyline: int
    status: str
    stories: int
    added: int
    events: int
    new_events: int
    first: str
    last: str
    terms: str
    largest: list[Event]
    """The events that this batch added most to."""
    name: str


def event_columns(*, storylines: bool) -> list[str]:
    return [name for name in Event._fields if storylines or name != "storyline"]


def event_table(title: str, events: Sequence[Event], notes: Sequence[str], *, has_period: bool, dated: bool) -> Table:
    return _table(title, [], [list(map(_event_row, events))], notes, has_period, dated)


def storyline_table(
    title: str, storylines: Sequence[Storyline], notes: Sequence[str], *, has_period: bool, dated: bool
) -> Table:
    sections: list[list[_Row]] = []
    for alone, neighbours in groupby(storylines, lambda storyline: storyline.events == 1 and bool(storyline.largest)):
        if alone:
            sections.append(
                [_event_row(each.largest[0]) | {"storyline": Cell(str(each.storyline))} for each in neighbours]
            )
        else:
            sections += [_nested_rows(storyline, has_period) for storyline in neighbours]
    return _table(title, ["storyline"], sections, notes, has_period, dated)


def _table(
    title: str, lead: list[str], sections: list[list[_Row]], notes: Sequence[str], has_period: bool, dated: bool
) -> Table:
    header = [*lead, "cluster", *["added"] * has_period, "stories", *["first", "last"] * dated, "about"]
    body = [[[row.get(name, Cell("")) for name in header] for row in section] for section in sections]
    return Table(title, header, body, len(header), legend=notes)


def _event_row(event: Event, bullet: str = "") -> _Row:
    """A name that is itself a headline needs no other beside it."""
    is_headline = event.first_headline.startswith(event.name.removesuffix(" …"))
    about = event.name if is_headline else f"{event.name}: {excerpt(event.headline, _HEADLINE)}"
    return _row(event, cluster=Cell(str(event.cluster)), about=Cell(bullet + about))


def _nested_rows(storyline: Storyline, has_period: bool) -> list[_Row]:
    events = counted(storyline.events, "event")
    if has_period and storyline.new_events:
        events += f", {storyline.new_events:,} new"
    about = Cell(f"{storyline.name} ({events})", bold=True)
    return [
        _row(storyline, storyline=Cell(str(storyline.storyline)), about=about),
        *(_event_row(event, "- ") for event in storyline.largest),
    ]


def _row(summary: Event | Storyline, **others: Cell) -> _Row:
    added = f"{summary.added} new" if summary.status == "new" else summary.added
    values = {"added": added, "stories": summary.stories, "first": summary.first, "last": summary.last}
    return {name: Cell(str(value)) for name, value in values.items()} | others
