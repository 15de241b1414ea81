"""Reading a table of a system's output that also holds the true labels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tdtlab.corpus.records import Located
from tdtlab.corpus.stories import topics_of
from tdtlab.errors import InputError, quoted, some
from tdtlab.scoring.clustering import NO_CLUSTER, Clustering, numbered_labels
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.output_tables import NO_WORDS, YES_WORDS, numbered, read_output_table
from tdtlab.scoring.trials import Trials

_TRIALS = ("topic", "story", "truth", "decision", "score")
_PAIRS = ("topic", "story1", "story2", "truth", "decision", "score")
_CLUSTERS = ("story", "topic", "cluster")
_LABELLED_MATCHES = ("topic", "story", "topics", "decision", "score")
"""What `track --all` writes for stories that have labels."""


def read_scored(source: Any) -> Outcome:
    """Read trials or a clustering from a path or from rows in memory."""
    table = read_output_table(source, _TRIALS, _LABELLED_MATCHES, _CLUSTERS, _PAIRS)
    values, name = table.values, table.source.name
    cells = enumerate(values.get("topic" if "cluster" in values else "topics", ()))
    labels = [topics_of(cell, Located(table.where(row), 0, {})) for row, cell in cells]
    if "cluster" in values:
        return _clustering(labels, values["cluster"])
    topics = sorted(set(values["topic"]))
    if labels and {cell.casefold() for cell in values["topics"]} <= (YES_WORDS | NO_WORDS) - set(topics):
        values["truth"] = [cell.casefold() in YES_WORDS for cell in values["topics"]]  # an added column `label`
    elif labels:
        if all(values["decision"]):
            raise InputError(f"{name} holds only matches, and so none of the misses. Write it with `track --all`")
        _refuse_selection(name, values["topic"], values["story"])
        values["truth"] = [topic in label for topic, label in zip(values["topic"], labels, strict=True)]
        if not any(values["truth"]):
            raise InputError(f"{name}: no story is labelled with a topic that was tracked ({some(topics)})")
    _, stories = numbered(values.get("story") or values["story2"])
    return Trials.from_columns(values["topic"], stories, values["truth"], values["score"], values["decision"])


def _refuse_selection(name: str, topics: Sequence[str], stories: Sequence[str]) -> None:
    """Refuse a table that lacks some trials.

    Each topic is tried on every story from its start, so one that starts earlier has all of another's stories.
    """
    tried: dict[str, set[str]] = {}
    for topic, story in zip(topics, stories, strict=True):
        tried.setdefault(topic, set()).add(story)
    for later, earlier in pairwise(sorted(tried, key=lambda topic: len(tried[topic]))):
        if not tried[later] <= tried[earlier]:
            raise InputError(
                f"{name} holds only some trials: the topics {quoted(later)} and {quoted(earlier)} each lack stories "
                "that the other has. Write it with `track --all`, and without --top"
            )


def _clustering(labels: Sequence[tuple[str, ...]], clusters: Sequence[str]) -> Clustering:
    topics, truth = numbered_labels(labels)
    _, assigned = numbered(clusters, NO_CLUSTER)
    return Clustering(topics, np.ones(len(topics), bool), truth, assigned, np.zeros(len(labels)))
