import pytest

from tdtlab.trackers.rocchio import Rocchio

import reference
from helpers import random_texts, read, tracked


def test_follows_its_formula():
    texts = random_texts(5, 40)
    (stream, _), seen = read(texts), reference.see(texts, incremental=True)
    vectors = [story.vector() for story in seen]
    negatives = sorted(vectors[:8], key=lambda vector: -reference.dot(vector, vectors[8]))[:2]
    words = {*vectors[8], *negatives[0], *negatives[1]}
    profile = reference.unit(
        {word: vectors[8].get(word, 0) - sum(each.get(word, 0) for each in negatives) / 4 for word in words}
    )
    assert tracked(Rocchio(negatives=2), stream, [8], 9).scores == pytest.approx(
        [reference.dot(profile, each) for each in vectors[9:]]
    )
