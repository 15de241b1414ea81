import numpy as np
import pytest

from tdtlab.detectors.nearest_neighbour import NearestNeighbour

import reference
from helpers import random_texts, read


def test_follows_its_formula():
    texts = random_texts(5, 40)
    (stream, _), seen = read(texts), reference.see(texts, incremental=True)
    vectors = [story.vector() for story in seen]
    detector = NearestNeighbour()
    detector.prepare(None)
    nearest = [
        max((reference.dot(vector, each) for each in vectors[:row]), default=0) for row, vector in enumerate(vectors)
    ]
    assert detector.detect(stream).novelty == pytest.approx(1 - np.array(nearest))
