"""Keywords as a condition of tracking: each topic's query, and what its tracker starts from."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from tdtlab.corpus.column_names import folded
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.tables import read_table
from tdtlab.errors import InputError, Unsupported, quoted, some
from tdtlab.interfaces import Tracker, Training
from tdtlab.plugins.driving import Inputs, reading_of
from tdtlab.plugins.keywords import KeywordTracker
from tdtlab.tasks.base import OutsideStory
from tdtlab.tasks.topic_splits import TopicSplit
from tdtlab.text.block import Block
from tdtlab.text.queries.parsing import QueryError, parse, plain_words
from tdtlab.text.queries.parts import Reading
from tdtlab.text.queries.query import Query

_SWITCHES = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off", "none"), False)


def _source(given: Any) -> Any:
    if given is None or isinstance(given, str | bool):
        return _SWITCHES.get(str(given).casefold(), Path(str(given)))
    if isinstance(given, Mapping):
        return {str(topic): str(query) for topic, query in given.items()}
    return dict(_rows(given))


KeywordSource = Annotated[bool | Path | dict[str, str], BeforeValidator(_source)]
"""True for the topics' names, or a mapping of topics to queries, or a table of them."""


def _rows(source: Any) -> Iterator[tuple[str, str]]:
    """The topics and queries of a table. Several rows for one topic are alternatives."""

    def has_columns(header: Sequence[str]) -> bool:
        return {"topic", "keywords"} <= set(map(folded, header))

    table = read_table(source, "keywords", has_columns, "the columns topic and keywords", spaces=False)
    queries: dict[str, list[str]] = {}
    for _, cells in table.rows:
        row = dict(zip(map(folded, table.header), cells, strict=False))
        if row.get("keywords", "").strip():
            queries.setdefault(row.get("topic", "").strip(), []).append(row["keywords"])
    return ((topic, " OR ".join(own)) for topic, own in queries.items())


def queries_for(topics: Sequence[str], source: bool | Path | dict[str, str], stream: Corpus) -> dict[str, str]:
    """Each topic's query, as it would be typed."""
    if stream.counts is not None:
        raise Unsupported(f"{stream.name} has only term counts, which rules out keywords")
    if isinstance(source, bool):
        return {topic: plain_words(topic) for topic in topics}
    given = dict(_rows(source)) if isinstance(source, Path) else source
    if missing := [topic for topic in topics if topic not in given]:
        raise InputError(f"`keywords` has no query for the topics {some(map(quoted, missing))} of {stream.name}")
    return {topic: given[topic] for topic in topics}


def keyword_story(topic: TopicSplit, query: str, stream: Corpus) -> OutsideStory:
    """The wanted words as a story, written just before the topic's test starts."""
    words = _parsed(topic.name, query, Reading()).wanted_words
    return OutsideStory(Story(topic.name, words, time=stream.stories[max(topic.start - 1, 0)].time), topic.start - 1)


def keyword_tracker(method: Tracker, topic: TopicSplit, query: str, inputs: Inputs, earlier: int) -> KeywordTracker:
    """A trained tracker for a topic. It is given so many `earlier` stories, and no label but its examples'."""
    rows = np.setdiff1d(np.arange(max(0, topic.start - earlier), topic.start), topic.on_topic)
    unjudged = inputs.stream[rows].copy_if_huge()
    tracker = KeywordTracker(method, _parsed(topic.name, query, reading_of(method)), unjudged)
    on_topic = Block.join([inputs.stream[topic.on_topic], inputs.outside[topic.name]])
    tracker.train(Training(on_topic, tracker.unrelated(unjudged), inputs.background, inputs.archive, topic.name))
    return tracker


def _parsed(topic: str, query: str, reading: Reading) -> Query:
    try:
        return parse(query, reading)
    except QueryError as error:
        raise InputError(f"in the keywords {quoted(query)} of the topic {quoted(topic)}, {error}") from None
