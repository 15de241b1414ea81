"""Training and judging from end to end, on tiny invented data sets."""

from pathlib import Path

import pytest

import tdtlab
from tdtlab.corpus.model import Split
from tdtlab.defaults import judging, training
from tdtlab.detectors.storylines.detector import Storylines
from tdtlab.trackers.evidence.tracker import Evidence

from learned import invented_events

SETS = {
    "fires": ("local", "event"),
    "floods": ("local", "event"),
    "matches": ("sport", "event"),
    "wars": ("world", "storyline"),
}


@pytest.fixture
def loaded():
    """The names of the sets that have been read."""
    return set()


@pytest.fixture
def datasets(monkeypatch, own_plugins, loaded):
    small = {"_STREAMS": 4, "_YOUNG_STREAMS": 3, "_ROUNDS": 1, "_EVENT_EXAMPLES": 400, "_TOPICS": 6, "_YOUNG_TOPICS": 3}
    for name, value in small.items():
        monkeypatch.setattr(training, name, value)
    monkeypatch.setattr(training, "_GROUPINGS", training._GROUPINGS[:2])
    monkeypatch.setattr(judging, "SETS", tuple(SETS))
    monkeypatch.setattr(judging, "_TRACKERS", ("evidence", "cosine"))
    monkeypatch.setattr(judging, "_DETECTORS", ("storylines", "nearest-event"))

    def dataset(seed, name):
        def convert(_):
            loaded.add(name)
            return invented_events(seed, 8, size=8)

        family, level = SETS[name]
        return tdtlab.Dataset(
            name=name, summary="Invented", convert=convert, splits={"whole": Split}, family=family, level=level
        )

    return {name: tdtlab.register(name)(dataset(seed, name)) for seed, name in enumerate(SETS)}


def test_a_family_that_is_left_out_is_not_read_and_the_file_serves_both_methods(datasets, loaded):
    training.Trainer(list(datasets.values())).train(Path("w.json"), ["local"])
    assert loaded == Evidence(weights="w.json").learned.trained_on.keys() == {"matches", "wars"}
    for task, method in (("tracking", Evidence), ("detection", Storylines)):
        for name, marked in (("fires", False), ("matches", True)):
            results = tdtlab.run(
                {"task": task, "corpus": name, "split": "whole", "systems": {"A": method(weights="w.json")}}
            )
            assert not results.failures
            assert ("¶" in results.entries[0].signs) == marked


def test_earlier_trainings_leave_no_trace(datasets):
    trainer = training.Trainer(list(datasets.values()))
    trainer.train(Path("all.json"), [])
    trainer.train(Path("second.json"), ["local"])
    training.Trainer([datasets["matches"], datasets["wars"]]).train(Path("alone.json"), [])
    assert Path("second.json").read_bytes() == Path("alone.json").read_bytes()
    assert Evidence(weights="all.json").learned.networks != Evidence(weights="alone.json").learned.networks


@pytest.mark.parametrize(
    ("left_out", "message"),
    [(["sprot"], "Did you mean 'sport'"), (["world"], "Leave out fewer"), (["local", "sport"], "Leave out fewer")],
)
def test_what_cannot_be_left_out(datasets, left_out, message):
    with pytest.raises(tdtlab.InputError, match=message):
        training.Trainer(list(datasets.values())).train(Path("w.json"), left_out)


def test_a_family_is_judged_with_weights_that_have_not_seen_it(datasets, monkeypatch):
    experiments = []

    def recording_run(experiment, **options):
        experiments.append(experiment)
        return tdtlab.run(experiment, **options)

    monkeypatch.setattr(judging, "run", recording_run)
    tables = judging.judge("out", families=["sport"])
    (path,) = Path("out/weights").iterdir()
    assert Evidence(weights=path).learned.trained_on.keys() == {"fires", "floods", "wars"}
    assert {experiment["corpus"] for experiment in experiments} == {"matches"}
    systems = [system for experiment in experiments for system in experiment["systems"].values()]
    assert {Path(system["weights"]) for system in systems if system["method"] in {"evidence", "storylines"}} == {path}
    text = Path("out/tables.md").read_text(encoding="utf-8")
    assert all(title in text for title in ("Detection of events", "First stories", "Links", "Tracking, Nt 4"))

    monkeypatch.delattr(training.Trainer, "train")  # a second run must reuse the weights
    assert [each.markdown() for each in judging.judge("out", families=["sport"])] == [
        each.markdown() for each in tables
    ]
