"""Keywords as a condition of tracking experiments."""

import numpy as np
import pytest

import tdtlab

from helpers import demo_records, write

TOPICS = sorted({topic for record in demo_records() for topic in record["topics"]})


def run(keywords, systems=("literal", "evidence"), **more):
    task = {"name": "tracking", "keywords": keywords}
    return tdtlab.run({"task": task, "corpus": "demo", "systems": {name: name for name in systems}} | more)


def test_keywords_are_scored_on_the_trials_of_examples():
    experiment = {"task": "tracking", "corpus": "demo", "systems": {"A": "cosine"}, "measures": ["f1", "best-f1"]}
    results = tdtlab.run(experiment | {"conditions": {"keywords": [False, True]}}, out="run")
    examples, keywords = results.entries
    assert (examples.condition["nt"], keywords.condition["nt"]) == (4, 0)
    assert all(map(np.array_equal, examples.outcome.questions, keywords.outcome.questions, strict=True))
    assert tdtlab.run("run/experiment.yaml").value("A", "f1", keywords=True) == results.value("A", "f1", keywords=True)


def test_no_label_reaches_the_tracker():
    """With the same fourth story, a topic's other labels may be anything."""
    found = []
    for rows in ([0, 1, 2], [5, 7, 9]):
        labelled = {*rows, 20, 30, 40}
        news = [story | {"topics": ["Measles (2031)"] * (row in labelled)} for row, story in enumerate(demo_records())]
        found.append(run(True, ["evidence"], corpus="own", corpora={"own": {"path": news}}).entries[0].outcome.scores)
    assert np.array_equal(*found)


def test_a_literal_search_accepts_the_stories_that_fit():
    trials = run(dict.fromkeys(TOPICS, "measles OR ferr* -strike")).entry("literal").outcome
    texts = [story.full_text.lower() for story in tdtlab.load_corpus("demo").stories]
    fits = [("measles" in text or "ferr" in text) and "strik" not in text for text in texts]
    assert trials.accepted.any() and trials.accepted.tolist() == [fits[row] for row in trials.stories]


def test_a_table_a_mapping_and_workers_give_the_same_scores():
    queries = {topic: f"{topic.partition('-')[0]} OR flood" for topic in TOPICS}
    write("queries.csv", "topic,keywords\n" + "".join(f"{t},{t.partition('-')[0]}\n{t},flood\n" for t in TOPICS))
    experiment = {
        "task": {"name": "tracking", "keywords": "queries.csv"},
        "corpus": "demo",
        "systems": {"A": "evidence"},
    }
    by_table = tdtlab.run(experiment, jobs=2, cache=False).entries[0].outcome
    assert np.array_equal(by_table.scores, run(queries).entry("evidence").outcome.scores)


def test_examples_may_be_given_beside_keywords():
    results = run(True, ["cosine"], conditions={"nt": [0, 4]})
    assert results.value("cosine", "miss", nt=4) <= results.value("cosine", "miss", nt=0)
    assert not np.array_equal(*(entry.outcome.scores for entry in results.entries))


def test_keywords_work_on_simulated_broadcasts():
    results = run(True, conditions={"boundaries": "automatic", "transcripts": "asr"})
    assert not results.failures and results.value("evidence", "f1") > 0


def test_a_threshold_is_tuned_for_f1():
    systems, splits = {"A": {"method": "cosine", "threshold": "tune"}}, {"dev": {"topics": TOPICS}}
    task = {"name": "tracking", "keywords": True}
    experiment = {"task": task, "corpus": "demo", "systems": systems, "splits": splits, "split": "dev"}
    results = tdtlab.run(experiment | {"objective": "f1"})
    assert results.value("A", "f1") == pytest.approx(results.value("A", "best-f1"))


@pytest.mark.parametrize(
    ("keywords", "more", "message"),
    [
        ({"measles": "measles"}, {}, "has no query for the topics"),
        (dict.fromkeys(TOPICS, '"ferry'), {}, "at character 1, found a quote that is never closed"),
        (False, {"conditions": {"nt": 0}}, "without `keywords` it should be at least 1"),
        ("absent.csv", {}, "absent.csv"),
        (3, {}, "keywords"),
    ],
)
def test_bad_keywords_are_refused(keywords, more, message):
    with pytest.raises(tdtlab.InputError, match=message):
        run(keywords, **more)
