import math
from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from tdtlab.detectors import query_index
from tdtlab.plugins import calls
from tdtlab.registry import DETECTORS

import reference
from helpers import random_texts, read

LINKS = ["single-link", "average-link", "complete-link", "centroid"]


def detect(name, stream, cuts=(), **parameters):
    detector = DETECTORS[name](**parameters)
    detector.prepare(None)
    pieces = [calls.run_detector(detector, stream[start:end]) for start, end in pairwise([0, *cuts, len(stream)])]
    clusters, novelty, _ = calls.joined_detections(detector, pieces)
    return clusters.tolist(), novelty, detector


@pytest.mark.parametrize(
    ("link", "cluster", "novelty"),
    [("single-link", 0, -0.04), ("average-link", 1, 0.01), ("complete-link", 1, 0.06), ("centroid", 1, 0.01)],
)
def test_links_on_a_worked_example(link, cluster, novelty):
    """Thresholds are 0.06. "c d" has evidence 0 for the query "a b", and 0.1 for "b c"."""
    stream, _ = read(["a b", "b c", "c d"], ["p q"])
    clusters, found, _ = detect(link, stream, theta=0.3, idf=False)
    assert (clusters, found.tolist()) == ([0, 0, cluster], pytest.approx([1, -0.04, novelty]))


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(
    ("parameters", "clusters"),
    [
        ({}, [0, 1, 0]),
        ({"beta": 0.013}, [0, 1, 0]),
        ({"beta": 0.015}, [0, 1, 2]),
        ({"beta": 0.06, "clock": "stories"}, [0, 1, 0]),
        ({"window_days": 10}, [0, 1, 0]),
        ({"window_days": 9.5}, [0, 1, 2]),
        ({"window_stories": 2}, [0, 1, 0]),
        ({"window_stories": 1}, [0, 1, 2]),
        ({"min_length": 2}, [0, -1, 0]),
    ],
)
def test_time_windows_and_length(link, parameters, clusters):
    """The repeat comes ten days later, and beats its threshold by 0.14."""
    stream, _ = read(["a b", "x", "a b"], ["p q"], days=[0, 1, 10])
    assert detect(link, stream, theta=0.3, idf=False, **parameters)[0] == clusters


@pytest.mark.parametrize("link", LINKS)
def test_ties_go_to_the_oldest_cluster(link):
    stream, _ = read(["a b", "c d", "c a"], ["p q"])
    assert detect(link, stream, theta=0.3, idf=False)[0] == [0, 1, 0]


@pytest.mark.parametrize("link", LINKS)
@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    theta=st.sampled_from([0.1, 0.35, 0.6]),
    beta=st.sampled_from([0, 0.002]),
    size=st.sampled_from([4, 50]),
    window=st.sampled_from([{}, {"window_days": 3}, {"window_stories": 9}]),
    cuts=st.lists(st.integers(0, 45), max_size=12),
)
def test_matches_comparing_every_pair(link, seed, theta, beta, size, window, cuts):
    texts, days = random_texts(seed, 45), [math.floor(row**1.2 / 4) for row in range(45)]
    stream, _ = read(texts, days=days)
    clusters, novelty, _ = detect(link, stream, sorted(cuts), theta=theta, beta=beta, query_size=size, **window)
    expected = reference.cluster(reference.see(texts, incremental=True), days, link, theta, beta, size, **window)
    assert (clusters, novelty.tolist()) == (expected[0], pytest.approx(expected[1], abs=1e-8))


@pytest.mark.parametrize("link", LINKS)
def test_a_window_bounds_memory(link):
    def size(value):
        value = tuple(vars(value).values()) if isinstance(value, query_index.QueryIndex) else value
        return sum(map(size, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)

    stream, _ = read(random_texts(0, 200) * 30)
    early, late = (detect(link, stream[:end], range(50, end, 50), window_stories=40)[2] for end in (600, 6000))
    assert size(tuple(vars(late).values())) < 1.5 * size(tuple(vars(early).values()))


@pytest.mark.parametrize("link", LINKS[:3])
def test_a_grid_run_together_gives_each_detectors_own_answer(link, monkeypatch):
    monkeypatch.setattr(query_index, "_MATCHES_AT_ONCE", 50)
    stream, _ = read(random_texts(3, 80))
    grid = [
        {"theta": theta, "beta": beta, "min_length": 8, "window_days": 30}
        for theta in (0.1, 0.5)
        for beta in (0, 0.002)
    ]
    detectors = [DETECTORS[link](**point) for point in grid]
    for detector in detectors:
        detector.prepare(None)
    for point, (clusters, novelty, _) in zip(grid, calls.detect_together(detectors, stream), strict=True):
        alone = detect(link, stream, **point)
        assert (clusters.tolist(), novelty.tolist()) == (alone[0], alone[1].tolist())
