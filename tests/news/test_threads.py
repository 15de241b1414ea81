"""Answers are the same bytes for any number of threads, and any size of block."""

import pytest

import tdtlab
from tdtlab import threads

from helpers import random_news

NEWS = random_news(3, 700)
SEEDS = {f"topic {row}": [NEWS[row]["id"]] for row in range(0, 400, 10)}


def with_threads(monkeypatch, count):
    monkeypatch.setattr(threads, "thread_count", lambda: count)
    monkeypatch.setattr("tdtlab.news.engine._BLOCK_STORIES", 4096 if count == 1 else 300)
    monkeypatch.setattr("tdtlab.detectors.storylines.detector._STEP", 4096 if count == 1 else 37)


@pytest.mark.parametrize("method", ["storylines", "nearest-event", "centroid", "average-link"])
def test_detection(monkeypatch, method):
    found = []
    for count in (1, 4):
        with_threads(monkeypatch, count)
        found += [
            list(tdtlab.detect(NEWS, method=method, set={"window_stories": 200}, state=state))
            for state in (None, f"s{count}")
        ]
    assert found[1:] == found[:1] * 3


@pytest.mark.parametrize("method", ["evidence", "contrast", "limsi", "inquery-adaptive", "rocchio"])
def test_tracking_with_enough_topics_to_be_stored_compressed(monkeypatch, method):
    found = []
    for count, state in ((1, None), (4, None), (4, "s"), (4, "s")):
        with_threads(monkeypatch, count)
        found.append(list(tdtlab.track(NEWS, SEEDS, keywords={"words": "t0w1"}, method=method, state=state, all=True)))
    assert found[1:] == found[:1] * 3


@pytest.mark.parametrize("method", ["evidence", "contrast"])
def test_a_tracking_experiment(monkeypatch, method):
    labelled = [record | {"topics": [f"t{k}" for k in range(5) if f"t{k}w" in record["text"]]} for record in NEWS]
    found = []
    for count in (1, 4):
        with_threads(monkeypatch, count)
        keys = {"task": "tracking", "corpus": labelled, "systems": {"A": method}}
        (entry,) = tdtlab.run(keys, cache=False, explain=True).entries
        found.append((entry.outcome.scores.tobytes(), entry.details))
    assert len(entry.outcome.topics) > 2
    assert found[0] == found[1]


def test_tuning(monkeypatch):
    grid = {"theta": {"tune": [0.05, 0.1, 0.2, 0.3]}}
    systems = {method: grid | {"method": method} for method in ("centroid", "storylines")}
    tried = []
    for count in (1, 4):
        with_threads(monkeypatch, count)
        results = tdtlab.run(
            {"task": "detection", "corpus": "demo", "splits": {"dev": {}}, "systems": systems}, cache=False
        )
        tried.append([entry.tuning.values for entry in results.entries])
    assert tried[0] == tried[1]
    assert all(len(set(values)) > 1 for values in tried[0])


@pytest.mark.parametrize("share", [threads.ahead, threads.side_by_side])
def test_an_error_in_a_thread_is_raised_in_its_turn(monkeypatch, share):
    with_threads(monkeypatch, 4)
    results = share(lambda number: 6 // number, [1, 2, 3, 0, 6])
    assert [next(results) for _ in range(3)] == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)
