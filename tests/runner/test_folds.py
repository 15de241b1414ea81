"""Cross-validation and repeats, against the same experiments made by hand."""

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.model import sha256
from tdtlab.results.entries import LOOKS_AHEAD

from helpers import files_in

TRACKING = {"task": "tracking", "corpus": "demo", "conditions": {"nt": 1}, "measures": ["cost", "map"]}
TUNED = {"A": {"method": "limsi", "threshold": "tune", "topic_weight": "tune"}, "B": "cosine"}
DETECTION = {"task": "detection", "corpus": "demo", "measures": ["cost", "bcubed-f1", "ari"]}
DETECTION["systems"] = {"A": {"method": "single-link", "theta": {"tune": [0.05, 0.1, 0.15, 0.2]}}, "B": "periods"}


@pytest.mark.parametrize("experiment", [TRACKING | {"systems": TUNED}, DETECTION], ids=["tracking", "detection"])
def test_each_topic_is_scored_with_what_the_other_folds_chose(experiment, open_page):
    results = tdtlab.run(experiment | {"splits": {"folds": 3}, "baseline": "B"}, out="out")
    entry, by_hand = results.entry("A"), {}
    topics = sorted(entry.outcome.topics, key=sha256)
    for fold in range(3):
        splits = {"test": {"topics": topics[fold::3]}, "dev": {"topics": sorted(set(topics) - set(topics[fold::3]))}}
        alone = tdtlab.run(experiment | {"splits": splits})
        by_hand |= alone.measurement(alone.entry("A"), "cost").by_topic
        assert entry.fold_tunings[fold] == alone.entry("A").tuning
    assert results.measurement(entry, "cost").by_topic == pytest.approx(by_hand)
    assert results.value("A", "cost") == pytest.approx(np.mean(list(by_hand.values())))
    assert (entry.marks, len(results.comparisons("cost"))) == ([], 1)
    assert set(results.to_frame("tuning").fold) == {1, 2, 3}
    assert tdtlab.load_run("out").to_csv() == tdtlab.run("out/experiment.yaml").to_csv() == results.to_csv()
    assert "in 3 folds" in open_page("out/report.html").inner_text("body")


def test_folds_change_nothing_for_a_system_that_is_not_tuned():
    plain, folded = (tdtlab.run(TRACKING | {"systems": {"B": "cosine"}, "splits": each}) for each in ({}, {"folds": 2}))
    assert plain.to_frame("scores").equals(folded.to_frame("scores"))


def test_folds_that_chose_different_languages_get_their_page():
    system = {"method": "cosine", "language": {"tune": ["french", "german"]}}
    results = tdtlab.run(TRACKING | {"systems": {"A": system}, "splits": {"folds": 3}})
    assert set(results.entry("A").parameters["language"]) == {"french", "german"}
    assert "Kittiwake" in results.to_html()


def test_a_row_is_marked_if_any_fold_chose_to_read_the_future():
    system = {"method": "cosine", "threshold": "tune", "statistics": {"tune": ["incremental", "whole-file"]}}
    entry = tdtlab.run(TRACKING | {"systems": {"A": system}, "splits": {"folds": 3}}).entry("A")
    assert set(entry.parameters["statistics"]) == {"incremental", "whole-file"}
    assert entry.marks == [LOOKS_AHEAD]


def test_repeats_can_start_from_a_draw_that_is_a_condition():
    experiment = TRACKING | {"systems": {"B": "cosine"}}
    results = tdtlab.run(experiment | {"repeats": 2, "conditions": {"nt": 1, "draw": 5}})
    draws = tdtlab.run(experiment | {"conditions": {"nt": 1, "draw": [5, 6]}})
    assert results.value("B", "cost") == pytest.approx(np.mean([draws.value("B", "cost", draw=n) for n in (5, 6)]))


def test_repeats_give_the_mean_and_spread_of_the_draws():
    experiment = TRACKING | {"systems": {"B": "cosine"}}
    results = tdtlab.run(experiment | {"repeats": 3}, out="out")
    draws = tdtlab.run(experiment | {"conditions": {"nt": 1, "draw": [0, 1, 2]}})
    costs = [draws.value("B", "cost", draw=draw) for draw in range(3)]
    assert len(set(costs)) > 1
    assert results.value("B", "cost") == pytest.approx(np.mean(costs))
    assert results.to_frame().sd[0] == pytest.approx(np.std(costs, ddof=1))
    assert f"± {np.std(costs, ddof=1):.4f}" in str(tdtlab.load_run("out"))


def test_repeats_start_from_the_first_draw_if_the_task_says_none():
    experiment = TRACKING | {"systems": {"B": "cosine"}, "repeats": 2}
    written_out = experiment | {"task": {"name": "tracking", "draw": "none"}}
    assert tdtlab.run(written_out).to_csv() == tdtlab.run(experiment).to_csv()


def test_folds_and_repeats_are_the_same_bytes_for_any_number_of_workers():
    experiment = TRACKING | {"systems": TUNED | {"Best": {"best_of": ["A", "B"]}}, "splits": {"folds": 2}, "repeats": 2}
    for jobs in (1, 2):
        tdtlab.run(experiment, out=f"out{jobs}", jobs=jobs, cache=False)
    assert files_in("out1") == files_in("out2")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"splits": {"folds": 50}}, "50 folds need as many topics"),
        ({"splits": {"folds": 2, "dev": {"topics": "measles"}}}, "either `folds`, or `dev`"),
        ({"repeats": 2, "conditions": {"nt": 4, "candidates": 4}}, "no choice among 4 candidates"),
        ({"repeats": 2, "task": "link", "conditions": {}}, "the task link has none"),
    ],
)
def test_what_cannot_be_resampled_is_refused(change, message):
    with pytest.raises(tdtlab.InputError, match=message):
        tdtlab.run(TRACKING | {"systems": {"B": "cosine"}} | change)
