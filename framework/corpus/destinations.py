"""Refusing an output that would destroy an input."""

import contextlib
import os
import stat
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import IO, Any

from tdtlab.corpus.columns import seed_layout
from tdtlab.corpus.files import SNIFF_LENGTH, suffix
from tdtlab.corpus.formats import own_output
from tdtlab.corpus.formats.choosing import file_records
from tdtlab.corpus.formats.folders import STORY_FILES, collection_suffixes
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.stories import StoryMaker
from tdtlab.corpus.tables import path_of
from tdtlab.errors import InputError

_RECORDS_TRIED = 1000


def paths_among(*inputs: Any) -> list[Path]:
    """Return the absolute paths of those inputs that are not rows in memory."""
    return [Path(os.path.abspath(Path(source).expanduser())) for source in inputs if path_of(source)]  # noqa: PTH100


def refuse_replacing(output: Path, inputs: Iterable[Path], what: str) -> None:
    """Refuse an output that is one of the input files, or is read as news from one of the input folders."""
    for path in inputs:
        if _same_file(output, path):
            raise InputError(f"{what} would replace a file that this command also uses. Choose another name")
        if path.is_dir() and _may_be_news(output) and any(_same_file(output, file) for file in path.rglob("*")):
            raise InputError(f"{what} would replace a file that is read from the folder {path}. Choose another name")


def refuse_replacing_news(output: Path, layout: Layout, what: str) -> None:
    """Refuse an output that holds stories or seeds: it may feed the pipe, or be a slip such as `--out *.csv`."""
    if _may_be_news(output) and (_has_story(output, layout) or _has_story(output, seed_layout(layout))):
        raise InputError(f"{what} would replace a file of stories or seeds. Choose another name, or delete the file")


def refuse_redirection(stream: IO[Any], others: Iterable[Path | IO[Any]], what: str) -> None:
    """Refuse standard input or output that the shell has redirected to one of the other files."""
    for other in others:
        with contextlib.suppress(OSError):
            ours, theirs = (os.stat(file if isinstance(file, Path) else file.fileno()) for file in (stream, other))  # noqa: PTH116
            if stat.S_ISREG(ours.st_mode) and os.path.samestat(ours, theirs):
                raise InputError(f"{what} is a file that this command would both read and replace. Choose another")


def _has_story(path: Path, layout: Layout) -> bool:
    make = StoryMaker(layout)
    with contextlib.suppress(InputError):
        for located in islice(file_records(path, layout, Reading(), lambda _: None), _RECORDS_TRIED):
            with contextlib.suppress(InputError):
                make(located)
                return True
    return False


def _same_file(one: Path, other: Path) -> bool:
    with contextlib.suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _may_be_news(path: Path) -> bool:
    start = _start(path) if path.is_file() and suffix(path) in collection_suffixes() | STORY_FILES else b""
    return bool(start) and not own_output.is_own(start)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(SNIFF_LENGTH)
