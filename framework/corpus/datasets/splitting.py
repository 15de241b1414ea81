"""Splits that several data sets share."""

from collections.abc import Callable, Mapping

from tdtlab.corpus.model import Corpus, Split


def distinct_topics(stream: Corpus) -> list[str]:
    """List the topics, keeping only the first by name of those that have the same stories."""
    by_stories: dict[bytes, str] = {}
    for topic, rows in stream.topic_rows.items():
        by_stories.setdefault(rows.tobytes(), topic)
    return list(by_stories.values())


def whole(corpus: Corpus) -> Split:
    """The set as a user's own file would come: every story, no background, and topics of any size."""
    return Split(corpus, tracked_topics=frozenset(distinct_topics(corpus)))


def alternating(group_of: Callable[[str], str] = str) -> Mapping[str, Callable[[Corpus], Split]]:
    """Give the 1st, 3rd, ... topic by name to dev, and the others to test. Topics of one group stay together."""

    def half(corpus: Corpus, first: int) -> Split:
        groups = set(sorted(set(map(group_of, corpus.topic_rows)))[first::2])
        topics = frozenset(topic for topic in corpus.topic_rows if group_of(topic) in groups)
        return Split(corpus, None, topics, topics)

    return {
        "dev": lambda corpus: half(corpus, 0),
        "test": lambda corpus: half(corpus, 1),
        "all": Split,
        "whole": whole,
    }
