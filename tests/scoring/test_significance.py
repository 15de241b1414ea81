import numpy as np
import pytest
from scipy.stats import permutation_test

from tdtlab.registry import MEASURES
from tdtlab.scoring import significance
from tdtlab.scoring.cost import TDT3
from tdtlab.scoring.measures import Measurement
from tdtlab.scoring.trials import Trials


def mean_of(values):
    parts = np.stack([values, np.ones(len(values))], axis=-1)
    return Measurement([str(topic) for topic in range(len(values))], parts, lambda sums: sums[..., 0] / sums[..., 1])


def compare(system, baseline):
    return significance.compare(system, baseline, [significance.resampled(each) for each in (system, baseline)], True)


@pytest.mark.parametrize("topics", [3, 40])
def test_identical_systems_give_p_of_one(topics):
    figure = mean_of(np.random.default_rng(0).random(topics))
    assert compare(figure, figure)[:6] == (0, (0, 0), 1, 0, topics, 0)


def test_exact_test_on_a_worked_example():
    """Of 16 ways to swap four topics, only swapping none or all gives so large a difference."""
    test = compare(mean_of(np.array([1.0, 2, 3, 4])), mean_of(np.array([2.0, 4, 6, 8])))
    assert (test.difference, test.p_value, test.wins, test.losses) == (-2.5, 2 / 16, 4, 0)


@pytest.mark.parametrize(("topics", "tolerance"), [(10, 1e-12), (17, 0.01)])
def test_agrees_with_scipy(topics, tolerance):
    one, other = np.random.default_rng(1).normal([[0], [0.5]], 1, (2, topics))
    theirs = permutation_test((one - other,), np.mean, permutation_type="samples", n_resamples=np.inf, vectorized=True)
    assert compare(mean_of(one), mean_of(other)).p_value == pytest.approx(theirs.pvalue, abs=tolerance)


def test_holm():
    assert significance.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_interval_has_the_width_that_theory_gives():
    values = np.random.default_rng(2).normal(size=400)
    low, high = significance.interval(significance.resampled(mean_of(values)))
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.08)


def test_minimum_cost_keeps_one_threshold_in_each_sample():
    """Each topic alone is separable, but no threshold separates both."""
    targets = np.array([True, False, True, False])
    trials = Trials(["a", "b"], np.array([0, 2, 4]), np.arange(4), targets, np.array([2.0, 1, 4, 3]), targets)
    figure = MEASURES["min-cost"].of(trials, TDT3)
    assert figure.by_topic == {"a": 1, "b": 0}
    assert set(significance.resampled(figure)) == {0, 0.5}
