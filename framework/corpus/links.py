"""A story's address on the web."""

import functools
import re

from tdtlab.corpus.column_names import unaccented
from tdtlab.corpus.model import Story

_NAMES = ["url", "weburl", "link", "articleurl", "storyurl", "permalink", "canonicalurl", "href", "lien", "enlace"]
_WEB_LINK = re.compile(r"https?://(?:[^\s/?#@]*@)?(?:www\.)?([^\s/?#:@]+)\S{0,2000}", re.IGNORECASE)


def link_of(story: Story) -> str:
    """The link in a column such as `url`, or in the id. Only http and https count, since other schemes can run code."""
    columns = story.as_given or story.extra or {}
    for value in (*(columns[key] for key in _link_keys(tuple(columns))), story.id):
        if isinstance(value, str) and _WEB_LINK.fullmatch(value.strip()):
            return value.strip()
    return ""


def site_of(link: str) -> str:
    return match[1].lower() if (match := _WEB_LINK.match(link)) else ""


@functools.lru_cache(256)
def _link_keys(keys: tuple[str, ...]) -> list[str]:
    return [key for name in _NAMES for key in keys if unaccented(key) == name]
