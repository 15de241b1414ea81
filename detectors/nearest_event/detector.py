"""A hand-tuned detector. docs/methods/hand-tuned.md gives the reason for each part."""

from typing import ClassVar, NamedTuple

import numpy as np

from tdtlab.detectors.members import Members
from tdtlab.detectors.nearest_event.event_sums import Centroids, add_story, update_sums
from tdtlab.detectors.window import (
    CLUSTERS,
    NONE,
    OLDEST,
    STORIES,
    Pool,
    Window,
    WindowedDetector,
    admit,
    beats,
    blank_detections,
    empty_pool,
    oldest_has_left,
    retire_oldest,
    with_room,
)
from tdtlab.index.growing_index import END, START, Accumulators, empty_lists, match, new_accumulators
from tdtlab.interfaces import Block, Detections, Floats, Ints, Parameter, kernel
from tdtlab.models.salience import Vectors
from tdtlab.models.salient_method import HandTunedMethod
from tdtlab.text.weighting import dense_dot

_USUAL_TERMS = 20
_LENGTH_POWER = 0.2
_NEAREST_WEIGHT = 2.0
_FULL_BONUS_COSINE = 0.1
"""Below this the bonus for size shrinks, or a large enough event would take in every story that shares a term."""


class NearestEvent(HandTunedMethod, WindowedDetector):
    """A story joins the event that it is nearest to, allowing for the event's size, its recency and its names.

        cosine = (x . sum - ordinariness * size * o) / |sum|
        score  = cosine * (1 + recency / (1 + days since the event's last story / recency_days))
                 + popularity * log(size) * clip(cosine / 0.1, 0, 1)
                 - strangers * (the weight of x's names that the event lacks) / L
        L      = ((1 + terms in x) / 20) ^ 0.2

    It joins if the best score exceeds theta * L, with `length_power` for the 0.2. o is the story's mean cosine to
    the recent stream. Its novelty is the amount by which it falls short of joining, less twice its highest
    cosine.
    """

    check_settings: ClassVar = ({}, {"window_days": 4}, {"window_stories": 7})

    theta: float = Parameter(
        0.15,
        "The score that a story must exceed. Higher gives more, smaller events.",
        tune=(0.05, 0.08, 0.11, 0.15, 0.19, 0.24, 0.3, 0.4),
    )
    length_power: float = Parameter(_LENGTH_POWER, "How `theta` grows with a story's number of terms.")
    ordinariness: float = Parameter(0.8, "The penalty for being like the stream at large.", at_least=0)
    recency: float = Parameter(1.4, "The bonus for an event that has just had a story.", at_least=0, tune=(0.5, 1.4, 3))
    popularity: float = Parameter(0.032, "The bonus for a large event.", tune=(0, 0.015, 0.032))
    strangers: float = Parameter(0.38, "The penalty for names that are new to the event.", at_least=0, tune=(0.1, 0.38))
    name_weight: float = Parameter(1.0, "The extra weight of capitalised words.", at_least=0)
    encoder_weight: float = Parameter(
        0.3, "The encoder's share of the similarity.", at_least=0, below=1, tune=(0.15, 0.3, 0.5)
    )
    window_stories: int | None = Parameter(20_000, "Remember only this many stories.", at_least=1)

    def prepare(self, background: Block | None) -> None:
        self._pool, self._members = empty_pool(), Members()
        self._centroids = Centroids(empty_lists(), embeddings=np.zeros((0, 0)), squares=np.zeros((0, 2)))
        self._accumulators, self._name_weights = new_accumulators(0), np.zeros(0)

    def detect(self, stories: Block) -> Detections:
        return self.detect_following(stories, np.zeros(len(stories), np.int64))

    def detect_following(self, stories: Block, follows: Ints) -> Detections:
        """Like `detect`, but where `follows` is not 0 a story goes with the one that came so many stories before."""
        (vectors, rows), embeddings = stories.shared(self.salience), self.noted(stories, "embedding")
        self._pool, moved = with_room(self._pool, len(stories))
        if moved:
            self._centroids = self._centroids.moved(moved.clusters, len(self._pool.clusters), embeddings.shape[1])
            self._members.drop_before(moved.stories.start)
            self._accumulators, self._name_weights = (
                new_accumulators(len(self._pool.clusters)),
                np.zeros(len(self._pool.clusters)),
            )
        self._members.extend(vectors, rows, embeddings)
        weights = _Weights(
            self.theta,
            self.length_power,
            self.ordinariness,
            self.recency,
            self.recency_scale(stories),
            self.popularity,
            self.strangers,
            self.encoder_weight if self.encoder else 0.0,
        )
        detections = blank_detections(len(stories))
        centroids = self._centroids._replace(postings=self._centroids.postings.with_keys(stories.term_limit))
        self._centroids = _cluster(
            self._pool,
            centroids,
            self._accumulators,
            self._name_weights,
            self._members.vectors,
            self._members.embeddings,
            self.noted(stories, "ordinariness"),
            follows,
            self.window(stories, stories.clock),
            weights,
            detections,
        )
        return detections


class _Weights(NamedTuple):
    theta: float
    length_power: float
    ordinariness: float
    recency: float
    recency_scale: float
    popularity: float
    strangers: float
    encoder: float


@kernel
def _cluster(
    pool: Pool,
    centroids: Centroids,
    accumulators: Accumulators,
    known_names: Floats,
    members: Vectors,
    embeddings: Floats,
    ordinariness: Floats,
    follows: Ints,
    window: Window,
    weights: _Weights,
    detections: Detections,
) -> Centroids:
    """Assign each story to an event, by the formula of `NearestEvent`."""
    for story in range(len(ordinariness)):
        while oldest_has_left(pool, window, story):
            left = retire_oldest(pool)
            update_sums(centroids, left, members, embeddings, pool.ends[OLDEST] - 1, -1.0)
        row = pool.ends[STORIES]
        if follows[story]:
            event = pool.stories[row - follows[story]].cluster
            admit(pool, window, story, event, 0.0)
            centroids = add_story(centroids, event, members, embeddings, row)
            detections.clusters[story], detections.novelty[story] = pool.clusters[event].name, 0.0
            continue
        entries = slice(members.indptr[row], members.indptr[row + 1])
        terms, term_weights, names = members.terms[entries], members.weights[entries], members.names[entries]
        matched = match(centroids.postings, terms, term_weights, 0, pool.ends[CLUSTERS], accumulators)
        all_names = _weigh_known_names(centroids, terms, term_weights, names, known_names)
        relative_length = (1 + len(terms)) / _USUAL_TERMS
        length = relative_length**_LENGTH_POWER

        best, best_score = NONE, -weights.strangers * all_names / length
        nearest = 0.0
        clusters, stories, dots, squares = pool.clusters, pool.stories, accumulators.values, centroids.squares
        penalty, now = weights.ordinariness * ordinariness[story], window.times[story]
        if weights.encoder and len(terms):  # an embedding can be near an event that shares no term
            matched = np.arange(pool.ends[CLUSTERS]).astype(np.uint32)
        for event in matched:
            size, new_names = clusters[event].size, all_names - known_names[event]
            known_names[event] = 0
            if not size or squares[event, 0] <= 0:
                continue
            cosine = (dots[event] - penalty * size) / np.sqrt(squares[event, 0])
            if weights.encoder:
                dense_similarity = (
                    max(0.0, dense_dot(embeddings[row], centroids.embeddings[event])) ** 2 / squares[event, 1]
                )
                cosine += weights.encoder * (dense_similarity - cosine)
            nearest = max(nearest, cosine)
            idle_time = (now - stories[clusters[event].newest].time) / weights.recency_scale
            score = cosine * (1 + weights.recency / (1 + idle_time)) - weights.strangers * new_names / length
            if size > 1 and cosine > 0:
                score += weights.popularity * np.log(size) * min(1.0, cosine / _FULL_BONUS_COSINE)
            if score < best_score:
                continue
            if beats(score, event, best_score, best):
                best, best_score = int(event), score

        margin = best_score - weights.theta * relative_length**weights.length_power
        event = pool.stories[admit(pool, window, story, best if margin > 0 else NONE, 0.0)].cluster
        centroids = add_story(centroids, event, members, embeddings, row)
        detections.clusters[story], detections.novelty[story] = (
            pool.clusters[event].name,
            -margin - _NEAREST_WEIGHT * nearest,
        )
    return centroids


@kernel
def _weigh_known_names(centroids: Centroids, terms: Ints, weights: Floats, names: Ints, known: Floats) -> float:
    """Add to `known` the squared weight of the story's names that each event has, and return that of them all."""
    segments, events, _, _ = centroids.postings
    total = 0.0
    for k in range(len(terms)):
        if names[k]:
            square = np.float64(weights[k]) ** 2
            total += square
            for posting in range(np.uint64(segments[terms[k], START]), np.uint64(segments[terms[k], END])):
                known[np.uint32(events[posting])] += square
    return total
