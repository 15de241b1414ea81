"""What is said of an event and of a storyline, and the table that shows one inside the other."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tdtlab.messages import counted
from tdtlab.report.table import Cell, Table

_TERMS_BEFORE_A_HEADLINE = 3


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
    storyline: int | None = None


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


def storyline_table(
    title: str, storylines: Sequence[Storyline], notes: Sequence[str], *, has_state: bool, dated: bool
) -> Table:
    """Terms and headlines share one column, since two would leave each a few words on a line."""
    optional = {"added": has_state, "first": dated, "last": dated}
    header = ["storyline", "cluster", "added", "stories", "first", "last", "about"]
    shown = [name for name in header if optional.get(name, True)]
    sections: list[list[dict[str, Cell]]] = []
    for alone, neighbours in groupby(storylines, lambda storyline: storyline.events == 1):
        if alone:
            sections.append(list(map(_lone_row, neighbours)))
        else:
            sections += [_nested_rows(storyline, has_state) for storyline in neighbours]
    body = [[[row.get(name, Cell("")) for name in shown] for row in section] for section in sections]
    return Table(title, shown, body, len(shown), legend=notes)


def _lone_row(storyline: Storyline) -> dict[str, Cell]:
    (event,) = storyline.largest
    terms = ", ".join(storyline.terms.split(", ")[:_TERMS_BEFORE_A_HEADLINE])
    about = f"{terms}: {event.headline}" if terms else event.headline
    return _row(event, storyline=Cell(str(storyline.storyline)), cluster=Cell(str(event.cluster)), about=Cell(about))


def _nested_rows(storyline: Storyline, has_state: bool) -> list[dict[str, Cell]]:
    events = counted(storyline.events, "event")
    if has_state and storyline.new_events:
        events += f", {storyline.new_events:,} new"
    about = Cell(f"{storyline.terms} ({events})", bold=True)
    return [
        _row(storyline, storyline=Cell(str(storyline.storyline)), about=about),
        *(
            _row(event, cluster=Cell(str(event.cluster)), about=Cell(f"- {event.headline}"))
            for event in storyline.largest
        ),
    ]


def _row(summary: Event | Storyline, **others: Cell) -> dict[str, Cell]:
    added = f"{summary.added} new" if summary.status == "new" else summary.added
    values = {"added": added, "stories": summary.stories, "first": summary.first, "last": summary.last}
    return {name: Cell(str(value)) for name, value in values.items()} | others
