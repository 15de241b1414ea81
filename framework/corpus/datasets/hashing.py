"""Ids and orders that say nothing about labels.

Changing the hash would reorder the sets that use it, and so change every figure measured on them.
"""

import hashlib
from collections.abc import Iterable

from tdtlab.corpus.model import Story


def hashed_id(name: str) -> str:
    """An id for a story whose link or path would give its topic away."""
    return _sha1(name)[:12]


def in_hashed_order(stories: Iterable[Story]) -> list[Story]:
    """Sort by time, if there are times, and then by a hash of the id."""
    return sorted(stories, key=lambda story: (story.time or 0, _sha1(story.id)))


def _sha1(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()
