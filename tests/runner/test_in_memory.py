"""Frames and lists work wherever a file does, and results are plain data."""

import pickle
from collections import namedtuple

import pandas
import polars
import pytest

import tdtlab
from tdtlab.runner.executing.jobs import Job

from helpers import demo_records, files_in

NEWS = demo_records()
UNLABELLED = [{key: value for key, value in record.items() if key != "topics"} for record in NEWS]
QRELS = [{"qid": topic, "docno": record["id"], "label": 1} for record in NEWS for topic in record["topics"]]
BASE = {"task": "tracking", "corpus": "demo", "systems": {"A": "limsi"}}


def named_tuples(rows):
    return [namedtuple("Row", row)(**row) for row in rows]


@pytest.fixture(params=[list, iter, named_tuples, pandas.DataFrame, polars.DataFrame], ids=lambda form: form.__name__)
def form(request):
    return request.param


def scores(experiment, **options):
    results = tdtlab.run(BASE | experiment, **options)
    assert not results.failures
    return results.to_frame("scores").drop(columns="corpus").to_csv()


def test_a_corpus_and_its_judgements(form):
    expected = scores({})
    assert scores({"corpus": form(NEWS)}) == scores({}, set={"corpus": form(NEWS)}) == expected
    assert (
        scores({"corpus": "wire", "corpora": {"wire": {"path": form(UNLABELLED), "judgements": form(QRELS)}}})
        == expected
    )
    assert scores({"corpus": tdtlab.load_corpus(form(UNLABELLED), judgements=form(QRELS))}) == expected


def test_a_background_and_a_split(form):
    by_period = scores({"splits": {"test": {"from": NEWS[10]["time"]}}})
    assert scores({"corpus": form(NEWS[10:]), "background": form(NEWS[:10])}) == by_period
    assert scores({"splits": {"test": {"corpus": form(NEWS[10:])}}, "background": form(NEWS[:10])}) == by_period


def test_stories_and_seeds(form):
    seeds = [{"topic": "ferry", "id": "invented-01"}, {"topic": "other", "id": "invented-02"}]
    rows = [(row["topic"], row["id"], row["score"]) for row in tdtlab.track(form(NEWS), form(seeds))]
    assert rows == [(row["topic"], row["id"], row["score"]) for row in tdtlab.track("demo", seeds)]


@pytest.mark.parametrize(("task", "method"), [("tracking", "limsi"), ("detection", "single-link")])
def test_another_tools_output(form, task, method):
    results = tdtlab.run(BASE | {"task": task, "systems": {"A": method}})
    rows = results.to_frame("scores").fillna({"topic": ""}).to_dict("records")
    theirs = tdtlab.run(BASE | {"task": task, "systems": {"B": {"output": form(rows)}}})
    card = tdtlab.score(form(rows)).to_dict()
    assert theirs.value("B", "cost") == results.value("A", "cost") == card["topic_weighted"]["actual"]["norm_cost"]


def test_corpora_in_memory_are_named_and_stay_out_of_the_run_folder():
    corpora = [NEWS, pandas.DataFrame(NEWS[1:]), tdtlab.load_corpus(NEWS[2:], name="late"), "wire"]
    results = tdtlab.run(BASE | {"corpus": corpora, "corpora": {"wire": NEWS[3:]}, "story_text": False}, out="out")
    assert [entry.condition["corpus"] for entry in results.entries] == ["stories", "stories 2", "late", "wire"]
    assert [len(entry.stream.ids) for entry in results.entries] == [62, 61, 60, 59]
    assert not any(NEWS[5]["text"][:40].encode() in content for content in files_in("out").values())
    with pytest.raises(tdtlab.InputError, match="was in memory"):
        tdtlab.run("out/experiment.yaml")


def test_a_bad_row_in_memory_is_located():
    with pytest.raises(tdtlab.InputError, match="judgements, item 2: found topic 'a', story 'b' and level 'perhaps'"):
        tdtlab.load_corpus(NEWS, judgements=[QRELS[0], {"qid": "a", "docno": "b", "label": "perhaps"}])
    with pytest.raises(tdtlab.InputError, match="the output, item 1: score is '', but should be a finite number"):
        tdtlab.score([{"topic": "a", "story": "b", "truth": 1, "decision": 0, "score": float("nan")}])


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize("name", ["demo/tracking", "demo/detection"])
def test_results_can_be_pickled_and_rendering_runs_no_job(name, explain, monkeypatch):
    results = tdtlab.run(name, explain=explain)
    monkeypatch.delattr(Job, "perform")
    page = results.to_html()
    assert sum(record["title"] in page for record in NEWS) > 10
    assert pickle.loads(pickle.dumps(results)).to_html() == page


def test_results_hold_no_text_that_may_not_be_shown():
    assert NEWS[5]["text"].encode() not in pickle.dumps(tdtlab.run(BASE | {"story_text": False}))


@pytest.mark.parametrize(
    "seeds",
    [
        [{"qid": "a", "docno": "invented-01"}],
        [{"qid": "a", "docno": "invented-01", "label": 1}, {"qid": "a", "docno": "invented-02", "label": 0}],
        [{"topic": "a", "id": "invented-01", "level": "YES"}, {"topic": "a", "id": "invented-02", "level": "NO"}],
    ],
)
def test_judgements_may_be_the_seeds(seeds):
    assert list(tdtlab.track("demo", seeds)) == list(tdtlab.track("demo", {"a": ["invented-01"]}))


def test_a_lone_id_is_not_taken_for_keywords():
    with pytest.raises(tdtlab.InputError, match="'invented-01' are a story's id"):
        tdtlab.track("demo", {"a": "invented-01"})


def test_a_format_may_give_a_frame(own_plugins):
    @tdtlab.register("frames")
    class Frames(tdtlab.Format):
        suffixes = (".frame",)

        def records(self, file):
            return pandas.read_json(file.path)

    pandas.DataFrame(UNLABELLED).to_json("news.frame")
    assert [story.id for story in tdtlab.load_corpus("news.frame").stories] == [record["id"] for record in NEWS]
