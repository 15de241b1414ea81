from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tdtlab.models.inquery import inquery_tf
from tdtlab.text.weighting import term_counts

import reference
from helpers import random_texts, read


@given(st.integers(0, 99), st.sets(st.integers(0, 29)))
def test_blocks_agree_with_their_stories(seed, rows):
    texts, rows = random_texts(seed, 30), np.array(sorted(rows), int)
    stream, _ = read(texts)
    for block in (stream[rows], stream[rows].copy()):
        assert [dict(story.counts) for story in block] == [Counter(texts[row].split()) for row in rows]
        assert block.lengths.tolist() == [len(texts[row].split()) for row in rows]
        weights = np.arange(5.0)
        assert block.dot(np.arange(5), weights, term_counts) == pytest.approx(block.matrix(columns=5) @ weights)
        pairs = np.array([[0, 1, 2], [0, 2, 5], [3, 1, 20]])
        assert block.count_pairs(pairs).tolist() == [
            [reference.unordered_window(texts[row].split(), *stream.words(pair[:2]), pair[2]) for row in rows]
            for pair in pairs
        ]


def test_shared_arrays_cannot_be_changed():
    stream, _ = read(["a b"])
    for array in (stream.counts, stream.terms, stream.df, stream.weights(inquery_tf), stream.days):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9
