"""TREC runs and qrels, in and out, against ir_measures."""

from pathlib import Path

import ir_measures
import pytest
from ir_measures import AP, SetF, SetR

import tdtlab

from helpers import demo_records, write

DEV, TEST = ["measles", "varn-flood"], ["bank-hack", "ferry-strike"]
TRACKING = {"task": "tracking", "corpus": "demo", "conditions": {"nt": 1}}


def scored(measure, ending):
    (qrels,) = map(str, Path("trec").glob("*.qrels"))
    run = ir_measures.read_trec_run(qrels.removesuffix(".qrels") + ending)
    return ir_measures.calc_aggregate([measure], ir_measures.read_trec_qrels(qrels), run)[measure]


@pytest.mark.parametrize("method", ["cosine", "limsi", "evidence", "clock"])
@pytest.mark.parametrize("task", ["tracking", "link"])
def test_ir_measures_gives_the_same_figures(task, method, cli):
    news = [story | {"id": story["id"].replace("-", " ")} for story in demo_records()]
    results = tdtlab.run({"task": task, "corpus": news, "systems": {"My system": method}}, out="run")
    assert cli("trec", "run", "--out", "trec").code == 0
    assert scored(AP, ".run") == pytest.approx(results.value("My system", "map"))
    assert scored(SetF, ".accepted.run") == pytest.approx(results.value("My system", "f1"))


def test_a_clustering_is_exported_as_each_topics_cluster():
    results = tdtlab.run({"task": "detection", "corpus": "demo", "systems": {"A": "single-link"}})
    tdtlab.write_trec(results, "trec")
    assert 0 < scored(SetR, ".run") == pytest.approx(1 - results.value("A", "miss"))


def test_an_exported_run_comes_back_and_is_tuned_like_its_method():
    tdtlab.write_trec(tdtlab.run(TRACKING | {"systems": {"A": "cosine"}}), "trec")
    run = str(next(Path("trec").glob("*1.run")))
    systems = {"Method": {"method": "cosine", "threshold": "tune"}, "File": {"output": run, "threshold": "tune"}}
    for splits in ({"dev": {"topics": DEV}, "test": {"topics": TEST}}, {"folds": 2}):
        results = tdtlab.run(TRACKING | {"systems": systems, "splits": splits}, out="out")
        for measure in ("min-cost", "cost", "map"):
            assert results.value("File", measure) == results.value("Method", measure)
        assert results.entry("File").parameters["threshold"] == results.entry("Method").parameters["threshold"]
        assert tdtlab.run("out/experiment.yaml").to_csv() == results.to_csv()


def test_what_a_top_k_list_leaves_out_is_not_retrieved():
    scores = tdtlab.run(TRACKING | {"systems": {"A": "cosine"}}).to_frame("scores")
    top = scores.sort_values("score", ascending=False).groupby("topic").head(2)
    frame = top.rename(columns={"topic": "qid", "story": "docno"})
    frame["rank"] = frame.groupby("qid").cumcount()
    outputs = {"Scores": ["qid", "docno", "score", "rank"], "Ranks": ["qid", "docno", "rank"]}
    results = tdtlab.run(
        TRACKING | {"systems": {name: {"output": frame[keys]} for name, keys in outputs.items()}}, out="out"
    )
    qrels = scores.rename(columns={"topic": "query_id", "story": "doc_id"}).assign(relevance=scores.truth.astype(int))
    expected = ir_measures.calc_aggregate([AP], qrels, top.rename(columns={"topic": "query_id", "story": "doc_id"}))[AP]
    for name in outputs:
        assert results.value(name, "map") == pytest.approx(expected)
        assert results.value(name, "precision") == pytest.approx(top.truth.mean())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("401 Q0 FBIS3-1 1 2.5 tag", "lists no trial of this split.*'401'"),
        ("measles Q0 invented-60 1 2.5 tag\nmeasles Q0 x", "line 2: found 'measles Q0 x'"),
        ("measles Q0 invented-60 1 2.5 a\nmeasles Q0 invented-60 2 1 a", "line 2: .*already stand on line 1"),
    ],
)
def test_a_run_that_cannot_be_scored_is_refused(text, message):
    with pytest.raises(tdtlab.InputError, match=message):
        tdtlab.run(TRACKING | {"systems": {"A": {"output": str(write("a.run", text))}}})


def test_one_system_or_measure_needs_no_list():
    results = tdtlab.run("demo/tracking")
    tdtlab.write_trec(results, "one", systems="Cosine")
    tdtlab.write_trec(results, "listed", systems=["Cosine"])
    assert sorted(path.name for path in Path("one").iterdir()) == sorted(path.name for path in Path("listed").iterdir())
    assert tdtlab.compare(results, measures="map").measures == ["map"]
