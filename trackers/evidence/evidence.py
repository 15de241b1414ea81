"""The evidence that a story is on a topic. Most of it is relative, so that it means the same on any news."""

from typing import Any, NamedTuple

import numpy as np

from tdtlab.compiled import borrowing_kernel
from tdtlab.interfaces import Floats
from tdtlab.trackers.evidence.profile import Overlap

INPUTS = (
    *("seeds", "seeds_lead", "seeds_names", "seeds_surprise", "seeds_to_best", "seeds_to_believed"),
    *("key", "key_lead", "key_to_seeds", "key_lead_to_seeds", "key_surprise"),
    *("learned", "learned_lead", "learned_names", "learned_surprise", "learned_to_believed", "learned_contrast"),
    *("recent", "known", "new_names", "known_lead", "peak"),
    *("vote", "nearest_believed", "nearest_other", "nearest_margin", "nearest", "furthest"),
    *("ordinariness", "length", "stories_since_match"),
    *("days_since_match", "dated", "fast_rate", "slow_rate", "believed", "believed_seeds"),
    *("few_seeds", "cohesion", "seed_gap", "seed_key", "key_focus", "key_rate"),
    *("subject", "subject_focus", "whole_subject"),
    *("stream_youth", "seed_youth"),
)
_LONGEST_WAIT = 1500  # stories; the streams that it was trained on say nothing about longer ones


class Story(NamedTuple):
    """What is known of a story before it is weighed. Cosines are roots, which spreads out the low ones."""

    to_seeds: float
    to_learned: float
    vote: float
    """The mean belief in its neighbours, weighted by their squared cosines."""
    nearest_believed: float
    nearest_other: float
    nearest: float
    furthest: float
    ordinariness: float
    terms: int
    name_share: float
    number: int
    day: float
    dated: bool


@borrowing_kernel
def fill_evidence(inputs: Floats, story: Story, overlap: Overlap, memory: Any) -> None:
    """Write the `INPUTS`, in their order."""
    others, believed = memory.others + 2, memory.believed + 1
    learned_length, name_length = np.sqrt(memory.learned_squares), np.sqrt(story.name_share + 0.01)
    key_rate = memory.others_key / others
    # Likeness to the seeds.
    seeds = (
        story.to_seeds,
        np.sqrt(overlap.seeds_lead),
        np.sqrt(overlap.seeds_names / name_length),
        _surprise(story.to_seeds, memory.others_seeds / others, memory.others_seeds_squared / others),
        (story.to_seeds + 0.05) / (max(memory.best, story.to_seeds) + 0.05),
        (story.to_seeds + 0.05) / ((memory.believed_seeds + 0.4) / believed + 0.05),
    )
    # How much it has of what the seeds share.
    key = (
        np.sqrt(overlap.key),
        np.sqrt(overlap.key_lead),
        min(overlap.key / memory.seed_key, 1.2),
        min(overlap.key_lead / memory.seed_key_lead, 1.2),
        _log_ratio(overlap.key, key_rate, 0.02),
    )
    # Likeness to all that has been believed.
    learned = (
        story.to_learned,
        np.sqrt(overlap.learned_lead / learned_length),
        np.sqrt(overlap.learned_names / learned_length / name_length),
        _surprise(story.to_learned, memory.others_learned / others, memory.others_learned_squared / others),
        (story.to_learned + 0.05) / ((memory.believed_learned + 0.4) / believed + 0.05),
        _log_ratio(overlap.learned / (memory.believed + memory.seeds), story.ordinariness, 0.005),
        np.sqrt(overlap.recent / memory.recent_scale / (memory.recent + 0.5)),
        np.sqrt(overlap.known),
        (story.name_share - overlap.known_names) / (story.name_share + 0.05),
        np.sqrt(overlap.known_lead),
        overlap.peak / (overlap.learned + 1e-9),
    )
    # Its neighbours.
    neighbours = (
        np.sqrt(story.vote),
        np.sqrt(story.nearest_believed),
        np.sqrt(story.nearest_other),
        _log_ratio(story.nearest_believed, story.nearest_other, 0.03),
        np.sqrt(story.nearest),
        np.sqrt(story.furthest),
        np.sqrt(story.ordinariness),
        _log(1 + story.terms),
    )
    # How alive the topic is.
    life = (
        _log(min(max(story.number - memory.match_number, 1), _LONGEST_WAIT)),
        _log(1 + max(story.day - memory.match_day, 0)) if story.dated else 0.0,
        1.0 if story.dated else 0.0,
        np.sqrt(memory.fast_rate),
        _log(memory.slow_rate + 0.002),
        _log(min(believed, 100)),
        memory.believed_seeds / believed,
    )
    # How wide the topic is.
    width = (
        1 / memory.seeds,
        np.sqrt(memory.cohesion),
        _log(1 + memory.seed_gap),
        memory.seed_key,
        memory.key_focus,
        np.sqrt(key_rate),
    )
    # Seeds whose headlines share one word and no more are on a whole subject, which a headline with it is on too.
    subject = (
        overlap.subject,
        memory.seed_subject,
        overlap.subject**2 * memory.seed_subject,
    )
    # Among a stream's first stories all words look equally rare, and a seed is everyone's nearest neighbour.
    youth = (
        _youth(np.float64(story.number)),
        _youth(memory.seed_statistics),
    )
    for k, value in enumerate(seeds + key + learned + neighbours + life + width + subject + youth):
        inputs[k] = value


@borrowing_kernel
def _youth(stories: float) -> float:
    """1 with no stories, and 0.1 with 400."""
    return 2 / np.sqrt(4 + stories)


@borrowing_kernel
def _surprise(value: float, mean: float, mean_square: float) -> float:
    """A z-score, shifted to be positive, and with its long tail drawn in."""
    deviation = np.sqrt(max(mean_square - mean**2, 0) + 0.002)
    return np.sqrt(max(0, (value - mean) / deviation + 2))


@borrowing_kernel
def _log_ratio(above: float, below: float, smoothing: float) -> float:
    return _log((above + smoothing) / (below + smoothing))


@borrowing_kernel
def _log(value: float) -> float:
    """In 32 bits, which is quicker."""
    return np.float64(np.log(np.float32(value)))
