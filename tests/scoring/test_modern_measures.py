"""The measures of recent papers, against scikit-learn, plain references and worked examples."""

from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn import metrics

import tdtlab
from tdtlab.registry import MEASURES
from tdtlab.scoring.cost import TDT3
from tdtlab.scoring.partitions import ceaf_e, muc

from helpers import files_in

DEMO = {"task": "detection", "corpus": "demo", "systems": {"A": "single-link"}}


@pytest.mark.parametrize("splits", [{}, {"test": {"topics": ["measles", "varn-flood", "bank-hack"]}}])
def test_against_scikit_learn(splits):
    results = tdtlab.run(DEMO | {"splits": splits})
    rows = results.to_frame("scores").dropna(subset="topic")
    rows = rows[rows.topic.isin(splits["test"]["topics"])] if splits else rows
    theirs = metrics.adjusted_rand_score, metrics.adjusted_mutual_info_score, metrics.v_measure_score
    for name, measure in zip(("ari", "ami", "v-measure"), theirs, strict=True):
        assert results.value("A", name) == pytest.approx(measure(rows.topic, rows.cluster))
        assert 0 < results.value("A", name) < 1


def test_muc_and_ceaf_on_a_worked_example():
    labels, clusters = np.array([0, 0, 0, 1, 1, 1, 1]), np.array([0, 0, 1, 1, 2, 2, 2])
    assert muc(labels, clusters) == pytest.approx(2 / 3)  # 3 links are right, of 5 needed and 4 made
    assert ceaf_e(labels, clusters) == pytest.approx(2 * (4 / 5 + 6 / 7) / (2 + 3))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=14))
def test_ceaf_finds_the_best_pairing(pairs):
    labels, clusters = np.array(pairs).T
    few, many = sorted(
        ([set(np.flatnonzero(each == name)) for name in set(each)] for each in (labels, clusters)), key=len
    )
    best = max(
        sum(2 * len(one & other) / (len(one) + len(other)) for one, other in zip(few, chosen, strict=True))
        for chosen in permutations(many, len(few))
    )
    assert ceaf_e(labels, clusters) == pytest.approx(2 * best / (len(few) + len(many)))


def test_windows_move_by_a_day_and_skip_the_first_week():
    days, labels = np.array([0, 1.5, 2, 7, 7.2, 8.9, 30]), np.array([0, 0, 1, 1, 0, 0, 1])
    clusters = np.array([0, 0, 0, -1, -1, 1, 2])
    found = tdtlab.Clustering(["a", "b"], np.ones(2, bool), labels, clusters, np.zeros(7))
    windows = [rows for last in range(7, 31) if (rows := (days >= last - 6) & (days < last + 1)).any()]
    expected = np.mean([metrics.adjusted_rand_score(labels[rows], clusters[rows]) for rows in windows])
    assert MEASURES["window-ari"].of(found, TDT3, SimpleNamespace(days=days)).value == pytest.approx(expected)
    assert MEASURES["window-ami"].of(found, TDT3, SimpleNamespace(days=None)).value is None
    two_days = SimpleNamespace(days=np.array([0, 0, 0, 7, 7, 7, 7]))  # one window: labels 1 0 0 1 in clusters x x 1 2
    assert MEASURES["window-bcubed-f1"].of(found, TDT3, two_days).value == pytest.approx(2 * 0.75 * 0.5 / 1.25)


@pytest.mark.parametrize(("hits", "false_alarms", "scaled"), [(0, 0, 1 / 3), (2, 0, 1), (1, 4, 0.8 / 1.5), (0, 11, 0)])
def test_scaled_utility(hits, false_alarms, scaled):
    accepted = [row < hits for row in range(2)] + [row < false_alarms for row in range(20)]
    topics = ["a"] * 22 + ["no targets"]
    trials = tdtlab.Trials.from_columns(topics, range(23), [1, 1] + [0] * 21, [0] * 23, [*accepted, True])
    assert MEASURES["utility"].of(trials, TDT3).value == pytest.approx(scaled)


def test_seconds_are_shown_but_kept_out_of_the_files_that_repeat():
    runs = [tdtlab.run(DEMO | {"measures": ["ari", "seconds"]}, out=name, cache=False) for name in "ab"]
    assert "seconds" in str(runs[0])
    assert 0 < runs[0].value("A", "seconds") == tdtlab.load_run("a").value("A", "seconds")
    one, other = files_in("a"), files_in("b")
    assert {name for name in one if one[name] != other[name]} == {"timing.csv", ".tdtlab-files.json"}
    assert tdtlab.run(DEMO).value("A", "seconds") == runs[1].value("A", "seconds")  # from the cache


def test_every_clustering_measure_counts_only_the_chosen_stories():
    labels, clusters = np.array([0, 0, 0, 1, 1, 1, 2, 2]), np.array([0, 0, 1, 1, 2, 2, 2, -1])
    chosen, topics = np.array([1, 0, 1, 1, 1, 0, 0, 1], bool), (["a", "b", "c"], np.ones(3, bool))
    among = tdtlab.Clustering(*topics, labels, clusters, np.zeros(8)).among(chosen)
    alone = tdtlab.Clustering(*topics, labels[chosen], clusters[chosen], np.zeros(5))
    assert among.bcubed_sums() == pytest.approx(alone.bcubed_sums())
    assert among.pair_counts() == pytest.approx(alone.pair_counts())
    assert among.nmi() == pytest.approx(alone.nmi())
