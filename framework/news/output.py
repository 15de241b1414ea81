"""What the results of `track` and `detect` have in common: rows with the stories' own columns, and a timeline page."""

from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from tdtlab import storage
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.news.batch import Batch
from tdtlab.news.request import PathLike
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import ShownAsTable, data_frame
from tdtlab.text.key_terms import excerpt

MARKS_IN_A_LANE, CARDS_IN_A_LANE = 200, 30


class Output(ShownAsTable):
    """Iterate over it for the rows. Print it, or show it in a notebook, for a summary."""

    batch: Batch
    inputs: Sequence[Path]
    """The files and folders that it came from, which it must not be written over."""

    answer_columns: Sequence[str]

    @property
    @abstractmethod
    def title(self) -> str:
        """The counts that head the summary."""

    @abstractmethod
    def __iter__(self) -> Iterator[Row]:
        """Yield the rows, in the order of the stream."""

    @abstractmethod
    def page_data(self) -> dict[str, Any]:
        """Return a lane of the timeline for each event or topic."""

    @property
    def columns(self) -> list[str]:
        """The answer's columns, and then every column that some story has."""
        layouts = {tuple(story.as_given or _story_columns(story, ())): story for story in self.batch.corpus.stories}
        others = (key for story in layouts.values() for key in _story_columns(story, self.answer_columns))
        return list(dict.fromkeys([*self.answer_columns, *others]))

    def to_frame(self) -> Any:
        return data_frame(list(self)).reindex(columns=self.columns)

    def write(self, path: PathLike) -> None:
        """Write the rows (.jsonl, .csv, .tsv) or the timeline page (.html)."""
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        if Path(path).suffix.lower() != ".html":
            return write_rows(Path(path), self, self.columns)
        from tdtlab.report.pages import COLOURS, render, script_data

        data = self.page_data() | {"dated": self.batch.corpus.dated, "colours": COLOURS}
        page = render("timeline.html", title=self.batch.corpus.name, subtitle=self.title, data=script_data(data))
        storage.write_file(Path(path), page)

    def _position(self, row: int) -> float:
        """Return where a story lies on the timeline: its day or, if it has none, its row."""
        time = self.batch.corpus.stories[row].time
        return row if time is None else round(time.timestamp() / SECONDS_PER_DAY, 4)

    def _card(self, row: int, note: str = "") -> list[Any]:
        """Return what the page shows of a story."""
        story = self.batch.story(row)
        return [story.id, self._position(row), story.source, excerpt(story.title, 200), excerpt(story.text, 320), note]


def detect_row(story: Story, cluster: int, new: bool, novelty: float, storyline: int | None) -> Row:
    """`storyline` is None if the detector gives none."""
    answer = {"id": story.id, "cluster": cluster if cluster >= 0 else None, "new": new, "novelty": novelty}
    if storyline is not None:
        answer["storyline"] = storyline if storyline >= 0 else None
    return answer | _story_columns(story, answer)


def track_row(story: Story, topic: str, score: float, decision: bool, terms: str | None) -> Row:
    answer: Row = {"topic": topic, "id": story.id, "score": score, "decision": decision}
    if terms is not None:
        answer["terms"] = terms
    return answer | _story_columns(story, answer)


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


def headline(story: Story) -> str:
    return excerpt(story.title or story.text, 90) or story.id


def iso_date(day: float | None) -> str:
    return "" if day is None else f"{datetime.fromtimestamp(0, UTC) + timedelta(days=day):%Y-%m-%d}"
