"""A topic's terms: those of its seeds, its key terms, and those that it has learned from the stream."""

from typing import NamedTuple

import numpy as np

from tdtlab.compiled import borrowing_kernel
from tdtlab.interfaces import Floats, Ints, kernel
from tdtlab.trackers.evidence.stories import Stories

SEEDS, KEY, LEARNED, RECENT, REJECTED, SUBJECT = range(6)
"""The columns of a profile: the seeds' centroid at length 1; each term's share of the key; the sum of the seeds and
the believed stories; a mean of the latest believed stories; the sum of those that a user has rejected; and each
term's share of the subject, which is what all the seeds have in their headlines."""
_KEY_POWER = 6  # a term that one of three seeds lacks keeps a tenth of its share
_MOST_TERMS = 2**16 - 1


class Profile(NamedTuple):
    """Term t has the row `rows[t]` of `table`. Row 0 is zero, and stands for all the terms that the topic lacks."""

    rows: Ints
    table: Floats
    size: Ints
    embeddings: Floats
    """The sums of the embeddings, in the rows SEEDS and LEARNED."""


class Overlap(NamedTuple):
    """A story's dot products with the columns of a profile: whole, and cut to its lead or its names."""

    seeds: float
    seeds_lead: float
    seeds_names: float
    key: float
    key_lead: float
    learned: float
    learned_lead: float
    learned_names: float
    recent: float
    known: float
    """The story's squared weight on the terms that have been learned, each counted no higher than there."""
    known_names: float
    known_lead: float
    peak: float
    """The largest part of `learned` that one term supplies."""
    subject: float


def empty_profile(term_limit: int, dimensions: int) -> Profile:
    table, embeddings = np.zeros((64, 6), np.float32), np.zeros((LEARNED + 1, dimensions), np.float32)
    return Profile(np.zeros(term_limit, np.uint16), table, np.ones(1, np.int64), embeddings)


def with_learning_of(profile: Profile, earlier: Profile, earlier_seed_length: float, term_limit: int) -> Profile:
    """A newly trained profile, with all that an earlier one of the same topic got from the stream."""
    learned = earlier.table[: earlier.size[0]].copy()
    learned[:, LEARNED] = np.maximum(learned[:, LEARNED] - earlier_seed_length * learned[:, SEEDS], 0)
    learned[:, [SEEDS, KEY, REJECTED, SUBJECT]] = 0
    rows = np.pad(earlier.rows, (0, term_limit - len(earlier.rows)))
    # Rows are given in the order of the profile's own, which does not depend on how the terms are numbered.
    terms = np.flatnonzero(profile.rows)
    terms = terms[np.argsort(profile.rows[terms])]
    new = terms[rows[terms] == 0][: _MOST_TERMS + 1 - len(learned)]
    rows[new] = len(learned) + np.arange(len(new))
    table = np.pad(learned, ((0, len(new)), (0, 0)))
    table[rows[terms]] += profile.table[profile.rows[terms]]
    table[0] = 0
    embeddings = profile.embeddings.copy()
    embeddings[LEARNED] += earlier.embeddings[LEARNED] - earlier.embeddings[SEEDS]
    return Profile(rows, table, np.array([len(table)]), embeddings)


@kernel
def seeded(profile: Profile, seeds: Stories, idf: Floats) -> Profile:
    """Fill an empty profile. `idf` has a value for each entry of the seeds, in order.

    The key is what the seeds have in common: a term's share grows steeply with its mean prominence in them.
    """
    (indptr, terms, _, _), prominence, done = seeds.vectors, seeds.emphasis.prominence, 0
    for seed, row in enumerate(seeds.rows):
        profile = add_story(profile, seeds, seed, LEARNED, 1.0)
        for entry in range(indptr[row], indptr[row + 1]):
            own = profile.rows[terms[entry]]
            profile.table[own, KEY] += prominence[entry] * np.sqrt(1 + idf[done])
            profile.table[own, SUBJECT] += entry - indptr[row] < seeds.headline_terms
            done += 1
    table, size = profile.table, profile.size[0]
    for column in range(table.shape[1]):
        table[0, column] = 0
    _share_out(table, size, KEY, len(seeds.rows), 0.0)
    _share_out(table, size, SUBJECT, len(seeds.rows), 0.1)  # next to nothing, if they share no such term
    length = np.sqrt(squared_length(profile, LEARNED))
    for own in range(1, size):
        table[own, SEEDS] = table[own, LEARNED] / length
    for k in range(profile.embeddings.shape[1]):
        profile.embeddings[SEEDS, k] = profile.embeddings[LEARNED, k]
    return profile


@kernel
def _share_out(table: Floats, size: int, column: int, seeds: int, unclaimed: float) -> None:
    """Turn a column of sums over the seeds into shares that grow steeply with the means."""
    total = 0.0
    for own in range(1, size):
        total += (table[own, column] / np.float64(seeds)) ** _KEY_POWER
    for own in range(1, size):
        table[own, column] = (table[own, column] / np.float64(seeds)) ** _KEY_POWER / (total + unclaimed)


@kernel
def add_story(profile: Profile, stories: Stories, story: int, column: int, weight: float) -> Profile:
    """Add a weighted story to a column, and return the profile, whose table may have been replaced."""
    (indptr, terms, weights, _), row = stories.vectors, stories.rows[story]
    rows, size, embeddings = profile.rows, profile.size, profile.embeddings
    table = _with_rows(profile.table, min(size[0] + indptr[row + 1] - indptr[row], _MOST_TERMS + 1))
    for entry in range(indptr[row], indptr[row + 1]):
        if not rows[terms[entry]] and size[0] <= _MOST_TERMS:
            rows[terms[entry]] = size[0]
            size[0] += 1
        own = rows[terms[entry]]
        if own:
            table[own, column] = max(0.0, table[own, column] + weight * weights[entry])
    if column == LEARNED:
        for k in range(embeddings.shape[1]):
            embeddings[LEARNED, k] += weight * stories.embeddings[row, k]
    return Profile(rows, table, size, embeddings)


@kernel
def _with_rows(table: Floats, count: int) -> Floats:
    if count <= len(table):
        return table
    larger = np.zeros((count + count // 2, table.shape[1]), np.float32)
    for row in range(len(table)):
        for column in range(table.shape[1]):
            larger[row, column] = table[row, column]
    return larger


@kernel
def squared_length(profile: Profile, column: int) -> float:
    total = 1e-9
    for row in range(profile.size[0]):
        total += np.float64(profile.table[row, column]) ** 2
    return total


@borrowing_kernel
def overlap(profile: Profile, stories: Stories, story: int) -> Overlap:
    (indptr, terms, weights, is_name), (prominence, leads) = stories.vectors, stories.emphasis
    rows, table, row = profile.rows, profile.table, stories.rows[story]
    entries = range(np.uint64(indptr[row]), np.uint64(indptr[row + 1]))
    seeds = seeds_lead = seeds_names = key = key_lead = learned = learned_lead = learned_names = recent = np.float32(0)
    known = known_names = known_lead = peak = subject = np.float32(0)
    for entry in entries:
        own, weight = rows[terms[entry]], weights[entry]
        name_weight = weight * np.float32(is_name[entry])
        seeds += table[own, SEEDS] * weight
        seeds_names += table[own, SEEDS] * name_weight
        key += table[own, KEY] * prominence[entry]
        learned += table[own, LEARNED] * weight
        learned_names += table[own, LEARNED] * name_weight
        recent += table[own, RECENT] * weight
        known += min(table[own, LEARNED], weight) * weight
        known_names += min(table[own, LEARNED], weight) * name_weight
        peak = max(peak, table[own, LEARNED] * weight)
    for entry in entries:
        if not leads[entry]:
            break
        own = rows[terms[entry]]
        seeds_lead += table[own, SEEDS] * leads[entry]
        key_lead += table[own, KEY]
        if np.int64(entry) - indptr[row] < stories.headline_terms:
            subject += table[own, SUBJECT]
        learned_lead += table[own, LEARNED] * leads[entry]
        known_lead += min(table[own, LEARNED] / weights[entry], np.float32(1)) * leads[entry] ** 2
    return Overlap(
        np.float64(seeds),
        np.float64(seeds_lead),
        np.float64(seeds_names),
        np.float64(key),
        np.float64(key_lead),
        np.float64(learned),
        np.float64(learned_lead),
        np.float64(learned_names),
        np.float64(recent),
        np.float64(known),
        np.float64(known_names),
        np.float64(known_lead),
        np.float64(peak),
        np.float64(subject),
    )


@kernel
def rejected_dot(profile: Profile, stories: Stories, story: int) -> float:
    (indptr, terms, weights, _), row = stories.vectors, stories.rows[story]
    total = 0.0
    for entry in range(indptr[row], indptr[row + 1]):
        total += profile.table[profile.rows[terms[entry]], REJECTED] * weights[entry]
    return total
