"""The result of `detect`: a row for each story, and a summary of each event and storyline."""

from collections.abc import Iterator
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, Ints, evenly
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.formats.own_output import DETECT_COLUMNS
from tdtlab.interfaces import UNCLUSTERED
from tdtlab.messages import counted
from tdtlab.news.batch import Batch
from tdtlab.news.detection.summaries import Event, Storyline, storyline_table
from tdtlab.news.output import CARDS_IN_A_LANE, MARKS_IN_A_LANE, Output, detect_row, headline, iso_date
from tdtlab.news.request import PathLike
from tdtlab.news.session import Session
from tdtlab.news.state.store import Totals
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import Table
from tdtlab.text.block import Block
from tdtlab.text.key_terms import key_terms, typicality

_SAMPLE = 40
"""The most stories of an event that are read for its terms and headline."""
_SUMMARISED_AT_ONCE = 200
_LANES = 60
_EVENTS_OF_A_STORYLINE = 3


class Events(Output):
    def __init__(self, batch: Batch, session: Session, top: int) -> None:
        """Run the batch through the session."""
        self.batch, self.inputs, self._top = batch, session.request.paths, top
        self._pieces = [session.process(piece) for piece in batch.pieces()]
        self.clusters, self.new, self.novelty = map(self._joined, ("clusters", "new", "novelty"))
        self._analyse = session.engine.reader.read_uncounted
        # A batch that was all seen is a repeated command, which should give what it gave before.
        self._unseen = np.ones(len(self), bool) if all(session.seen) else ~np.array(session.seen, bool)
        self.storylines = self._joined_storylines()
        self.answer_columns = DETECT_COLUMNS if self.storylines is None else (*DETECT_COLUMNS, "storyline")
        self._totals: dict[int, Totals] | None = None
        self._logged_clusters: dict[int, list[int]] = {}
        """With a state, all the clusters of this batch's storylines."""
        if store := session.store:
            if self.storylines is not None:
                self._logged_clusters = store.storyline_clusters(set(self.storylines.tolist()) - {UNCLUSTERED})
            self._totals = store.cluster_totals(set(self.clusters.tolist()).union(*self._logged_clusters.values()))

    def _joined_storylines(self) -> Ints | None:
        if all(piece.storylines is None for piece in self._pieces):
            return None
        return np.concatenate(
            [
                np.full(len(piece.clusters), UNCLUSTERED) if piece.storylines is None else piece.storylines
                for piece in self._pieces
            ]
        )

    def _joined(self, name: str) -> np.ndarray:
        return np.concatenate([getattr(piece, name) for piece in self._pieces] or [np.zeros(0, int)])

    def __len__(self) -> int:
        return len(self.clusters)

    def __iter__(self) -> Iterator[Row]:
        storylines = [None] * len(self) if self.storylines is None else self.storylines.tolist()
        answers = self.clusters.tolist(), self.new.tolist(), self.novelty.tolist(), storylines
        return map(detect_row, self.batch.corpus.stories, *answers, strict=False)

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
        return self._rows_by(self.clusters)

    @cached_property
    def _storyline_members(self) -> list[Ints]:
        """Empty unless every event has a storyline. A state may hold answers from before its detector gave any."""
        if self.storylines is None or (self.storylines[self.clusters >= 0] < 0).any():
            return []
        return self._rows_by(self.storylines)

    def _rows_by(self, groups: Ints) -> list[Ints]:
        """The rows of each cluster or storyline, those that this batch adds most to first."""
        rows = np.flatnonzero(groups >= 0)
        rows = rows[np.argsort(groups[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(groups[rows], prepend=-1))
        ends = [*starts[1:].tolist(), len(rows)]
        added = np.add.reduceat(self._added[rows], starts, dtype=int) if len(rows) else starts
        return [rows[starts[index] : ends[index]] for index in np.argsort(-added, kind="stable").tolist()]

    def _sampled(self, members: list[Ints]) -> Iterator[tuple[Ints, Ints, Block]]:
        """Yield each group's rows, a sample of them, and the sample's stories."""
        for start in range(0, len(members), _SUMMARISED_AT_ONCE):
            groups = members[start : start + _SUMMARISED_AT_ONCE]
            samples = [
                evenly(rows if self._copies[rows].all() else rows[~self._copies[rows]], _SAMPLE) for rows in groups
            ]
            analysed, done = self._analyse(self.batch.take(np.concatenate(samples).tolist())), 0
            for rows, sample in zip(groups, samples, strict=True):
                yield rows, sample, analysed[done : done + len(sample)]
                done += len(sample)

    def events(self, top: int | None = None) -> list[Event]:
        """Summarise the events that this batch added to, the largest addition first."""
        return list(starmap(self._event, self._sampled(self._members[:top])))

    def largest_storylines(self, top: int | None = None) -> list[Storyline]:
        """Summarise the storylines likewise, each with its few largest events."""
        return [self._storyline(rows, stories) for rows, _, stories in self._sampled(self._storyline_members[:top])]

    def _event(self, rows: Ints, sample: Ints, stories: Block) -> Event:
        cluster, added = int(self.clusters[rows[0]]), int(self._added[rows].sum())
        size, copies, first, last = self._total(rows, [cluster])
        status = _status(cluster in self._new_clusters, added)
        typical = headline(self.batch.story(int(sample[typicality(stories).argmax()])))
        dates, storyline = (iso_date(first), iso_date(last)), self._storyline_of(rows)
        return Event(cluster, status, size - copies, added, copies, *dates, _terms(stories), typical, storyline)

    def _storyline(self, rows: Ints, stories: Block) -> Storyline:
        storyline = self._storyline_of(rows)
        assert storyline is not None
        clusters = self._logged_clusters.get(storyline) or np.unique(self.clusters[rows]).tolist()
        size, copies, first, last = self._total(rows, clusters)
        added = int(self._added[rows].sum())
        largest = self._rows_by(np.where(self.storylines == storyline, self.clusters, UNCLUSTERED))
        return Storyline(
            storyline=storyline,
            status=_status(clusters[0] in self._new_clusters, added),
            stories=size - copies,
            added=added,
            events=len(clusters),
            new_events=len(self._new_clusters.intersection(clusters)),
            first=iso_date(first),
            last=iso_date(last),
            terms=_terms(stories),
            largest=list(starmap(self._event, self._sampled(largest[:_EVENTS_OF_A_STORYLINE]))),
        )

    def _storyline_of(self, rows: Ints) -> int | None:
        storyline = UNCLUSTERED if self.storylines is None else int(self.storylines[rows].max())
        return None if storyline == UNCLUSTERED else storyline

    @cached_property
    def _new_clusters(self) -> set[int]:
        return set(self.clusters[self.new.astype(bool) & self._unseen].tolist())

    def _total(self, rows: Ints, clusters: list[int]) -> Totals:
        """Over the whole life of some clusters, which with no state is their `rows` of this batch."""
        if self._totals:
            sizes, copies, firsts, lasts = zip(*(self._totals[cluster] for cluster in clusters), strict=True)
            known = [day for day in (*firsts, *lasts) if day is not None]
            return Totals(sum(sizes), sum(copies), min(known, default=None), max(known, default=None))
        days = self.batch.corpus.days
        first, last = (None, None) if days is None else (float(days[rows].min()), float(days[rows].max()))
        return Totals(len(rows), int(self._copies[rows].sum()), first, last)

    def write_events(self, path: PathLike) -> None:
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        header = [name for name in Event._fields if name != "storyline" or self.storylines is not None]
        write_rows(Path(path), ({name: getattr(event, name) for name in header} for event in self.events()), header)

    @property
    def title(self) -> str:
        title = f"{counted(len(self), 'story', 'stories')} in {counted(len(self._members), 'event')}"
        if self._totals is not None:
            title += f", {len(self._new_clusters):,} of them new"
        if not self._storyline_members:
            return title
        storylines = counted(len(self._storyline_members), "storyline")
        if self._totals is None:
            return f"{title} and {storylines}"
        new = sum(clusters[0] in self._new_clusters for clusters in self._logged_clusters.values())
        return f"{title}, and {storylines}, {new:,} of them new"

    def table(self) -> Table:
        has_state, dated = self._totals is not None, self.batch.corpus.dated
        notes = []
        if self._top < len(self._storyline_members or self._members):
            which = "largest storylines" if self._storyline_members else "largest"
            notes.append(f"The {self._top} {which} are shown; --top N shows more.")
        if copies := int(self._copies.sum()):
            notes.append(f"{counted(copies, 'syndicated copy is', 'syndicated copies are')} not counted.")
        if storylines := self.largest_storylines(self._top):
            if any(storyline.events > len(storyline.largest) for storyline in storylines):
                notes.append(f"A storyline shows up to {_EVENTS_OF_A_STORYLINE} events; --events FILE lists them all.")
            return storyline_table(self.title, storylines, notes, has_state=has_state, dated=dated)
        optional = {"status": has_state, "added": has_state, "first": dated, "last": dated}
        header = ["cluster", "status", "added", "stories", "first", "last", "terms", "headline"]
        shown = [name for name in header if optional.get(name, True)]
        rows = [[getattr(event, name) for name in shown] for event in self.events(self._top)]
        return Table.of(self.title, shown, rows, legend=notes)

    def page_data(self) -> dict[str, Any]:
        members, nested = self._members[: max(_LANES, self._top)], bool(self._storyline_members)
        if nested:
            rank = {self._storyline_of(rows): place for place, rows in enumerate(self._storyline_members)}
            members.sort(key=lambda rows: rank[self._storyline_of(rows)])
        events = starmap(self._event, self._sampled(members))
        lanes = [
            {
                "label": event.terms,
                "size": event.added,
                "hover": event.headline,
                "cells": [
                    *([event.storyline] if nested else []),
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
            for event, rows in zip(events, members, strict=True)
        ]
        note = (
            f"The {len(lanes)} largest of {counted(len(self._members), 'event')}, "
            f"with up to {CARDS_IN_A_LANE} stories of each."
        )
        header = ["event", "status", "first", "last", "terms", "typical headline", "stories", "added"]
        if nested:
            header.insert(0, "storyline")
        return {"lanes": lanes, "header": header, "words": header.index("stories"), "note": note}


def _status(new: bool, added: int) -> str:
    if new:
        return "new"
    return "growing" if added else "repeated"


def _terms(stories: Block) -> str:
    return ", ".join(key_terms(stories, 5))
