"""Which files of a folder hold stories."""

from pathlib import Path
from typing import NamedTuple

from tdtlab.corpus import files
from tdtlab.corpus.formats import own_output
from tdtlab.corpus.formats.base import formats
from tdtlab.corpus.formats.sgml import DOC_TAG

STORY_FILES = {".txt", ".text", ".md"}
_START = 5000


def collection_suffixes() -> set[str]:
    """The endings of the files that hold many stories."""
    return {ending for kind in formats() for ending in kind.suffixes}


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
        written, collections = own_output.listed_in_ledgers(everything), collection_suffixes()
        for path in everything:
            if not path.is_file() or any(part.startswith(".") for part in path.relative_to(folder).parts):
                continue
            with files.opened(path) as file:
                start = file.read(_START)
            if path in written or own_output.holds_rows(start):
                found.ours.append(path)
            elif start.startswith(b"SQLite format 3"):  # such as a state, whatever its name
                found.others.append(path)
            elif files.suffix(path) in collections or DOC_TAG.search(start):
                found.collections.append(path)
            else:
                (found.stories if files.suffix(path) in STORY_FILES else found.others).append(path)
        readmes = [path for path in found.stories if found.collections and path.stem.upper() == "README"]
        return found._replace(
            stories=[path for path in found.stories if path not in readmes], others=sorted(found.others + readmes)
        )
