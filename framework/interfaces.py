"""The interfaces that methods implement, and the few other names that every method's file needs."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.compiled import kernel
from tdtlab.registry import DETECTORS, ENCODERS, LEARNERS, TRACKERS
from tdtlab.settings.configurable import Configurable, parts_of
from tdtlab.settings.parameters import Options, Parameter, SettingError, declared
from tdtlab.text.block import Block
from tdtlab.text.context import Context, JoinedContexts
from tdtlab.text.languages import Language
from tdtlab.text.queries.query import Query

__all__ = [
    "UNCLUSTERED",
    "Block",
    "Bools",
    "Decisions",
    "Detections",
    "Detector",
    "Encoder",
    "Floats",
    "Ints",
    "Learner",
    "Method",
    "Need",
    "Options",
    "Parameter",
    "SettingError",
    "Tracker",
    "Training",
    "TrainingFit",
    "kernel",
]

Need = Literal["times", "text", "word order", "background", "columns"]

UNCLUSTERED = -1
"""The cluster of a story that a detector declares off-topic for everything."""


class Method(Configurable, ABC):
    """What trackers and detectors have in common: how their text is analysed and counted.

    A method wraps others by having them as parameters. They all read the same blocks, so if one of them changes
    `statistics`, `background`, `language`, `stopping` or `stemming`, that holds for all.
    """

    check_settings: ClassVar[tuple[dict[str, Any], ...]] = ({},)
    """The parameters with which `tdtlab.check` tries the method."""

    statistics: Literal["auto", "fixed", "incremental", "whole-file"] = Parameter(
        "auto",
        "Where term statistics come from: the background alone (fixed), or it and the stream so far "
        "(incremental). auto is fixed when there is a background. whole-file reads the future, and is marked.",
        tune=("fixed", "incremental"),
    )
    background: str = Parameter("default", "A corpus to use in place of the experiment's background, or none.")
    language: Language = Parameter("english", "Selects the stop words and the stemmer, by name or two-letter code.")
    stopping: bool = Parameter(True, "Drop function words.")
    stemming: bool = Parameter(True, "Reduce words to their stems: Porter's for English, otherwise Snowball's.")

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        if parts := parts_of(self, Method):
            self._adopt_analysis_of(parts)

    def _adopt_analysis_of(self, parts: Sequence[Method]) -> None:
        """Take on each of this class's parameters that a wrapped method has changed."""
        for name, field in Method.options().model_fields.items():
            wanted = {getattr(each, name) for each in (self, *parts)} - {field.default}
            if len(wanted) > 1:
                asked = " and ".join(sorted(map(str, wanted)))
                raise SettingError(
                    (name,), f"it and the methods that it wraps read the same blocks, but ask for {asked}"
                )
            if wanted:
                self._given[name] = vars(self)[name] = wanted.pop()

    def context(self) -> Context | None:
        """A new context, if the method reads `Block.context`."""
        contexts = [context for part in parts_of(self, Method) if (context := part.context())]
        return JoinedContexts(contexts) if contexts else None

    @classmethod
    def decision_parameters(cls) -> list[str]:
        """The parameters of which one run can serve all values."""
        fields = cls.options().model_fields
        return [name for name, field in fields.items() if declared(field, "decides")]

    def needs(self) -> dict[Need, str]:
        """What the data must have for these parameters, each with the setting that calls for it."""
        return {need: why for part in parts_of(self, Method) for need, why in part.needs().items()}

    def models(self) -> dict[str, str]:
        """The pretrained models that it uses, each with its revision, for the run folder."""
        return {name: revision for part in parts_of(self, Method) for name, revision in part.models().items()}

    def trained_on(self) -> frozenset[str]:
        """The `sample_fingerprints` of each corpus that its weights were learned from. Results on those are marked."""
        return frozenset().union(*(part.trained_on() for part in parts_of(self, Method)))

    @property
    def digest(self) -> str:
        """Stands for what the answers depend on besides the code and the parameters, such as a file of weights."""
        return " ".join(filter(None, (part.digest for part in parts_of(self, Method))))


class Training(NamedTuple):
    """What a tracker may learn from before testing starts."""

    on_topic: Block
    off_topic: Block
    background: Block | None = None
    archive: Block | None = None
    """Past stories to search: the corpus that the tracker's `archive` names, or else the background."""
    topic: str = ""
    """The topic's name."""
    query: Query | None = None
    """The topic's keywords, if it has any. `query.fits(stories)` tells whose title and text together fit them."""
    rejected: Block | None = None
    """The stories that a user has rejected, if any. They are also the last of `off_topic`."""


class TrainingFit(NamedTuple):
    """How a tracker fitted its training stories, for the measures `separated` and `threshold-bias`."""

    separated: bool
    threshold: float
    """The best threshold on the training stories, on the scale of `score`."""


class Decisions(NamedTuple):
    """A tracker's answers for some stories."""

    scores: Floats
    accepted: Bools


class Tracker(Method):
    """Follows one topic. Each topic gets its own instance, which is trained once and then shown the stream.

    A subclass writes `train` and `score`. The other methods are optional.

    >>> stream = tdtlab.analyse("demo")
    >>> tracker = tdtlab.trackers.Cosine()
    >>> tracker.train(tdtlab.Training(on_topic=stream[:1], off_topic=stream[1:3]))
    >>> tracker.score(stream[3:7]).round(2).tolist()
    [0.14, 0.0, 0.0, 0.18]
    """

    _registry: ClassVar = TRACKERS

    strictness_step: ClassVar[float] = 0.1
    """How much each step of `--strictness` adds to the threshold."""
    score_limit: ClassVar[float] = 100.0
    """No score is further from 0. Under keywords, scores are clipped to it, and sure hits score just above it."""
    _is_compiled: ClassVar[bool] = False
    """Whether it spends its time in kernels. In threads, any other mostly waits for the GIL."""
    learns_from_off_topic: ClassVar[bool] = False
    """Whether it is worth training again when a user rejects a story."""

    threshold: float = Parameter(0.5, "A story is accepted if its score is higher.", decides=True)

    @abstractmethod
    def train(self, training: Training) -> None:
        """Learn the topic from its training stories."""

    @abstractmethod
    def score(self, stories: Block) -> Floats | list[float]:
        """A score for each of the next stories, higher if on topic. It may learn from them, in order."""

    def decide(self, stories: Block, scores: Floats) -> Decisions:
        """Turn the output of `score` into the reported scores and decisions. It must not change the tracker."""
        return Decisions(scores, scores > self.threshold)

    def strict_threshold(self, strictness: float) -> float:
        """The score that a match must exceed under `--strictness`."""
        return self.threshold + strictness * self.strictness_step

    def explain(self, story: Block) -> tuple[Ints, Floats] | None:
        """The terms of a block of one story, not yet scored, and what each would add to its score."""
        return None

    def learn(self, story: Block, on_topic: bool) -> bool:
        """Learn the true label of a block of one story that it has scored, and return True.

        Supervised tracking calls it for each accepted story, and `feedback` for each confirmed or rejected one. A
        tracker that returns False is trained again with the story, and may then `take_over`.
        """
        return False

    def take_over(self, earlier: Self, rejected: Block) -> bool:
        """After feedback or a new seed, keep what the topic's `earlier` tracker learned from the stream, if it can.

        It is called after `train`. `rejected` are the earlier tracker's matches that a user has now rejected. A
        tracker that returns False is shown the topic's matches again, in order, to learn from.
        """
        return False

    def training_fit(self) -> TrainingFit | None:
        """How it fitted its training stories, if it estimates a threshold from them."""
        return None

    def archive(self) -> str | None:
        """The corpus to be given as `Training.archive`, if it is not the background."""
        return next(filter(None, (part.archive() for part in parts_of(self, Tracker))), None)

    def pilot(self) -> Tracker | None:
        """A tracker whose trials on the dev split this one needs for `calibrate`."""
        return None

    def calibrate(self, scores: Floats, targets: Bools) -> dict[str, Any]:
        """The parameters to change, given the pilot's trials."""
        return {}

    def deciding_as(self, other: Self) -> Self:
        """This tracker with what it has learned, but with another's `decides` parameters."""
        twin = copy.copy(self)
        vars(twin).update({name: getattr(other, name) for name in self.decision_parameters()})
        return twin


class Detections(NamedTuple):
    """A detector's answers for some stories."""

    clusters: Ints
    """Any whole number from 0 names a cluster. A story whose cluster has not been named before is new."""
    novelty: Floats
    """Higher for a story that is more likely the first of its event."""
    storylines: Ints | None = None
    """Any whole number from 0 names a group of clusters. All the stories of a cluster have the same one."""


class Detector(Method):
    """Groups a stream into events, one story at a time. A subclass writes `detect`.

    >>> detector = tdtlab.detectors.SingleLink(theta=0.1)
    >>> detector.prepare(background=None)
    >>> detector.detect(tdtlab.analyse("demo")[:6]).clusters.tolist()
    [0, 1, 0, 0, 1, 2]
    """

    _registry: ClassVar = DETECTORS

    def prepare(self, background: Block | None) -> None:
        """Called once, before the first story."""
        for part in parts_of(self, Detector):
            part.prepare(background)

    @abstractmethod
    def detect(
        self, stories: Block
    ) -> Detections | tuple[list[int], list[float]] | tuple[list[int], list[float], list[int]]:
        """A cluster, a novelty score and perhaps a storyline for each of the next stories."""

    @classmethod
    def detect_together(cls, detectors: Sequence[Any], stories: Block) -> Sequence[Any]:
        """What each of several detectors finds. They differ only in `decides` parameters, and may share work."""
        return [detector.detect(stories) for detector in detectors]


class Learner(Configurable, ABC):
    """Adjusts the weights of a linear query on its training stories."""

    _registry: ClassVar = LEARNERS
    check_settings: ClassVar[tuple[dict[str, Any], ...]] = ({},)

    @abstractmethod
    def learn(self, weights: Floats, beliefs: Floats, on_topic: Bools) -> Floats:
        """New weights, none negative. `beliefs` has a row for each story, and a column for each weight."""


class Encoder(Configurable, ABC):
    """Turns texts into dense vectors, for a method's `encoder` parameter. Load a model on first use."""

    _registry: ClassVar = ENCODERS
    reads_columns: ClassVar[bool] = False
    """Whether `embed_stories` needs the stories' other columns."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Floats:
        """A row for each text, which must not depend on the other texts."""

    def embed_stories(self, stories: Block) -> Floats:
        """A row for each story, by default from its title and text."""
        return self.embed(stories.texts)

    def models(self) -> dict[str, str]:
        """The pretrained models that it uses, each with its revision."""
        return {}

    @property
    def digest(self) -> str:
        """Stands for what the vectors depend on besides the code and the parameters, such as a model's weights."""
        return ""
