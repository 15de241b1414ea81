import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from tdtlab.detectors.nearest_event.detector import NearestEvent
from tdtlab.plugins import calls

from salient import plain_vectors, stream_for, with_names


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([6, 1000]), st.sampled_from([0.15, 0.5]))
def test_nearest_event_follows_its_formula(seed, window, theta):
    texts = with_names(seed, 60)
    x, names, ordinary = plain_vectors(texts, 1.0)
    clusters, novelty = [], []
    for row, vector in enumerate(x):
        length, named = ((1 + np.count_nonzero(vector)) / 20) ** 0.2, vector**2 * names[row]
        best, best_score, nearest = None, -0.38 * named.sum() / length, 0
        for cluster in sorted(set(clusters[max(0, row - window) :])):
            members = [earlier for earlier in range(max(0, row - window), row) if clusters[earlier] == cluster]
            total = x[members].sum(axis=0)
            if total @ vector > 0:
                cosine = (total @ vector - 0.8 * len(members) * ordinary[row]) / np.linalg.norm(total)
                score = cosine * (1 + 1.4 / (1 + (row - members[-1]) / 5))
                score += 0.032 * np.log(len(members)) * np.clip(cosine / 0.1, 0, 1)
                score, nearest = score - 0.38 * named[total == 0].sum() / length, max(nearest, cosine)
                best, best_score = (cluster, score) if score > best_score else (best, best_score)
        clusters.append(best if best_score > theta * length else max(clusters, default=-1) + 1)
        novelty.append(theta * length - best_score - 2 * nearest)
    detector = NearestEvent(window_stories=window, theta=theta)
    stream = stream_for(detector, texts)
    detector.prepare(None)
    pieces = [calls.run_detector(detector, stream[at : at + 7]) for at in range(0, 60, 7)]
    found = calls.joined_detections(detector, pieces)
    assert (found[0].tolist(), found[1]) == (clusters, pytest.approx(novelty, abs=1e-4))
