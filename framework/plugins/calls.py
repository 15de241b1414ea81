"""Calling a method, and holding its output to what its interface promises."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints
from tdtlab.errors import PluginError, quoted
from tdtlab.interfaces import UNCLUSTERED, Decisions, Detections, Detector, Learner, Tracker
from tdtlab.text.block import Block


def raw_scores(tracker: Tracker, stories: Block) -> Floats:
    """The output of `score`. A method is never given an empty block, which many libraries refuse."""
    return _finite(tracker.score(stories) if stories else [], stories, tracker, "score")


def decisions(tracker: Tracker, stories: Block, scores: Floats) -> Decisions:
    reported, accepted = tracker.decide(stories, scores) if stories else (scores, scores > 0)
    return Decisions(_finite(reported, stories, tracker, "score"), _column(accepted, "b", stories, tracker, "decision"))


def run_tracker(tracker: Tracker, stories: Block) -> Decisions:
    """Score and decide the next stories, and check that there is one finite answer for each.

    Args:
        tracker: A trained tracker. It may learn from the stories.
        stories: The next stories of its stream.

    >>> stream, tracker = tdtlab.analyse("demo"), tdtlab.trackers.Cosine()
    >>> tracker.train(tdtlab.Training(stream[:1], stream[1:3]))
    >>> tdtlab.run_tracker(tracker, stream[3:7]).accepted.tolist()
    [True, False, False, True]
    """
    return decisions(tracker, stories, raw_scores(tracker, stories))


def run_detector(detector: Detector, stories: Block) -> Detections:
    """Cluster the next stories, and check that there is one answer for each.

    Args:
        detector: A detector whose `prepare` has been called.
        stories: The next stories of its stream.

    >>> tdtlab.run_detector(tdtlab.detectors.Periods(size=2), tdtlab.analyse("demo")[:5]).clusters.tolist()
    [0, 0, 1, 1, 2]
    """
    return _detections(detector, detector.detect(stories) if stories else ([], []), stories)


def detect_together(detectors: Sequence[Detector], stories: Block) -> list[Detections]:
    """Run variants of one detector, sharing their work where its class can.

    An inherited `detect_together` knows nothing of a `detect` that a subclass overrides, and so is not used then.
    """
    owners = [
        next(each for each in type(detectors[0]).__mro__ if name in vars(each))
        for name in ("detect", "detect_together")
    ]
    together = type(detectors[0]) if issubclass(owners[1], owners[0]) else Detector
    found = together.detect_together(detectors, stories)
    return [_detections(detector, own, stories) for detector, own in zip(detectors, found, strict=True)]


def _detections(detector: Detector, found: Any, stories: Block) -> Detections:
    if not isinstance(found, tuple) or len(found) not in {2, 3}:
        raise PluginError(
            f"{type(detector).__name__}.detect returned {quoted(found)}, not (clusters, novelty) "
            "or (clusters, novelty, storylines)"
        )
    clusters = _column(found[0], "iu", stories, detector, "cluster").astype(np.int64)
    if (clusters < UNCLUSTERED).any():
        raise PluginError(f"{type(detector).__name__} gave the cluster {clusters.min()}; use 0 and up, or -1 for none")
    novelty = _finite(found[1], stories, detector, "novelty score")
    if len(found) == 2 or found[2] is None:
        return Detections(clusters, novelty)
    storylines = _column(found[2], "iu", stories, detector, "storyline").astype(np.int64)
    clustered = clusters != UNCLUSTERED
    if (storylines[clustered] < 0).any():
        lowest = storylines[clustered].min()
        raise PluginError(f"{type(detector).__name__} gave a clustered story the storyline {lowest}; use 0 and up")
    return Detections(clusters, novelty, np.where(clustered, storylines, UNCLUSTERED))


def joined_detections(detector: Detector, pieces: Sequence[Detections]) -> Detections:
    """The answers for consecutive blocks as one, provided that each cluster lies in one storyline."""
    clusters = np.concatenate([piece.clusters for piece in pieces])
    novelty = np.concatenate([piece.novelty for piece in pieces])
    given = [piece.storylines for piece in pieces if piece.storylines is not None]
    if not given:
        return Detections(clusters, novelty)
    storylines = np.concatenate(given)
    if len(storylines) < len(clusters):
        raise PluginError(f"{type(detector).__name__} gave storylines for some blocks and none for others")
    _, first_rows, which = np.unique(clusters, return_index=True, return_inverse=True)
    at_first = storylines[first_rows][which]
    if len(moved := np.flatnonzero(storylines != at_first)):
        row = moved[0]
        raise PluginError(
            f"{type(detector).__name__} put the cluster {clusters[row]} in the storyline {at_first[row]}, "
            f"and later in {storylines[row]}"
        )
    return Detections(clusters, novelty, storylines)


def as_rows(found: Detections) -> Floats:
    """A row for each kind of answer that was given, by which to compare runs."""
    return np.array([column for column in found if column is not None], float)


def learn(learner: Learner, weights: Floats, beliefs: Floats, on_topic: Bools) -> Floats:
    """The learned weights, scaled to sum to 1."""
    learned = np.asarray(learner.learn(weights.copy(), beliefs, on_topic), float)
    if learned.shape != weights.shape or not (learned >= 0).all() or not 0 < learned.sum() < np.inf:
        raise PluginError(f"{type(learner).__name__} should give {len(weights)} weights, none negative and not all 0")
    return learned / learned.sum()


def opens_cluster(clusters: Ints) -> Bools:
    """Which stories are the first of their clusters."""
    first = np.zeros(len(clusters), bool)
    first[np.unique(clusters, return_index=True)[1]] = True
    return first & (clusters != UNCLUSTERED)


def _column(values: Any, kinds: str, stories: Block, method: object, what: str) -> np.ndarray:
    column = np.asarray(values)
    if column.shape != (len(stories),):
        given = f"an array of shape {column.shape}" if column.ndim else quoted(values)
        raise PluginError(f"{type(method).__name__} gave {given} for {len(stories):,} stories, not one {what} each")
    if len(column) and column.dtype.kind not in kinds:
        raise PluginError(f"{type(method).__name__} gave {quoted(column[:1].tolist()[0])} as a {what}")
    return column


def _finite(values: Any, stories: Block, method: object, what: str) -> Floats:
    column = _column(values, "fiub", stories, method, what).astype(np.float64, copy=False)
    if not np.isfinite(column).all():
        row = int(np.argmin(np.isfinite(column)))
        (story,) = stories[row : row + 1]
        raise PluginError(
            f"{type(method).__name__} gave the {what} {column[row]} for story {story.id}; it must be finite"
        )
    return column
