"""Cross-validation over topics."""

from collections.abc import Sequence
from dataclasses import replace

from tdtlab.corpus.model import Split, sha256
from tdtlab.errors import Unsupported
from tdtlab.tasks.topic_splits import judged_name


def folds_of(split: Split, scored: Sequence[str], count: int) -> list[tuple[Split, Split]]:
    """Deal a split's topics into folds. Return the dev and the test split of each, which share the stream.

    The `scored` topics are dealt first, so that every fold has some. The order is that of a hash of their names.
    """
    stream, names = split.stream, {judged_name(split.stream, topic) for topic in scored}
    labels = {*stream.topic_rows, *(pair.topic for pair in stream.pairs)}
    first = names if names <= labels else labels
    if len(first) < count or not scored:
        raise Unsupported(f"{count} folds need as many topics that are scored, but {stream.name} has {len(first)}")
    topics = [*sorted(first, key=sha256), *sorted(labels - first, key=sha256)]
    tests = [frozenset(topics[fold::count]) for fold in range(count)]
    return [(_on_topics(split, frozenset(topics) - test), _on_topics(split, test)) for test in tests]


def _on_topics(split: Split, topics: frozenset[str]) -> Split:
    tracked, clustered = (
        topics if own is None else topics & own for own in (split.tracked_topics, split.clustered_topics)
    )
    return replace(split, tracked_topics=tracked, clustered_topics=clustered)
