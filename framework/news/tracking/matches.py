"""The result of `track`: a row for each match, and a summary of each topic."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, evenly
from tdtlab.corpus.formats.own_output import TRACK_COLUMNS
from tdtlab.news.batch import Batch
from tdtlab.news.output import Output, counted, headline
from tdtlab.news.rows import track_row
from tdtlab.news.tracking.engine import TopicScores
from tdtlab.report.row_files import Row
from tdtlab.report.table import Cell, Table

_SHOWN = 5
_LANES = 100


class TopicRows(NamedTuple):
    """A topic's rows: positions in the batch, scores and decisions."""

    rows: Ints
    scores: Floats
    accepted: Bools


class Selection(NamedTuple):
    """Which trials become rows."""

    everything: bool = False
    cut: float | None = None
    """A score that a match must pass, beyond the tracker's own decision."""
    top: int | None = None
    explain: bool = False

    def accepted(self, scored: TopicScores) -> Bools:
        return scored.accepted if self.cut is None else scored.accepted & (scored.scores > self.cut)

    def keep(self, scored: TopicScores, offset: int) -> TopicRows:
        accepted = self.accepted(scored)
        rows = (
            np.arange(len(accepted), dtype=np.int32) if self.everything else np.flatnonzero(accepted).astype(np.int32)
        )
        return TopicRows(rows + (offset + scored.first), scored.scores[rows], accepted[rows])


class Matches(Output):
    def __init__(
        self,
        batch: Batch,
        inputs: Sequence[Path],
        topics: Sequence[str],
        selection: Selection,
        shared: Callable[[str, int], str],
    ) -> None:
        """`shared` gives the terms that a story has in common with a topic's seeds."""
        self.batch, self.inputs, self._selection, self._shared = batch, inputs, selection, shared
        self._pieces: dict[str, list[TopicRows]] = {topic: [] for topic in topics}
        self._terms: dict[tuple[str, int], str] = {}

    def add(self, answers: Sequence[TopicScores], offset: int) -> None:
        for scored in answers:
            self._pieces.setdefault(scored.topic, []).append(self._selection.keep(scored, offset))
            self._terms |= {(scored.topic, offset + scored.first + row): words for row, words in scored.terms.items()}

    @property
    def own_columns(self) -> Sequence[str]:
        return (*TRACK_COLUMNS, *["terms"] * self._selection.explain)

    def _before_top(self, topic: str) -> TopicRows:
        pieces = self._pieces[topic] or [TopicRows(np.zeros(0, np.int32), np.zeros(0), np.zeros(0, bool))]
        return TopicRows._make(map(np.concatenate, zip(*pieces, strict=True)))

    def of(self, topic: str) -> TopicRows:
        kept = self._before_top(topic)
        if self._selection.top is None:
            return kept
        best = np.sort(np.argsort(-kept.scores, kind="stable")[: self._selection.top])
        return TopicRows._make(each[best] for each in kept)

    def __len__(self) -> int:
        return sum(len(self.of(topic).rows) for topic in self._pieces)

    def __iter__(self) -> Iterator[Row]:
        """In the order of the stream, and for one story in the order of the topics."""
        names, kept = list(self._pieces), [self.of(topic) for topic in self._pieces]
        if not kept:
            return
        topics = np.repeat(np.arange(len(names), dtype=np.int32), [len(each.rows) for each in kept])
        rows, scores, accepted = map(np.concatenate, zip(*kept, strict=True))
        order, stories = np.argsort(rows, kind="stable"), self.batch.corpus.stories
        for piece in np.split(order, range(1 << 16, len(order), 1 << 16)):
            for row, topic, score, decision in zip(
                *(each[piece].tolist() for each in (rows, topics, scores, accepted)), strict=True
            ):
                terms = self._terms.get((names[topic], row), "") if self._selection.explain else None
                yield track_row(stories[row], names[topic], score, decision, terms)

    def _best(self, topic: str, count: int) -> Iterator[tuple[int, float, str]]:
        rows, scores, accepted = self.of(topic)
        for at in np.flatnonzero(accepted)[np.argsort(-scores[accepted], kind="stable")[:count]].tolist():
            row = int(rows[at])
            yield row, float(scores[at]), self._terms.get((topic, row)) or self._shared(topic, row)

    def _counts(self) -> dict[str, int]:
        return {topic: sum(int(kept.accepted.sum()) for kept in pieces) for topic, pieces in self._pieces.items()}

    @property
    def title(self) -> str:
        matches, topics = counted(sum(self._counts().values()), "match", "matches"), counted(len(self._pieces), "topic")
        return f"{matches} for {topics} in {counted(len(self.batch.corpus), 'story', 'stories')}"

    def table(self) -> Table:
        dated, sections, counts = self.batch.corpus.dated, [], self._counts()
        for topic, count in counts.items():
            best = [
                [f"{score:.3f}", *[f"{story.time:%Y-%m-%d}" if dated else ""] * dated, story.id, headline(story), terms]
                for row, score, terms in self._best(topic, self._selection.top or _SHOWN)
                for story in [self.batch.whole(row)]
            ] or [["", *[""] * dated, "", "no match", ""]]
            sections.append(
                [list(map(Cell, ["" if place else f"{topic} ({count:,})", *row])) for place, row in enumerate(best)]
            )
        header = ["topic (matches)", "score", *["date"] * dated, "id", "headline", "terms"]
        notes = ["The best of each topic are shown. --top N keeps the best N, and --strictness 1 drops weak ones."]
        return Table(
            self.title, header, sections, len(header), legend=notes * (sum(counts.values()) > sum(map(len, sections)))
        )

    def page_data(self) -> dict[str, Any]:
        lanes = []
        for topic in list(self._pieces)[:_LANES]:
            rows, _, accepted = self._before_top(topic)
            best = list(self._best(topic, 30))
            top = headline(self.batch.whole(best[0][0])) if best else ""
            lanes.append(
                {
                    "label": topic,
                    "size": int(accepted.sum()),
                    "hover": topic,
                    "cells": [topic, top, int(accepted.sum())],
                    "when": [self.moment(row) for row in evenly(rows[accepted], 200).tolist()],
                    "stories": [self.card(row, f"score {score:.3f} for {terms}") for row, score, terms in best],
                }
            )
        note = f"{len(lanes)} of {counted(len(self._pieces), 'topic')}, with the 30 best matches of each."
        return {"lanes": lanes, "header": ["topic", "best match", "matches"], "words": 2, "note": note}
