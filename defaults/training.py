"""Making the weights of the default methods.

What a method meets depends on its own earlier choices. So each network is fitted several times, each time also to
what the one before it met (Ross, Gordon and Bagnell's DAgger, 2011).
"""

import os
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab import storage
from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.fingerprints import sample_fingerprints
from tdtlab.corpus.model import Corpus
from tdtlab.defaults.event_examples import event_examples, labels_of
from tdtlab.defaults.fitting import fit, linear
from tdtlab.defaults.invented import invented
from tdtlab.defaults.streams import excerpt, stretch, varied
from tdtlab.defaults.topic_examples import TrackedStream, YoungStream
from tdtlab.detectors.storylines import evidence as event_evidence
from tdtlab.detectors.storylines.detector import Storylines
from tdtlab.errors import InputError, unknown
from tdtlab.interfaces import Block, Ints
from tdtlab.messages import progress, say
from tdtlab.models.learned_weights import Grouping, StoredNetwork, Weights
from tdtlab.models.network import Network
from tdtlab.plugins.driving import new_reader, prepared
from tdtlab.registry import DATASETS, MEASURES
from tdtlab.scoring.cost import Costs
from tdtlab.tasks.detection import Detection
from tdtlab.trackers.evidence import evidence as topic_evidence
from tdtlab.trackers.evidence.tracker import Evidence

SETS = (
    *("groundnews", "whodon", "ecbplus", "vnmds", "uci-headlines", "mstream-news"),
    *("current-events", "epimine", "tdt2-counts", "mstream-tweets", "bsnlp"),
)
_SHORT = {"tweets"}
"""Families of storylines that also teach events, since in a dozen words the two can hardly be told apart."""
_STREAMS, _YOUNG_STREAMS = 24, 80  # of each set
_ROUNDS = 3
_EVENT_EXAMPLES, _TOPICS, _YOUNG_TOPICS = 50_000, 400, 100  # of each family, in each round
_GROUPINGS = [Grouping(theta=theta, length_power=power) for theta in (0.3, 0.35, 0.42) for power in (0, -0.1, -0.2)]
_INPUTS = {"tracker": topic_evidence.INPUTS, "events": event_evidence.INPUTS}


def train(out: str | os.PathLike[str], *, leave_out: Sequence[str] = ()) -> None:
    """Train the default tracker and detector on the named data sets. It takes a few minutes, and the `train` extra.

    Args:
        out: The file to write, for the methods' `weights` parameter.
        leave_out: Families of data sets that are not to be used.

    >>> tdtlab.defaults.train("weights.json", leave_out=["tweet"])
    Traceback (most recent call last):
    tdtlab.errors.InputError: unknown family 'tweet'. Did you mean 'tweets'? Allowed: ...
    """
    Trainer([DATASETS[name] for name in SETS]).train(Path(out), leave_out)


class Trainer:
    """Analyses each set's streams once, for any number of trainings."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        self.families: dict[str, list[_TrainingSet]] = defaultdict(list)
        for dataset in datasets:
            self.families[dataset.family].append(_TrainingSet(dataset))

    def check_families(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.families:
                raise InputError(unknown("family", name, self.families))

    def train(self, out: Path, leave_out: Sequence[str]) -> None:
        self.check_families(leave_out)
        families = [sets for name, sets in self.families.items() if name not in leave_out]
        by_level = {
            level: [sets for sets in families if sets[0].dataset.level == level] for level in ("event", "storyline")
        }
        if not all(by_level.values()):
            raise InputError("training needs a family of events and one of storylines. Leave out fewer")
        say(f"Training on {len(families)} families of data sets")
        with tempfile.TemporaryDirectory() as folder:
            draft = _Draft(Path(folder, "weights.json"))
            _train_events(draft, by_level["event"] + [sets for sets in families if sets[0].dataset.family in _SHORT])
            _choose_storylines(draft, [each for sets in by_level["storyline"] for each in sets])
            tracked = [[stream for each in sets for stream in each.tracked] for sets in families]
            young = [[stream for each in sets for stream in each.young] for sets in families]
            _train_tracker(draft, [*tracked, self._invented], [*young, *self._young_invented])
        used = {each.dataset.name: " ".join(sample_fingerprints(each.corpus)) for sets in families for each in sets}
        storage.write_file(out, draft.weights.model_copy(update={"trained_on": used}).model_dump_json() + "\n")

    @cached_property
    def _invented(self) -> list[TrackedStream]:
        chance = random.Random(0)
        return _trackable(invented(chance) for _ in range(5 * _STREAMS))

    @cached_property
    def _young_invented(self) -> list[list[TrackedStream]]:
        """Long stories share many common words, and few real sets have them, so they count as three families."""
        chance = random.Random(1)
        long = (stretch(invented(chance, words=(150, 600)), chance) for _ in range(_YOUNG_STREAMS * 3 // 4))
        return [_young(self._invented), *3 * [_trackable(long, YoungStream)]]


def _trackable(corpora: Iterable[Corpus], kind: type[TrackedStream] = TrackedStream) -> list[TrackedStream]:
    streams = (kind(corpus, Evidence()) for corpus in corpora if corpus.topic_rows)
    return [stream for stream in streams if stream.topics]


def _young(streams: list[TrackedStream]) -> list[TrackedStream]:
    """Stretches of the long streams, each analysed as if nothing had come before it."""
    chance, long = random.Random(0), [stream.corpus for stream in streams if len(stream.corpus) > 200]
    sources = chance.choices(long, k=_YOUNG_STREAMS) if long else []
    return _trackable((stretch(source, chance) for source in sources), YoungStream)


class _TrainingSet:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @cached_property
    def corpus(self) -> Corpus:
        return self.dataset.load()

    @cached_property
    def clustered(self) -> list[tuple[Block, Ints]]:
        chance = random.Random(self.dataset.name)
        streams = (varied(self.corpus, chance, events=True) for _ in range(_STREAMS))
        return [(new_reader(Storylines(), None).read(each), labels_of(each)) for each in streams if each.topic_rows]

    @cached_property
    def tracked(self) -> list[TrackedStream]:
        chance = random.Random(self.dataset.name)
        sources = [self.corpus] * _STREAMS + [excerpt(self.corpus, chance) for _ in range(_STREAMS * 2 // 3)]
        return _trackable(varied(source, chance, events=False) for source in sources if source.stories)

    @cached_property
    def young(self) -> list[TrackedStream]:
        return _young(self.tracked)

    @cached_property
    def whole(self) -> tuple[Block, Detection]:
        split = self.dataset.splits["whole"](self.corpus)
        return new_reader(Storylines(), None).read(split.stream), Detection().on(split)


class _Draft:
    """The weights so far, in a file that the methods read as they would any other."""

    def __init__(self, path: Path) -> None:
        self.path, self.weights = path, Weights(networks={}, storylines=_GROUPINGS[0], trained_on={})

    def put(self, name: str, network: Network) -> None:
        self.weights.networks[name] = StoredNetwork.of(network, _INPUTS[name])
        self.path.write_text(self.weights.model_dump_json(), encoding="utf-8")


def _train_events(draft: _Draft, families: list[list[_TrainingSet]]) -> None:
    draft.put("events", linear(_INPUTS["events"], "cosine", slope=4, zero_at=0.5))
    rounds, chance = [], np.random.default_rng(0)
    for number in progress(range(_ROUNDS + 1), _ROUNDS + 1, "Training the detector"):
        detector, examples = Storylines(weights=draft.path), []
        for sets in families:
            streams = [stream for each in sets for stream in each.clustered]
            for stream, labels in streams:
                evidence, gains = event_examples(detector, stream, labels)
                rows = chance.choice(len(gains), _EVENT_EXAMPLES // len(streams) if len(gains) else 0)
                examples.append((evidence[rows], gains[rows]))
        rounds.append(examples)
        evidence, gains = map(np.concatenate, zip(*_latest(rounds), strict=True))
        draft.put("events", fit(evidence, gains, np.ones(len(gains)), members=6, penalty=0.3, seed=number))


def _choose_storylines(draft: _Draft, sets: list[_TrainingSet]) -> None:
    """Search a small grid for the best mean BCubed F1. A network learns too little from so few kinds of storyline."""
    detector = Storylines(weights=draft.path)
    follows = [prepared(detector, None).choose_events(each.whole[0]).follows for each in sets]

    def mean_f1(grouping: Grouping) -> float:
        figures = []
        for each, own in zip(sets, follows, strict=True):
            stream, task = each.whole
            grouper = prepared(detector.storyline_detector().fresh(**grouping.model_dump()), None)
            figures.append(MEASURES["bcubed-f1"].of(task.outcome(grouper.detect_following(stream, own)), Costs()).value)
        return float(np.mean(figures))

    draft.weights.storylines = max(_GROUPINGS, key=mean_f1)


def _train_tracker(draft: _Draft, families: list[list[TrackedStream]], young: list[list[TrackedStream]]) -> None:
    draft.put("tracker", linear(_INPUTS["tracker"], "seeds_surprise", slope=4, zero_at=2.2))
    rounds, chance = [], np.random.default_rng(0)
    sources = [(streams, _TOPICS) for streams in families] + [(streams, _YOUNG_TOPICS) for streams in young]
    for number in progress(range(_ROUNDS), _ROUNDS, "Training the tracker"):
        tracker, examples = Evidence(weights=draft.path), []
        for streams, topics in sources:
            for drawn in chance.choice(len(streams), topics) if streams else ():
                if found := streams[drawn].examples(tracker, chance):
                    examples.append(found)
        rounds.append(examples)
        evidence, targets, weights = map(np.concatenate, zip(*_latest(rounds), strict=True))
        draft.put("tracker", fit(evidence, targets, weights, members=3, penalty=0.5, seed=number))


def _latest(rounds: list[list[Any]]) -> list[Any]:
    """The examples of the last two rounds. Those of the first, crude rule would mislead a later network."""
    return [examples for each in rounds[-2:] for examples in each]
