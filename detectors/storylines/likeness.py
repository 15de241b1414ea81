"""How like an event a story is.

An event stands for the sum of its first stories in the window. Its latest would let it drift through a whole storyline.
"""

from typing import NamedTuple

import numpy as np

from tdtlab.compiled import borrowing_kernel
from tdtlab.detectors.window import Pool
from tdtlab.interfaces import Floats, Ints, kernel
from tdtlab.models.salience import Vectors
from tdtlab.models.surroundings import dense_similarity

_MOST_STORIES, _MOST_ENTRIES = 100, 5000
COUNT, SQUARES, LEAD_SQUARES, REACH = range(4)
"""The columns of `Remembered.sizes`: how many stories stand for an event, the squared lengths of the sums of
their vectors and of their leads, and how many rows its first story is before its last."""


class Remembered(NamedTuple):
    """The vectors of a pool's stories, and what is needed to compare them."""

    vectors: Vectors
    embeddings: Floats
    steps: Ints
    """For each story, how many rows later its event's next one is, or 0."""
    lead_scales: Floats
    """For each story, the factor that brings its lead to length 1."""
    sizes: Floats
    lead_terms: int
    numerals: Ints
    """For each term, 1 if it is a number."""
    sums: Floats
    """Working space: for each term, its weights in an event's stories and in their leads. Clear those to be read."""


class Likeness(NamedTuple):
    cosine: float
    mean_cosine: float
    """To the event's stories, one by one."""
    cohesion: float
    """The same among those stories, or 0 if there is one."""
    leads: float
    """The cosine of the story's lead to their leads."""
    lead: float
    """The cosine of its lead to the whole event."""
    names: float
    new_names: float
    """Of the story's squared weight on names, the share that the event lacks. Likewise the next three."""
    new_numbers: float
    new_lead: float
    new_terms: float
    coverage: float
    """Of the event's squared weight, the share on terms that the story has."""
    peak: float
    """The share of the cosine that one term supplies."""
    shared_terms: int
    scattered: float
    """The cosine without the heaviest run of shared terms, which may be boilerplate."""
    run_terms: int
    run_place: float
    """From 0 if that run opens the story to nearly 1 if it ends it."""
    name_share: float


@kernel
def measure(pool: Pool, remembered: Remembered, event: int) -> None:
    """Bring an event's `sizes` up to date, after a story has joined or left."""
    (indptr, terms, _, _), sums = remembered.vectors, remembered.sums
    rows = _standing_for(pool, remembered, event)
    for row in rows:
        _clear_sums(remembered, row)
    _sum_up(remembered, rows)
    squares = lead_squares = 1e-9
    for row in rows:
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            term = terms[entry]
            squares += sums[term, 0] ** 2
            lead_squares += sums[term, 1] ** 2
            sums[term, 0] = sums[term, 1] = 0  # so that a term counts once, however many stories have it
    sizes = remembered.sizes[event]
    sizes[COUNT], sizes[SQUARES], sizes[LEAD_SQUARES] = len(rows), squares, lead_squares


@kernel
def likeness(pool: Pool, remembered: Remembered, event: int, row: int, encoder_share: float) -> Likeness:
    """That of the story at `row` to an event."""
    (indptr, terms, weights, is_name), sums = remembered.vectors, remembered.sums
    rows, lead_scale = _standing_for(pool, remembered, event), remembered.lead_scales[row]
    _clear_sums(remembered, row)
    _sum_up(remembered, rows)
    dot = leads = lead = names = covered = peak = name_share = number_share = 0.0
    new_names = new_numbers = new_lead = new_terms = 0.0
    shared_terms = 0
    for entry in range(indptr[row], indptr[row + 1]):
        term, weight = terms[entry], np.float64(weights[entry])
        in_lead = weight * lead_scale if entry - indptr[row] < remembered.lead_terms else 0.0
        name_share += weight**2 * is_name[entry]
        number_share += weight**2 * remembered.numerals[term]
        if sums[term, 0]:
            product = weight * sums[term, 0]
            dot, names, peak = dot + product, names + product * is_name[entry], max(peak, product)
            lead, leads = lead + in_lead * sums[term, 0], leads + in_lead * sums[term, 1]
            covered += sums[term, 0] ** 2
            shared_terms += 1
        else:
            new_terms, new_lead = new_terms + weight**2, new_lead + in_lead**2
            new_names += weight**2 * is_name[entry]
            new_numbers += weight**2 * remembered.numerals[term]
    run, run_terms, run_place = _heaviest_run(remembered, row)

    sizes = remembered.sizes[event]
    count, length = sizes[COUNT], np.sqrt(sizes[SQUARES])
    cosine = dot / length
    if encoder_share:
        cosine += encoder_share * (_dense(remembered.embeddings, rows, row) - cosine)
    return Likeness(
        cosine,
        cosine * length / count,
        max(0.0, sizes[SQUARES] - count) / (count * (count - 1)) if count > 1 else 0.0,
        leads / np.sqrt(sizes[LEAD_SQUARES]),
        lead / length,
        names / length / np.sqrt(name_share + 0.01),
        new_names / (name_share + 0.05),
        new_numbers / (number_share + 0.02),
        new_lead,
        new_terms,
        covered / sizes[SQUARES],
        peak / (dot + 1e-9),
        shared_terms,
        max(0.0, dot - run) / length,
        run_terms,
        run_place,
        name_share,
    )


@kernel
def _standing_for(pool: Pool, remembered: Remembered, event: int) -> Ints:
    """The rows of the stories that stand for an event."""
    indptr, rows, count, entries = remembered.vectors.indptr, np.empty(_MOST_STORIES, np.int64), 0, 0
    row = pool.clusters[event].newest - int(remembered.sizes[event, REACH])
    while count < min(pool.clusters[event].size, _MOST_STORIES) and entries < _MOST_ENTRIES:
        rows[count] = row
        count, entries, row = count + 1, entries + indptr[row + 1] - indptr[row], row + remembered.steps[row]
    return rows[:count]


@borrowing_kernel
def _clear_sums(remembered: Remembered, row: int) -> None:
    (indptr, terms, _, _), sums = remembered.vectors, remembered.sums
    for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
        sums[terms[entry], 0] = sums[terms[entry], 1] = 0


@borrowing_kernel
def _sum_up(remembered: Remembered, rows: Ints) -> None:
    (indptr, terms, weights, _), sums = remembered.vectors, remembered.sums
    for row in rows:
        start, end, lead_scale = indptr[row], indptr[row + 1], remembered.lead_scales[row]
        lead_end = min(end, start + remembered.lead_terms)
        for entry in range(np.uint64(start), np.uint64(lead_end)):
            sums[terms[entry], 0] += weights[entry]
            sums[terms[entry], 1] += lead_scale * weights[entry]
        for entry in range(np.uint64(lead_end), np.uint64(end)):
            sums[terms[entry], 0] += weights[entry]


@borrowing_kernel
def _heaviest_run(remembered: Remembered, row: int) -> tuple[float, int, float]:
    """Of the story's unbroken runs of terms that are in `sums`, the highest dot product, its length and its place."""
    (indptr, terms, weights, _), sums = remembered.vectors, remembered.sums
    heaviest, dot, length, count = (0.0, 0, 0.0), 0.0, 0, indptr[row + 1] - indptr[row]
    for rank in range(count):
        product = weights[indptr[row] + rank] * sums[terms[indptr[row] + rank], 0]
        dot, length = (dot + product, length + 1) if product else (0.0, 0)
        if dot > heaviest[0]:
            heaviest = dot, length, (rank + 1 - length) / (count - length + 0.5)
    return heaviest


@borrowing_kernel
def note_lead_scale(remembered: Remembered, row: int) -> None:
    indptr, _, weights, _ = remembered.vectors
    squares = 1e-9
    for entry in range(np.uint64(indptr[row]), np.uint64(min(indptr[row + 1], indptr[row] + remembered.lead_terms))):
        squares += weights[entry] ** 2
    remembered.lead_scales[row] = 1 / np.sqrt(squares)


@kernel
def _dense(embeddings: Floats, rows: Ints, row: int) -> float:
    summed = np.zeros(embeddings.shape[1], np.float32)
    for member in rows:
        for k in range(len(summed)):
            summed[k] += embeddings[member, k]
    return dense_similarity(embeddings[row], summed)
