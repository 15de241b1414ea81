"""Recognising a corpus by a few of its stories, whatever their ids, their order or the file that they came in."""

from __future__ import annotations

import hashlib
import heapq
import re
import unicodedata
from collections.abc import Iterator, Mapping, Set
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from tdtlab.corpus.model import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SAMPLE = 48
_TELLING_LENGTH = 12
"""A story of so many words is not written twice by chance."""
_WORD = re.compile(r"\w+")


def sample_fingerprints(corpus: Corpus) -> list[str]:
    """The lowest fingerprints of the corpus's stories: an even sample, so a part of the corpus has its share."""
    return heapq.nsmallest(_SAMPLE, story_lengths(corpus))


def story_lengths(corpus: Corpus) -> dict[str, int]:
    """The number of words of each story that has any, by its fingerprint."""
    contents = _words(corpus) if corpus.counts is None else _count_rows(corpus.counts)
    return {hashlib.blake2b(content, digest_size=8).hexdigest(): length for content, length in contents if length}


def holds_sample(lengths: Mapping[str, int], sample: Set[str]) -> bool:
    """Whether a corpus with these `story_lengths` has two stories of a sample, or one that is not very short."""
    matches = [lengths[fingerprint] for fingerprint in sample if fingerprint in lengths]
    return len(matches) > 1 or any(length >= _TELLING_LENGTH for length in matches)


def _words(corpus: Corpus) -> Iterator[tuple[bytes, int]]:
    # Not the analyser's words: methods ship their fingerprints, which must outlast changes to it.
    for story in corpus.stories:
        words = _WORD.findall(unicodedata.normalize("NFKC", story.full_text).casefold())
        yield " ".join(words).encode(), len(words)


def _count_rows(counts: csr_array) -> Iterator[tuple[bytes, int]]:
    counts = counts.sorted_indices()
    for start, end in pairwise(counts.indptr.tolist()):
        row = np.array([counts.indices[start:end], counts.data[start:end]], "<i8")
        yield row.tobytes(), int(row[1].sum())
