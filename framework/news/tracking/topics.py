"""A tracked topic's definition, and the edits that users make to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tdtlab.arrays import Ints
from tdtlab.interfaces import Tracker
from tdtlab.news.time.clock import Time
from tdtlab.news.tracking.seeds import Seed
from tdtlab.plugins.keywords import KeywordTracker
from tdtlab.text.block import Block
from tdtlab.text.queries.query import Query

_MATCHES_KEPT = 1000
"""Of a topic's first matches, and again of its latest."""


class Edit(NamedTuple):
    """One command's changes to the topics, as a state logs them."""

    seeds: Sequence[Seed] = ()
    replaced: Sequence[tuple[str, str]] = ()
    """Topics, each with the id of keywords that new ones replace."""
    unnamed: Sequence[tuple[str, str]] = ()
    """Topics, each with the id of a seed that it no longer waits for."""
    rejected: Sequence[tuple[str, str, int]] = ()
    """Topics, each with the id and number of a story."""
    dropped: Sequence[str] = ()
    """The ids of seeds."""
    retired: Sequence[str] = ()
    is_feedback: bool = False


class Example(NamedTuple):
    seed: Seed
    story: Block
    time: Time = None
    """When a seed from outside the stream was given."""


@dataclass
class Topic:
    name: str
    examples: dict[int | str, Example] = field(default_factory=dict)
    """The seeds that are at hand: stories of the stream by their numbers, and the others by their ids."""
    awaited: dict[str, bool] = field(default_factory=dict)
    """The ids of the seeds still to come, and whether tracking waits for each before it starts."""
    rejected: dict[int, Block] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)
    """The ids of seeds that were taken out, which the same seeds file must not bring back."""
    retired: bool = False
    tracker: Tracker | KeywordTracker | None = None
    off_topic: Ints | None = None
    """The numbers of the stories that it was first trained against. Those of the background are negative."""
    matches: list[int] = field(default_factory=list)
    learning_since: int = 0
    """The number of the first story that its tracker may have learned from."""

    @property
    def external_seeds(self) -> list[Seed]:
        """The keywords, and the stories that are not from the stream."""
        return [example.seed for example in self.examples.values() if example.seed.has_text]

    @property
    def keywords(self) -> list[str]:
        return [seed.text for seed in self.external_seeds if seed.keywords]

    @property
    def query(self) -> Query | None:
        """The query by which it is being tracked."""
        return self.tracker.query if isinstance(self.tracker, KeywordTracker) else None

    @property
    def judged(self) -> list[int]:
        """The numbers of the stream's stories that are seeds or were rejected."""
        return [*(key for key in self.examples if isinstance(key, int)), *self.rejected]

    @property
    def waiting(self) -> list[str]:
        return [id for id, waits in self.awaited.items() if waits]

    @property
    def seed_ids(self) -> list[str]:
        return [*(example.seed.id for example in self.examples.values()), *self.awaited]

    @property
    def on_topic(self) -> Block:
        """The seeds' stories, in the order of the stream."""
        stories = (example.story for example in self.examples.values())
        return Block.join(sorted(stories, key=lambda story: story.numbers[0]))

    @property
    def is_ready(self) -> bool:
        """Whether it can be tracked. Keywords need not wait for example stories, nor need a running topic."""
        return bool(self.examples) and not self.retired and bool(self.tracker or self.keywords or not self.waiting)

    @property
    def may_have_run(self) -> bool:
        """Whether it may be tracked before its next seed arrives, or has been."""
        return self.off_topic is not None or bool(self.matches or self.keywords)

    def knows(self, seed: Seed) -> bool:
        """Whether the topic has this seed, or has had it taken out."""
        return seed.id in self.dropped or (seed in self.external_seeds if seed.has_text else seed.id in self.seed_ids)

    def drop(self, id: str) -> None:
        self.examples = {key: example for key, example in self.examples.items() if example.seed.id != id}
        self.awaited.pop(id, None)
        self.dropped.add(id)

    def add_matches(self, numbers: Iterable[int]) -> None:
        self.matches += numbers
        del self.matches[_MATCHES_KEPT:-_MATCHES_KEPT]
