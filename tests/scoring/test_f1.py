"""`f1` and `best-f1`, against a worked example and scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from tdtlab.scoring.cost import TDT3
from tdtlab.scoring.significance import resampled
from tdtlab.scoring.standard_measures import BEST_F1, F1
from tdtlab.scoring.trials import Trials


def test_a_worked_example():
    scores = np.array([0.9, 0.6, 0.3, 0.4, 0.1, 0.8])
    trials = Trials.from_columns(list("aaabbc"), range(6), [1, 0, 1, 1, 0, 0], scores, scores > 0.5)
    assert F1.of(trials, TDT3).by_topic == {"a": 0.5, "b": 0, "c": None}  # c has no target
    assert F1.of(trials, TDT3).value == 0.25
    assert BEST_F1.of(trials, TDT3).value == pytest.approx((0.8 + 1) / 2)  # from 0.3 up


@pytest.mark.parametrize("seed", range(3))
def test_against_scikit_learn(seed):
    random = np.random.default_rng(seed)
    topics, targets = random.choice(list("abcd"), 200), random.random(200) < 0.3
    scores = (random.random(200) + 0.4 * targets).round(1)
    trials = Trials.from_columns(topics.tolist(), range(200), targets, scores, scores > 0.9)

    def mean_f1(accepted):
        return np.mean([f1_score(targets[topics == topic], accepted[topics == topic]) for topic in "abcd"])

    best = BEST_F1.of(trials, TDT3)
    assert F1.of(trials, TDT3).value == pytest.approx(mean_f1(scores > 0.9))
    assert best.value == pytest.approx(max(mean_f1(scores >= lowest) for lowest in np.unique(scores)))
    assert (resampled(best) >= resampled(F1.of(trials, TDT3)) - 1e-12).all()


def test_with_no_target_both_are_undefined():
    trials = Trials.from_columns(["a"], [0], [False], [0.5], [True])
    assert (F1.of(trials, TDT3).value, BEST_F1.of(trials, TDT3).value) == (None, None)
