"""The result of `track`: a row for each match, and a summary of each topic."""

from collections.abc import Iterator

import numpy as np

from tdtlab.corpus.formats.own_output import TRACK_COLUMNS
from tdtlab.corpus.model import Corpus
from tdtlab.news.archive import BatchArchive, StateArchive
from tdtlab.news.batch import Batch
from tdtlab.news.output import BatchOutput, rows_of_trials
from tdtlab.news.session import Session
from tdtlab.news.tracking.definitions import definitions_after
from tdtlab.news.tracking.findings import TRIAL, Findings, best_of_each_topic
from tdtlab.news.tracking.selection import Selection
from tdtlab.news.tracking.summaries import match_table, match_title
from tdtlab.report.row_files import Row
from tdtlab.report.table import Table

_SHOWN = 5


class Matches(BatchOutput):
    def __init__(self, batch: Batch, session: Session, selection: Selection) -> None:
        """Run the batch through the session."""
        self._selection, self._explain = selection, session.request.explain
        self.answer_columns = (*TRACK_COLUMNS, "terms") if self._explain else TRACK_COLUMNS
        self._names = list(session.engine.topics)
        self._terms: dict[int, dict[str, str]] = {}
        self._findings = None if session.store else Findings(definitions_after(session.edits), session.engine.method)
        # A retired topic comes last, and is shown only if stories that were seen before have its answers.
        shown = np.array([not topic.retired for topic in session.engine.topics.values()])
        order = np.argsort(~shown, kind="stable")
        pieces, offset = [np.zeros(0, TRIAL)], 0
        for piece in batch.pieces():
            answers = session.process(piece)
            shown[~shown] = ~np.isnan(answers.scores[~shown]).all(axis=1)
            kept, accepted = selection.apply(answers, session.engine.topics.values())
            rows, ranks = np.divmod(np.flatnonzero(kept[order].T), len(order))
            cells = order[ranks], rows
            pieces.append(
                np.rec.fromarrays([offset + rows, order[ranks], answers.scores[cells], accepted[cells]], TRIAL)
            )
            self._terms |= {offset + row: terms for row, terms in enumerate(answers.terms) if terms}
            if self._findings:
                self._findings.add(offset, answers)
            offset += len(piece)
        super().__init__(batch, session)
        self._engine = session.engine
        trials = np.concatenate(pieces)
        self._matches = trials[trials["accepted"]]
        """All the matches, whatever `top` is."""
        self._trials = trials if selection.top is None else best_of_each_topic(trials, selection.top)
        self._shown = {topic: self._names[topic] for topic in order[shown[order]].tolist()}

    def __len__(self) -> int:
        return len(self._trials)

    def __iter__(self) -> Iterator[Row]:
        """Yield the rows in the order of the stream, and for one story in the order of the topics."""
        story, terms = self.batch.corpus.stories.__getitem__, self._explanation if self._explain else None
        return rows_of_trials(self._trials, story, dict(enumerate(self._names)), terms)

    def _explanation(self, row: int, topic: int) -> str:
        return self._terms.get(row, {}).get(self._names[topic], "")

    @property
    def title(self) -> str:
        return match_title(len(self._matches), len(self._shown), len(self.batch.corpus))

    def table(self) -> Table:
        def reason(row: int, topic: int) -> str:
            return self._explanation(row, topic) or self._engine.reason_for(self.batch.take([row]), self._names[topic])

        archive = BatchArchive(self.batch, self._engine.method.language)
        return match_table(self.title, archive, self._matches, self._shown, self._selection.top or _SHOWN, reason)

    def to_html(self) -> str:
        from tdtlab.news.tracking.page import topics_page

        def reason(number: int, topic: int) -> str:
            if topic >= len(self._names):  # a later run has added it
                return ""
            story = self._archive.story(number)
            return self._engine.reason_for(Corpus("match", [story]), self._names[topic])

        findings = self._findings
        if findings is None:
            assert isinstance(self._archive, StateArchive)
            findings = Findings.of_state(self._archive, self._engine.method, self._fresh)
        # A method that reads counts or columns cannot read a story again from its text.
        can_read = self.batch.corpus.counts is None and not self._engine.reader.with_columns
        strictness = self._selection.strictness
        return topics_page(
            self._archive, findings, self._fresh, "in the latest run", strictness, reason if can_read else None
        )
