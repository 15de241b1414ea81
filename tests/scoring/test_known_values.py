"""Values on tdt2-counts on which two independent NumPy implementations agree."""

import numpy as np
import pytest

import tdtlab


def by_nt(results, system, measure):
    return [results.value(system, measure, nt=nt) for nt in (1, 2, 4)]


def track(split):
    systems = {"limsi": "limsi", "umass": "inquery-static"}
    return tdtlab.run(
        {
            "task": "tracking",
            "corpus": "tdt2-counts",
            "split": split,
            "conditions": {"nt": [1, 2, 4]},
            "systems": systems,
        }
    )


def test_tracking(real_data):
    everything, test = track("all"), track("test")
    trials = everything.entries[0].outcome
    assert (len(trials.topics), len(trials.scores), trials.targets.sum()) == (72, 455_836, 7_876)
    assert by_nt(everything, "limsi", "min-cost") == pytest.approx([0.2214, 0.1314, 0.1147], abs=5e-5)
    assert by_nt(everything, "umass", "min-cost") == pytest.approx([0.3198, 0.1717, 0.1023], abs=5e-5)
    assert by_nt(test, "limsi", "min-cost") == pytest.approx([0.2419, 0.1412, 0.1251], abs=5e-5)
    assert by_nt(test, "umass", "min-cost") == pytest.approx([0.3085, 0.1663, 0.1166], abs=5e-5)
    assert by_nt(everything, "umass", "story-tdt2-cost") == pytest.approx([0.01559, 0.01522, 0.01496], abs=5e-6)


@pytest.mark.parametrize(
    ("method", "theta", "clusters", "cost"),
    [("single-link", 0.3, 1_777, 0.3741), ("average-link", 0.1, 483, 0.2170), ("complete-link", 0.1, 1_307, 0.5066)],
)
def test_detection(real_data, method, theta, clusters, cost):
    systems = {"it": {"method": method, "theta": theta}}
    results = tdtlab.run({"task": "detection", "corpus": "tdt2-counts", "split": "all", "systems": systems})
    assert len(results.entries[0].outcome.topics) == 86
    assert (results.value("it", "clusters"), results.value("it", "cost")) == (clusters, pytest.approx(cost, abs=5e-5))


@pytest.mark.parametrize(
    ("static", "adaptive"), [("limsi", {"method": "limsi", "adaptation": True}), ("inquery-static", "inquery-adaptive")]
)
def test_default_adaptation_costs_at_most_a_tenth_more_on_dev(real_data, static, adaptive):
    experiment = {"task": "tracking", "corpus": ["current-events", "tdt2-counts", "epimine"], "split": "dev"}
    results = tdtlab.run(
        experiment | {"conditions": {"nt": [1, 2, 4]}, "systems": {"static": static, "adaptive": adaptive}}
    )
    costs = np.array([[results.measurement(entry, "min-cost").value for entry in group] for group in results.groups])
    assert (costs[:, 1] / costs[:, 0]).max() <= 1.1
