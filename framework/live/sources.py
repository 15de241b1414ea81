"""Users' stories, from a file, a frame or a pipe."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from tdtlab.corpus.fields import check_named_columns
from tdtlab.corpus.formats.choosing import records_at
from tdtlab.corpus.ldc.release import Release
from tdtlab.corpus.loading import given_records, load_corpus, locate, located_file
from tdtlab.corpus.model import Corpus, Place, Story
from tdtlab.corpus.records import Located, StoryMaker, content_digest, corpus_from_records, day_first, derived_id
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import read_times
from tdtlab.errors import InputError, Report, refuse
from tdtlab.messages import progress
from tdtlab.registry import DATASETS

_TEXT_IN_MEMORY = 100_000_000  # characters
_PIECE_STORIES = 4096
_PIECE_TEXT = 12_000_000
_SPOOL = "spool"


class Batch:
    """Stories in time order. They must all be read to be sorted, so past a limit their text waits on disk."""

    def __init__(self, stories: Any, layout: Layout, name: str = "stories") -> None:
        self._room = _TEXT_IN_MEMORY
        self._spool: IO[bytes] | None = None
        if isinstance(stories, Corpus):
            self.corpus = stories
            return
        if isinstance(stories, str | os.PathLike):
            path = Path(locate(os.fspath(stories)))
            if os.fspath(stories) in DATASETS or Release.at(path):
                self.corpus = load_corpus(stories)
                return
            name, records = path.name, records_at(located_file(os.fspath(stories)), layout)
        else:
            records = storable_records(stories, name)
        self.corpus = corpus_from_records(name, records, layout, keep_columns=True, set_aside=self._set_aside)

    def _set_aside(self, story: Story) -> Story:
        self._room -= len(story.text)
        if self._room >= 0:
            return story
        self._spool = self._spool or tempfile.TemporaryFile(buffering=1 << 20)  # noqa: SIM115
        start = self._spool.tell()
        return story._replace(
            text="", place=Place(_SPOOL, start, self._spool.write(story.text.encode("utf-8", "surrogatepass")))
        )

    def whole(self, row: int) -> Story:
        story = self.corpus.stories[row]
        if not (self._spool and story.place):
            return story
        self._spool.seek(story.place.first)
        return story._replace(text=self._spool.read(story.place.last).decode("utf-8", "surrogatepass"), place=None)

    def take(self, rows: Iterable[int]) -> Corpus:
        chosen = list(rows)
        taken = self.corpus.take(chosen)
        return replace(taken, stories=[self.whole(row) for row in chosen]) if self._spool else taken

    def pieces(self) -> Iterator[Corpus]:
        spans, start, size = [], 0, 0
        for row, story in enumerate(self.corpus.stories, 1):
            size += story.place.last if self._spool and story.place else len(story.text)
            if size > _PIECE_TEXT or row - start == _PIECE_STORIES or row == len(self.corpus):
                spans.append(range(start, row))
                start, size = row, 0
        return map(self.take, progress(spans, len(spans) * (len(spans) > 10), "Following the stream"))


def storable_records(stories: Any, name: str, report: Report = refuse) -> Iterator[Located]:
    """A program's records. Half of a character, as from a cut emoji, cannot be stored and becomes a question mark."""
    for located in given_records(stories, name, report):
        yield located._replace(record={key: _whole_characters(value) for key, value in located.record.items()})


def _whole_characters(value: Any) -> Any:
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "replace").decode()
    return (
        [_whole_characters(part) if isinstance(part, str) else part for part in value] if type(value) is list else value
    )


def arriving(records: Iterable[Located], layout: Layout, report: Report) -> Iterator[tuple[Located, Story]]:
    """A story of each record, with no wait for the next. A date must therefore be readable by itself."""
    make, checked = StoryMaker(layout, keep_columns=True), False
    for located in records:
        try:
            story = make(located)
            if not checked:
                check_named_columns(make.columns_seen, layout, str(located))
                checked = True
            time = None
            if story.time is not None:
                (time,) = read_times([story.time], lambda _: str(located), day_first(layout), alone=True)  # noqa: B023
        except InputError as error:
            report(error)
        else:
            yield located, story._replace(id=story.id or derived_id(content_digest(story), time, Counter()), time=time)


def background_corpus(background: Any, layout: Layout) -> Corpus | None:
    """Its times do not matter. The stream's column names apply to it if it has them."""
    if background is None or (isinstance(background, str) and background in {"default", "none"}):
        return None
    untimed = layout.model_copy(update={"columns": layout.columns | {"time": "none"}})
    try:
        batch = Batch(background, untimed, "background")
    except InputError:
        if not layout.columns:
            raise
        batch = Batch(background, Layout(columns={"time": "none"}), "background")
    if not batch.corpus:
        raise InputError(f"the background {batch.corpus.name} holds no stories")
    stories = [Story(*batch.whole(row)[:3]) for row in range(len(batch.corpus))]
    return Corpus(batch.corpus.name, stories, batch.corpus.counts)
