import json
from pathlib import Path

import pytest

import tdtlab

from helpers import DEMO_NEWS, demo_records, write_jsonl


def run(out=None, **more):
    return tdtlab.run({"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "limsi"}} | more, out=out)


def test_joined_runs_equal_one_run_of_both(cli):
    run("one", conditions={"nt": [1, 4]})
    run("two", systems={"B": "cosine"}, corpus=write_jsonl("copy.jsonl", demo_records()))
    code, out, _ = cli("compare", "one", "two", "--out", "both")
    assert (code, "Left out, as not every run has it" in out) == (0, True)
    together = run(systems={"A": "limsi", "B": "cosine"}, baseline="A")
    assert tdtlab.load_run("both").to_frame("statistics").equals(together.to_frame("statistics"))
    assert "Kittiwake" in Path("both/report.html").read_text(encoding="utf-8")
    assert cli("compare", "one", "two", "--out", "one").code == 2


def test_a_run_against_itself_has_p_of_one():
    statistics = tdtlab.compare(run(), run()).to_frame("statistics").dropna()
    assert statistics["system"].unique().tolist() == ["A (experiment 2)"]
    assert statistics[["p_holm", "wins", "losses"]].values.tolist() == [[1, 0, 0]] * 3


def test_different_runs_are_refused_with_the_difference():
    edited = demo_records()
    edited[3]["text"] = "changed"
    for more, message in [
        (
            {"corpus": write_jsonl("fewer.jsonl", demo_records()[:-1])},
            r"different stories: 1 only in experiment 1 \('invented-62'\)",
        ),
        ({"corpus": write_jsonl("edited.jsonl", edited)}, "same ids, but differ in text"),
        ({"splits": {"test": {"topics": ["measles", "varn-flood"]}}}, "different topics: 5 only in"),
        ({"conditions": {"nt": 1}}, "no condition in common"),
        ({"task": "detection", "systems": {"A": "centroid"}}, "is a detection run"),
    ]:
        with pytest.raises(tdtlab.InputError, match=message):
            tdtlab.compare(run(), run(**more))


def test_damaged_and_newer_folders_are_refused():
    run("one")
    manifest = json.loads(Path("one/run.json").read_bytes())
    Path("one", manifest["entries"][0]["scores"]).write_bytes(b"")
    with pytest.raises(tdtlab.InputError, match="is damaged"):
        tdtlab.load_run("one")
    Path("one/run.json").write_text(json.dumps(manifest | {"format": 99}), encoding="utf-8")
    with pytest.raises(tdtlab.InputError, match="has format 99"):
        tdtlab.load_run("one")


@pytest.mark.parametrize(("task", "method"), [("tracking", "limsi"), ("detection", "centroid")])
def test_another_tools_output_stands_as_a_system(task, method):
    rows = run(task=task, systems={"A": method}).to_frame("scores").sample(frac=1, random_state=0)
    name = "theirs-{nt}.csv" if task == "tracking" else "theirs-4.csv"
    rows.drop(columns="truth", errors="ignore").to_csv("theirs-4.csv", index=False)
    results = run("out", task=task, systems={"A": method, "Theirs": {"output": name}})
    assert [results.value("Theirs", measure) for measure in results.measures] == [
        results.value("A", measure) for measure in results.measures
    ]
    rows[1:].to_csv("theirs-4.csv", index=False)
    with pytest.raises(tdtlab.InputError, match=rows["story"].iloc[0]):
        run(task=task, systems={"Theirs": {"output": name}})
