"""The `weights` parameter of the learned methods."""

import json
from pathlib import Path

import pytest

import tdtlab
from tdtlab.corpus.fingerprints import sample_fingerprints
from tdtlab.models.learned_weights import SHIPPED

from helpers import write
from learned import invented_events

NETWORKS = {"evidence": "tracker", "storylines": "events"}
TASKS = {"evidence": {"task": "tracking", "conditions": {"nt": 1}}, "storylines": {"task": "detection"}}
each_method = pytest.mark.parametrize("method", NETWORKS)


@pytest.fixture
def weights():
    return json.loads(SHIPPED.read_text(encoding="utf-8"))


def answers(method, **parameters):
    if method == "evidence":
        rows = tdtlab.track(invented_events(0, 5), {"first": ["n0"]}, method=method, set=parameters, all=True)
        return [row["score"] for row in rows]
    return [row["novelty"] for row in tdtlab.detect(invented_events(0, 5), method=method, set=parameters)]


def experiment(method, corpus):
    return tdtlab.run(TASKS[method] | {"corpus": corpus, "systems": {"A": {"method": method, "weights": "w.json"}}})


@each_method
def test_inputs_are_found_by_name(method, weights):
    network = weights["networks"][NETWORKS[method]]
    network["weights"] = dict(reversed(network["weights"].items()))
    assert answers(method, weights=write("w.json", json.dumps(weights))) == answers(method)


@each_method
@pytest.mark.parametrize("path", ["absent.json", "."])
def test_a_file_that_cannot_be_read(method, path):
    with pytest.raises(tdtlab.InputError, match="cannot read the weights") as error:
        answers(method, weights=path)
    assert str(Path(path).absolute()) in str(error.value)


@each_method
@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"[]", b"{}", SHIPPED.read_bytes()[:999]], ids=len)
def test_a_damaged_file(method, content):
    Path("w.json").write_bytes(content)
    with pytest.raises(tdtlab.InputError, match=r"w\.json is not a file from `tdtlab defaults train`"):
        answers(method, weights="w.json")


FAULTS = {
    "an input too few": (lambda network: network["weights"].pop("vote"), "has no network"),
    "an input too many": (lambda network: network["weights"].update(luck=network["biases"]), "has no network"),
    "a short row": (lambda network: network["weights"]["vote"].pop(), "differ in length"),
    "a bias too many": (lambda network: network["biases"].append(0), "differ in length"),
    "an output too few": (lambda network: network["output_weights"].pop(), "differ in length"),
    "not a number": (lambda network: network.update(output_bias=float("nan")), r"At networks\.\w+\.output_bias"),
    "too large": (lambda network: network.update(biases=[1e39] * len(network["biases"])), r"At networks\.\w+\.biases"),
}


@each_method
@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrongly_shaped_network(method, fault, weights):
    spoil, message = FAULTS[fault]
    spoil(weights["networks"][NETWORKS[method]])
    with pytest.raises(tdtlab.InputError, match=message) as error:
        answers(method, weights=write("w.json", json.dumps(weights)))
    assert "w.json" in str(error.value)


@each_method
def test_a_file_without_the_network_or_of_a_later_format(method, weights):
    with pytest.raises(tdtlab.InputError, match="At format"):
        answers(method, weights=write("w.json", json.dumps(weights | {"format": 2})))
    with pytest.raises(tdtlab.InputError, match=f"has no network {NETWORKS[method]}"):
        answers(method, weights=write("w.json", json.dumps(weights | {"networks": {}})))


def test_the_commands_report_a_bad_file_plainly(cli):
    write("e.yaml", "{task: detection, corpus: demo, systems: {A: {method: storylines, weights: absent.json}}}")
    for command in (["detect", "demo", "--set", "weights=absent.json"], ["run", "e.yaml"]):
        code, out, err = cli(*command)
        assert code == 2
        assert "cannot read the weights" in err
        assert "Traceback" not in out + err


@each_method
def test_an_edited_file_is_not_served_from_the_cache(method, weights, new_home, capsys):
    cached, costs = [], []
    for bias in (0, 0, -1000):
        weights["networks"][NETWORKS[method]]["output_bias"] += bias
        write("w.json", json.dumps(weights))
        costs.append(experiment(method, "demo").value("A", "cost"))
        cached.append("from the cache" in capsys.readouterr().err)
    assert cached == [False, True, False]
    assert costs[0] == costs[1] != costs[2]


@each_method
def test_an_experiment_on_a_training_set_is_marked(method, weights):
    seen, unseen = (tdtlab.load_corpus(invented_events(seed, 5)) for seed in (0, 1))
    write("w.json", json.dumps(weights | {"trained_on": {"seen": " ".join(sample_fingerprints(seen))}}))
    assert ["¶" in experiment(method, corpus).entries[0].signs for corpus in (seen, unseen)] == [True, False]
