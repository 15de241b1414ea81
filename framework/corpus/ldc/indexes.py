"""NIST's index and control files, which name the source files of an evaluation and its training stories."""

from dataclasses import dataclass, field
from pathlib import Path

from tdtlab.corpus.files import read_text
from tdtlab.corpus.ldc.release import file_id
from tdtlab.corpus.model import ListedTopic
from tdtlab.errors import InputError, quoted

_TASKS = ("DETECTION", "FIRST_STORY", "TRACKING")


@dataclass
class Index:
    extensions: dict[str, str] = field(default_factory=dict)
    """The version of each source file that is to be read."""
    topics: dict[str, ListedTopic] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Index":
        index = cls()
        header, lines = _lines(path)
        if header[0] in _TASKS:
            index._add(path)
        elif len(header) == 4:  # a control file: source condition, two languages and Nt
            for _, fields in lines:
                if fields[0] != "#":
                    index._add(_listed(path, fields[0]))
        else:
            raise InputError(
                f"{path}, line 1: found {quoted(' '.join(header))}, but expected {', '.join(_TASKS)} "
                "or a control file's four fields"
            )
        return index

    def _add(self, path: Path) -> None:
        header, lines = _lines(path)
        topic = ListedTopic([], [], {})
        for number, fields in lines:
            training = {"Topic_training_story": topic.on_topic, "Off_topic_training_story": topic.off_topic}
            # Comments quote these keywords too, so one counts only in its place and with its four fields.
            if fields[0] == "#" and len(fields) == 6 and fields[1] in training and fields[5].lstrip("-").isdecimal():
                training[fields[1]].append(fields[2])
                self.extensions.setdefault(file_id(fields[3]), fields[3].rpartition(".")[2])
            elif fields[0] != "#":
                if fields[1:] and not fields[1].startswith("#") and not fields[1].isdecimal():
                    raise InputError(f"{path}, line {number}: found {quoted(fields[1])}, but expected a token number")
                self.extensions[file_id(fields[0])] = fields[0].rpartition(".")[2]
                topic.test_files[file_id(fields[0])] = int(fields[1]) if fields[1:] and fields[1].isdecimal() else 1
        if header[0] == "TRACKING":
            named = [word.partition("=")[2] for word in header if word.upper().startswith("TOPIC=")]
            if not named:
                raise InputError(f"{path}, line 1: a tracking index should name its topic, as in TOPIC=20001")
            self.topics[named[0]] = topic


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
