"""Users' stories, from a file or a frame."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from tdtlab.corpus.columns import borrowed
from tdtlab.corpus.loading import own_stories, read_corpus
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.spec import CorpusSpec, Layout
from tdtlab.errors import InputError
from tdtlab.messages import progress

_TEXT_IN_MEMORY = 100_000_000  # characters
_PIECE_STORIES = 16_384
_PIECE_TEXT, _SPOOLED_PIECE_TEXT = 100_000_000, 30_000_000


class _SpooledText(str):
    """Stands for a text that waits in the batch's temporary file. It is itself empty."""

    __slots__ = ("place",)
    place: int
    """Its hash, start and size in one number, since there may be millions."""

    @property
    def start(self) -> int:
        return self.place >> 32 & (1 << 64) - 1

    @property
    def size(self) -> int:
        return self.place & (1 << 32) - 1

    def __hash__(self) -> int:
        return self.place >> 96


class Batch:
    """Stories in time order. They must all be read to be sorted, so past a limit their text waits on disk."""

    def __init__(self, stories: Any, layout: Layout, name: str = "stories") -> None:
        self._memory_left = _TEXT_IN_MEMORY
        self._spool: IO[bytes] | None = None
        spec = CorpusSpec.checked(dict(layout) | {"path": [stories]})

        def read_stories(source: Any, name: str, _: Layout) -> Corpus:
            return own_stories(source, name, layout, keep_columns=True, set_aside=self._spool_text)

        self.corpus = read_corpus(spec, name=name, read_stories=read_stories, may_be_empty=True)
        if self._spool:  # the method needs the room more than the first stories do
            self.corpus = replace(
                self.corpus,
                stories=[
                    story if isinstance(story.text, _SpooledText) else self._spool_text(story)
                    for story in self.corpus.stories
                ],
            )

    def _spool_text(self, story: Story) -> Story:
        """Move a story's text to the temporary file, once the memory for text is used up."""
        self._memory_left -= len(story.text)
        if self._memory_left >= 0:
            return story
        self._spool = self._spool or tempfile.TemporaryFile(buffering=1 << 20)  # noqa: SIM115
        text = _SpooledText()
        start, size = self._spool.tell(), self._spool.write(story.text.encode("utf-8", "surrogatepass"))
        text.place = hash(story.text) << 96 | start << 32 | size
        return story._replace(text=text)

    def story(self, row: int) -> Story:
        """Return a story with its text, which `corpus` may lack."""
        story = self.corpus.stories[row]
        if not (self._spool and isinstance(story.text, _SpooledText)):
            return story
        self._spool.seek(story.text.start)
        return story._replace(text=self._spool.read(story.text.size).decode("utf-8", "surrogatepass"))

    def take(self, rows: Sequence[int]) -> Corpus:
        taken = self.corpus.take(rows)
        return replace(taken, stories=[self.story(row) for row in rows]) if self._spool else taken

    def pieces(self) -> Iterator[Corpus]:
        """Cut the batch into corpora of a bounded size. Over three of them get a progress bar."""
        sizes = (
            story.text.size if isinstance(story.text, _SpooledText) else len(story.text)
            for story in self.corpus.stories
        )
        spans = bounded_spans(sizes, _SPOOLED_PIECE_TEXT if self._spool else _PIECE_TEXT, _PIECE_STORIES)
        return map(self.take, progress(spans, len(spans) if len(spans) > 3 else 0, "Following the stream"))


def bounded_spans(sizes: Iterable[int], most_size: int, most_rows: int) -> list[range]:
    """Cut some rows into runs, each of which ends once it has reached one of the limits."""
    spans, start, total, row = [], 0, 0, 0
    for row, size in enumerate(sizes, 1):
        total += size
        if total > most_size or row - start == most_rows:
            spans.append(range(start, row))
            start, total = row, 0
    return [*spans, range(start, row)] if start < row else spans


def background_corpus(background: Any, layout: Layout) -> Corpus | None:
    """Read the background, without its times or labels. The stream's column names apply to it if it has them."""
    if background is None or (isinstance(background, str) and background in {"default", "none"}):
        return None
    batch = Batch(background, borrowed(layout), "background")
    if not batch.corpus:
        raise InputError(f"the background {batch.corpus.name} holds no stories")
    with_text = map(batch.story, range(len(batch.corpus)))
    stories = [
        Story(story.id, story.text, story.title, language=story.language, extra=story.extra) for story in with_text
    ]
    return Corpus(batch.corpus.name, stories, batch.corpus.counts)
