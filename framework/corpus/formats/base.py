"""The interface of input formats."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, Any, ClassVar

from tdtlab.corpus import files
from tdtlab.corpus.decoding import OpenFile
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import Report, refuse
from tdtlab.registry import FORMATS


class InputFile(OpenFile):
    """A file to be read, as `text`, as `lines()` or as `content` in bytes. `start` is enough to recognise it by.

    Compression and the text encoding are dealt with here.
    """

    def __init__(self, path: Path, binary: IO[bytes], layout: Layout, report: Report = refuse) -> None:
        super().__init__(path, binary, layout.encoding)
        self.layout = layout
        """The user's `columns`, `dates` and `encoding`."""
        self.report = report

    @cached_property
    def suffix(self) -> str:
        """The file's extension, in lower case and ignoring that of any compression."""
        return files.suffix(self.path)


class Format(ABC):
    """Reads one kind of file as records, whose columns are then matched to a story's fields as those of a CSV are.

    >>> @tdtlab.register("lines")
    ... class Lines(tdtlab.Format):
    ...     suffixes = (".lines",)
    ...
    ...     def records(self, file):
    ...         return [{"text": line} for line in file.text.splitlines()]
    >>> _ = Path("news.lines").write_text("Ferry aground\\nBakers strike\\n")
    >>> len(tdtlab.load_corpus("news.lines"))
    2
    """

    _registry: ClassVar = FORMATS
    suffixes: ClassVar[Collection[str]] = ()
    """The endings of its files, by which they are also picked from a folder."""
    order: ClassVar[int] = 0
    """Formats are asked in rising order whether a file is theirs. The built-ins come after 0."""
    description: str = ""
    """What users are told that the file was read as, if not the format's name."""

    def recognises(self, file: InputFile) -> bool:
        return file.suffix in self.suffixes

    @abstractmethod
    def records(self, file: InputFile) -> Iterable[Mapping[str, Any] | Located]:
        """A dict for each story, or a data frame. Raise `InputError` for a damaged file."""

    def identity(self, record: Mapping[str, Any]) -> Hashable:
        """What a story is known by, if later downloads may have it again with edits. It is then read only once."""
        return None


def formats() -> list[type[Format]]:
    return sorted((FORMATS[name] for name in FORMATS.names()), key=lambda kind: kind.order)
