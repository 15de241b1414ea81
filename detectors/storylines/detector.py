"""The default detector. docs/methods/defaults.md gives the reason for each part."""

from typing import ClassVar

import numpy as np

from tdtlab.arrays import read_only
from tdtlab.detectors.nearest_event.detector import NearestEvent
from tdtlab.detectors.storylines.events import Choices, Events, Rule
from tdtlab.detectors.storylines.evidence import INPUTS
from tdtlab.detectors.window import WindowedDetector
from tdtlab.interfaces import Block, Detections, Parameter
from tdtlab.models.learned_weights import LearnedMethod
from tdtlab.text.context import Context, JoinedContexts
from tdtlab.threads import ahead

_STEP = 256  # stories
_USUAL_THETA = 0.15
_GAIN_PER_THETA = 5.0
_NEAREST_WEIGHT = 3.0
"""A story with a close neighbour is no first story, even if that neighbour's event is not worth joining."""


class Storylines(LearnedMethod, WindowedDetector):
    """Puts each story in an event, and each event in a storyline.

    A learned network estimates what BCubed precision and recall would gain if the story joined each of the events
    of its nearest neighbours. It joins the best if that gain exceeds 5 * (theta - 0.15). Its novelty falls with
    that gain, and with the cosine to its nearest neighbour. A story that opens an event chooses the event's storyline,
    by the rule of `nearest-event`.
    """

    check_settings: ClassVar = ({}, {"window_days": 4}, {"window_stories": 7})

    theta: float = Parameter(
        _USUAL_THETA,
        "How sure a story must be to join an event. Higher gives more, smaller events.",
        tune=(0.05, 0.1, 0.15, 0.2, 0.25, 0.3),
    )
    storyline_theta: float | None = Parameter(
        None, "The `theta` with which `nearest-event` groups events. Higher gives more storylines. By default, learned."
    )
    encoder_weight: float = Parameter(
        0.3, "The encoder's share of the similarity.", at_least=0, below=1, tune=(0.15, 0.3, 0.5)
    )
    window_stories: int | None = Parameter(20_000, "Remember only this many stories.", at_least=1)

    def context(self) -> Context:
        return JoinedContexts([super().context(), self.storyline_detector().context()])

    def prepare(self, background: Block | None) -> None:
        least_gain = _GAIN_PER_THETA * (self.theta - _USUAL_THETA)
        self._rule = Rule(self.network("events", INPUTS), least_gain, self.encoder_weight if self.encoder else 0.0)
        self._events, self._storylines = Events(), self.storyline_detector()
        self._storylines.prepare(background)

    def detect(self, stories: Block) -> Detections:
        """The events do not depend on the storylines, so they are chosen a step ahead."""
        steps = [stories[start : start + _STEP] for start in range(0, len(stories), _STEP)] or [stories]
        found = []
        for step, choices in zip(steps, ahead(self.choose_events, steps), strict=True):
            storylines = self._storylines.detect_following(step, choices.follows).clusters
            found.append((choices.events, -choices.gains - _NEAREST_WEIGHT * np.sqrt(choices.nearest), storylines))
        return Detections(*map(np.concatenate, zip(*found, strict=True)))

    def choose_events(self, stories: Block) -> Choices:
        """The lower level of `detect` alone, with the evidence that it weighed."""
        days = read_only(np.zeros(len(stories))) if stories.days is None else stories.days
        ordinariness, embeddings = (self.noted(stories, name) for name in ("ordinariness", "embedding"))
        window = self.window(stories, days)
        return self._events.assign(stories, self.salience, ordinariness, embeddings, window, self._rule)

    def storyline_detector(self) -> NearestEvent:
        shared = {name: getattr(self, name) for name in ("window_days", "window_stories", "encoder", "encoder_weight")}
        chosen = {} if self.storyline_theta is None else {"theta": self.storyline_theta}
        return NearestEvent(**(self.learned.storylines.model_dump() | shared | chosen))
