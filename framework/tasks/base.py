"""The interface of tasks."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self

from tdtlab import storage
from tdtlab.corpus.model import Corpus, Split, Story
from tdtlab.errors import Unsupported
from tdtlab.interfaces import Method, Tracker
from tdtlab.plugins.driving import Inputs
from tdtlab.registry import TASKS
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.mistakes import Mistake
from tdtlab.scoring.trials import Trials
from tdtlab.settings.configurable import Configurable, name_of
from tdtlab.text.block import Block
from tdtlab.text.key_terms import heaviest
from tdtlab.text.weighting import unit_tfidf

EXPLAINED_TERMS = 6


class Explanation(NamedTuple):
    """What the report page says of a system's worst mistakes."""

    kind: Literal["score", "shared", "key"]
    """Whether the terms added to a story's score, are shared with the training stories, or are just its heaviest."""
    terms: dict[str, list[list[tuple[str, float]]]]
    """For each topic and each of its mistakes, words with their weights."""
    seeds: dict[str, list[int]] = {}
    """The positions of each topic's training stories."""


class OutsideStory(NamedTuple):
    """A story that is not in the stream, with the number of the stream's story that it comes after."""

    story: Story
    number: int


class Task(Configurable, ABC):
    """An evaluation protocol: which stories a method is shown, and which of its answers are scored.

    A subclass writes `prepare` and `run`. Its parameters can be an experiment's conditions. One whose value is a
    `Path` starts from the experiment's folder. Tuning, measures, tests, plots and the report follow from its outcome.
    """

    _registry: ClassVar = TASKS
    interface: ClassVar[type[Method]] = Tracker
    """What the systems are: `Tracker` or `Detector`."""
    outcome_type: ClassVar[type] = Trials
    """What `run` gives: `Trials` or `Clustering`."""
    default_measures: ClassVar[Sequence[str]] = ("min-cost", "cost", "miss", "false-alarm")
    """The first is also what tuning optimises by default."""
    always_shown: ClassVar[Sequence[str]] = ()
    """The parameters that tables name even if no condition sets them."""
    chart_labels: ClassVar[tuple[str, str, str]] = ("Score", "target", "non-target")

    topics: Sequence[str] = ()
    """The topics that are scored. They tell whether dev and test have any in common."""
    notes: Sequence[str] = ()
    """What the legend should say, such as what was left out."""
    outside_stories: Sequence[OutsideStory] = ()
    """Stories that are not in the stream, and that `run` needs analysed as `Inputs.outside`."""

    @abstractmethod
    def prepare(self, split: Split) -> None:
        """Keep what `run` needs of the split's labels, or raise `Unsupported`. Results are cached by what is kept."""

    @abstractmethod
    def run(self, methods: Sequence[Any], inputs: Inputs) -> Iterable[Outcome]:
        """The outcome of each method, of which it must run only fresh copies.

        The methods differ only in their `decides` parameters, so a task may share work between them.
        """

    @property
    def decisions_feed_back(self) -> bool:
        """Whether what a tracker accepts changes what it learns, so that each threshold needs a run of its own."""
        return False

    def on(self, split: Split) -> Self:
        """A copy that is prepared for a split."""
        task = self.fresh()
        task.prepare(split)
        return task

    @cached_property
    def digest(self) -> str | None:
        """Stands for all that `prepare` kept, if that can be known."""
        try:
            return storage.digest(pickle.dumps(vars(self)))
        except pickle.PicklingError, TypeError, AttributeError:
            return None

    @classmethod
    def on_same_trials(cls, tasks: list[Self]) -> tuple[list[Self], list[str]]:
        """The tasks of an experiment's conditions, changed so that they can be compared, and notes on that."""
        return tasks, []

    def parts(self, count: int) -> Sequence[Self]:
        """At most `count` tasks on different topics, whose trials together are this one's."""
        return [self]

    def read_output(self, source: Any, stream: Corpus) -> Outcome:
        """The outcome of another tool, from a path or from rows in memory."""
        raise Unsupported(f"the task {name_of(self)} cannot read another tool's output")

    def explain(self, method: Any, inputs: Inputs, mistakes: Mapping[str, list[Mistake]]) -> Explanation:
        """The terms behind some mistakes, which are in the stream's order. Another tool's output has no method."""
        return heaviest_terms(inputs.stream, mistakes)


def heaviest_terms(stream: Block, mistakes: Mapping[str, list[Mistake]]) -> Explanation:
    """What can be said of mistakes from the stories alone."""

    @cache
    def terms_of(row: int) -> list[tuple[str, float]]:
        story = stream[row : row + 1].copy_if_huge()
        return heaviest(story, story.terms, story.weights(unit_tfidf), EXPLAINED_TERMS)

    return Explanation("key", {topic: [terms_of(each.row) for each in own] for topic, own in mistakes.items()})
