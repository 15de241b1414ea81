"""The rows of a comparison: one system under one condition, with all that it produced."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from tdtlab.corpus.model import Corpus, Listing, Story
from tdtlab.scoring.measures import Outcome
from tdtlab.settings.describing import as_yaml

TUNED_HERE = "tuned-on-scored-split"
LOOKS_AHEAD = "looks-ahead"
SIMULATED = "simulated"
TRAINED_HERE = "trained-on-scored-stories"
MARKS = {
    SIMULATED: ("†", "on simulated broadcasts, so it measures our noise model"),
    TUNED_HERE: ("‡", "tuned on the split that is scored, so optimistic"),
    LOOKS_AHEAD: ("§", "reads the future: its answers depend on later stories"),
    TRAINED_HERE: ("¶", "trained on these stories, so optimistic"),
}


@dataclass(frozen=True)
class Indexed:
    """What NIST's scorer will ask of the output of a run on an LDC corpus. With no index, nothing is listed."""

    pointer_type: str = "RECID"
    files: list[str] = field(default_factory=list)
    tested: dict[str, list[list[int]]] = field(default_factory=dict)
    """For each topic, or "" in a detection index, the starts and ends of ranges of `files`. Lists would be huge."""

    @classmethod
    def of(cls, listing: Listing) -> Indexed:
        lists = {name: set(topic.test_files) for name, topic in listing.topics.items()} or {"": set(listing.files)}
        files = sorted(set().union(*lists.values()))
        edges = {name: np.diff([id in own for id in files], prepend=0, append=0) for name, own in lists.items()}
        tested = {name: np.flatnonzero(each).reshape(-1, 2).tolist() for name, each in edges.items()}
        return cls(listing.pointer_type, files, tested)

    def listed(self, topic: str) -> list[str] | None:
        if topic not in self.tested:
            return None
        return [id for start, end in self.tested[topic] for id in self.files[start:end]]


@dataclass(frozen=True, eq=False)
class Stream:
    """The stories that were scored."""

    name: str
    digest: str
    ids: list[str]
    days: list[float] | None
    sources: list[str]
    places: list[Any] | None = None
    """In an LDC corpus, where each story lies in its source file."""
    indexed: Indexed | None = None
    """None in other corpora, and in a run folder that did not keep it."""
    stories: Sequence[Story] | None = None
    """The stories themselves, where they may be shown and the run was not explained. Never in a run folder."""

    @classmethod
    def of(cls, corpus: Corpus, with_text: bool) -> Stream:
        days = None if corpus.days is None else corpus.days.tolist()
        ids, sources = [story.id for story in corpus.headers], [story.source for story in corpus.headers]
        places = [list(story.span) for story in corpus.headers if story.span]
        stories = corpus.stories if with_text and corpus.counts is None else None
        if len(places) < len(ids):
            return cls(corpus.name, corpus.digest, ids, days, sources, stories=stories)
        indexed = Indexed.of(corpus.listing) if corpus.listing else Indexed()
        return cls(corpus.name, corpus.digest, ids, days, sources, places, indexed, stories)


@dataclass(frozen=True)
class Tuning:
    """A search on dev: each setting that was tried, and the objective's value for it."""

    objective: str
    axes: list[str]
    """The parameters that were tried at listed values. A swept threshold is in `settings`, but not here."""
    settings: list[dict[str, Any]]
    values: list[float | None]
    chosen: int
    topic_votes: list[int] | None = None
    """Under the histogram method, the topics for which each setting was best."""


@dataclass(frozen=True)
class Details:
    """What the report page needs from the text. Stories are keyed by their position in the stream."""

    kind: Literal["score", "shared", "key"]
    """Whether `terms` added to a story's score, are shared with the training stories, or are just its heaviest."""
    terms: dict[str, dict[str, list[Any]]]
    """For each topic's worst mistakes, pairs of a word and a weight."""
    seeds: dict[str, list[int]]
    clusters: dict[str, dict[str, Any]]
    excerpts: dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Entry:
    system: str
    condition: dict[str, Any]
    method: str
    parameters: dict[str, Any]
    split: str
    stream: Stream = field(repr=False)
    outcome: Outcome = field(repr=False)
    marks: list[str] = field(default_factory=list)
    tuning: Tuning | None = None
    details: Details | None = field(default=None, repr=False)
    fold_tunings: list[Tuning] = field(default_factory=list, repr=False)
    folds: list[Outcome] = field(default_factory=list, repr=False)
    """The clustering of each fold of a cross-validation. Trials are simply pooled in `outcome`."""
    repeats: list[Outcome] = field(default_factory=list, repr=False)
    """The outcome of each draw of the training stories, the first of which is `outcome`."""
    seconds: float | None = None

    def __str__(self) -> str:
        return f"{self.system} ({condition_in_words(self.condition)})"

    @property
    def signs(self) -> str:
        return "".join(MARKS[mark][0] for mark in self.marks)


def condition_in_words(condition: dict[str, Any]) -> str:
    return ", ".join(setting_in_words(key, value) for key, value in condition.items())


def setting_in_words(key: str, value: Any) -> str:
    if key in {"corpus", "transcripts", "boundaries"} or (key == "medium" and value != "all"):
        return as_yaml(value)  # the value speaks for itself
    return f"{'Nt' if key == 'nt' else key} {as_yaml(value)}"
