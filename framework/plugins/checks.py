"""The checks that every method must pass. Call `tdtlab.check` from your own tests."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

import numpy as np
from pydantic.fields import FieldInfo

from tdtlab.corpus.loading import load_corpus
from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError, PluginError, quoted
from tdtlab.interfaces import Detector, Learner, Method, Tracker
from tdtlab.plugins import calls
from tdtlab.plugins.driving import Inputs, check_needs, new_reader, prepared, statistics_of
from tdtlab.plugins.files import describe_failure
from tdtlab.plugins.look_ahead import TOPICS, TRAINING, started
from tdtlab.settings.configurable import Configurable, class_and_settings
from tdtlab.settings.describing import as_yaml
from tdtlab.settings.parameters import SettingError, declared
from tdtlab.text.block import Block
from tdtlab.text.reader import StatisticsKind, StreamReader

_MOST_STORIES = 200
_ANSWERING = {Tracker: "score", Detector: "detect", Learner: "learn"}


class CheckFailed(PluginError, AssertionError):
    pass


def check(plugin: Any, *, corpus: Any = None, tolerance: float = 1e-9, **parameters: Any) -> None:
    """Raise an `AssertionError` that says what went wrong and in which line, unless a method keeps its contract.

    Args:
        plugin: A tracker, a detector or a learner, as a name, a class or an instance.
        corpus: Stories to try it on, as `load_corpus` takes them, of which the first 200 are used. A method that
            reads other columns needs them. The default is a made-up stream.
        tolerance: Allows for sums that are rounded differently in blocks of different sizes.
        **parameters: The values to try it with. With none, it is tried with each of its `check_settings`.

    >>> tdtlab.check(tdtlab.trackers.Cosine(threshold=0.2), corpus="demo")
    """
    kind: Any
    kind, given = class_and_settings(Configurable, plugin)
    stories = _made_up(1) if corpus is None else load_corpus(corpus)
    if not issubclass(kind, Method | Learner):
        raise InputError(
            f"{kind.__name__} is no tracker, detector or learner. Check an encoder as a method's `encoder`"
        )
    if len(stories) <= TRAINING + 1:
        raise InputError(f"the checks need over {TRAINING + 1} stories, but {stories.name} has {len(stories)}")
    stories = stories.take(range(min(len(stories), _MOST_STORIES)))
    background = _made_up(0) if corpus is None else stories
    for settings in [given | parameters] if given or parameters else kind.check_settings:
        made = kind(**settings)
        for promise, run in _checks(made, stories, background, tolerance):
            try:
                run()
            except Exception as error:
                raise CheckFailed(f"{made!r} fails the check that {promise}: {_cause(error, kind)}") from error


def _checks(
    made: Method | Learner, stories: Corpus, background: Corpus, tolerance: float
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Each promise with its test, under each kind of statistics that the method may meet."""
    if isinstance(made, Learner):
        yield "weights are sound and repeat exactly", partial(_check_learner, made)
        return
    check_needs(made, stories, background)
    if made.statistics != "incremental":
        yield from _Setup(made, stories, background, statistics_of(made, background), tolerance).checks()
    if made.statistics in {"auto", "incremental"}:
        past = background if "background" in made.needs() else None
        yield from _Setup(made, stories, past, "incremental", tolerance).checks()


def _cause(error: Exception, kind: type) -> str:
    """An exception with the line that raised it, or a wrong answer with the line of the function that gave it."""
    if not isinstance(error, PluginError):
        return describe_failure(error)
    name = next(name for base, name in _ANSWERING.items() if issubclass(kind, base))
    code = inspect.unwrap(getattr(kind, name)).__code__
    return f"{error} (see `{name}` in {Path(code.co_filename).name}, line {code.co_firstlineno})"


@dataclass
class _Setup:
    method: Any
    stories: Corpus
    background: Corpus | None
    statistics: StatisticsKind
    tolerance: float

    def checks(self) -> list[tuple[str, Callable[[], None]]]:
        return [
            ("runs repeat exactly", self.repeats),
            ("every story of a cluster has the same storyline", self.keeps_storylines),
            ("later stories never change earlier output", self.never_looks_ahead),
            ("any cut into blocks gives the same output", self.ignores_cuts),
            ("topics and instances are independent", self.is_independent),
            ("empty, stop-word-only and identical stories get one finite row each", self.survives_awkward_stories),
            ("one run serves all values of `decides` parameters", self.decides_honestly),
        ]

    def repeats(self) -> None:
        self._same(self._output(self.stories), self._output(self.stories), exactly=True)

    def keeps_storylines(self) -> None:
        if isinstance(self.method, Detector):
            reader = self._reader()
            stream, detector = reader.read(self.stories), prepared(self.method, reader.background)
            blocks = (stream[:1], stream[1:TRAINING], stream[TRAINING:])
            calls.joined_detections(detector, [calls.run_detector(detector, block) for block in blocks])

    def never_looks_ahead(self) -> None:
        whole, size = self._output(self.stories), len(self.stories)
        for end in (TRAINING + 1, (TRAINING + size) // 2):
            for future in ((), range(end + 1, size, 3)):
                output = self._output(self.stories.take([*range(end), *future]))
                self._same(output[:, : end - TRAINING], whole[:, : end - TRAINING])

    def ignores_cuts(self) -> None:
        whole, size = self._output(self.stories), len(self.stories)
        for cuts in (range(TRAINING, size + 1), (TRAINING, TRAINING + 1, (TRAINING + size) // 2, size)):
            reader = self._reader()
            answer = self._start(reader.read(self.stories.take(range(TRAINING))), reader)
            pieces = [answer(reader.read(self.stories.take(range(*span)))) for span in pairwise(cuts)]
            self._same(np.hstack(pieces), whole)

    def is_independent(self) -> None:
        alone, reader = self._output(self.stories), self._reader()
        stream = reader.read(self.stories)
        before, own, after = (self._start(stream[:TRAINING], reader, topic) for topic in (1, 0, 2))
        pieces = []
        for start in range(TRAINING, len(stream), 16):
            block = stream[start : start + 16]
            before(block)
            pieces.append(own(block))
            after(block)
        self._same(np.hstack(pieces), alone)

    def survives_awkward_stories(self) -> None:
        if self.stories.counts is not None:
            return
        stories = self.stories.stories
        usual = [story.full_text for story in stories[:TRAINING]]
        awkward = ["", "the and of", usual[0], usual[0], "?!", "東京 élan 🙂", "word " * 3000, usual[0], ""]
        for training in (usual, [""] * TRAINING, ["of the"] * TRAINING, usual[:1] * TRAINING):
            texts = zip(stories, training + awkward, strict=False)
            self._output(Corpus("awkward", [story._replace(title="", text=text) for story, text in texts]))

    def decides_honestly(self) -> None:
        for name in self.method.decision_parameters():
            for value in _other_values(getattr(self.method, name), self.method.options().model_fields[name]):
                try:
                    other = self.method.fresh(**{name: value})
                except SettingError:
                    continue
                try:
                    self._same(self._shared_output(self.method, other), self._shared_output(other))
                except PluginError as error:
                    raise PluginError(f"with {name}={as_yaml(value)}, {error}. Declare it without `decides`") from None

    def _shared_output(self, *variants: Any) -> np.ndarray:
        """The output of the last variant, from a run that they all share."""
        reader = self._reader()
        stream = reader.read(self.stories)
        if isinstance(self.method, Detector):
            detectors = [prepared(variant, reader.background) for variant in variants]
            return calls.as_rows(calls.detect_together(detectors, stream)[-1])[:, TRAINING:]
        inputs = Inputs(stream, reader.background, reader.background)
        tracker = inputs.trained(variants[0], slice(0, TRAINING, TOPICS), slice(1, TRAINING, 2), self._topic_name(0))
        scores = calls.raw_scores(tracker, stream[TRAINING:])
        return np.array(calls.decisions(tracker.deciding_as(variants[-1]), stream[TRAINING:], scores), float)

    def _reader(self) -> StreamReader:
        return new_reader(self.method, self.background, self.statistics)

    def _topic_name(self, topic: int) -> str:
        """One of the corpus's own, in case the method looks it up."""
        names = list(self.stories.topic_rows) or [f"topic {topic}"]
        return names[topic % len(names)]

    def _start(self, first: Block, reader: StreamReader, topic: int = 0) -> Callable[[Block], np.ndarray]:
        return started(self.method, Inputs(first, reader.background, reader.background), topic, self._topic_name(topic))

    def _output(self, stories: Corpus) -> np.ndarray:
        reader = self._reader()
        stream = reader.read(stories)
        return self._start(stream[:TRAINING], reader)(stream[TRAINING:])

    def _same(self, found: np.ndarray, expected: np.ndarray, *, exactly: bool = False) -> None:
        tolerance = 0 if exactly else self.tolerance
        differs = ~np.isclose(found, expected, rtol=tolerance, atol=tolerance).all(axis=0)
        if differs.any():
            row = int(differs.argmax())
            raise PluginError(
                f"the story {quoted(self.stories.stories[TRAINING + row].id)} got {found[:, row].tolist()} one way "
                f"and {expected[:, row].tolist()} the other"
            )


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


def _check_learner(learner: Learner) -> None:
    random = np.random.default_rng(0)
    mixed = 0.4 + 0.3 * random.random((30, 6)) * (random.random((30, 6)) < 0.5)
    for beliefs, on_topic in ((mixed, 4), (mixed, 30), (np.full((5, 6), 0.4), 1), (mixed[:, :1], 2)):
        start = np.full(beliefs.shape[1], 1 / beliefs.shape[1])
        first, second = (
            calls.learn(learner.fresh(), start, beliefs.copy(), np.arange(len(beliefs)) < on_topic) for _ in range(2)
        )
        if not np.array_equal(first, second):
            raise PluginError("the same stories gave different weights")


def _made_up(period: int) -> Corpus:
    """Stories that mix a topic's own words with common and rare ones, three to a day. Each period has others."""
    random, stories = np.random.default_rng(period), []
    for row in range(60):
        topic = row % TOPICS if row < TRAINING else random.integers(TOPICS + 1)
        own = [f"topic{topic}x{word}" for word in random.zipf(1.6, random.integers(2, 14)) % 12]
        common = [f"word{word}" for word in random.zipf(1.3, random.integers(0, 20)) % (60 + 5 * row)]
        time = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=100 * period + row // 3)
        stories.append(Story(f"{period}-{row}", " ".join(random.permutation([*own, *common, "the", "of"])), time=time))
    return Corpus("made-up", stories)
