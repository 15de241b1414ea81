"""Terms for people to read: the key terms of some stories, spelled as the stories spell them."""

import functools
from collections import Counter
from collections.abc import Iterable

import numpy as np

from tdtlab.arrays import Floats, Ints
from tdtlab.text.block import Block
from tdtlab.text.weighting import sum_by_term, unit_tfidf
from tdtlab.text.words import stems_of, stop_words, words_and_breaks

_STORIES_READ = 5


def heaviest(stories: Block, terms: Ints, weights: Floats, count: int) -> list[tuple[str, float]]:
    """The terms of largest positive weight, as words of the stories. A term may be listed more than once."""
    distinct, which = np.unique(terms, return_inverse=True)
    totals = np.bincount(which, weights, len(distinct))
    best = np.argsort(-totals, kind="stable")[: min(count, np.count_nonzero(totals > 0))]
    spelling = _spellings(stories[:_STORIES_READ].texts, stories.stemmer)
    return [
        (spelling.get(stem, stem), float(total))
        for stem, total in zip(stories.words(distinct[best]), totals[best], strict=True)
    ]


def key_terms(stories: Block, count: int = 6) -> list[str]:
    """The heaviest terms of the stories' centroid."""
    terms, weights = sum_by_term(stories, stories.weights(unit_tfidf))
    sample = stories[np.sort(np.argsort(-typicality(stories), kind="stable")[:_STORIES_READ])]
    words = [word for word, _ in heaviest(sample, terms, weights, 3 * count)]
    return sorted(words, key=lambda word: len(word) < 2 or word.isdigit())[:count]  # "7" tells a reader little


def typicality(stories: Block) -> Floats:
    """Each story's dot product with the sum of all of them."""
    weights = stories.weights(unit_tfidf)
    _, which = np.unique(stories.terms, return_inverse=True)
    rows = np.repeat(np.arange(len(stories)), np.diff(stories.indptr))
    return np.bincount(rows, weights * np.bincount(which, weights)[which], len(stories)).astype(float)


def _spellings(texts: Iterable[str], stemmer: str | None) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for text in texts if stemmer else ():
        spellings = _commonest_words(text, stemmer) | spellings
    return spellings


@functools.lru_cache(maxsize=4096)
def _commonest_words(text: str, stemmer: str) -> dict[str, str]:
    words = [word for word, _ in Counter(words_and_breaks(text)).most_common() if word not in stop_words()][::-1]
    return dict(zip(stems_of(words, stemmer), words, strict=True))


def excerpt(text: str, limit: int) -> str:
    start = " ".join(text[: 4 * limit].split())
    return start if len(start) <= limit else start[:limit].rsplit(" ", 1)[0] + " …"


def shared_terms(story: Block, others: Block) -> tuple[Ints, Floats]:
    """A story's terms, weighted by tf-idf if the other stories have them too."""
    return story.terms, story.weights(unit_tfidf) * np.isin(story.terms, others.terms)
