"""The interface of input formats."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from tdtlab.corpus import files
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.registry import FORMATS


@dataclass
class InputFile:
    """A file to be read. Compression and the text encoding are dealt with here."""

    path: Path
    layout: Layout
    """The user's `columns`, `dates` and `encoding`."""

    @property
    def suffix(self) -> str:
        """The file's extension, in lower case and ignoring that of any compression."""
        return files.suffix(self.path)

    @cached_property
    def text(self) -> str:
        return files.read_text(self.path, self.layout.encoding)

    @property
    def start(self) -> str:
        """The beginning of the text, without white space before it."""
        return self.text[: files.SNIFF_LENGTH].lstrip()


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

    def recognises(self, file: InputFile) -> bool:
        return file.suffix in self.suffixes

    @abstractmethod
    def records(self, file: InputFile) -> Iterable[Mapping[str, Any] | Located]:
        """A dict for each story, or a data frame. Raise `InputError` for a damaged file."""


def formats() -> list[type[Format]]:
    return sorted((FORMATS[name] for name in FORMATS.names()), key=lambda kind: kind.order)
