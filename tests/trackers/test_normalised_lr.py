import numpy as np
import pytest

from tdtlab.trackers.limsi.tracker import Limsi
from tdtlab.trackers.normalised_lr import NormalisedLikelihoodRatio

import reference
from helpers import random_texts, read, tracked


def test_follows_its_formula():
    texts = random_texts(5, 40)
    (stream, _), seen = read(texts), reference.see(texts, incremental=True)
    off_topic = [reference.limsi_score(seen[8].counts, story, 0.15) for story in seen[:8]]
    standardised = (tracked(Limsi(topic_weight=0.15), stream, [8], 9).scores - np.mean(off_topic)) / np.sqrt(
        (8 * np.var(off_topic) + 0.05) / 13
    )
    assert tracked(NormalisedLikelihoodRatio(), stream, [8], 9).scores == pytest.approx(standardised)
