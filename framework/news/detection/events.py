"""The result of `detect`: a row for each story, and a summary of each event and storyline."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.formats.own_output import DETECT_COLUMNS
from tdtlab.interfaces import UNCLUSTERED
from tdtlab.news.archive import StateArchive
from tdtlab.news.batch import Batch
from tdtlab.news.detection.arrival_names import ArrivalNames
from tdtlab.news.detection.chronicle import Chronicle, View
from tdtlab.news.detection.engine import joined_answers
from tdtlab.news.detection.lives import Past
from tdtlab.news.detection.summaries import Event, Storyline, event_columns
from tdtlab.news.output import BatchOutput, detect_row
from tdtlab.news.request import PathLike
from tdtlab.news.session import Session
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import Table


class Events(BatchOutput):
    def __init__(self, batch: Batch, session: Session, top: int, names: bool) -> None:
        """Run the batch through the session."""
        answers = joined_answers([session.process(piece) for piece in batch.pieces()])
        super().__init__(batch, session)
        self.clusters, self.new, self.novelty, self._copies, self.storylines = answers
        self._top = top
        self.answer_columns = [*DETECT_COLUMNS, *["storyline"] * (self.storylines is not None), *["name"] * names]

    def __len__(self) -> int:
        return len(self.clusters)

    def __iter__(self) -> Iterator[Row]:
        storylines = [None] * len(self) if self.storylines is None else self.storylines.tolist()
        answers = [self.clusters.tolist(), self.new.tolist(), self.novelty.tolist(), storylines]
        if "name" in self.answer_columns:
            answers.append(self._arrival_names)
        return map(detect_row, self.batch.corpus.stories, *answers, strict=True)

    @cached_property
    def _arrival_names(self) -> list[str]:
        names = ArrivalNames(self._archive.card, self._view.chronicle.events)
        with self._archive.opened():
            return list(
                map(names.of, self._numbers.tolist(), self.clusters.tolist(), self._copies.tolist(), strict=True)
            )

    @cached_property
    def _view(self) -> View:
        if isinstance(self._archive, StateArchive):
            return View(Chronicle.of_state(self._archive), self._given, self._fresh)
        storylines = np.full(len(self), UNCLUSTERED) if self.storylines is None else self.storylines
        return View(Chronicle(self._archive, self.clusters, storylines, self._copies, Past()))

    def events(self, top: int | None = None) -> list[Event]:
        """Summarise the events that this batch added to, the largest addition first."""
        return list(self._view.events(top))

    def largest_storylines(self, top: int | None = None) -> list[Storyline]:
        """Summarise the storylines likewise, each with its few largest events."""
        return list(self._view.storylines(top))

    def write_events(self, path: PathLike) -> None:
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        columns = event_columns(storylines=self.storylines is not None)
        write_rows(
            Path(path), ({name: getattr(each, name) for name in columns} for each in self._view.events()), columns
        )

    @property
    def title(self) -> str:
        return self._view.title(len(self))

    def table(self) -> Table:
        return self._view.table(self.title, self._top)

    def to_html(self) -> str:
        from tdtlab.news.detection.page import events_page

        return events_page(self._view.chronicle, self._fresh, "in the latest run")
