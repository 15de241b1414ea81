"""Reading a state of format 1 as format 2.

Format 1 knew a story by its id alone, logged each kind of change to the topics apart, and did not tell keywords
from other seeds. Format 2 knows a story by its id and text, and logs an `Edit`, which names stories by number.
"""

import re
import zlib
from collections.abc import Iterator
from typing import Any

from tdtlab.news.state.database import Database, packed, unpacked

_DERIVED_ID = re.compile(r"s[0-9a-f]{12}")
_MOST_KEYWORDS = 20


def log_of_format_1(database: Database) -> Iterator[tuple[Any, ...]]:
    """Yield the rows of the log as format 2 has them."""
    columns = "kind, number, id, digest, cluster, copy, day, answer, content"
    for position, kind, *unchanged, answer, content in database.log_rows(columns):
        if kind == "story":
            yield position, kind, *unchanged, zlib.crc32(answer), answer, content, None
        elif kind == "background":
            yield position, kind, *unchanged, None, None, content, None
        else:
            yield (
                position,
                "edit",
                *unchanged,
                None,
                None,
                packed(_edit(database, position, kind, unpacked(content))),
                None,
            )


def _edit(database: Database, position: int, kind: str, content: Any) -> dict[str, Any]:
    def number(id: str) -> int | None:
        return database.one("SELECT number FROM log WHERE id = ? AND position < ?", id, position)

    if kind == "reject":
        topic, ids = content
        return {"rejected": [[topic, id, number(id)] for id in ids]}
    if kind != "seeds":
        return {"dropped" if kind == "drop" else "retired": content}
    seeds = [
        [topic, id, title, text, _are_keywords(id, title, text), None]
        if number(id) is None
        else [topic, id, "", "", False, number(id)]
        for topic, id, title, text in content
    ]
    return {"seeds": seeds}


def _are_keywords(id: str, title: str, text: str) -> bool:
    """Guess whether a seed was keywords: those had no id or title of their own, and are not a sentence."""
    return bool(_DERIVED_ID.fullmatch(id)) and not title and 0 < len(text.split()) <= _MOST_KEYWORDS and text[-1] != "."
