import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import tdtlab
from tdtlab.runner.api import shipped
from tdtlab.runner.planning.plan import Plan
from tdtlab.settings.yaml_document import Document

from helpers import DEMO_NEWS, demo_records, write, write_jsonl

HEAD = f"task: tracking\ncorpus: {DEMO_NEWS}\n"
BASE = {"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "cosine"}}


def test_run_writes_a_whole_folder(cli):
    write("e.yaml", HEAD + "conditions: {nt: [1, 2]}\nsystems: {A: limsi, B: {method: cosine, threshold: 1e-1}}\n")
    code, out, _ = cli("run", "e.yaml")
    assert code == 0
    with Path("runs/e/results.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["system", "corpus", "nt", "measure", "value"]
    assert len(rows) == 12
    assert all(f"{float(row['value']):.4f}" in out for row in rows if row["measure"] == "cost")
    stored = tdtlab.load_run("runs/e")
    assert stored.table().text(width=110) == out.rstrip()
    assert stored.entry("B", nt=1).parameters["threshold"] == 0.1
    assert tdtlab.run("runs/e/experiment.yaml").to_csv() == stored.to_csv()
    card = tdtlab.score(next(Path("runs/e/scores").glob("01-*"))).to_dict()
    assert card["topic_weighted"]["minimum"]["norm_cost"] == pytest.approx(stored.value("A", "min-cost", nt=1))
    assert Path("runs/e/det.png").read_bytes().startswith(b"\x89PNG")
    assert {"numba", "tdtlab"} <= json.loads(Path("runs/e/run.json").read_bytes())["provenance"]["versions"].keys()


def test_demo_runs_offline_and_says_that_it_is_invented(cli, new_home):
    code, out, _ = cli("demo")
    assert code == 0
    assert out.count("The news is invented") == 2
    assert all(name in out for name in ("LIMSI", "UMass", "Single link"))


@pytest.mark.parametrize("name", shipped())
def test_shipped_experiments_are_valid(name):
    path = shipped()[name]
    assert Plan(name, Document.read(path), path.parent).runs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sytems: {A: limsi}", "line 3: sytems: unknown key 'sytems'. Did you mean 'systems'?"),
        ("systems:\n  A: limsi\n  A: cosine", "line 5: the key 'A' is repeated from line 4"),
        (
            "systems:\n  A:\n    method: limsy",
            "line 5: systems.A.method: unknown tracker 'limsy'. Did you mean 'limsi'?",
        ),
        (
            "systems:\n  A:\n    method: limsi\n    treshold: 1",
            "line 6: systems.A.treshold: unknown key 'treshold'. Did you",
        ),
        (
            "systems:\n  A:\n    method: limsi\n    topic_weight: 2",
            "line 6: systems.A.topic_weight: found '2', but it should be less than 1",
        ),
        (
            "systems:\n  A:\n    method: limsi\n    adaptation:\n      weight: high",
            "line 7: systems.A.adaptation.weight: found 'high'",
        ),
        ("systems: {A: {method: limsi, threshold: nan}}", "finite number"),
        ("systems: {A: {method: inquery-static, learner: dof}}", "unknown learner 'dof'. Did you mean 'dfo'?"),
        ("systems: {A: {method: limsi, statistics: fixed}}", "fixed statistics need a background"),
        ("systems: {A: {method: limsi, expansion: true}}", "has no background, which rules out expansion"),
        ("systems: {A: {method: limsi, threshold: tune}}", "is tuned on the dev split"),
        ("systems: {A: single-link}", "unknown tracker 'single-link'"),
        ("systems: {A: {theta: 1}}", "needs a `method`"),
        ("systems: {}", "should not be empty"),
        (
            "systems: {A: limsi}\nconditions: {Nt: 1}",
            "line 4: conditions.Nt: for limsi, unknown condition 'Nt'. Did you mean 'nt'?",
        ),
        ("systems: {A: limsi}\nconditions: {nt: 0}", "line 4: conditions.nt: found '0'"),
        ("systems: {A: limsi}\nmeasures:\n- cost\n- nmi", "line 6: measures.1: unknown tracking measure 'nmi'"),
        ("systems: {A: limsi}\nbaseline: a", "line 4: baseline.0: unknown system 'a'. Did you mean 'A'?"),
        ("systems: {A: limsi}\nsplit: test", "line 4: split:"),
        (f"systems: {{A: limsi}}\nbackground: {DEMO_NEWS}", "holds stories of the stream"),
        ("systems:\n\tA: limsi", "line 4: found character '\\t' that cannot start any token"),
        ("systems: " + "[" * 5000, "nested past the limit of 20 levels"),
        ("systems: &a {A: *a}", "aliases pass the limit"),
        (
            "a0: &a0 [x, x]\n" + "\n".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12)),
            "aliases pass the limit",
        ),
        ("", "the key 'systems' is required"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_refused_before_any_work(cli, text, message):
    code, out, err = cli("run", write("e.yaml", HEAD + text))
    assert (code, out) == (2, "")
    assert message in err
    assert "Running" not in err
    assert not Path("runs").exists()


def test_scalars_stay_text_and_aliases_merge():
    document = Document.parse("a: &base {x: 010, y: no}\n3.10: {<<: *base, y: 1e-3}\nz: ~", "e")
    assert document.data == {"a": {"x": "010", "y": "no"}, "3.10": {"x": "010", "y": "1e-3"}, "z": None}


def test_set_overrides_keys_and_is_named_in_errors():
    experiment = BASE | {"systems": {"v1.5": "limsi"}}
    results = tdtlab.run(experiment, set=["systems.v1.5.adaptation.steps=7", "conditions.nt=[1, 2]"])
    assert results.entry("v1.5", nt=2).parameters["adaptation"]["steps"] == 7
    with pytest.raises(tdtlab.InputError, match=r"^--set conditions\.nt: "):
        tdtlab.run(experiment, set={"conditions.nt": "many"})


def test_a_parameter_can_be_a_condition():
    results = tdtlab.run(BASE | {"conditions": [{"stemming": "no", "nt": 1}, {"stemming": "yes", "nt": [1, 2]}]})
    assert [(entry.parameters["stemming"], entry.condition["nt"]) for entry in results.entries] == [
        (False, 1),
        (True, 1),
        (True, 2),
    ]


def test_a_system_does_not_depend_on_its_neighbours():
    others = {"B": {"method": "limsi", "stemming": False}, "C": {"method": "inquery-static", "multiword": True}}
    alone, together = (tdtlab.run(BASE | {"systems": more | BASE["systems"]}, cache=False) for more in ({}, others))
    assert alone.entry("A").outcome.scores.tolist() == together.entry("A").outcome.scores.tolist()


def test_splits_by_period_topic_and_corpus():
    records = demo_records()
    write_jsonl("other.jsonl", records[:30])
    base = {"task": "detection", "corpus": DEMO_NEWS, "systems": {"A": "single-link"}}
    period = tdtlab.run(base | {"splits": {"test": {"from": "2031-04-05", "before": "2031-04-10"}}}).entries[0]
    assert period.stream.ids == [record["id"] for record in records if "2031-04-05" < record["time"] < "2031-04-10"]
    assert tdtlab.run(base | {"splits": {"test": {"topics": ["measles"]}}}).entries[0].outcome.topics == ["measles"]
    assert len(tdtlab.run(base | {"splits": {"test": {"corpus": "other.jsonl"}}}).entries[0].stream.ids) == 30


def test_time_on_an_undated_stream_is_refused():
    write_jsonl("undated.jsonl", [{"text": record["text"], "topics": record["topics"]} for record in demo_records()])
    experiment = {
        "task": "first-story",
        "corpus": "undated.jsonl",
        "systems": {"A": {"method": "centroid", "beta": 0.01}},
    }
    with pytest.raises(tdtlab.InputError, match=r"has no times.*clock: stories"):
        tdtlab.run(experiment)
    assert tdtlab.run(experiment, set={"systems.A.clock": "stories"}).value("A", "min-cost") <= 1


def test_multiword_features_on_counts_are_refused_before_starting(real_data, capsys):
    with pytest.raises(tdtlab.InputError, match="no word positions, which rules out multiword"):
        tdtlab.run("tracking", set={"corpus": ["epimine", "tdt2-counts"], "systems.UMass.multiword": True})
    assert "Tuning" not in capsys.readouterr().err


def test_looking_ahead_is_marked():
    results = tdtlab.run(BASE, set={"systems.A.statistics": "whole-file"})
    assert "§" in str(results)
    assert "looks-ahead" in results.to_csv()


def test_expect(cli):
    cost = tdtlab.run(BASE).value("A", "cost")
    head = HEAD + "systems: {A: cosine}\nexpect:\n"
    assert cli("run", write("e.yaml", head + f"- {{system: A, measure: cost, nt: 4, value: {cost:.3f}}}")).code == 0
    code, _, err = cli("run", write("e.yaml", head + f"- {{system: A, measure: cost, value: {cost + 0.001:.3f}}}"))
    assert (code, "expected" in err) == (1, True)
    assert tdtlab.run(BASE | {"expect": {"system": "A", "measure": "cost", "at_most": cost / 2}}).misses
    with pytest.raises(tdtlab.InputError, match="no run has the conditions"):
        tdtlab.run(BASE | {"expect": {"system": "A", "measure": "cost", "nt": 1, "value": 1}})


def test_results_convert_to_frames():
    results = tdtlab.run(BASE | {"corpus": tdtlab.load_corpus(DEMO_NEWS)})
    assert results.to_frame().set_index("measure")["value"]["cost"] == results.value("A", "cost")
    assert len(results.to_frame("scores")) == len(results.entries[0].outcome.scores)
    assert results.to_frame("topics").query("measure == 'cost'")["value"].mean() == pytest.approx(
        results.value("A", "cost")
    )


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["run", "bad.yaml"]])
def test_help_and_slips_import_no_numeric_library(arguments):
    write("bad.yaml", "tsak: tracking")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tdtlab", *arguments], capture_output=True, text=True
    )
    assert "typer" in done.stderr
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "numba", "scipy", "matplotlib"))


@pytest.mark.parametrize(
    ("task", "methods"),
    [
        ("tracking", ["evidence", "contrast", "limsi", "inquery-adaptive"]),
        ("detection", ["storylines", "nearest-event", "single-link"]),
    ],
)
def test_a_very_large_stream_is_taken_in_pieces_with_the_same_results(monkeypatch, task, methods):
    def run():
        results = tdtlab.run(
            BASE | {"task": task, "systems": dict(zip(methods, methods, strict=True))}, cache=False, explain=True
        )
        return results.to_frame("scores").to_csv(), [entry.details for entry in results.entries]

    whole = run()
    monkeypatch.setattr("tdtlab.text.block_data.MOST_ENTRIES_INDEXED", 500)
    assert run() == whole
