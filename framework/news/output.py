"""What the results of `track` and `detect` have in common."""

import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from tdtlab import storage
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.corpus.model import SECONDS_PER_DAY, Story
from tdtlab.news.batch import Batch
from tdtlab.news.rows import other_columns
from tdtlab.report.row_files import Row, write_rows
from tdtlab.report.table import ShownAsTable, data_frame
from tdtlab.text.key_terms import excerpt


class Output(ShownAsTable):
    """Iterate over it for the rows. Print it, or show it in a notebook, for a summary."""

    batch: Batch
    inputs: Sequence[Path]
    """The files and folders that it came from, which it must not be written over."""

    @property
    @abstractmethod
    def own_columns(self) -> Sequence[str]: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Row]: ...

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def page_data(self) -> dict[str, Any]:
        """A lane of the timeline for each event or topic."""

    @property
    def columns(self) -> list[str]:
        layouts = {tuple(story.as_given or other_columns(story, ())): story for story in self.batch.corpus.stories}
        others = (key for story in layouts.values() for key in other_columns(story, self.own_columns))
        return list(dict.fromkeys([*self.own_columns, *others]))

    def to_frame(self) -> Any:
        return data_frame(list(self)).reindex(columns=self.columns)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the rows (.jsonl, .csv, .tsv) or the timeline page (.html)."""
        refuse_replacing(Path(path), self.inputs, f"writing {path}")
        if Path(path).suffix.lower() != ".html":
            return write_rows(Path(path), self, self.columns)
        from tdtlab.report.pages import COLOURS, render, script_data

        data = self.page_data() | {"dated": self.batch.corpus.dated, "colours": COLOURS}
        page = render("timeline.html", title=self.batch.corpus.name, subtitle=self.title, data=script_data(data))
        storage.write_file(Path(path), page)

    def moment(self, row: int) -> float:
        time = self.batch.corpus.stories[row].time
        return row if time is None else round(time.timestamp() / SECONDS_PER_DAY, 4)

    def card(self, row: int, note: str = "") -> list[Any]:
        story = self.batch.whole(row)
        return [story.id, self.moment(row), story.source, excerpt(story.title, 200), excerpt(story.text, 320), note]


def headline(story: Story) -> str:
    return excerpt(story.title or story.text, 90) or story.id


def day_in_words(day: float | None) -> str:
    return "" if day is None else f"{datetime.fromtimestamp(0, UTC) + timedelta(days=day):%Y-%m-%d}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
