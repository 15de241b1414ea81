"""The numbers that the tracker keeps about a topic, by which it judges whether a similarity is high."""

from typing import Any

import numpy as np

from tdtlab.interfaces import Block, kernel
from tdtlab.trackers.evidence.profile import KEY, LEARNED, SUBJECT, Overlap, Profile, overlap, squared_length
from tdtlab.trackers.evidence.stories import Stories

_FIELDS = {
    "seeds": "how many there are",
    "seed_length": "the length of the sum of their vectors",
    "cohesion": "their mean cosine to each other",
    "seed_key": "the mean share of the key that they hold",
    "seed_key_lead": "the same for their leads",
    "key_focus": "the length of the key, which is 1 if it is a single term",
    "seed_subject": "the same for the subject",
    "seed_gap": "the mean days between them",
    "seed_statistics": "the mean number of stories behind their idf",
    "others": "the weight of the latest stories that were not believed",
    "others_seeds": "the sum of their root cosines to the seeds",
    "others_seeds_squared": "and of its square",
    "others_learned": "the same for the learned centroid",
    "others_learned_squared": "and of its square",
    "others_key": "the sum of their shares of the key",
    "believed": "the weight of the stories that were learned",
    "believed_seeds": "the sum of their root cosines to the seeds",
    "believed_learned": "and to the learned centroid",
    "learned_squares": "the squared length of the column LEARNED",
    "rejected_squares": "and of REJECTED",
    "recent": "the weight of the stories in the column RECENT",
    "recent_scale": "the factor by which that column is too large",
    "best": "the highest root cosine to the seeds",
    "fast_rate": "the mean belief in about the last 10 stories",
    "slow_rate": "and in about the last 300",
    "match_number": "the number of the last story that was believed",
    "match_day": "its day",
    "seen": "how many stories have been scored",
    "next_number": "the number of the story after them",
}
MEMORY = np.dtype([(name, "f8") for name in _FIELDS])
_OTHERS_SPAN = 300  # stories


def remember_seeds(profile: Profile, seeds: Stories, block: Block) -> np.ndarray:
    """The memory of a topic that has only its seeds, as an array of one record."""
    memory, count = np.zeros(1, MEMORY), len(block)
    squares = squared_length(profile, LEARNED)
    overlaps = [overlap(profile, seeds, seed) for seed in range(count)]
    memory["seeds"], memory["seed_length"], memory["learned_squares"] = count, np.sqrt(squares), squares
    memory["seed_key"] = np.mean([each.key for each in overlaps]) + 1e-6
    memory["seed_key_lead"] = np.mean([each.key_lead for each in overlaps]) + 1e-6
    memory["key_focus"] = np.sqrt(squared_length(profile, KEY))
    memory["seed_subject"] = np.sqrt(squared_length(profile, SUBJECT))
    memory["match_number"], memory["next_number"] = block.numbers.max(), block.numbers.max() + 1
    memory["seed_statistics"], memory["recent_scale"] = block.totals[:, 0].mean(), 1
    if count > 1:
        memory["cohesion"] = max(0, squares - count) / (count * (count - 1))
    if block.days is not None:
        memory["match_day"] = block.days.max()
        memory["seed_gap"] = np.ptp(block.days) / max(1, count - 1)
    return memory


@kernel
def remember_story(memory: Any, shared: Overlap, to_seeds: float, to_learned: float, belief: float) -> None:
    """Count a story into the running means. `to_seeds` and `to_learned` are its root cosines."""
    other = 1 - belief
    kept = 1 - other / _OTHERS_SPAN
    memory.others = kept * memory.others + other
    memory.others_seeds = kept * memory.others_seeds + other * to_seeds
    memory.others_seeds_squared = kept * memory.others_seeds_squared + other * to_seeds**2
    memory.others_learned = kept * memory.others_learned + other * to_learned
    memory.others_learned_squared = kept * memory.others_learned_squared + other * to_learned**2
    memory.others_key = kept * memory.others_key + other * shared.key
