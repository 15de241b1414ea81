"""A topic's keywords as a query."""

from collections.abc import Sequence

from tdtlab.corpus.model import Story
from tdtlab.errors import InputError, quoted
from tdtlab.interfaces import Tracker
from tdtlab.messages import warn
from tdtlab.news.tracking.seeds import Seed
from tdtlab.plugins.driving import reading_of
from tdtlab.text.queries.parsing import QueryError, lower_case_operators, parse, parse_plain
from tdtlab.text.queries.query import Query


def check_keywords(seed: Seed, tracker: Tracker, *, stored: bool) -> None:
    """Refuse malformed keywords, unless they are `stored` in a state from before keywords were queries."""
    whose = f"keywords {quoted(seed.text)} of the topic {quoted(seed.topic)}"
    try:
        parse(seed.text, reading_of(tracker))
    except QueryError as error:
        if not stored:
            raise InputError(f"in the {whose}, {error}") from None
        warn(f"The stored {whose} are read as plain words: {error}.")
    else:
        for word in lower_case_operators(seed.text):
            warn(f"In the {whose}, {quoted(word)} is no operator. Write {word.upper()} if one is meant.")


def query_of(keywords: Sequence[str], tracker: Tracker) -> Query | None:
    """A topic's keywords as one query, of which each is an alternative. Malformed ones count as plain words."""
    queries = list(filter(None, (_leniently(text, tracker) for text in keywords)))
    return Query.any_of(queries) if queries else None


def keyword_story(seed: Seed, tracker: Tracker) -> Story:
    """The story that keywords are to a tracker."""
    query = _leniently(seed.text, tracker)
    return seed.story._replace(text=query.wanted_words) if query else seed.story


def _leniently(text: str, tracker: Tracker) -> Query | None:
    try:
        return parse(text, reading_of(tracker))
    except QueryError:
        return parse_plain(text, reading_of(tracker))
