"""What the results of `track`, `detect` and `events` have in common: rows, a table and a page."""

from abc import abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab import storage
from tdtlab.arrays import Bools, Ints
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.model import Story
from tdtlab.news.archive import Archive, BatchArchive, StateArchive
from tdtlab.news.batch import Batch
from tdtlab.news.request import PathLike
from tdtlab.news.session import Session
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import ShownAsTable, data_frame

_TRIALS_AT_ONCE = 1 << 16


class Output(ShownAsTable):
    """Iterate over it for the rows. Print it, or show it in a notebook, for a summary."""

    inputs: Sequence[Path]
    """The files and folders that it came from, which it must not be written over."""

    @abstractmethod
    def __iter__(self) -> Iterator[Row]:
        """Yield the rows."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """Every column that some row has."""

    @abstractmethod
    def to_html(self) -> str:
        """Return the news page."""

    def to_frame(self) -> Any:
        return data_frame(list(self)).reindex(columns=self.columns)

    def write(self, path: PathLike) -> None:
        """Write the rows (.jsonl, .csv, .tsv) or the news page (.html)."""
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        if Path(path).suffix.lower() == ".html":
            storage.write_file(Path(path), self.to_html())
        else:
            write_rows(Path(path), self, self.columns)


class BatchOutput(Output):
    """The answers to a batch, in the order of the stream. Its summaries draw on the whole state, if there is one."""

    answer_columns: Sequence[str]

    def __init__(self, batch: Batch, session: Session) -> None:
        """Call it once the session has answered the batch."""
        self.batch, self.inputs = batch, session.request.paths
        self._archive: Archive = BatchArchive(batch, session.engine.method.language)
        self._numbers = np.arange(len(batch.corpus))
        """Each row's story in the archive, or -1."""
        self._given: Bools | None = None
        self._fresh: Bools | None = None
        """Which of a state's stories are in the batch, and which of those no earlier run had."""
        if store := session.store:
            self._archive, self._numbers = StateArchive(store), np.array(session.numbers)
            unseen = self._numbers[self._numbers >= store.finished]
            self._given = self._marked(self._numbers[self._numbers >= 0])
            # A batch that was all seen is a repeated command, which should give what it gave before.
            self._fresh = self._marked(unseen) if len(unseen) else self._given

    def _marked(self, numbers: Ints) -> Bools:
        marked = np.zeros(self._archive.size, bool)
        marked[numbers] = True
        return marked

    @property
    def columns(self) -> list[str]:
        return columns_of(self.batch.corpus.stories, self.answer_columns)


def columns_of(stories: Iterable[Story], answer_columns: Sequence[str]) -> list[str]:
    """The answer's columns, and then every column that some story has."""
    layouts = {tuple(story.as_given or _story_columns(story, ())): story for story in stories}
    others = (key for story in layouts.values() for key in _story_columns(story, answer_columns))
    return list(dict.fromkeys([*answer_columns, *others]))


def detect_row(
    story: Story, cluster: int, new: bool, novelty: float, storyline: int | None, name: str | None = None
) -> Row:
    """`storyline` is None if the detector gives none, and `name` if it was not asked for."""
    answer = {"id": story.id, "cluster": cluster if cluster >= 0 else None, "new": new, "novelty": novelty}
    if storyline is not None:
        answer["storyline"] = storyline if storyline >= 0 else None
    if name is not None:
        answer["name"] = name
    return answer | _story_columns(story, answer)


def track_rows(story: Story, answers: Iterable[tuple[str, float, bool, str | None]]) -> Iterator[Row]:
    """A story's row for each topic, score, decision and terms. The terms are None if they were not asked for."""
    columns = None
    for topic, score, decision, terms in answers:
        answer: Row = {"topic": topic, "id": story.id, "score": score, "decision": decision}
        if terms is not None:
            answer["terms"] = terms
        if columns is None:
            columns = _story_columns(story, answer)
        yield answer | columns


def rows_of_trials(
    trials: np.ndarray, story: Callable[[int], Story], names: Mapping[int, str], terms: Callable[[int, int], str] | None
) -> Iterator[Row]:
    """`story` and `terms` are asked by the story's number, and the latter by the topic's too."""
    for start in range(0, len(trials), _TRIALS_AT_ONCE):
        for number, own in groupby(trials[start : start + _TRIALS_AT_ONCE].tolist(), itemgetter(0)):
            answers = [
                (names[topic], score, decision, terms(number, topic) if terms else None)
                for _, topic, score, decision in own
            ]
            yield from track_rows(story(number), answers)


def _story_columns(story: Story, taken: Container[str]) -> Row:
    """Return a story's columns but its text. One whose name is taken gets `story_` in front."""
    columns = story.as_given
    if columns is None:
        fields: Row = {"time": story.time, "title": story.title, "source": story.source, "topics": list(story.topics)}
        fields["language"] = story.language
        columns = {key: value for key, value in fields.items() if value} | dict(story.extra or {})
    return {_free_name(key, columns) if key.lower() in taken else key: value for key, value in columns.items()}


def _free_name(name: str, columns: Container[str]) -> str:
    while name in columns:
        name = f"story_{name}"
    return name
