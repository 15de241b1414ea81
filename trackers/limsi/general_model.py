"""The general model P(w) of section 3, from the corpus statistics."""

import numpy as np

from tdtlab.interfaces import Block, Floats


def inverse_probability(stories: Block) -> Floats:
    """1 / P(w) in the general model. P(w) = (count + 0.5) / (total + 0.5 (V + 1)) leaves room for unseen terms."""
    _, total, distinct = stories.totals.T
    inverse = np.repeat(total + 0.5 * (distinct + 1), np.diff(stories.indptr))
    inverse /= stories.cf + 0.5
    return inverse
