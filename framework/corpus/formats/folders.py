"""Which files of a folder hold stories."""

import re
from pathlib import Path
from typing import NamedTuple

from tdtlab.corpus import files
from tdtlab.corpus.formats import own_output

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
STORY_FILES = {".txt", ".text", ".md"}
COLLECTIONS = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".sgm", ".sgml", ".trec", *WORKBOOKS}
DOC = re.compile(rb"^\s*<DOC[\s>]", re.IGNORECASE | re.MULTILINE)
_START = 5000


class Contents(NamedTuple):
    """The files below a folder, but for hidden ones."""

    collections: list[Path]
    stories: list[Path]
    """Each is one story."""
    ours: list[Path]
    """tdtlab's own output."""
    others: list[Path]

    @classmethod
    def of(cls, folder: Path) -> "Contents":
        everything, found = sorted(folder.rglob("*")), cls([], [], [], [])
        written = own_output.listed_in_ledgers(everything)
        for path in everything:
            if not path.is_file() or any(part.startswith(".") for part in path.relative_to(folder).parts):
                continue
            with files.opened(path) as file:
                start = file.read(_START)
            if path in written or own_output.holds_rows(start):
                found.ours.append(path)
            elif start.startswith(b"SQLite format 3"):  # such as a state, whatever its name
                found.others.append(path)
            elif suffix(path) in COLLECTIONS or DOC.search(start):
                found.collections.append(path)
            else:
                (found.stories if suffix(path) in STORY_FILES else found.others).append(path)
        readmes = [path for path in found.stories if found.collections and path.stem.upper() == "README"]
        return found._replace(
            stories=[path for path in found.stories if path not in readmes], others=sorted(found.others + readmes)
        )


def suffix(path: Path) -> str:
    return Path(files.plain_name(path)).suffix.lower()
