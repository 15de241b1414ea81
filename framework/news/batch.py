"""Users' stories, from a file or a frame."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from tdtlab.corpus.columns import borrowed
from tdtlab.corpus.loading import read_corpus
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.spec import CorpusSpec, Layout
from tdtlab.corpus.spool import Spool, text_size
from tdtlab.errors import InputError
from tdtlab.messages import progress

_PIECE_STORIES = 16_384
_PIECE_TEXT, _SPOOLED_PIECE_TEXT = 100_000_000, 30_000_000


class Batch:
    """Stories in time order. They must all be read to be sorted, so past a limit their text waits on disk."""

    def __init__(self, stories: Any, layout: Layout, name: str = "stories") -> None:
        self._spool = Spool()
        spec = CorpusSpec.checked(dict(layout) | {"path": [stories]})
        self.corpus = read_corpus(
            spec, name=name, layout=layout, keep_columns=True, set_aside=self._spool.set_aside, may_be_empty=True
        )
        if self._spool.is_used:
            self.corpus = replace(self.corpus, stories=self._spool.all_set_aside(self.corpus.stories))

    def story(self, row: int) -> Story:
        """Return a story with its text, which `corpus` may lack."""
        return self._spool.with_text(self.corpus.stories[row])

    def take(self, rows: Sequence[int]) -> Corpus:
        taken = self.corpus.take(rows)
        return replace(taken, stories=[self.story(row) for row in rows]) if self._spool.is_used else taken

    def pieces(self) -> Iterator[Corpus]:
        """Cut the batch into corpora of a bounded size. Over three of them get a progress bar."""
        most_text = _SPOOLED_PIECE_TEXT if self._spool.is_used else _PIECE_TEXT
        spans = bounded_spans(map(text_size, self.corpus.stories), most_text, _PIECE_STORIES)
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
