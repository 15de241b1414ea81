"""The result of `detect`: a row for each story, and a summary of each event."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Ints, evenly
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.formats.own_output import DETECT_COLUMNS
from tdtlab.news.batch import Batch
from tdtlab.news.output import CARDS_IN_A_LANE, MARKS_IN_A_LANE, Output, counted, detect_row, headline, iso_date
from tdtlab.news.request import PathLike
from tdtlab.news.session import Session
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import Table
from tdtlab.text.block import Block
from tdtlab.text.key_terms import key_terms, typicality

_SAMPLE = 40
"""The most stories of an event that are read for its terms and headline."""
_SUMMARISED_AT_ONCE = 200
_LANES = 60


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


class Events(Output):
    answer_columns = DETECT_COLUMNS

    def __init__(self, batch: Batch, session: Session, top: int) -> None:
        """Run the batch through the session."""
        self.batch, self.inputs, self._top = batch, session.request.paths, top
        self._pieces = [session.process(piece) for piece in batch.pieces()]
        self.clusters, self.new, self.novelty = map(self._joined, ("clusters", "new", "novelty"))
        self._analyse = session.engine.reader.read_uncounted
        # A batch that was all seen is a repeated command, which should give what it gave before.
        self._unseen = np.ones(len(self), bool) if all(session.seen) else ~np.array(session.seen, bool)
        self._totals = session.store.cluster_totals(np.unique(self.clusters).tolist()) if session.store else None

    def _joined(self, name: str) -> np.ndarray:
        return np.concatenate([getattr(piece, name) for piece in self._pieces] or [np.zeros(0, int)])

    def __len__(self) -> int:
        return len(self.clusters)

    def __iter__(self) -> Iterator[Row]:
        return map(
            detect_row, self.batch.corpus.stories, self.clusters.tolist(), self.new.tolist(), self.novelty.tolist()
        )

    @cached_property
    def _copies(self) -> Bools:
        """Which stories are syndicated copies. A state has marked them already, against its earlier stories too."""
        if self._totals is not None or not len(self):
            return self._joined("copies").astype(bool)
        copies = np.zeros(len(self), bool)
        for band in self._joined("sketches").T:
            order = np.lexsort((band, self.clusters))
            copies[order[1:]] |= (np.diff(band[order]) == 0) & (np.diff(self.clusters[order]) == 0)
        return copies

    @cached_property
    def _added(self) -> Bools:
        return self._unseen & ~self._copies

    @cached_property
    def _members(self) -> list[Ints]:
        """The rows of each cluster, those that this batch adds most to first."""
        rows = np.flatnonzero(self.clusters >= 0)
        rows = rows[np.argsort(self.clusters[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(self.clusters[rows], prepend=-1))
        ends = [*starts[1:].tolist(), len(rows)]
        added = np.add.reduceat(self._added[rows], starts, dtype=int) if len(rows) else starts
        return [rows[starts[index] : ends[index]] for index in np.argsort(-added, kind="stable").tolist()]

    def events(self, top: int | None = None) -> list[Event]:
        """Summarise the events that this batch added to, the largest addition first."""
        members, events = self._members[:top], []
        for start in range(0, len(members), _SUMMARISED_AT_ONCE):
            groups = members[start : start + _SUMMARISED_AT_ONCE]
            samples = [
                evenly(rows if self._copies[rows].all() else rows[~self._copies[rows]], _SAMPLE) for rows in groups
            ]
            analysed, done = self._analyse(self.batch.take(np.concatenate(samples).tolist())), 0
            for rows, sample in zip(groups, samples, strict=True):
                events.append(self._event(rows, sample, analysed[done : done + len(sample)]))
                done += len(sample)
        return events

    def _event(self, rows: Ints, sample: Ints, stories: Block) -> Event:
        cluster, days = int(self.clusters[rows[0]]), self.batch.corpus.days
        if self._totals:
            size, copies, first, last = self._totals[cluster]
        else:
            size, copies = len(rows), int(self._copies[rows].sum())
            first, last = (None, None) if days is None else (days[rows].min(), days[rows].max())
        added = int(self._added[rows].sum())
        status = "growing" if added else "repeated"
        if self.new[rows][self._unseen[rows]].any():
            status = "new"
        typical = self.batch.story(int(sample[typicality(stories).argmax()]))
        terms = ", ".join(key_terms(stories, 5))
        return Event(
            cluster, status, size - copies, added, copies, iso_date(first), iso_date(last), terms, headline(typical)
        )

    def write_events(self, path: PathLike) -> None:
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        write_rows(Path(path), (event._asdict() for event in self.events()), Event._fields)

    @property
    def title(self) -> str:
        title = f"{counted(len(self), 'story', 'stories')} in {counted(len(self._members), 'event')}"
        return title if self._totals is None else f"{title}, {int(self.new[self._unseen].sum()):,} of them new"

    def table(self) -> Table:
        events = self.events(self._top)
        has_state, dated = self._totals is not None, self.batch.corpus.dated
        optional = {"status": has_state, "added": has_state, "first": dated, "last": dated}
        header = ["cluster", "status", "added", "stories", "first", "last", "terms", "headline"]
        shown = [name for name in header if optional.get(name, True)]
        notes = []
        if len(events) < len(self._members):
            notes.append(f"The {len(events)} largest are shown; --top N shows more.")
        if copies := int(self._copies.sum()):
            notes.append(f"{counted(copies, 'syndicated copy is', 'syndicated copies are')} not counted.")
        return Table.of(self.title, shown, [[getattr(event, name) for name in shown] for event in events], legend=notes)

    def page_data(self) -> dict[str, Any]:
        events = self.events(max(_LANES, self._top))
        lanes = [
            {
                "label": event.terms,
                "size": event.added,
                "hover": event.headline,
                "cells": [
                    event.cluster,
                    event.status,
                    event.first,
                    event.last,
                    event.terms,
                    event.headline,
                    event.stories,
                    event.added,
                ],
                "when": [self._position(row) for row in evenly(rows, MARKS_IN_A_LANE).tolist()],
                "stories": [self._card(row) for row in evenly(rows[~self._copies[rows]], CARDS_IN_A_LANE).tolist()],
            }
            for event, rows in zip(events, self._members, strict=False)
        ]
        note = (
            f"The {len(lanes)} largest of {counted(len(self._members), 'event')}, "
            f"with up to {CARDS_IN_A_LANE} stories of each."
        )
        header = ["event", "status", "first", "last", "terms", "typical headline", "stories", "added"]
        return {"lanes": lanes, "header": header, "words": 6, "note": note}
