"""The rows of a comparison: one system under one condition, with all that it produced."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tdtlab.corpus.model import Corpus
from tdtlab.parameters import spelled
from tdtlab.scoring.measures import Outcome

TUNED_HERE = "tuned-on-scored-split"
LOOKS_AHEAD = "looks-ahead"
SIMULATED = "simulated"
MARKS = {
    SIMULATED: ("†", "on simulated broadcasts, so it measures our noise model"),
    TUNED_HERE: ("‡", "tuned on the split that is scored, so optimistic"),
    LOOKS_AHEAD: ("§", "takes statistics from the whole file, so it reads the future"),
}


@dataclass(frozen=True)
class Stream:
    """The stories that were scored, without their text."""

    name: str
    digest: str
    ids: list[str]
    days: list[float] | None
    sources: list[str]
    places: list[Any] | None = None
    """In an LDC corpus, where each story lies in its source file."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Stream":
        days = None if corpus.days is None else corpus.days.tolist()
        ids, sources = [story.id for story in corpus.stories], [story.source for story in corpus.stories]
        places = [list(story.place) for story in corpus.stories if story.place]
        return cls(corpus.name, corpus.digest, ids, days, sources, places if len(places) == len(ids) else None)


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

    def __str__(self) -> str:
        return f"{self.system} ({condition_in_words(self.condition)})"

    @property
    def signs(self) -> str:
        return "".join(MARKS[mark][0] for mark in self.marks)


def condition_in_words(condition: dict[str, Any]) -> str:
    return ", ".join(setting_in_words(key, value) for key, value in condition.items())


def setting_in_words(key: str, value: Any) -> str:
    if key in {"corpus", "transcripts", "boundaries"} or (key == "medium" and value != "all"):
        return spelled(value)  # the value speaks for itself
    return f"{'Nt' if key == 'nt' else key} {spelled(value)}"
