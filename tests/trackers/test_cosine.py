import pytest
from hypothesis import given, strategies as st

from tdtlab.trackers.cosine import Cosine

import reference
from helpers import random_texts, read, tracked


@given(st.integers(0, 999), st.booleans(), st.sampled_from([0, 2, 6]))
def test_matches_the_reference(seed, incremental, off_topic):
    texts, past = random_texts(seed, 40), random_texts(seed + 1, 20)
    stream, _ = read(texts, past, "incremental" if incremental else "fixed")
    seen, start = reference.see(texts, past, incremental), off_topic + 2
    scores, _ = tracked(Cosine(), stream, [off_topic, off_topic + 1], start)
    assert scores == pytest.approx(reference.cosine(seen[off_topic:start], seen[start:]))
