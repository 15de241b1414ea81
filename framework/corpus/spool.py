"""The text of a very large corpus, which waits in a temporary file."""

import tempfile
import threading
from collections.abc import Sequence
from typing import IO

from tdtlab.corpus.model import Story

_TEXT_IN_MEMORY = 100_000_000  # characters


class _SpooledText(str):
    """Stands for a text that waits in the file. It is itself empty."""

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


def text_size(story: Story) -> int:
    return story.text.size if isinstance(story.text, _SpooledText) else len(story.text)


class Spool:
    """Takes the text from stories as they are read, once there is too much, and gives it back when all are read."""

    def __init__(self) -> None:
        self._memory_left = _TEXT_IN_MEMORY
        self._file: IO[bytes] | None = None
        self._reading = threading.Lock()

    @property
    def is_used(self) -> bool:
        return self._file is not None

    def set_aside(self, story: Story) -> Story:
        self._memory_left -= len(story.text)
        if self._memory_left >= 0 or isinstance(story.text, _SpooledText):
            return story
        try:
            self._file = self._file or tempfile.TemporaryFile(buffering=1 << 20)  # noqa: SIM115
            start, size = self._file.tell(), self._file.write(story.text.encode("utf-8", "surrogatepass"))
        except OSError as error:
            raise OSError(
                f"so much text must wait in a temporary file, which cannot be written in {tempfile.gettempdir()} "
                f"({error.strerror}). Set TMPDIR to a folder with more room"
            ) from None
        text = _SpooledText()
        text.place = hash(story.text) << 96 | start << 32 | size
        return story._replace(text=text)

    def all_set_aside(self, stories: Sequence[Story]) -> list[Story]:
        """The method needs the room more than the first stories do."""
        return list(map(self.set_aside, stories))

    def with_text(self, story: Story) -> Story:
        if not (self._file and isinstance(story.text, _SpooledText)):
            return story
        with self._reading:
            self._file.seek(story.text.start)
            written = self._file.read(story.text.size)
        return story._replace(text=written.decode("utf-8", "surrogatepass"))
