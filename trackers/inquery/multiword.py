"""Multiword features (section 3.3): pairs of query terms that fall within a window of words.

A pair has its own count and its own df, and is then scored like a term.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from tdtlab.arrays import lowest_first
from tdtlab.interfaces import Block, Floats, Ints, Options, Parameter, Training
from tdtlab.models.inquery import DEFAULT_BELIEF, length_penalty
from tdtlab.text.weighting import idf

_PAIRED_TERMS = 50


class Multiword(Options):
    windows: Annotated[list[Annotated[int, Field(ge=2)]], Field(min_length=1)] = Parameter(
        [5, 20, 50, 100], "Window sizes in words, stop words included. 2 means adjacent."
    )
    features: int = Parameter(10, "How many pairs to add for each window.", at_least=1, tune=(3, 10, 25))


class Pairs(NamedTuple):
    pairs: Ints
    """Rows of (term, term, window)."""
    idf: Floats

    def evidence(self, stories: Block) -> Floats:
        """Each pair's belief less 0.4, as an array of pairs by stories."""
        return (1 - DEFAULT_BELIEF) * self.idf[:, None] * _tf(stories, stories.count_pairs(self.pairs))


def choose_pairs(terms: Ints, training: Training, settings: Multiword, use_idf: bool) -> tuple[Pairs, Floats]:
    """Each window's most frequent pairs in the on-topic stories, and their summed tf as weights.

    `terms` come best first, and ties go to the pair of better terms. A pair's df is taken from the background,
    or without one from the training stories.
    """
    later, earlier = np.tril_indices(min(len(terms), _PAIRED_TERMS), -1)
    chosen, weights = [], []
    for window in dict.fromkeys(settings.windows):
        candidates = np.stack([terms[earlier], terms[later], np.full(len(later), window)], axis=1)
        counts = training.on_topic.count_pairs(candidates)
        totals = counts.sum(axis=1)
        best = lowest_first(-totals, min(settings.features, int(np.count_nonzero(totals))))
        chosen.append(candidates[best])
        weights.append(_tf(training.on_topic, counts[best]).sum(axis=1))
    pairs = np.concatenate(chosen)

    corpus = [training.background] if training.background else [training.on_topic, training.off_topic]
    df = sum((np.count_nonzero(part.count_pairs(pairs), axis=1) for part in corpus), np.zeros(len(pairs), int))
    idfs = [idf(pair_df, sum(map(len, corpus))) if use_idf else 1.0 for pair_df in df]
    return Pairs(pairs, np.array(idfs, float)), np.concatenate(weights)


def _tf(stories: Block, counts: Ints) -> Floats:
    return counts / (counts + length_penalty(stories))
