"""The checks that every plugin must pass. Call `tdtlab.check` from your own tests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, get_args

import numpy as np
from pydantic.fields import FieldInfo

from tdtlab import contract
from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import PluginError
from tdtlab.interfaces import Detector, Learner, Method, Tracker, Training
from tdtlab.parameters import SettingError, declared, spelled
from tdtlab.registry import find_method
from tdtlab.text.analysis import Analyser
from tdtlab.text.block import Block
from tdtlab.text.reader import StatisticsKind, StreamReader, analyser_settings

_TOPICS = 4
_TRAINING = 12
"""The first stories of the made-up stream, in which the topics take turns."""

Step = Callable[[Block], np.ndarray]
"""A running method. It gives two rows for a block: scores and decisions, or clusters and novelty."""


class CheckFailed(PluginError, AssertionError):
    pass


def check(plugin: str | type, *, tolerance: float = 1e-9, **parameters: Any) -> None:
    """Raise `CheckFailed`, saying what went wrong, unless a tracker, detector or learner keeps its contract.

    It is tried with `parameters`, or else with each of its `check_settings`. `tolerance` allows for sums that
    are rounded differently in blocks of different sizes.
    """
    kind: Any = find_method(plugin) if isinstance(plugin, str) else plugin
    for settings in [parameters] if parameters else kind.check_settings:
        made = kind(**settings)
        checks: list[tuple[str, Callable[[], None]]]
        if isinstance(made, Learner):
            checks = [("weights are sound and repeat exactly", partial(_check_learner, made))]
        else:
            checks = [each for setup in _setups(made, tolerance) for each in setup.checks()]
        for promise, run in checks:
            try:
                run()
            except Exception as error:
                cause = str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
                raise CheckFailed(f"{made!r} fails the check that {promise}: {cause}") from error


def _setups(method: Method, tolerance: float) -> Iterator["_Setup"]:
    if method.statistics != "incremental":
        yield _Setup(method, "whole-file" if method.statistics == "whole-file" else "fixed", True, tolerance)
    if method.statistics in {"auto", "incremental"}:
        yield _Setup(method, "incremental", "background" in method.needs(), tolerance)


@dataclass
class _Setup:
    method: Method
    statistics: StatisticsKind
    has_background: bool
    tolerance: float

    def checks(self) -> list[tuple[str, Callable[[], None]]]:
        return [
            ("runs repeat exactly", self.repeats),
            ("later stories never change earlier output", self.never_looks_ahead),
            ("any cut into blocks gives the same output", self.ignores_cuts),
            ("topics and instances are independent", self.is_independent),
            ("empty, stop-word-only and identical stories get one finite row each", self.survives_awkward_stories),
            ("one run serves all values of `decides` parameters", self.decides_honestly),
        ]

    def repeats(self) -> None:
        _same(self._output(_texts(1)), self._output(_texts(1)), 0)

    def never_looks_ahead(self) -> None:
        texts = _texts(2)
        whole = self._output(texts)
        for end in (_TRAINING + 1, 30):
            _same(self._output(texts[:end]), whole[:, : end - _TRAINING], self.tolerance)
            other_future = self._output(texts[:end] + _texts(3, words=400))
            _same(other_future[:, : end - _TRAINING], whole[:, : end - _TRAINING], self.tolerance)

    def ignores_cuts(self) -> None:
        texts = _texts(4)
        whole = self._output(texts)
        for cuts in (range(_TRAINING, len(texts) + 1), (_TRAINING, _TRAINING, 13, 20, 20, 41, len(texts))):
            reader, corpus = self._reader(), _corpus(texts)
            step = self._start(reader.read(corpus.take(range(_TRAINING))), reader)
            pieces = [step(reader.read(corpus.take(range(*span)))) for span in pairwise(cuts)]
            _same(np.hstack(pieces), whole, self.tolerance)

    def is_independent(self) -> None:
        texts = _texts(5)
        alone = self._output(texts)
        reader = self._reader()
        stream = reader.read(_corpus(texts))
        steps = [self._start(stream[:_TRAINING], reader, topic) for topic in (1, 0, 2)]
        pieces = [[step(stream[start : start + 16]) for step in steps][1] for start in range(_TRAINING, len(texts), 16)]
        _same(np.hstack(pieces), alone, self.tolerance)

    def survives_awkward_stories(self) -> None:
        texts = _texts(6)
        awkward = ["", "the and of", texts[0], texts[0], "?!", "東京 élan 🙂", "word " * 3000, texts[0], ""]
        for training in (texts[:_TRAINING], [""] * _TRAINING, ["of the"] * _TRAINING, texts[:1] * _TRAINING):
            self._output(training + awkward)

    def decides_honestly(self) -> None:
        reader = self._reader()
        stream = reader.read(_corpus(_texts(7)))

        def last_output(*variants: Any) -> np.ndarray:
            """That of the last variant, from a run that they all share."""
            methods = [variant.fresh() for variant in variants]
            if isinstance(tracker := methods[0], Tracker):
                tracker.train(_training(stream[:_TRAINING], reader, 0))
                scores = contract.raw_scores(tracker, stream[_TRAINING:])
                return np.array(contract.decisions(tracker.deciding_as(methods[-1]), stream[_TRAINING:], scores), float)
            for detector in methods:
                detector.prepare(reader.background)
            return np.array(contract.detect_together(methods, stream)[-1], float)

        for name in self.method.decision_parameters():
            for value in _other_values(getattr(self.method, name), self.method.options().model_fields[name]):
                try:
                    other = self.method.fresh(**{name: value})
                except SettingError:
                    continue
                try:
                    _same(last_output(self.method, other), last_output(other), self.tolerance)
                except PluginError as error:
                    raise PluginError(f"with {name}={spelled(value)}, {error}. Declare it without `decides`") from None

    def _reader(self) -> StreamReader:
        background = _corpus(_texts(0), first_day=-100) if self.has_background else None
        return StreamReader(
            Analyser(**analyser_settings(self.method)), self.statistics, background, self.method.context()
        )

    def _start(self, first: Block, reader: StreamReader, topic: int = 0) -> Step:
        method = self.method.fresh()
        if isinstance(method, Tracker):
            method.train(_training(first, reader, topic))
            return lambda stories: np.array(contract.track(method, stories), float)
        assert isinstance(method, Detector)
        method.prepare(reader.background)
        contract.detect(method, first[topic:])
        return lambda stories: np.array(contract.detect(method, stories), float)

    def _output(self, texts: Sequence[str]) -> np.ndarray:
        reader = self._reader()
        stream = reader.read(_corpus(texts))
        return self._start(stream[:_TRAINING], reader)(stream[_TRAINING:])


def _other_values(value: Any, field: FieldInfo) -> list[Any]:
    """Values to try for a parameter. Some may not be allowed."""
    choices = [choice for kind in (field.annotation, *get_args(field.annotation)) for choice in get_args(kind)]
    others = [*(declared(field, "tune") or ()), *(each for each in choices if isinstance(each, str | int)), None]
    if isinstance(value, bool):
        others.append(not value)
    elif isinstance(value, int):
        others += [1, value // 2, value + 1, 4 * value]
    elif isinstance(value, float):
        others += [value / 4, value - 0.2, value + 0.2]
    else:
        others += [value[:-1], value[1:]] if isinstance(value, list) else [1, 0.5]
    return [other for other in others if other != value]


def _training(first: Block, reader: StreamReader, topic: int) -> Training:
    on_topic = np.arange(len(first)) % _TOPICS == topic
    return Training(first[on_topic], first[~on_topic], reader.background, reader.background)


def _check_learner(learner: Learner) -> None:
    random = np.random.default_rng(0)
    mixed = 0.4 + 0.3 * random.random((30, 6)) * (random.random((30, 6)) < 0.5)
    for beliefs, on_topic in ((mixed, 4), (mixed, 30), (np.full((5, 6), 0.4), 1), (mixed[:, :1], 2)):
        start = np.full(beliefs.shape[1], 1 / beliefs.shape[1])
        first, second = (
            contract.learn(learner.fresh(), start, beliefs.copy(), np.arange(len(beliefs)) < on_topic) for _ in range(2)
        )
        if not np.array_equal(first, second):
            raise PluginError("the same stories gave different weights")


def _texts(seed: int, words: int = 60) -> list[str]:
    """Stories that mix a topic's own words with common and rare ones."""
    random = np.random.default_rng(seed)
    texts = []
    for story in range(60):
        topic = story % _TOPICS if story < _TRAINING else random.integers(_TOPICS + 1)
        own = [f"topic{topic}x{word}" for word in random.zipf(1.6, random.integers(2, 14)) % 12]
        common = [f"word{word}" for word in random.zipf(1.3, random.integers(0, 20)) % (words + story)]
        texts.append(" ".join(random.permutation([*own, *common, "the", "of"])))
    return texts


def _corpus(texts: Sequence[str], first_day: int = 0) -> Corpus:
    start = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=first_day)
    stories = [
        Story(f"{first_day}+{row}", text, time=start + timedelta(days=row // 3)) for row, text in enumerate(texts)
    ]
    return Corpus("made-up", stories)


def _same(found: np.ndarray, expected: np.ndarray, tolerance: float) -> None:
    differs = ~np.isclose(found, expected, rtol=tolerance, atol=tolerance).all(axis=0)
    if differs.any():
        story = int(differs.argmax())
        raise PluginError(
            f"test story {story} got {found[:, story].tolist()} one way and {expected[:, story].tolist()} the other"
        )
