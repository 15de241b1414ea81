"""Noticing a plugin that reads the future, as one does that normalises over its whole block."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tdtlab import contract
from tdtlab.interfaces import Detector, Method, Tracker
from tdtlab.runner.jobs import Job
from tdtlab.tasks.base import Inputs
from tdtlab.tasks.tracking import Topic, Tracking, trained
from tdtlab.text.block import Block

_SHORT, _LONG = (1, 7, 60), 500
_TOPICS = 3
_ROUNDING = 1e-4  # sums in 32 bits differ with the size of a batch

Answers = Callable[[int], np.ndarray]
"""A method's output on a stream that ends after so many stories, with a row for each story."""


@dataclass(frozen=True)
class Probe(Job):
    """Whether the first answers change when the stream is cut short."""

    parameters: dict[str, Any]

    def _perform(self, method: Any, inputs: Inputs) -> bool:
        return any(map(_depends_on_later_stories, self._probes(method(**self.parameters), inputs)))

    def _probes(self, method: Any, inputs: Inputs) -> Iterator[Answers]:
        if method.context():
            yield partial(_notes, method, inputs.stream)
        if isinstance(self.task, Tracking):
            for topic in sorted(self.task.topics, key=lambda topic: topic.start)[:_TOPICS]:
                yield partial(_tracked, method, topic, inputs)
        else:
            yield partial(_detected, method, inputs)


def _depends_on_later_stories(answers: Answers) -> bool:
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


def _tracked(method: Tracker, topic: Topic, inputs: Inputs, count: int) -> np.ndarray:
    tested = np.arange(topic.start, min(topic.start + count, len(inputs.stream)))
    rows = np.unique(np.concatenate([topic.on_topic, topic.off_topic, tested]))
    on_topic, off_topic, tested = (np.searchsorted(rows, each) for each in (topic.on_topic, topic.off_topic, tested))
    stream = Block(inputs.stream[rows].detached())
    tracker = trained(method, topic._replace(on_topic=on_topic, off_topic=off_topic), inputs._replace(stream=stream))
    return np.column_stack(contract.track(tracker, stream[tested]))


def _detected(method: Detector, inputs: Inputs, count: int) -> np.ndarray:
    detector = method.fresh()
    detector.prepare(inputs.background)
    clusters, novelty = contract.detect(detector, Block(inputs.stream[:count].detached()))
    _, first_rows, which = np.unique(clusters, return_index=True, return_inverse=True)
    return np.column_stack([first_rows[which], novelty])


def _notes(method: Method, stream: Block, count: int) -> np.ndarray:
    stories, context = Block(stream[:count].detached()), method.context()
    assert context
    notes = (np.asarray(each) for each in context.observe(stories, arriving=True).values())
    numeric = [each.reshape(len(stories), each[0].size) for each in notes if each.dtype.kind in "fiub"]
    return np.hstack([np.zeros((len(stories), 0)), *numeric])
