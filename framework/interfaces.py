"""The interfaces that trackers and detectors implement."""

from __future__ import annotations

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self, get_type_hints

import pydantic
from pydantic.fields import FieldInfo

from tdtlab.parameters import Options, Parameter, declared, spelled
from tdtlab.text.languages import Language

if TYPE_CHECKING:
    from tdtlab.arrays import Bools, Floats, Ints
    from tdtlab.text.block import Block

Need = Literal["times", "text", "word order", "background"]
StatisticsChoice = Literal["auto", "fixed", "incremental", "whole-file"]

UNCLUSTERED = -1
"""The cluster of a story that a detector declares off-topic for everything."""


class Configurable:
    """Has parameters: annotated class attributes made with `Parameter`. An instance holds their values."""

    def __init__(self, **parameters: Any) -> None:
        self._given = self.options().checked(parameters)
        vars(self).update(self._given)
        self.check_parameters()

    def check_parameters(self) -> None:
        """Raise a `SettingError` if values that are each allowed do not go together."""

    @classmethod
    @functools.cache
    def options(cls) -> type[Options]:
        """The model that validates this class's parameters, its own first and then the inherited ones."""
        kinds = get_type_hints(cls, include_extras=True)
        names = dict.fromkeys(name for owner in cls.__mro__ for name in vars(owner))
        fields: dict[str, Any] = {
            name: (kinds.get(name, type(field.default)), field)
            for name in names
            if isinstance(field := getattr(cls, name, None), FieldInfo)
        }
        return pydantic.create_model(cls.__name__, __base__=Options, **fields)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value, as plain data."""
        return self._given.model_dump(mode="json")

    def fresh(self, **changes: Any) -> Self:
        """A new instance that has seen nothing, with the same parameters but for `changes`."""
        return type(self)(**dict(self._given) | changes)

    def __repr__(self) -> str:
        changed = self._given.model_dump(mode="json", exclude_defaults=True)
        return f"{type(self).__name__}({', '.join(f'{name}={spelled(value)}' for name, value in changed.items())})"


def Statistics(default: str) -> Any:
    """The `statistics` parameter, for a method that wants another default."""
    return Parameter(
        default,
        "Where term statistics come from: the background alone (fixed), or it and the stream so far "
        "(incremental). auto is fixed when there is a background. whole-file reads the future, and is marked.",
        tune=("fixed", "incremental"),
    )


class Context(ABC):
    """Notes on the stream that are the same for every topic, and so are made only once. It sees no labels."""

    @property
    @abstractmethod
    def key(self) -> str:
        """Contexts with the same key must make the same notes."""

    @abstractmethod
    def observe(self, stories: Block, *, arriving: bool) -> dict[str, Any]:
        """Arrays with a row for each story, for `Block.context`. Only `arriving` stories may be remembered."""


class Method(Configurable, ABC):
    """What trackers and detectors have in common: how their text is analysed and counted."""

    check_settings: ClassVar[tuple[dict[str, Any], ...]] = ({},)
    """The parameters with which `tdtlab.check` tries the method."""

    statistics: StatisticsChoice = Statistics("auto")
    background: str = Parameter("default", "A corpus to use in place of the experiment's background, or none.")
    language: Language = Parameter("english", "Selects the stop words and the stemmer, by name or two-letter code.")
    stopping: bool = Parameter(True, "Drop function words.")
    stemming: bool = Parameter(True, "Reduce words to their stems: Porter's for English, otherwise Snowball's.")

    def context(self) -> Context | None:
        """A new context, if the method reads `Block.context`."""
        return None

    @classmethod
    @functools.cache
    def decision_parameters(cls) -> list[str]:
        fields = cls.options().model_fields
        return [name for name, field in fields.items() if declared(field, "decides")]

    def needs(self) -> dict[Need, str]:
        """What the data must have for these parameters, each with the setting that calls for it."""
        return {}

    def helpers(self) -> dict[str, type]:
        """The other plugins that these parameters name, so that a change to their code is noticed too."""
        return {}


class Training(NamedTuple):
    """What a tracker may learn from before testing starts."""

    on_topic: Block
    off_topic: Block
    background: Block | None = None
    archive: Block | None = None
    """Past stories to search: the corpus that the tracker's `archive` names, or else the background."""


class TrainingFit(NamedTuple):
    """How a tracker fitted its training stories, for the measures `separated` and `threshold-bias`."""

    separated: bool
    threshold: float
    """The best threshold on the training stories, on the scale of `score`."""


class Decisions(NamedTuple):
    scores: Floats
    accepted: Bools


class Tracker(Method):
    """Follows one topic. Each topic gets its own instance, which is trained once and then shown the stream."""

    strictness_step: ClassVar[float] = 0.1
    """How much each step of `--strictness` adds to the threshold."""
    learns_from_off_topic: ClassVar[bool] = False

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

    def explain(self, story: Block) -> tuple[Ints, Floats] | None:
        """The terms of a block of one story, not yet scored, and what each would add to its score."""
        return None

    def take_over(self, earlier: Self, rejected: Block) -> bool:
        """After feedback or a new seed, keep what the topic's `earlier` tracker learned from the stream, if it can.

        It is called after `train`. `rejected` are the earlier tracker's matches that a user has now rejected. A
        tracker that returns False is shown the topic's matches again, in order, to learn from.
        """
        return False

    def training_fit(self) -> TrainingFit | None:
        return None

    def archive(self) -> str | None:
        """The corpus to be given as `Training.archive`, if it is not the background."""
        return None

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
    clusters: Ints
    """Any whole number from 0 names a cluster. A story whose cluster has not been named before is new."""
    novelty: Floats
    """Higher for a story that is more likely the first of its event."""


class Detector(Method):
    """Groups a stream into events, one story at a time."""

    def prepare(self, background: Block | None) -> None:
        """Called once, before the first story."""

    @abstractmethod
    def detect(self, stories: Block) -> Detections | tuple[list[int], list[float]]:
        """A cluster and a novelty score for each of the next stories."""

    @classmethod
    def detect_together(cls, detectors: Sequence[Any], stories: Block) -> Sequence[Any]:
        """What each of several detectors finds. They differ only in `decides` parameters, and may share work."""
        return [detector.detect(stories) for detector in detectors]


class Learner(Configurable, ABC):
    """Adjusts the weights of a linear query on its training stories."""

    check_settings: ClassVar[tuple[dict[str, Any], ...]] = ({},)

    @abstractmethod
    def learn(self, weights: Floats, beliefs: Floats, on_topic: Bools) -> Floats:
        """New weights, none negative. `beliefs` has a row for each story, and a column for each weight."""
