import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from tdtlab.trackers.contrast import Contrast

from helpers import tracked
from salient import plain_vectors, stream_for, with_names


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_contrast_follows_its_formula(seed):
    texts, seeds, start = with_names(seed, 50), [4, 8], 9
    x, _, ordinary = plain_vectors(texts, 0.5)
    labels = np.isin(np.arange(start), seeds) * 1.0
    profile = x[:start].T @ np.linalg.solve(x[:start] @ x[:start].T + np.eye(start), labels)
    profile /= np.linalg.norm(profile)
    centroid, mass, evidence, expected = np.zeros(x.shape[1]), 0, np.zeros(len(x)), []
    for row in range(start, len(x)):
        cosines = x[:row] @ x[row]
        nearest = np.lexsort((-np.arange(row), -cosines))[:6]
        vouched = cosines[nearest] @ evidence[nearest] / (cosines[nearest].sum() + 0.15)
        base = profile @ x[row] - 2.5 * ordinary[row]
        total = base + 1.5 * (centroid @ x[row] - 2 * mass * ordinary[row]) / (mass + 2) + vouched
        expected.append(total + 2.5 * np.clip(total, 0, 0.1) / (1 + (row - seeds[-1]) / 5))
        evidence[row], weight = min(0.4, (profile @ x[row] + vouched) / 2), np.clip((base - 0.05) / 0.2, 0, 1)
        centroid, mass = centroid + weight * x[row], mass + weight
    tracker = Contrast()
    assert tracked(tracker, stream_for(tracker, texts), seeds, start).scores == pytest.approx(expected, abs=2e-4)
