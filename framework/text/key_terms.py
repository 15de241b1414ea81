"""Terms for people to read: the key terms of some stories, spelled as the stories spell them."""

import functools
import re
from collections import Counter
from itertools import islice

import numpy as np

from tdtlab.arrays import Floats, Ints, rows_of
from tdtlab.text.block import Block
from tdtlab.text.names import SOUND_MARK
from tdtlab.text.weighting import sum_by_term, sum_entries, unit_tfidf
from tdtlab.text.words import stemmer_name, stems_of, stop_words, words_and_breaks

_STORIES_READ = 40
_LONGEST_WORD = 80
_PASSAGE = re.compile(r".{1,1000}\S*", re.DOTALL)


def heaviest(stories: Block, terms: Ints, weights: Floats, count: int) -> list[tuple[str, float]]:
    """The terms of largest positive weight, as words of the stories. A term may be listed more than once."""
    distinct, totals = sum_entries(terms, weights, terms)
    heavy = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals > 0)]
    best = list(islice((each for each in heavy if stories.words([distinct[each]])[0][0] != SOUND_MARK), count))
    words = _surface_forms(stories.words(distinct[best]), stories[:_STORIES_READ])
    return list(zip(words, totals[best].tolist(), strict=True))


def key_terms(stories: Block, count: int = 6) -> list[str]:
    """The heaviest terms of the stories' centroid."""
    terms, weights = sum_by_term(stories, stories.weights(unit_tfidf))
    sample = stories[np.sort(np.argsort(-typicality(stories), kind="stable")[:_STORIES_READ])]
    words = [word for word, _ in heaviest(sample, terms, weights, 3 * count)]
    return sorted(words, key=lambda word: len(word) < 2 or word.isdigit())[:count]  # "7" tells a reader little


def typicality(stories: Block) -> Floats:
    """Each story's dot product with the sum of all of them."""
    weights = stories.weights(unit_tfidf)
    _, inverse = np.unique(stories.terms, return_inverse=True)
    rows = rows_of(stories.indptr)
    return np.bincount(rows, weights * np.bincount(inverse, weights)[inverse], len(stories)).astype(float)


def _surface_forms(stems: list[str], stories: Block) -> list[str]:
    """Each stem as the commonest word for it in the first passage that has one."""
    spellings: dict[str, str] = {}
    for text, language in zip(stories.texts, stories.languages, strict=True):
        stemmer = stemmer_name(language) if language else stories.stemmer
        for passage in _PASSAGE.finditer(text) if stemmer else ():
            if all(stem in spellings for stem in stems):
                break
            spellings = _commonest_words(passage[0], stemmer) | spellings
    return [excerpt(spellings.get(stem, stem), _LONGEST_WORD) for stem in stems]


@functools.lru_cache(maxsize=16_384)
def _commonest_words(text: str, stemmer: str) -> dict[str, str]:
    stopped = stop_words()
    words = [word for word, _ in Counter(words_and_breaks(text)).most_common() if word not in stopped][::-1]
    return dict(zip(stems_of(words, stemmer), words, strict=True))


def excerpt(text: str, limit: int) -> str:
    """The start of a text on one line, cut between words."""
    start = " ".join(text[: 4 * limit].split())
    return start if len(start) <= limit else start[:limit].rsplit(" ", 1)[0] + " …"


def shared_terms(story: Block, others: Block) -> tuple[Ints, Floats]:
    """A story's terms, weighted by tf-idf if the other stories have them too."""
    return story.terms, story.weights(unit_tfidf) * np.isin(story.terms, others.terms, kind="table")
