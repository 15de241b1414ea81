"""NIST's index and control files, which name the source files of an evaluation and its training stories."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.ldc.names import file_id, version_of
from tdtlab.corpus.model import ListedTopic, Listing
from tdtlab.errors import InputError, quoted

_TASKS = ("DETECTION", "FIRST_STORY", "TRACKING")
_POSITION = re.compile(r"-?\d{1,12}(\.\d*)?")


def read_index(path: Path) -> tuple[dict[str, str], Listing]:
    """Read an index or a control file. Return the version of each source file, and what a system is tested on."""
    versions: dict[str, str] = {}
    topics = {}
    pointer_type = "RECID"
    for index, nt in _indexes(path):
        header, lines = _lines(index)
        if nt and header[0] != "TRACKING":
            raise InputError(f"{index}, line 1: found {quoted(header[0])}, but a control file lists TRACKING indexes")
        if "TIME" in map(str.upper, header):
            pointer_type = "TIME"
        topic = _read_entries(index, lines, versions)
        if header[0] == "TRACKING":
            name = next((word.partition("=")[2] for word in header if word.upper().startswith("TOPIC=")), "")
            if not name:
                raise InputError(f"{index}, line 1: a tracking index should name its topic, as in TOPIC=20001")
            topics[name] = topic._replace(variable_nt=nt.upper() == "V" if nt else judged_topic(name) != name)
    if not versions:
        raise InputError(f"{path} lists no source files")
    return versions, Listing(pointer_type, [] if topics else sorted(versions), topics)


def _indexes(path: Path) -> Iterable[tuple[Path, str | None]]:
    """Return the indexes that a control file lists, with its Nt, or else the index itself."""
    header, lines = _lines(path)
    if header[0] in _TASKS:
        return [(path, None)]
    if len(header) == 4:  # a control file: source condition, two languages and Nt
        return ((_find_index(path, fields[0]), header[3]) for _, fields in lines if fields[0] != "#")
    raise InputError(
        f"{path}, line 1: found {quoted(' '.join(header))}, but expected {', '.join(_TASKS)} "
        "or a control file's four fields"
    )


def _read_entries(path: Path, lines: list[tuple[int, list[str]]], versions: dict[str, str]) -> ListedTopic:
    """Read an index's training stories and test files, and add the version of each file to `versions`."""
    topic = ListedTopic([], [], {})
    training = {"Topic_training_story": topic.on_topic, "Off_topic_training_story": topic.off_topic}
    for number, fields in lines:
        # Comments quote these keywords too, so one counts only as the first word and with a source file. The token
        # numbers may be missing: NIST's builder leaves them blank for a story with no words.
        match fields:
            case ["#", keyword, story, file, *_] if keyword in training and version_of(file):
                training[keyword].append(story)
            case [file, *rest] if file != "#":
                start = rest[0] if rest and not rest[0].startswith("#") else "1"
                if not _POSITION.fullmatch(start):
                    raise InputError(f"{path}, line {number}: found {quoted(start)}, but expected a token number")
                # The scorer sets this against token numbers even in an index of times.
                topic.test_files[file_id(file)] = math.ceil(float(start))
            case _:
                continue
        if (earlier := versions.setdefault(file_id(file), version_of(file))) != version_of(file):
            raise InputError(
                f"{path}, line {number}: found {file}, but that file was listed before as .{earlier}. "
                "An evaluation reads one version of each"
            )
    return topic


def is_number(topic: str) -> bool:
    return topic.isascii() and topic.isdecimal()


def judged_topic(listed: str) -> str:
    """Return the topic that the judgements know. A seven-digit one ends in a code for its training stories."""
    return listed[:5] if len(listed) == 7 and listed.isdecimal() else listed


def _lines(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Return the words of the header, and the number and words of each later line."""
    lines = [
        (number, fields)
        for number, line in enumerate(read_text(path).splitlines(), 1)
        if (fields := line.replace("#", "# ", 1).split())
    ]
    match lines:
        case [(_, ["#", *header]), *body] if header:
            return header, body
    raise InputError(f"{path}, line 1: an index or control file should start with a header such as `# DETECTION RECID`")


def _find_index(control: Path, name: str) -> Path:
    """Find an index that a control file lists. Its path is relative to a folder at or above the control file."""
    for folder in control.absolute().parents:
        for candidate in (folder / name, folder / f"{name}.gz"):
            if candidate.is_file():
                return candidate
    raise InputError(f"{control} lists {name}, which is neither beside it nor in a folder above")
