"""Telling a release's relevance tables from the files that are named like them."""

import re
from collections.abc import Sequence
from pathlib import Path

from tdtlab.corpus.files import opened, plain_name
from tdtlab.errors import some
from tdtlab.messages import say, warn

PILOT_TABLE = "tdt-corpus.judgments"
TABLE_NAME = re.compile(rf".*topic_?rel.*|{re.escape(PILOT_TABLE)}", re.IGNORECASE)
# Off-topic tables serve only to build indexes, and may contradict the judgements that are scored.
_NOT_JUDGEMENTS = re.compile(r"\.(dtd|comments|html?|pdf)$|off_?topic", re.IGNORECASE)
_TABLE_START = re.compile(rb"(\xef\xbb\xbf)?(\s|#[^\n]*\n|<[!?][^>]*>)*<(TOPICSET|ONTOPIC)\b", re.IGNORECASE)
_EDITION = re.compile(r"(.*)\.v(\d+(?:[._]\d+)*)", re.IGNORECASE)


def is_table(path: Path) -> bool:
    name = plain_name(path)
    if name.lower() == PILOT_TABLE:
        return True
    if _NOT_JUDGEMENTS.search(name):
        return False
    with opened(path) as file:
        return bool(_TABLE_START.match(file.read(5000)))


def relevance_tables(named_like_tables: Sequence[Path]) -> list[Path]:
    """The tables among these files, and of several editions of one, the latest."""
    tables = [path for path in named_like_tables if is_table(path)]
    others = [path for path in named_like_tables if path not in tables and not _NOT_JUDGEMENTS.search(plain_name(path))]
    if others:
        warn(
            f"Not read as relevance tables, since they do not start with <TOPICSET> or <ONTOPIC>: "
            f"{some(map(str, others))}. Name any that holds labels under `judgements`"
        )
    latest = dict(sorted(map(_edition, tables)))
    current = [path for path in tables if _edition(path) in latest.items()]
    if older := [path.name for path in tables if path not in current]:
        say(f"Using the latest edition of each relevance table, and not {some(older)}")
    return current


def _edition(path: Path) -> tuple[str, list[int]]:
    match = _EDITION.fullmatch(plain_name(path))
    return (match[1], [int(number) for number in re.split("[._]", match[2])]) if match else (str(path), [])
