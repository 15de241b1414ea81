"""NIST's index and control files, which name the source files of an evaluation and its training stories."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from tdtlab.corpus.files import read_text
from tdtlab.corpus.ldc.names import file_id, version_of
from tdtlab.corpus.model import ListedTopic, Listing
from tdtlab.errors import InputError, quoted

_TASKS = ("DETECTION", "FIRST_STORY", "TRACKING")
_POSITION = re.compile(r"-?\d{1,12}(\.\d*)?")


@dataclass
class Index:
    versions: dict[str, str] = field(default_factory=dict)
    """The version of each source file that is to be read."""
    topics: dict[str, ListedTopic] = field(default_factory=dict)
    pointer_type: str = "RECID"

    @classmethod
    def read(cls, path: Path) -> "Index":
        index = cls()
        header, lines = _lines(path)
        if header[0] in _TASKS:
            index._add(path, None)
        elif len(header) == 4:  # a control file: source condition, two languages and Nt
            for _, fields in lines:
                if fields[0] != "#":
                    index._add(_listed(path, fields[0]), header[3])
        else:
            raise InputError(
                f"{path}, line 1: found {quoted(' '.join(header))}, but expected {', '.join(_TASKS)} "
                "or a control file's four fields"
            )
        if not index.versions:
            raise InputError(f"{path} lists no source files")
        return index

    @property
    def listing(self) -> Listing:
        return Listing(self.pointer_type, [] if self.topics else sorted(self.versions), self.topics)

    def _add(self, path: Path, nt: str | None) -> None:
        """`nt` is that of the control file which lists this index, if one does."""
        header, lines = _lines(path)
        if nt and header[0] != "TRACKING":
            raise InputError(f"{path}, line 1: found {quoted(header[0])}, but a control file lists TRACKING indexes")
        if "TIME" in map(str.upper, header):
            self.pointer_type = "TIME"
        topic = ListedTopic([], [], {})
        training = {"Topic_training_story": topic.on_topic, "Off_topic_training_story": topic.off_topic}
        for number, fields in lines:
            # Comments quote these keywords too, so one counts only in its place and with a source file. The token
            # numbers may be missing: NIST's builder leaves them blank for a story with no words.
            if fields[0] == "#" and len(fields) >= 4 and fields[1] in training and version_of(fields[3]):
                training[fields[1]].append(fields[2])
                self._take(fields[3], path, number)
            elif fields[0] != "#":
                start = fields[1] if fields[1:] and not fields[1].startswith("#") else "1"
                if not _POSITION.fullmatch(start):
                    raise InputError(f"{path}, line {number}: found {quoted(start)}, but expected a token number")
                self._take(fields[0], path, number)
                # The scorer sets this against token numbers even in an index of times.
                topic.test_files[file_id(fields[0])] = math.ceil(float(start))
        if header[0] == "TRACKING":
            name = next((word.partition("=")[2] for word in header if word.upper().startswith("TOPIC=")), "")
            if not name:
                raise InputError(f"{path}, line 1: a tracking index should name its topic, as in TOPIC=20001")
            variable_nt = nt.upper() == "V" if nt else judged_topic(name) != name
            self.topics[name] = topic._replace(variable_nt=variable_nt)

    def _take(self, name: str, path: Path, line: int) -> None:
        earlier = self.versions.setdefault(file_id(name), version_of(name))
        if earlier != version_of(name):
            raise InputError(
                f"{path}, line {line}: found {name}, but that file was listed before as .{earlier}. "
                "An evaluation reads one version of each"
            )


def is_number(topic: str) -> bool:
    return topic.isascii() and topic.isdecimal()


def judged_topic(listed: str) -> str:
    """A seven-digit topic is a five-digit one with a code for a subset of its training stories."""
    return listed[:5] if len(listed) == 7 and listed.isdecimal() else listed


def _lines(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    lines = [
        (number, fields)
        for number, line in enumerate(read_text(path).splitlines(), 1)
        if (fields := line.replace("#", "# ", 1).split())
    ]
    if not lines or lines[0][1][0] != "#" or len(lines[0][1]) < 2:
        raise InputError(
            f"{path}, line 1: an index or control file should start with a header such as `# DETECTION RECID`"
        )
    return lines[0][1][1:], lines[1:]


def _listed(control: Path, name: str) -> Path:
    """Index paths are relative to a folder at or above the control file."""
    for folder in control.absolute().parents:
        for candidate in (folder / name, folder / f"{name}.gz"):
            if candidate.is_file():
                return candidate
    raise InputError(f"{control} lists {name}, which is neither beside it nor in a folder above")
