"""A hand-tuned tracker. docs/methods/hand-tuned.md gives the reason for each part."""

from typing import ClassVar, NamedTuple, Self

import numpy as np

from tdtlab.arrays import grown
from tdtlab.compiled import reordering_kernel
from tdtlab.interfaces import Block, Floats, Ints, Parameter, Tracker, Training, kernel
from tdtlab.models.salience import Vectors
from tdtlab.models.salient_method import HandTunedMethod
from tdtlab.models.surroundings import REACH
from tdtlab.text.weighting import dense_dot

_PROFILE, _CENTROID = 0, 1
_NEXT_NUMBER, _MASS = 0, 1
_RIDGE_STEPS = 8
_PRIOR_STORIES = 2.0
_LEARNS_FROM, _LEARNS_FULLY = 0.05, 0.25
_NEIGHBOUR_PRIOR, _NEIGHBOUR_CAP = 0.15, 0.4
_RECENCY_CAP = 0.1


class Contrast(HandTunedMethod, Tracker):
    """Contrasts the seeds with the recent past, and then learns cautiously from the stream.

        base  = profile . x - ordinariness * o
        sum   = base + adaptation * (centroid . x - 2 o) * m / (m + 2) + neighbours * (their mean evidence)
        score = sum + recency * clip(sum, 0, 0.1) / (1 + days since the last seed / recency_days)

    The profile is a ridge regression of the seeds against the latest other stories. o is the story's mean cosine
    to the recent stream. The centroid holds the stories with a high base, of total weight m.
    """

    _is_compiled: ClassVar = True
    noted_neighbours: ClassVar = 6
    strictness_step: ClassVar = 0.2
    learns_from_off_topic: ClassVar = True
    check_settings: ClassVar = ({}, {"negatives": 3, "recency": 0})

    threshold = 0.11
    negatives: int = Parameter(400, "How many of the latest off-topic stories the seeds are set against.", at_least=0)
    ordinariness: float = Parameter(2.5, "The penalty for being like the stream at large.", at_least=0, tune=(1.5, 2.5))
    adaptation: float = Parameter(1.5, "The weight of the centroid of confident stories.", at_least=0, tune=(0.5, 1.5))
    neighbours: float = Parameter(
        1.0, "The weight of the evidence of the nearest earlier stories.", at_least=0, tune=(0.3, 1, 2)
    )
    recency: float = Parameter(2.5, "The bonus for coming soon after the seeds.", at_least=0, tune=(0, 2.5))
    name_weight: float = Parameter(0.5, "The extra weight of capitalised words.", at_least=0)
    encoder_weight: float = Parameter(
        0.2, "The encoder's share of each cosine.", at_least=0, below=1, tune=(0.1, 0.2, 0.35)
    )

    def train(self, training: Training) -> None:
        parts = training.on_topic, training.off_topic[max(0, len(training.off_topic) - self.negatives) :]
        seeds, negatives = map(self._stories, parts)
        self._terms = np.zeros((max(part.term_limit for part in parts), 2), np.float32)
        self._dense = np.zeros((2, seeds.embeddings.shape[1]), np.float32)
        _fit_ridge(seeds, negatives, self._encoder_share, self._terms[:, _PROFILE], self._dense[_PROFILE])
        self._evidence = np.zeros(REACH + 1, np.float32)
        self._learned = np.zeros(2)  # the number of the next story, and the centroid's weight
        self._seeded_at = float(training.on_topic.clock.max())

    def score(self, stories: Block) -> Floats:
        self._terms = grown(self._terms, stories.term_limit, slack=1.25)
        sums = _score_and_learn(
            self._stories(stories),
            stories.numbers,
            self.noted(stories, "ordinariness"),
            self.noted(stories, "ages"),
            self.noted(stories, "cosines"),
            self._terms,
            self._dense,
            self._evidence,
            self._learned,
            self._encoder_share,
            self.ordinariness,
            self.adaptation,
            self.neighbours,
        )
        since = np.maximum(stories.clock - self._seeded_at, 0) / self.recency_scale(stories)
        return sums + self.recency * np.minimum(np.maximum(sums, 0), _RECENCY_CAP) / (1 + since)

    def take_over(self, earlier: Self, rejected: Block) -> bool:
        """Keep the earlier tracker's centroid and evidence, less what the rejected stories added to them."""
        self._terms = grown(self._terms, max(len(earlier._terms), rejected.term_limit), slack=1)
        centroid = self._terms[:, _CENTROID]
        centroid[: len(earlier._terms)] = earlier._terms[:, _CENTROID]
        self._dense[_CENTROID] = earlier._dense[_CENTROID]
        self._evidence, self._learned = earlier._evidence, earlier._learned

        stories, profile = self._stories(rejected), grown(earlier._terms, len(centroid))[:, _PROFILE]
        for story, (number, ordinariness) in enumerate(
            zip(rejected.numbers, self.noted(rejected, "ordinariness"), strict=True)
        ):
            base = sum(_dots(stories, story, profile, earlier._dense[_PROFILE])) - self.ordinariness * ordinariness
            weight = min(_learning_weight(base), self._learned[_MASS])
            _add(stories, story, -weight, centroid, self._dense[_CENTROID])
            self._learned[_MASS] -= weight
            if self._learned[_NEXT_NUMBER] - number <= REACH:
                self._evidence[number % (REACH + 1)] = 0
        np.maximum(centroid, 0, out=centroid)  # an old story is weighted by today's statistics, not as it was added
        return True

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        vectors, (row,) = story.shared(self.salience)
        entries = slice(vectors.indptr[row], vectors.indptr[row + 1])
        terms = vectors.terms[entries]
        profile, centroid = grown(self._terms, story.term_limit)[terms].T
        learned = self.adaptation * (1 - self._encoder_share) * centroid / (self._learned[_MASS] + _PRIOR_STORIES)
        return terms, vectors.weights[entries] * (profile + learned)

    @property
    def _encoder_share(self) -> float:
        return self.encoder_weight if self.encoder else 0.0

    def _stories(self, stories: Block) -> _Stories:
        return _Stories(*stories.shared(self.salience), self.noted(stories, "embedding"))


class _Stories(NamedTuple):
    """Story i is row `rows[i]` of `vectors`, joined to `embeddings[i]`."""

    vectors: Vectors
    rows: Ints
    embeddings: Floats


@kernel
def _fit_ridge(on_topic: _Stories, off_topic: _Stories, share: float, profile: Floats, dense: Floats) -> None:
    """Solve (X X' + I) a = y, with y 1 for the seeds and 0 for the rest, by a few steps of conjugate gradients.

    The profile is X' a, scaled to length 1.
    """
    count = len(on_topic.rows)
    residual = np.zeros(count + len(off_topic.rows))
    residual[:count] = 1
    a, direction, squares = np.zeros(len(residual)), residual.copy(), float(count)
    summed, dense_summed = np.zeros(len(profile), np.float32), np.zeros(len(dense), np.float32)
    for step in range(_RIDGE_STEPS + 1):
        last = step == _RIDGE_STEPS or squares < 1e-12
        summed[:], dense_summed[:] = 0, 0
        for stories, coefficients in (
            (on_topic, (a if last else direction)[:count]),
            (off_topic, (a if last else direction)[count:]),
        ):
            for story in range(len(coefficients)):
                _add(stories, story, coefficients[story], summed, dense_summed)
        if last:
            break
        product = direction.copy()
        for stories, first in ((on_topic, 0), (off_topic, count)):
            for story in range(len(stories.rows)):
                by_terms, by_embedding = _dots(stories, story, summed, dense_summed)
                product[first + story] += (1 - share) * by_terms + share * by_embedding
        size = squares / (direction * product).sum()
        a += size * direction
        residual -= size * product
        squares, previous = (residual * residual).sum(), squares
        direction = residual + squares / previous * direction
    squares = 0.0  # in 64 bits, so that how the terms happen to be numbered is lost in the rounding of the profile
    for weight in summed:
        squares += np.float64(weight) ** 2
    length = np.sqrt((1 - share) * squares + share * (dense_summed * dense_summed).sum())
    if length > 0:
        for term in range(len(profile)):
            profile[term] = (1 - share) * summed[term] / length
        for k in range(len(dense)):
            dense[k] = share * dense_summed[k] / length


@kernel
def _score_and_learn(
    stories: _Stories,
    numbers: Ints,
    ordinariness: Floats,
    ages: Ints,
    cosines: Floats,
    terms: Floats,
    dense: Floats,
    evidence: Floats,
    learned: Floats,
    share: float,
    penalty: float,
    adaptation: float,
    neighbours: float,
) -> Floats:
    """Each story's `sum` in the formula of `Contrast`. Confident stories are added to the centroid on the way.

    `evidence` is a ring buffer of the latest stories' evidence, by their numbers. One that was not shown has none.
    """
    sums = np.empty(len(ordinariness))
    (indptr, story_terms, weights, _), rows, embeddings = stories
    expected, mass = int(learned[_NEXT_NUMBER]), learned[_MASS]
    for story in range(len(sums)):
        number = numbers[story]
        for skipped in range(max(expected, number - REACH), number):
            evidence[skipped % (REACH + 1)] = 0
        by_profile, by_centroid = _both_dots(story_terms, weights, indptr[rows[story]], indptr[rows[story] + 1], terms)
        by_centroid *= 1 - share
        if share:
            by_profile += dense_dot(embeddings[story], dense[_PROFILE])
            by_centroid += share * dense_dot(embeddings[story], dense[_CENTROID])
        base = by_profile - penalty * ordinariness[story]
        adapted = (by_centroid - 2 * mass * ordinariness[story]) / (mass + _PRIOR_STORIES)

        neighbour_evidence, closeness = 0.0, _NEIGHBOUR_PRIOR
        for k in range(ages.shape[1]):
            closeness += cosines[story, k]
            neighbour_evidence += cosines[story, k] * evidence[(number - ages[story, k]) % (REACH + 1)]
        sums[story] = base + adaptation * adapted + neighbours * neighbour_evidence / closeness
        evidence[number % (REACH + 1)] = min(_NEIGHBOUR_CAP, (by_profile + neighbour_evidence / closeness) / 2)
        expected = number + 1

        # Only the fixed profile decides what is learned, so the centroid cannot drift by feeding on itself.
        weight = _learning_weight(base)
        if weight:
            _add(stories, story, weight, terms[:, _CENTROID], dense[_CENTROID])
            mass += weight
    learned[_NEXT_NUMBER], learned[_MASS] = expected, mass
    return sums


@kernel
def _learning_weight(base: float) -> float:
    return min(1.0, max(0.0, base - _LEARNS_FROM) / (_LEARNS_FULLY - _LEARNS_FROM))


@kernel
def _add(stories: _Stories, story: int, weight: float, summed: Floats, dense: Floats) -> None:
    """Add a weighted story to a vector of terms and to a dense one."""
    (indptr, terms, weights, _), rows, embeddings = stories
    for entry in range(np.uint64(indptr[rows[story]]), np.uint64(indptr[rows[story] + 1])):
        summed[terms[entry]] += np.float32(weight) * weights[entry]
    for k in range(len(dense)):
        dense[k] += np.float32(weight) * embeddings[story, k]


@reordering_kernel
def _dots(stories: _Stories, story: int, summed: Floats, dense: Floats) -> tuple[float, float]:
    """A story's dot products with a vector of terms and with a dense one."""
    (indptr, terms, weights, _), rows, embeddings = stories
    by_terms = np.float32(0)
    for entry in range(np.uint64(indptr[rows[story]]), np.uint64(indptr[rows[story] + 1])):
        by_terms += summed[terms[entry]] * weights[entry]
    return float(by_terms), dense_dot(embeddings[story], dense) if len(dense) else 0.0


@kernel
def _both_dots(terms: Ints, weights: Floats, start: int, end: int, table: Floats) -> tuple[float, float]:
    """A story's dot products with the profile and the centroid, in one pass over its terms."""
    by_profile = by_centroid = np.float32(0)
    for entry in range(np.uint64(start), np.uint64(end)):
        by_profile += table[terms[entry], _PROFILE] * weights[entry]
        by_centroid += table[terms[entry], _CENTROID] * weights[entry]
    return np.float64(by_profile), np.float64(by_centroid)
