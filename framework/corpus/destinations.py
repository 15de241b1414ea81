"""Refusing an output that would destroy an input."""

import contextlib
import io
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from tdtlab.corpus.formats import own_output
from tdtlab.corpus.formats.folders import COLLECTIONS, STORY_FILES, suffix
from tdtlab.corpus.formats.pipes import piped_records
from tdtlab.corpus.records import StoryMaker
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError

_START = 1 << 20


def paths_among(*inputs: Any) -> list[Path]:
    """Those of some inputs that are given by their paths."""
    return [Path(os.path.abspath(Path(each).expanduser())) for each in inputs if isinstance(each, str | os.PathLike)]  # noqa: PTH100


def refuse_replacing(output: Path, inputs: Iterable[Path], what: str) -> None:
    """`inputs` are files and folders. In a folder, only what is not read as news may be replaced."""
    for path in inputs:
        if _same_file(output, path):
            raise InputError(f"{what} would replace a file that this command also uses. Choose another name")
        if path.is_dir() and _may_be_news(output) and any(_same_file(output, each) for each in path.rglob("*")):
            raise InputError(f"{what} would replace a file that is read from the folder {path}. Choose another name")


def refuse_replacing_news(output: Path, layout: Layout, what: str) -> None:
    """What feeds a pipe cannot be seen, so no file of stories may be replaced."""
    if _may_be_news(output):
        make = StoryMaker(layout)
        for located in _first_records(output, layout):
            with contextlib.suppress(InputError):
                make(located)
                break
        else:
            return
        raise InputError(f"{what} would replace a file of stories, which may be the input. Choose another name")


def refuse_redirection(stream: IO[Any], others: Iterable[Path | IO[Any]], what: str) -> None:
    """For standard input or output, where the shell has tied it to a file."""
    for other in others:
        with contextlib.suppress(OSError):
            ours, theirs = (os.stat(each if isinstance(each, Path) else each.fileno()) for each in (stream, other))  # noqa: PTH116
            if stat.S_ISREG(ours.st_mode) and os.path.samestat(ours, theirs):
                raise InputError(f"{what} is a file that this command would both read and replace. Choose another")


def _first_records(path: Path, layout: Layout) -> list[Any]:
    records: list[Any] = []
    with contextlib.suppress(InputError):
        records.extend(piped_records(io.BytesIO(_start(path)), layout, lambda _: None))
    return records


def _same_file(one: Path, other: Path) -> bool:
    with contextlib.suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _may_be_news(path: Path) -> bool:
    start = _start(path) if path.is_file() and suffix(path) in COLLECTIONS | STORY_FILES else b""
    return bool(start) and not own_output.holds_rows(start)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_START)
