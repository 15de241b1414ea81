"""The default tracker. docs/methods/defaults.md gives the reason for each part."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tdtlab.arrays import grown
from tdtlab.compiled import borrowing_kernel
from tdtlab.interfaces import Block, Floats, Ints, Parameter, Tracker, Training, kernel
from tdtlab.models.learned_weights import LearnedMethod
from tdtlab.models.network import Network, evaluate
from tdtlab.models.surroundings import REACH, dense_similarity
from tdtlab.trackers.evidence.evidence import INPUTS, Story, fill_evidence
from tdtlab.trackers.evidence.memory import MEMORY, remember_seeds, remember_story
from tdtlab.trackers.evidence.profile import (
    KEY,
    LEARNED,
    RECENT,
    REJECTED,
    SEEDS,
    Overlap,
    Profile,
    add_story,
    empty_profile,
    overlap,
    rejected_dot,
    seeded,
    squared_length,
    with_learning_of,
)
from tdtlab.trackers.evidence.stories import Gathered, Stories

_OFF_TOPIC_STORIES = 200
_LEARNS_FROM, _LEARNS_FULLY = 0.3, 0.9
_RECENT_DECAY = 0.8
_REJECTION_WEIGHT = 20.0
_LEAST_COSINE = 0.01
"""A story that is further from the topic and from all believed stories scores 0 unweighed, as most short ones do."""
_SCORE_STEP = 2.0**-17
"""Five decimals. Further digits mean nothing, and a state would store them all."""
_RING = 4096
"""Beliefs are kept by a story's number modulo this, which is over `REACH`."""


class Evidence(LearnedMethod, Tracker):
    """Weighs the evidence on each story with a learned network, and learns from the stories that it believes.

    The score is a belief from 0 to 1. The evidence is the story's likeness to the seeds, to what they have in
    common and to the stories believed so far; the beliefs in its nearest neighbours; and how alive the topic is.
    """

    _is_compiled: ClassVar = True
    noted_neighbours: ClassVar = 10
    learns_from_off_topic: ClassVar = True
    score_limit: ClassVar = 1.0

    threshold = 0.5
    encoder_weight: float = Parameter(0.25, "The encoder's share of each cosine.", at_least=0, below=1)

    def train(self, training: Training) -> None:
        on_topic, others = training.on_topic, training.off_topic[-_OFF_TOPIC_STORIES:]
        seeds = self._stories(on_topic)
        idf = np.log((np.repeat(on_topic.totals[:, 0], np.diff(on_topic.indptr)) + 1) / np.maximum(on_topic.df, 1))
        empty = empty_profile(max(on_topic.term_limit, others.term_limit), seeds.embeddings.shape[1])
        self._profile = seeded(empty, seeds, idf)
        self._memory = remember_seeds(self._profile, seeds, on_topic)
        self._network = self.network("tracker", INPUTS)
        self._beliefs = np.zeros(_RING, np.float32)
        self._seed_numbers = on_topic.numbers[self.noted(on_topic, "arrived")]
        self._believe(self._seed_numbers, 1)
        if others:
            _remember_others(self._stories(others), self._profile, self._memory, self._encoder_share)
        if training.rejected:
            self._hold_against(training.rejected)

    def _hold_against(self, rejected: Block) -> None:
        """Have stories score lower if they are more like these than like the topic."""
        self._profile = self._profile._replace(rows=grown(self._profile.rows, rejected.term_limit))
        stories = self._stories(rejected)
        for story in range(len(rejected)):
            self._profile = add_story(self._profile, stories, story, REJECTED, 1.0)
        self._memory["rejected_squares"] = squared_length(self._profile, REJECTED)

    def score(self, stories: Block) -> Floats:
        scores = self._run(stories, np.empty((1, len(INPUTS)), np.float32))
        return np.rint(scores / _SCORE_STEP) * _SCORE_STEP

    def examine(self, stories: Block) -> tuple[Floats, Floats]:
        """Score the next stories, and also give a row of `INPUTS` for each. One that scores 0 has none."""
        evidence = np.zeros((len(stories), len(INPUTS)), np.float32)
        return self._run(stories, evidence), evidence

    def _run(self, stories: Block, evidence: Floats) -> Floats:
        self._profile = self._profile._replace(rows=grown(self._profile.rows, stories.term_limit, slack=1.25))
        scores = np.zeros(len(stories))
        hidden = np.empty(len(self._network.biases), np.float32)
        judge = _Judge(self._network, hidden, self._memory, self._beliefs, self._seed_numbers, self._encoder_share)
        self._profile = _score_and_learn(self._stories(stories), self._profile, judge, evidence, scores)
        return scores

    def take_over(self, earlier: Self, rejected: Block) -> bool:
        """Keep what the earlier tracker learned, less what the rejected stories added to it."""
        term_limit = max(len(self._profile.rows), len(earlier._profile.rows), rejected.term_limit)
        self._profile = with_learning_of(self._profile, earlier._profile, earlier._memory["seed_length"][0], term_limit)
        for name in MEMORY.names or ():
            if not name.startswith(("seed", "cohesion", "key_focus", "rejected")):
                self._memory[name] = earlier._memory[name]
        self._beliefs = earlier._beliefs
        self._believe(self._seed_numbers, 1)
        stories = self._stories(rejected)
        for story in range(len(rejected)):
            number = rejected.numbers[story]
            is_recent = self._memory["next_number"][0] - number <= REACH
            weight = _learning_weight(float(self._beliefs[number % _RING])) if is_recent else 1.0
            self._profile = add_story(self._profile, stories, story, LEARNED, -weight)
        self._believe(rejected.numbers, 0)
        self._memory["learned_squares"] = squared_length(self._profile, LEARNED)
        return True

    def strict_threshold(self, strictness: float) -> float:
        """Each step goes a third of the way to 1, which even steps would soon pass."""
        return 1 - (1 - self.threshold) * (2 / 3) ** strictness

    def explain(self, story: Block) -> tuple[Ints, Floats]:
        """Each term's part in the cosines to the seeds and the learned centroid, and its share of the key."""
        stories = self._stories(story)
        entries = slice(*stories.vectors.indptr[stories.rows[0] :][:2])
        table = self._profile.table[grown(self._profile.rows, story.term_limit)[story.terms]]
        centroids = table[:, SEEDS] + table[:, LEARNED] / np.sqrt(self._memory["learned_squares"])
        return story.terms, stories.vectors.weights[entries] * centroids + stories.emphasis.prominence[entries] * table[
            :, KEY
        ]

    def _believe(self, numbers: Ints, belief: float) -> None:
        self._beliefs[numbers[self._memory["next_number"] - numbers <= REACH] % _RING] = belief

    @property
    def _encoder_share(self) -> float:
        return self.encoder_weight if self.encoder else 0.0

    def _stories(self, stories: Block) -> Stories:
        gathered, rows = stories.shared(Gathered(self.salience, self._label))
        return gathered._replace(rows=rows)


class _Judge(NamedTuple):
    """What the compiled loop needs of a tracker besides its profile."""

    network: Network
    hidden: Floats
    memories: np.ndarray
    beliefs: Floats
    seed_numbers: Ints
    encoder_share: float


@kernel
def _score_and_learn(stories: Stories, profile: Profile, judge: _Judge, evidence: Floats, scores: Floats) -> Profile:
    """Fill in `scores`, and return the profile, whose table may have been replaced."""
    memory, story = judge.memories[0], 0
    while story < len(scores):
        story = _score_until_believed(stories, story, profile, judge, evidence, scores)
        if story < len(scores):
            profile = _learn(profile, memory, stories, story, _learning_weight(scores[story]))
        story += 1
    return profile


@borrowing_kernel
def _score_until_believed(
    stories: Stories, start: int, profile: Profile, judge: _Judge, evidence: Floats, scores: Floats
) -> int:
    """Score the stories from `start` on, and stop after one that is to be learned. Return its position.

    `evidence` has a row for each story, or one that serves for all.
    """
    memory, beliefs = judge.memories[0], judge.beliefs
    for story in range(start, len(scores)):
        number = stories.numbers[stories.rows[story]]
        first_skipped = max(int(memory.next_number), number - _RING)
        if first_skipped < number:
            for skipped in range(first_skipped, number):
                beliefs[skipped % _RING] = 0
            for seed in judge.seed_numbers:  # going over earlier matches again skips the later seeds
                if first_skipped <= seed < number:
                    beliefs[seed % _RING] = 1
        shared = overlap(profile, stories, story)
        known = _known(stories, story, shared, profile, judge)
        belief = 0.0
        if max(known.to_learned**2, known.nearest_believed) > _LEAST_COSINE:
            inputs = evidence[min(story, len(evidence) - 1)]
            fill_evidence(inputs, known, shared, memory)
            log_odds = evaluate(judge.network, inputs, judge.hidden)
            if memory.rejected_squares:
                to_rejected = rejected_dot(profile, stories, story) / np.sqrt(memory.rejected_squares)
                log_odds -= _REJECTION_WEIGHT * max(0.0, to_rejected - known.to_learned**2)
            belief = 1 / (1 + np.exp(-log_odds))
        scores[story] = beliefs[number % _RING] = belief

        remember_story(memory, shared, known.to_seeds, known.to_learned, belief)
        memory.seen, memory.next_number, memory.best = memory.seen + 1, number + 1, max(memory.best, known.to_seeds)
        memory.fast_rate += (belief - memory.fast_rate) / 10
        memory.slow_rate += (belief - memory.slow_rate) / min(300, memory.seen + 20)
        if belief > 0.5:
            memory.match_number, memory.match_day = number, known.day
        weight = _learning_weight(belief)
        if weight:
            memory.believed_seeds += weight * known.to_seeds
            memory.believed_learned += weight * known.to_learned
            memory.learned_squares += 2 * weight * shared.learned + weight**2
            return story
    return len(scores)


@borrowing_kernel
def _known(stories: Stories, story: int, shared: Overlap, profile: Profile, judge: _Judge) -> Story:
    to_seeds, to_learned = np.sqrt(shared.seeds), np.sqrt(shared.learned / np.sqrt(judge.memories[0].learned_squares))
    if judge.encoder_share:
        to_seeds, to_learned = _with_encoder(to_seeds, to_learned, stories, story, profile, judge.encoder_share)
    row = stories.rows[story]
    number, dated = stories.numbers[row], len(stories.days) > 0
    ages, cosines = stories.neighbour_ages[row], stories.neighbour_cosines[row]
    votes, voters, nearest_believed, nearest_other = 0.0, 1e-4, 0.0, 0.0
    for k in range(len(ages)):
        cosine, belief = np.float64(cosines[k]), np.float64(judge.beliefs[(number - ages[k]) % _RING])
        votes, voters = votes + cosine**2 * belief, voters + cosine**2
        nearest_believed = max(nearest_believed, cosine * belief)
        nearest_other = max(nearest_other, cosine * (1 - belief))
    return Story(
        to_seeds,
        to_learned,
        votes / voters,
        nearest_believed,
        nearest_other,
        np.float64(cosines[0]),
        np.float64(cosines[-1]),
        stories.ordinariness[row],
        stories.vectors.indptr[row + 1] - stories.vectors.indptr[row],
        stories.name_shares[row],
        number,
        stories.days[row] if dated else 0.0,
        dated,
    )


@kernel
def _learning_weight(belief: float) -> float:
    return min(1.0, max(0.0, belief - _LEARNS_FROM) / (_LEARNS_FULLY - _LEARNS_FROM))


@kernel
def _learn(profile: Profile, memory: Any, stories: Stories, story: int, weight: float) -> Profile:
    """Add a believed story to the profile. Rather than decay the column RECENT, each story is added to it larger."""
    decay = _RECENT_DECAY**weight
    memory.recent, memory.recent_scale = decay * memory.recent + weight, memory.recent_scale / decay
    if memory.recent_scale > 2.0**60:
        for row in range(profile.size[0]):
            profile.table[row, RECENT] *= 2.0**-60
        memory.recent_scale *= 2.0**-60
    memory.believed += weight
    profile = add_story(profile, stories, story, RECENT, weight * memory.recent_scale)
    return add_story(profile, stories, story, LEARNED, weight)


@kernel
def _remember_others(others: Stories, profile: Profile, memories: np.ndarray, encoder_share: float) -> None:
    for story in range(len(others.rows)):
        shared = overlap(profile, others, story)
        to_seeds = np.sqrt(shared.seeds)
        if encoder_share:
            to_seeds, _ = _with_encoder(to_seeds, to_seeds, others, story, profile, encoder_share)
        remember_story(memories[0], shared, to_seeds, to_seeds, 0.0)


@kernel
def _with_encoder(
    to_seeds: float, to_learned: float, stories: Stories, story: int, profile: Profile, share: float
) -> tuple[float, float]:
    """The two root cosines, with the encoder's share mixed in."""
    embedding, summed = stories.embeddings[stories.rows[story]], profile.embeddings
    return (
        np.sqrt((1 - share) * to_seeds**2 + share * dense_similarity(embedding, summed[SEEDS])),
        np.sqrt((1 - share) * to_learned**2 + share * dense_similarity(embedding, summed[LEARNED])),
    )
