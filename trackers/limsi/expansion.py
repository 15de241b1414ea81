"""Document expansion (section 4): the topic is an Okapi query on past stories, whose best terms are added.

    RW = log((r + 0.5) (N - n - R + r + 0.5) / ((R - r + 0.5) (n - r + 0.5)))      relevance weight
    OW = r * RW                                                                    offer weight

Of N past stories n hold the term, and of the R that were retrieved r do.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tdtlab.arrays import lowest_first
from tdtlab.interfaces import Block, Floats, Ints, Options, Parameter
from tdtlab.text.weighting import sum_by_term, sum_entries


class Expansion(Options):
    corpus: str | None = Parameter(None, "The past stories to search. none takes the background.")
    fraction: float = Parameter(
        0.3, "The added count, as a fraction of the topic's own.", above=0, tune=(0.1, 0.3, 1.0)
    )
    terms: int = Parameter(25, "How many terms to add.", at_least=1)
    stories: int = Parameter(15, "How many retrieved stories the terms are chosen from.", at_least=1, tune=(5, 15, 40))
    new_terms_only: bool = Parameter(False, "Choose only terms that the topic lacks.")
    k1: float = Parameter(1.2, "Okapi's saturation of counts in a story.", at_least=0)
    b: float = Parameter(0.75, "Okapi's length normalisation.", at_least=0, at_most=1)
    k3: float = Parameter(7.0, "Okapi's saturation of counts in the query.", at_least=0)


def expanded(terms: Ints, counts: Floats, past: Block, settings: Expansion) -> tuple[Ints, Floats]:
    """The topic's terms and counts, with those of the best offer weights added."""
    query = (
        relevance_weight(0, 0, past.stories_holding(terms), len(past))
        * (settings.k3 + 1)
        * counts
        / (settings.k3 + counts)
    )
    scores = past.dot(terms, query, _OkapiTf(settings.k1, settings.b))
    matching = np.flatnonzero(scores > 0)
    retrieved = past[np.sort(matching[lowest_first(-scores[matching], settings.stories)])]

    candidates, r = sum_by_term(retrieved, np.ones(len(retrieved.terms)))
    offer = r * relevance_weight(r, len(retrieved), past.stories_holding(candidates), len(past))
    if settings.new_terms_only:
        offer[np.isin(candidates, terms)] = 0
    best = lowest_first(-offer, min(settings.terms, int(np.count_nonzero(offer > 0))))
    added = settings.fraction * counts.sum() * offer[best] / offer[best].sum()

    return sum_entries(np.concatenate([terms, candidates[best]]), np.concatenate([counts, added]))


def relevance_weight(r: Any, retrieved: int, n: Ints, past: int) -> Floats:
    return np.log((r + 0.5) * (past - n - retrieved + r + 0.5) / ((retrieved - r + 0.5) * (n - r + 0.5)))


@dataclass(frozen=True)
class _OkapiTf:
    """Okapi's tf weighting. All the stories are past ones, so using their mean length reads no future."""

    k1: float
    b: float

    def __call__(self, past: Block) -> Floats:
        relative_length = np.repeat(past.lengths * len(past) / max(past.lengths.sum().item(), 1), np.diff(past.indptr))
        return (self.k1 + 1) * past.counts / (past.counts + self.k1 * (1 - self.b + self.b * relative_length))
