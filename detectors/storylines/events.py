"""The lower level: a learned network says which event a story joins, if any."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import grown
from tdtlab.compiled import borrowing_kernel
from tdtlab.detectors.members import Members
from tdtlab.detectors.storylines.evidence import INPUTS, STREAM, Candidate, Story, fill_evidence, remember_nearest
from tdtlab.detectors.storylines.likeness import COUNT, REACH, Likeness, Remembered, likeness, measure, note_lead_scale
from tdtlab.detectors.window import (
    NONE,
    OLDEST,
    STORIES,
    Pool,
    Window,
    admit,
    empty_pool,
    oldest_has_left,
    retire_oldest,
    with_room,
)
from tdtlab.index.growing_index import Accumulators, Lists, empty_lists, new_accumulators, shift_rows
from tdtlab.interfaces import Block, Floats, Ints, kernel
from tdtlab.models.neighbours import add_neighbour, find_neighbours
from tdtlab.models.network import Network, evaluate
from tdtlab.models.salience import LEAD_TERMS, Salience

_NEIGHBOURS, _CANDIDATES = 20, 4
_LEAST_COSINE, _SURE_COSINE, _GAIN_PER_COSINE = 0.12, 0.4, 10.0
_LARGE_EVENT, _LONG_EVENT_DAYS = 20, 7
_LOWEST_GAIN = -3.0
"""Stands for the gain of a story that is like no other. True gains are over -2."""


class Choices(NamedTuple):
    """The event of each story, and how it was chosen."""

    events: Ints
    gains: Floats
    """The highest of the gains that the network expected."""
    nearest: Floats
    """The cosine to the nearest neighbour."""
    follows: Ints
    """How many stories back the event had its last one, or 0 if it is new."""
    candidates: Ints
    """A row of the events that were weighed, padded with NONE."""
    evidence: Floats
    """For each of those, a row of `INPUTS`."""


class Rule(NamedTuple):
    network: Network
    least_gain: float
    encoder_share: float


class Events:
    """The events that are open in a window."""

    def __init__(self) -> None:
        self._pool, self._members, self._sizes = empty_pool(), Members(), np.zeros((0, 4))
        self._steps, self._lead_scales = np.zeros(0, np.int64), np.zeros(0)
        self._index, self._accumulators = empty_lists(), new_accumulators(0)
        self._numerals, self._sums = np.zeros(0, np.uint8), np.zeros((0, 2))
        self._known_terms, self._has_text, self._stream = 0, False, np.zeros(1, STREAM)

    def assign(
        self, stories: Block, salience: Salience, ordinariness: Floats, embeddings: Floats, window: Window, rule: Rule
    ) -> Choices:
        self._make_room(stories)
        self._members.extend(*stories.shared(salience), embeddings)
        lead_terms = LEAD_TERMS if self._has_text else len(self._sums)
        members, count = self._members, len(stories)
        remembered = Remembered(
            members.vectors,
            members.embeddings,
            self._steps,
            self._lead_scales,
            self._sizes,
            lead_terms,
            self._numerals,
            self._sums,
        )
        choices = Choices(
            np.empty(count, np.int64),
            np.full(count, _LOWEST_GAIN),
            np.zeros(count),
            np.zeros(count, np.int64),
            np.full((count, _CANDIDATES), NONE),
            np.zeros((count, _CANDIDATES, len(INPUTS)), np.float32),
        )
        self._index = _assign(
            self._pool,
            remembered,
            self._index.with_keys(stories.term_limit),
            self._accumulators,
            self._stream,
            stories.term_order,
            ordinariness,
            window,
            stories.days is not None,
            rule,
            choices,
        )
        return choices

    def _make_room(self, stories: Block) -> None:
        self._pool, moved = with_room(self._pool, len(stories))
        if moved:
            self._members.drop_before(moved.stories.start)
            shift_rows(self._index, moved.stories.start)
            self._steps = grown(self._steps[moved.stories], len(self._pool.stories))
            self._lead_scales = grown(self._lead_scales[moved.stories], len(self._pool.stories))
            self._sizes = grown(self._sizes[moved.clusters], len(self._pool.clusters))
            self._accumulators = new_accumulators(len(self._pool.stories))
        self._has_text |= stories.has_text
        if (limit := stories.term_limit) > self._known_terms:
            self._numerals, self._sums = grown(self._numerals, limit), grown(self._sums, limit)
            new_words = stories.words(range(self._known_terms, limit))
            self._numerals[self._known_terms : limit] = [word[0].isdigit() for word in new_words]
            self._known_terms = limit


@kernel
def _assign(
    pool: Pool,
    remembered: Remembered,
    index: Lists,
    accumulators: Accumulators,
    streams: np.ndarray,
    term_order: Ints,
    ordinariness: Floats,
    window: Window,
    dated: bool,
    rule: Rule,
    choices: Choices,
) -> Lists:
    """Fill in `choices`, and return the index of neighbours, whose arrays may have been replaced."""
    (indptr, all_terms, all_weights, _), hidden = remembered.vectors, np.empty(len(rule.network.biases), np.float32)
    first_entry = indptr[pool.ends[STORIES]]
    for story in range(len(ordinariness)):
        while oldest_has_left(pool, window, story):
            left = retire_oldest(pool)
            remembered.sizes[left, REACH] -= remembered.steps[pool.ends[OLDEST] - 1]
            measure(pool, remembered, left)
        row, oldest, today = pool.ends[STORIES], pool.ends[OLDEST], window.days[story]
        terms, weights = all_terms[indptr[row] : indptr[row + 1]], all_weights[indptr[row] : indptr[row + 1]]
        note_lead_scale(remembered, row)
        ages, cosines = np.zeros(_NEIGHBOURS, np.int32), np.zeros(_NEIGHBOURS, np.float32)
        find_neighbours(index, terms, weights, oldest, row, accumulators, ages, cosines)
        choices.nearest[story] = cosines[0]
        events, votes, nearest = _most_voted(pool, row, ages, cosines)
        likes = [likeness(pool, remembered, event, row, rule.encoder_share) for event in events]

        chosen, cosine, known = NONE, 0.0, Story(cosines, len(terms), ordinariness[story], dated)
        for k, event in enumerate(events):
            rival = 0.0
            for other in range(len(events)):
                rival = max(rival, likes[other].cosine if other != k else 0.0)
            candidate = _candidate(pool, event, today, votes[k], nearest[k], rival)
            fill_evidence(choices.evidence[story, k], likes[k], candidate, known, streams[0])
            choices.candidates[story, k] = pool.clusters[event].name
            gain = evaluate(rule.network, choices.evidence[story, k], hidden)
            gain -= _overgrowth(pool, remembered, event, today)
            gain = min(gain, _highest_gain(likes[k], len(terms)))
            if gain > choices.gains[story]:
                choices.gains[story] = gain
                if gain > rule.least_gain:
                    chosen, cosine = event, likes[k].cosine

        if chosen != NONE:
            step = row - pool.clusters[chosen].newest
            choices.follows[story] = remembered.steps[row - step] = step
            remembered.sizes[chosen, REACH] += step
        joined = pool.stories[admit(pool, window, story, chosen, cosine)].cluster
        choices.events[story] = pool.clusters[joined].name
        if remembered.sizes[joined, COUNT] == pool.clusters[joined].size - 1:  # or else it has all that it needs
            measure(pool, remembered, joined)
        if len(events):
            remember_nearest(streams[0], np.float64(cosines[0]), max(0.0, today - pool.stories[row - ages[0]].day))
        order = term_order[indptr[row] - first_entry : indptr[row + 1] - first_entry]
        index = add_neighbour(index, terms, weights, order, oldest, row)
    return index


@kernel
def _most_voted(pool: Pool, row: int, ages: Ints, cosines: Floats) -> tuple[Ints, Floats, Floats]:
    """The few events with most votes from a story's neighbours, their shares of the vote, and their nearest stories.

    Of equals, the one with the nearer story comes first.
    """
    events, votes, nearest = np.empty(len(ages), np.int64), np.zeros(len(ages)), np.zeros(len(ages))
    count, total = 0, 0.0
    for rank in range(len(ages)):
        if not ages[rank]:
            break
        event, k = pool.stories[row - ages[rank]].cluster, 0
        while k < count and events[k] != event:
            k += 1
        if k == count:
            events[k], nearest[k], count = event, cosines[rank], count + 1
        vote = np.float64(cosines[rank]) ** 2 / (1 + rank / 4)
        votes[k], total = votes[k] + vote, total + vote
    kept = min(count, _CANDIDATES)
    for place in range(kept):  # a few passes of a bubble sort, which compiles far sooner than NumPy's
        for k in range(count - 1, place, -1):
            if votes[k] > votes[k - 1]:
                events[k], events[k - 1] = events[k - 1], events[k]
                votes[k], votes[k - 1] = votes[k - 1], votes[k]
                nearest[k], nearest[k - 1] = nearest[k - 1], nearest[k]
        votes[place] /= total
    return events[:kept], votes, nearest


@borrowing_kernel
def _candidate(pool: Pool, event: int, today: float, vote: float, nearest: float, rival: float) -> Candidate:
    """The pool's `thresholds` hold the cosines with which stories joined, and its `times` their days."""
    cluster = pool.clusters[event]
    last, later = pool.stories[cluster.newest].day, max(cluster.size - 1, 1)
    gap = 2 * max(0.0, last - cluster.times / cluster.size) / later  # as if its stories were evenly spaced
    usual_cosine = max(0.0, cluster.thresholds) / later if cluster.size > 1 else 0.0
    return Candidate(cluster.size, usual_cosine, max(0.0, today - last), gap, vote, nearest, rival)


@kernel
def _highest_gain(like: Likeness, terms: int) -> float:
    """Unlike stories are almost never one event, and training has too few of them to hold the network to that.

    Unless it is much of what both say, one shared term counts for nothing, like the "Saint" of two towns.
    Nor does one phrase in a story that is longer than a lead, like a photo credit.
    """
    cosine = like.cosine
    if cosine < _SURE_COSINE and (like.shared_terms == 1 or terms > LEAD_TERMS):
        cosine = like.scattered
    return _GAIN_PER_COSINE * (cosine - _LEAST_COSINE)


@borrowing_kernel
def _overgrowth(pool: Pool, remembered: Remembered, event: int, today: float) -> float:
    """A penalty on an event that is both large and long, which is turning into its storyline.

    No labelled set divides a running story into its events, so the network cannot learn this.
    """
    cluster = pool.clusters[event]
    age = today - pool.stories[cluster.newest - int(remembered.sizes[event, REACH])].day
    return np.log(max(1.0, cluster.size / _LARGE_EVENT)) * min(1.0, max(0.0, age / _LONG_EVENT_DAYS - 1) / 2)
