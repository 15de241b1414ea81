import numpy as np
import pytest
from scipy.special import logit
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tdtlab.defaults.fitting import fit, linear
from tdtlab.models.network import Network, evaluate


def outputs(network, inputs):
    """As the methods get them, in 32 bits."""
    network = Network(*(np.array(part, np.float32) for part in network[:3]), float(network.output_bias))
    hidden = np.empty(len(network.biases), np.float32)
    return np.array([evaluate(network, row, hidden) for row in np.array(inputs, np.float32)])


def random_inputs(count):
    """Columns of unlike means and scales."""
    return np.random.default_rng(0).normal([5, -1, 0], [2, 0.1, 30], (count, 3)).astype(np.float32)


@pytest.mark.parametrize("kind", [MLPRegressor, MLPClassifier])
def test_the_network_is_the_mean_of_scikit_learns(kind, monkeypatch):
    members, real_fit = [], kind.fit

    def recording_fit(member, *examples):
        members.append(member)
        return real_fit(member, *examples)

    monkeypatch.setattr(kind, "fit", recording_fit)
    inputs = random_inputs(600)
    targets = inputs[:, 0] > 5 if kind is MLPClassifier else inputs[:, 0]
    network = fit(inputs, targets, np.linspace(0.1, 3, 600), members=3, penalty=0.1, seed=0)
    standard = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    theirs = [
        logit(member.predict_proba(standard)[:, 1]) if kind is MLPClassifier else member.predict(standard)
        for member in members
    ]
    assert len(theirs) > 1
    assert outputs(network, inputs) == pytest.approx(np.mean(theirs, axis=0), abs=1e-3)


def test_it_learns_an_easy_function():
    inputs = random_inputs(30_000)
    targets = np.abs(inputs[:, 0] - 5) / 2 + 10 * (inputs[:, 1] + 1)
    network = fit(inputs, targets, np.ones(len(inputs)), members=3, penalty=0.01, seed=0)
    assert np.mean((outputs(network, inputs[:500]) - targets[:500]) ** 2) < 0.05 * targets.var()


def test_the_odds_follow_the_weights():
    inputs, targets = random_inputs(30_000), np.arange(30_000) % 2 == 0
    network = fit(inputs, targets, np.where(targets, 4.0, 1.0), members=3, penalty=0.01, seed=0)
    assert outputs(network, inputs[:500]).mean() == pytest.approx(np.log(4), abs=0.2)


def test_the_seed_settles_the_network():
    inputs = random_inputs(100)
    one, same, other = (
        fit(inputs, inputs[:, 0], np.ones(100), members=3, penalty=0.1, seed=seed).weights for seed in (0, 0, 1)
    )
    assert one.tolist() == same.tolist() != other.tolist()


def test_an_input_that_never_varied_has_no_say():
    inputs = random_inputs(600)
    inputs[:, 2] = 1
    network = fit(inputs, inputs[:, 0], np.ones(600), members=3, penalty=0.1, seed=0)
    assert outputs(network, inputs * [1, 1, 0]) == pytest.approx(outputs(network, inputs))


def test_the_first_rule_is_a_line():
    assert outputs(linear(["a", "b"], "b", slope=4, zero_at=0.5), [[9, 0], [9, 0.5], [0, 2]]).tolist() == [-2, 0, 6]
