"""The result of `track`: a row for each match, and a summary of each topic."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, evenly
from tdtlab.corpus.formats.own_output import TRACK_COLUMNS
from tdtlab.errors import InputError
from tdtlab.interfaces import Tracker
from tdtlab.messages import counted
from tdtlab.news.batch import Batch
from tdtlab.news.output import CARDS_IN_A_LANE, MARKS_IN_A_LANE, Output, headline, track_row
from tdtlab.news.session import Session
from tdtlab.news.tracking.engine import TopicAnswers
from tdtlab.news.tracking.topics import Topic
from tdtlab.plugins.keywords import score_limit
from tdtlab.report.row_files import Row
from tdtlab.report.table import Cell, Table

_SHOWN = 5
_LANES = 100
_ROWS_AT_ONCE = 1 << 16
_TRIAL = np.dtype([("row", np.int32), ("topic", np.int32), ("score", float), ("accepted", bool)])


class Selection:
    """Decides which trials become rows."""

    def __init__(self, tracker: Tracker, everything: bool, strictness: float, top: int | None = None) -> None:
        if not 0 <= strictness < math.inf or (top is not None and top < 1):
            raise InputError(
                f"found strictness {strictness} and top {top}, but strictness should be 0 or more, and top 1 or more"
            )
        self._everything, self.top = everything, top
        self._threshold = tracker.strict_threshold(strictness) if strictness else None
        self._sure_above = score_limit(tracker)

    def apply(self, answers: TopicAnswers, topics: Iterable[Topic]) -> tuple[Bools, Bools]:
        """Return which trials are kept, and the tracker's decisions less the matches that strictness rules out."""
        accepted = answers.accepted
        if self._threshold is not None:
            has_keywords = np.array([bool(topic.keywords) for topic in topics])
            sure = has_keywords[:, None] & (answers.scores > self._sure_above)
            accepted = accepted & (sure | (answers.scores > self._threshold))
        return ~np.isnan(answers.scores) if self._everything else accepted, accepted


class Matches(Output):
    def __init__(self, batch: Batch, session: Session, selection: Selection) -> None:
        """Run the batch through the session."""
        self.batch, self.inputs = batch, session.request.paths
        self._top, self._explain = selection.top, session.request.explain
        self.answer_columns = (*TRACK_COLUMNS, "terms") if self._explain else TRACK_COLUMNS
        self._names = list(session.engine.topics)
        self._terms: dict[int, dict[str, str]] = {}
        # A retired topic comes last, and is shown only if stories that were seen before have its answers.
        shown = np.array([not topic.retired for topic in session.engine.topics.values()])
        order = np.argsort(~shown, kind="stable")
        pieces, offset = [np.zeros(0, _TRIAL)], 0
        for piece in batch.pieces():
            answers = session.process(piece)
            shown[~shown] = ~np.isnan(answers.scores[~shown]).all(axis=1)
            kept, accepted = selection.apply(answers, session.engine.topics.values())
            rows, ranks = np.divmod(np.flatnonzero(kept[order].T), len(order))
            cells = order[ranks], rows
            pieces.append(
                np.rec.fromarrays([offset + rows, order[ranks], answers.scores[cells], accepted[cells]], _TRIAL)
            )
            self._terms |= {offset + row: terms for row, terms in enumerate(answers.terms) if terms}
            offset += len(piece)
        self._engine = session.engine
        trials = np.concatenate(pieces)
        self._matches = trials[trials["accepted"]]
        """All the matches, whatever `top` is."""
        self._trials = trials if self._top is None else _best_of_each_topic(trials, self._top)
        counts = np.bincount(self._matches["topic"], minlength=len(order))
        self._counts = {topic: int(counts[topic]) for topic in order[shown[order]].tolist()}

    def __len__(self) -> int:
        return len(self._trials)

    def __iter__(self) -> Iterator[Row]:
        """Yield the rows in the order of the stream, and for one story in the order of the topics."""
        stories = self.batch.corpus.stories
        for start in range(0, len(self), _ROWS_AT_ONCE):
            for row, topic, score, decision in self._trials[start : start + _ROWS_AT_ONCE].tolist():
                terms = self._explanation(row, topic) if self._explain else None
                yield track_row(stories[row], self._names[topic], score, decision, terms)

    def _explanation(self, row: int, topic: int) -> str:
        return self._terms.get(row, {}).get(self._names[topic], "")

    def _best(self, topics: list[int], count: int) -> dict[int, list[tuple[int, float, str]]]:
        """Return the row, score and terms of some topics' best matches, the best first."""
        best = _best_of_each_topic(
            self._trials[self._trials["accepted"] & np.isin(self._trials["topic"], topics)], count
        )
        by_topic = defaultdict(list)
        for row, topic, score, _ in best[np.argsort(-best["score"], kind="stable")].tolist():
            terms = self._explanation(row, topic) or self._engine.reason_for(self.batch.take([row]), self._names[topic])
            by_topic[topic].append((row, score, terms))
        return by_topic

    @property
    def title(self) -> str:
        matches, topics = counted(len(self._matches), "match", "matches"), counted(len(self._counts), "topic")
        return f"{matches} for {topics} in {counted(len(self.batch.corpus), 'story', 'stories')}"

    def table(self) -> Table:
        header = ["topic (matches)", "score", "date", "id", "headline", "terms"]
        if not self.batch.corpus.dated:
            header.remove("date")
        best, sections = self._best(list(self._counts), self._top or _SHOWN), []
        for topic, count in self._counts.items():
            rows = [self._table_row(*match) for match in best[topic]] or [{"headline": "no match"}]
            rows[0]["topic (matches)"] = f"{self._names[topic]} ({count:,})"
            sections.append([[Cell(row.get(name, "")) for name in header] for row in rows])
        note = "The best of each topic are shown. --top N keeps the best N, and --strictness 1 drops weak ones."
        has_more = len(self._matches) > sum(map(len, sections))
        return Table(self.title, header, sections, len(header), legend=[note] if has_more else [])

    def _table_row(self, row: int, score: float, terms: str) -> dict[str, str]:
        story = self.batch.story(row)
        date = f"{story.time:%Y-%m-%d}" if story.time else ""
        return {"score": f"{score:.3f}", "date": date, "id": story.id, "headline": headline(story), "terms": terms}

    def page_data(self) -> dict[str, Any]:
        topics, lanes = list(self._counts)[:_LANES], []
        best = self._best(topics, CARDS_IN_A_LANE)
        for topic in topics:
            name, rows = self._names[topic], self._matches["row"][self._matches["topic"] == topic]
            best_headline = next((headline(self.batch.story(row)) for row, _, _ in best[topic]), "")
            lanes.append(
                {
                    "label": name,
                    "size": len(rows),
                    "hover": name,
                    "cells": [name, best_headline, len(rows)],
                    "when": [self._position(row) for row in evenly(rows, MARKS_IN_A_LANE).tolist()],
                    "stories": [self._card(row, f"score {score:.3f}: {terms}") for row, score, terms in best[topic]],
                }
            )
        note = (
            f"{len(lanes)} of {counted(len(self._counts), 'topic')}, with the {CARDS_IN_A_LANE} best matches of each."
        )
        return {"lanes": lanes, "header": ["topic", "best match", "matches"], "words": 2, "note": note}


def _best_of_each_topic(trials: np.ndarray, count: int) -> np.ndarray:
    """Keep each topic's highest-scoring trials, in their order. Of equal scores, the earlier is kept."""
    order = np.lexsort((-trials["score"], trials["topic"]))
    topics = trials["topic"][order]
    ranks = np.arange(len(order)) - np.searchsorted(topics, topics)
    return trials[np.sort(order[ranks < count])]
