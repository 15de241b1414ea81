"""The result of `detect`: a row for each story, and a summary of each event."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Ints, evenly
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.formats.own_output import DETECT_COLUMNS
from tdtlab.corpus.model import Corpus
from tdtlab.news.batch import Batch
from tdtlab.news.detection.session import ClusterAnswers
from tdtlab.news.output import Output, counted, day_in_words, headline
from tdtlab.news.rows import detect_row
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import Table
from tdtlab.text.block import Block
from tdtlab.text.key_terms import key_terms, typicality

_SAMPLE = 40
_SUMMARISED_AT_ONCE = 200
_LANES = 60

Totals = dict[int, tuple[int, int, float | None, float | None]]


class Event(NamedTuple):
    """`stories` counts syndicated copies once, over the event's whole life. `added` is this batch's part of it."""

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
    own_columns = DETECT_COLUMNS

    def __init__(
        self,
        batch: Batch,
        inputs: Sequence[Path],
        pieces: Sequence[ClusterAnswers],
        analyse: Callable[[Corpus], Block],
        totals: Totals | None,
        seen: Sequence[bool],
        top: int,
    ) -> None:
        """`totals` are those of a state, which knows the stories before this batch and has `seen` some of these."""
        self.batch, self._pieces, self._analyse, self._totals, self._top = batch, pieces, analyse, totals, top
        self.inputs = inputs
        # A batch that was all seen is a repeated command, which should give what it gave before.
        self._fresh = np.ones(len(seen), bool) if all(seen) else ~np.array(seen)
        self.clusters, self.new, self.novelty = (self._joined(name) for name in ("clusters", "new", "novelty"))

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
        if self._totals is not None or not len(self):
            return self._joined("copies").astype(bool)
        copies = np.zeros(len(self), bool)
        for band in self._joined("sketches").T:
            order = np.lexsort((band, self.clusters))
            copies[order[1:]] |= (np.diff(band[order]) == 0) & (np.diff(self.clusters[order]) == 0)
        return copies

    @cached_property
    def _added(self) -> Bools:
        return self._fresh & ~self._copies

    @cached_property
    def _members(self) -> list[Ints]:
        """The rows of each cluster, those that this batch adds most to first."""
        rows = np.flatnonzero(self.clusters >= 0)
        rows = rows[np.argsort(self.clusters[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(self.clusters[rows], prepend=-1))
        added = np.add.reduceat(self._added[rows], starts, dtype=int) if len(rows) else starts
        ends = [*starts[1:].tolist(), len(rows)]
        return [rows[starts[at] : ends[at]] for at in np.argsort(-added, kind="stable").tolist()]

    def events(self, top: int | None = None) -> list[Event]:
        """The events that this batch added to, the largest addition first."""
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
        cluster, copies, days = int(self.clusters[rows[0]]), int(self._copies[rows].sum()), self.batch.corpus.days
        own = (len(rows) - copies, copies, *((None, None) if days is None else (days[rows].min(), days[rows].max())))
        distinct, all_copies, first, last = self._totals[cluster] if self._totals else own
        added = int(self._added[rows].sum())
        status = "new" if self.new[rows][self._fresh[rows]].any() else "growing" if added else "repeated"
        typical = self.batch.whole(int(sample[typicality(stories).argmax()]))
        described = day_in_words(first), day_in_words(last), ", ".join(key_terms(stories, 5)), headline(typical)
        return Event(cluster, status, distinct, added, all_copies, *described)

    def write_events(self, path: str | os.PathLike[str]) -> None:
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        write_rows(Path(path), (event._asdict() for event in self.events()), Event._fields)

    @property
    def title(self) -> str:
        title = f"{counted(len(self), 'story', 'stories')} in {counted(len(self._members), 'event')}"
        return title if self._totals is None else f"{title}, {int(self.new[self._fresh].sum()):,} of them new"

    def table(self) -> Table:
        events, ongoing = self.events(self._top), self._totals is not None
        shown = [
            "cluster",
            *["status", "added"] * ongoing,
            "stories",
            *["first", "last"] * self.batch.corpus.dated,
            "terms",
            "headline",
        ]
        notes = [f"The {len(events)} largest are shown; --top N shows more."] * (len(events) < len(self._members))
        notes += (
            [f"{counted(copies, 'syndicated copy is', 'syndicated copies are')} not counted."]
            if (copies := int(self._copies.sum()))
            else []
        )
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
                "when": [self.moment(row) for row in evenly(rows, 200).tolist()],
                "stories": [self.card(row) for row in evenly(rows[~self._copies[rows]], 30).tolist()],
            }
            for event, rows in zip(events, self._members, strict=False)
        ]
        note = f"The {len(lanes)} largest of {counted(len(self._members), 'event')}, with up to 30 stories of each."
        header = ["event", "status", "first", "last", "terms", "typical headline", "stories", "added"]
        return {"lanes": lanes, "header": header, "words": 6, "note": note}
