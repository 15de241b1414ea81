import numpy as np
import pytest

import tdtlab
from tdtlab.runner.executing.tuning import choose
from tdtlab.runner.planning.grid import Grid
from tdtlab.text.analyser import Analyser
from tdtlab.trackers.inquery.static import InqueryStatic

from helpers import DEMO_NEWS, demo_records, write_jsonl

DEV = ["ferry-grounding", "varn-flood", "bank-hack", "measles"]
TEST = ["ferry-strike", "halvick-recount", "aldmoor-fire"]
BASE = {"task": "tracking", "corpus": DEMO_NEWS, "splits": {"dev": {"topics": DEV}, "test": {"topics": TEST}}}


def run(system, **more):
    return tdtlab.run(BASE | {"systems": {"A": system}} | more, cache=False)


def test_the_best_on_dev_is_frozen_and_applied_to_test():
    thetas = [0.9, 0.2, 0.5]
    on_dev = [run({"method": "inquery-static", "theta": theta}, split="dev").value("A", "min-cost") for theta in thetas]
    tuned = run({"method": "inquery-static", "theta": {"tune": thetas}})
    entry, best = tuned.entry("A"), thetas[np.argmin(on_dev)]
    assert len(set(on_dev)) > 1
    assert (entry.parameters["theta"], entry.tuning.values, entry.marks) == (best, on_dev, [])
    assert tuned.value("A", "cost") == run({"method": "inquery-static", "theta": best}).value("A", "cost")
    assert tuned.to_frame("tuning")["chosen"].tolist() == [theta == best for theta in thetas]


def test_test_labels_do_not_reach_the_choice():
    records = demo_records()
    for record in records[40:]:
        record["topics"] = record["topics"] if set(record["topics"]) & set(DEV) else TEST
    system = {"method": "limsi", "threshold": "tune", "topic_weight": "tune"}
    assert (
        run(system).entry("A").parameters == run(system, corpus=write_jsonl("c.jsonl", records)).entry("A").parameters
    )


def test_a_swept_threshold_reaches_the_minimum_on_dev_and_is_marked_everywhere():
    results = run({"method": "cosine", "threshold": "tune"}, split="dev")
    assert results.value("A", "cost") == pytest.approx(results.value("A", "min-cost"))
    assert all("‡" in text for text in (str(results), results.to_markdown(), results._repr_html_(), results.to_html()))
    assert r"\ddag" in results.to_latex()
    assert "tuned-on-scored-split" in results.to_csv()
    assert "A‡" in [text.get_text() for text in results.plot().legends[0].get_texts()]


def test_a_grid_shares_analysis_and_runs(monkeypatch):
    calls = []
    for owner, name in ((InqueryStatic, "train"), (Analyser, "analyse")):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, name=name, call=original: calls.append(name) or call(*given))
    grid = {"theta": {"tune": {"from": 0.1, "to": 1, "step": 0.1}}, "beta": {"tune": [0, 0.001]}, "threshold": "tune"}
    results = run({"method": "inquery-static", "statistics": "incremental", "query_size": {"tune": [5, 50]}, **grid})
    assert len(results.entry("A").tuning.values) == 40
    assert (calls.count("analyse"), calls.count("train")) == (1, 2 * len(DEV) + len(TEST))


def test_nested_parameters_and_the_confidence_map_are_learned_on_dev():
    adaptation = {"weight": "confidence", "threshold": {"tune": [0.1, 0.3, 0.6]}}
    entry = run({"method": "limsi", "adaptation": adaptation}).entry("A")
    assert [setting["adaptation.threshold"] for setting in entry.tuning.settings] == [0.3, 0.6]  # 0.1 is under 0.2
    confidences = [confidence for _, confidence in entry.parameters["adaptation"]["confidence"]]
    assert confidences == sorted(confidences)
    assert confidences[0] < 0.5 < confidences[-1]


def test_a_swept_threshold_stays_under_the_adaptation_threshold():
    entry = run({"method": "limsi", "threshold": "tune", "adaptation": {"threshold": -0.2}}).entry("A")
    assert entry.parameters["threshold"] <= -0.2


def test_histogram_method_on_a_worked_example():
    """The topics vote 0.1, 0.1, 0.2 (the middle of a tie) and 0.4. Their mean is 0.2, though 0.4 is best overall."""
    costs = {0.1: [1, 1, 1, 9], 0.2: [2, 2, 1, 9], 0.3: [2, 2, 1, 9], 0.4: [2, 2, 2, 0]}
    tried = [{"changes": {}, "value": np.mean(row), "actual": 0, "by_topic": row} for row in costs.values()]
    points = [tdtlab.detectors.SingleLink(theta=theta) for theta in costs]
    method, tuning = choose(Grid(points, [("theta",)], histogram=("theta",)), tried, "cost")
    assert (method.theta, tuning.topic_votes) == (0.2, [2, 1, 0, 1])


def test_the_histogram_method_is_refused_if_no_topic_can_vote():
    """The second threshold accepts nothing, so no topic has a precision there."""
    with pytest.raises(tdtlab.InputError, match="a value for each topic, at every setting"):
        run({"method": "cosine", "threshold": {"tune": [0.1, 5], "by": "histogram"}}, objective="precision")


def test_separation_bias_and_a_tuned_value_are_measures():
    system = {"method": "inquery-static", "theta": {"tune": None, "by": "histogram"}}
    results = run(system, conditions={"nt": 1}, measures=["theta", "separated", "threshold-bias"])
    assert results.value("A", "theta") == results.entry("A").parameters["theta"] < 0.5
    assert results.value("A", "separated") == 1
    assert results.value("A", "threshold-bias") > 0
    assert run("cosine").value("A", "separated") is None


def test_a_condition_that_is_tuned_is_not_named_after_the_first_value_tried():
    results = run("cosine", conditions={"stemming": ["tune", True], "threshold": "tune"})
    shown = [(entry.condition["stemming"], entry.condition["threshold"]) for entry in results.entries]
    assert shown == [("tune", "tune"), (True, "tune")]
    assert len(results.groups) == 2


def test_detectors_are_tuned_on_the_objective():
    entry = run({"method": "average-link", "theta": "tune"}, task="detection", objective="bcubed-f1").entry("A")
    assert entry.tuning.values[entry.tuning.chosen] == max(entry.tuning.values) > min(entry.tuning.values)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topic_weight": {"tune": [0.5, 7]}}, "less than 1"),
        ({"topic_weight": {"tune": []}}, "give the values to try"),
        ({"threshold": {"tune": {"from": 0, "to": 1, "step": 1e-9}}}, "over the limit"),
        ({"adaptation": {"threshold": {"tune": [0.1]}}}, "cannot be under the decision threshold"),
    ],
)
def test_bad_grids_are_refused(settings, message):
    with pytest.raises(tdtlab.InputError, match=message):
        run({"method": "limsi", **settings})


def test_best_of_is_the_system_that_won_on_dev():
    systems = {
        "Best": {"best_of": ["Clock", "Cosine"]},
        "Clock": "clock",
        "Cosine": {"method": "cosine", "threshold": "tune"},
    }
    results = tdtlab.run(BASE | {"systems": systems})
    assert (results.entry("Best").method, results.value("Best", "cost")) == ("cosine", results.value("Cosine", "cost"))
