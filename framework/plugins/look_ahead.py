"""Noticing a method that reads the future, as one does that normalises over its whole block."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tdtlab.interfaces import Method, Tracker
from tdtlab.plugins import calls
from tdtlab.plugins.driving import Inputs, prepared
from tdtlab.text.block import Block

TOPICS = 4
TRAINING = 12
"""To try a method without labels, the first stories of a stream are dealt out to the topics in turn."""
_SHORT, _LONG = (1, 7, 60), 500
_ROUNDING = 1e-4  # sums in 32 bits differ with the size of a batch


def started(method: Any, first: Inputs, topic: int, name: str) -> Callable[[Block], np.ndarray]:
    """A new instance that has had the first stories, as a function of later ones.

    It gives rows for a block: scores and decisions, or clusters, novelty and any storylines.
    """
    if isinstance(method, Tracker):
        on_topic = np.arange(len(first.stream)) % TOPICS == topic
        tracker = first.trained(method, on_topic, ~on_topic, name)
        return lambda stories: np.array(calls.run_tracker(tracker, stories), float)
    detector = prepared(method, first.background)
    calls.run_detector(detector, first.stream[topic:])
    return lambda stories: calls.as_rows(calls.run_detector(detector, stories))


def reads_the_future(method: Method, inputs: Inputs, topic: str) -> bool:
    """Whether the method's first answers, or its context's first notes, change when the stream is cut short."""
    training = min(TRAINING, (len(inputs.stream) + 1) // 2)

    def answers(count: int) -> np.ndarray:
        stream = inputs.stream[: training + count].copy()
        return started(method, inputs._replace(stream=stream[:training]), 0, topic)(stream[training:]).T

    if method.context() and _depends_on_count(partial(_notes, method, inputs.stream)):
        return True
    return _depends_on_count(answers)


def _depends_on_count(answers: Callable[[int], np.ndarray]) -> bool:
    """`answers` gives a row for each story of a stream that ends after so many."""
    whole = answers(_LONG)
    for count in _SHORT:
        try:
            first = answers(count)
        except Exception:  # it may need more stories than these, which the longer tries will show
            continue
        if not _close(first, whole[: len(first)]):
            return _close(answers(_LONG), whole)  # or else it is merely random
    return False


def _close(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and np.allclose(one, other, _ROUNDING, _ROUNDING / 100, equal_nan=True)


def _notes(method: Any, stream: Block, count: int) -> np.ndarray:
    stories = stream[:count].copy()
    notes = (np.asarray(each) for each in method.context().observe(stories, arriving=True).values())
    numeric = [each.reshape(len(stories), each[0].size) for each in notes if each.dtype.kind in "fiub"]
    return np.hstack([np.zeros((len(stories), 0)), *numeric])
