import numpy as np
import pandas
import pytest

import tdtlab
from tdtlab.registry import find_method
from tdtlab.tasks.link import Link
from tdtlab.trackers import Cosine, Limsi

from helpers import DEMO_NEWS, corpus, files_in, write

BASE = {"task": "link", "corpus": "demo", "systems": {"A": "cosine"}}
BY_TOPIC = {
    "dev": {"topics": ["ferry-grounding", "varn-flood", "measles"]},
    "test": {"topics": ["bank-hack", "ferry-strike"]},
}
DEMO = tdtlab.load_corpus("demo")


def sampled(stream, **parameters):
    return Link(**parameters).on(tdtlab.Split(stream)).blank


def pairs_of(trials, topic=None):
    own = slice(None) if topic is None else trials.of(trials.topics.index(topic))
    return list(
        zip(trials.paired[own].tolist(), trials.stories[own].tolist(), trials.targets[own].tolist(), strict=True)
    )


def test_sampling_follows_nists_rules():
    topics = ["a"] * 30 + ["b", "b", "a b", "solo"] + [""] * 30
    trials = sampled(corpus(["word"] * 64, days=[0] * 64, topics=topics))
    assert trials.topics == ["a", "b"]
    assert (trials.errors().targets.tolist(), trials.errors().non_targets.tolist()) == ([100, 1], [500, 2 * 61])
    for topic in "ab":
        pairs = pairs_of(trials, topic)
        assert len(set(pairs)) == len(pairs)
        for earlier, later, linked in pairs:
            assert earlier < later
            assert [topics[earlier], topics[later]].count(topic) == 1 + linked
            assert 32 not in (earlier, later)


def test_a_partner_d_days_away_is_kept_with_nists_probability():
    days = [0, 0] + [1] * 3000 + [10] * 3000
    trials = sampled(corpus(["word"] * len(days), days=days, topics=["a", "a"] + [""] * 6000), non_targets=12_000)
    kept = np.bincount(np.array(days)[trials.stories[~trials.targets]])[[1, 10]] / 6000
    assert kept == pytest.approx([1.7**-0.96, 8**-0.96], abs=0.02)


def test_a_topics_pairs_depend_on_the_seed_and_not_on_the_other_topics():
    alone = Link().on(tdtlab.Split(DEMO, clustered_topics=frozenset(["measles"]))).blank
    assert pairs_of(alone) == pairs_of(sampled(DEMO), "measles") != pairs_of(sampled(DEMO, seed=1), "measles")


@pytest.mark.parametrize(
    "method",
    [
        "cosine",
        "inquery-static",
        "evidence",
        "contrast",
        "inquery-adaptive",
        Limsi(adaptation={"threshold": 0.2, "steps": None}),
    ],
)
def test_each_pair_is_judged_by_a_tracker_that_has_seen_no_other(method):
    (entry,) = tdtlab.run(BASE | {"systems": {"A": method}, "conditions": {"non_targets": 10, "targets": 5}}).entries
    kind, stream = find_method(entry.method), tdtlab.analyse("demo", method)
    for (earlier, later, _), score in zip(pairs_of(entry.outcome), entry.outcome.scores, strict=True):
        tracker = kind(**entry.parameters)
        tracker.train(tdtlab.Training(stream[earlier : earlier + 1], stream[:earlier]))
        assert tdtlab.run_tracker(tracker, stream[later : later + 1]).scores[0] == score


def test_a_tracker_is_not_told_the_topic():
    class Named(Cosine):
        def train(self, training):
            assert not training.topic or len(training.on_topic) > 1  # the look-ahead probe gives it several
            super().train(training)

    assert not tdtlab.run(BASE | {"systems": {"A": Named}}).failures


def test_it_is_tuned_tested_drawn_and_kept_like_any_task(cli, open_page):
    systems = {"A": {"method": "cosine", "threshold": "tune"}, "B": {"method": "inquery-static", "theta": "tune"}}
    experiment = BASE | {"splits": BY_TOPIC, "systems": systems, "baseline": "B"}
    results = tdtlab.run(experiment, out="one", cache=False)
    assert results.entry("A").parameters["threshold"] != Cosine().threshold
    assert (len(results.comparisons("cost")), results.entry("A").outcome.topics) == (1, BY_TOPIC["test"]["topics"])
    tdtlab.run(experiment | {"systems": systems}, out="two", cache=False, jobs=3)
    assert files_in("two") == files_in("one")
    assert tdtlab.load_run("one").to_frame("scores").equals(results.to_frame("scores"))
    assert cli("compare", "one", "two").code == 0
    page = open_page("one/report.html")
    assert page.locator(".pair").count() > 0
    assert page.locator(".pair .story").count() == 2 * page.locator(".pair").count()
    assert page.locator("#det .scatterlayer .trace").count() >= 2


@pytest.fixture
def sampled_run():
    results = tdtlab.run(BASE)
    return results, results.to_frame("scores")


@pytest.mark.parametrize("form", ["csv", "key", "frame", "tuples", "swapped"])
def test_pairs_come_from_a_file_or_from_memory(sampled_run, form):
    results, scores = sampled_run
    table = scores[["topic", "story1", "story2", "truth"]]
    lines = [
        f"tkn/f.tkn:{row.story1} as1/g.as1:{row.story2} {'' if row.truth else 'NON'}TARGET {row.topic}"
        for row in table.itertuples()
    ]
    write(
        "work/key",
        "\n".join(["# LINK_DETECTION", "# SOURCE_FILE 1 tkn/f.tkn", *lines, "f:invented-01 g:invented-02 OTHER x"]),
    )
    table.set_axis(["Topic", "ID 1", "ID 2", "Label"], axis=1).to_csv("work/csv", sep=";", index=False)
    if form in {"csv", "key"}:
        experiment = write(
            "work/e.yaml", f"task: {{name: link, pairs: {form}}}\ncorpus: {DEMO_NEWS}\nsystems: {{A: cosine}}"
        )
        tdtlab.run(experiment, out="out")
        again = tdtlab.run("out/experiment.yaml")
    else:
        swapped = table.rename(columns={"story1": "story2", "story2": "story1"})
        pairs = {"frame": table, "tuples": table.itertuples(), "swapped": swapped}[form]
        again = tdtlab.run(BASE | {"task": Link(pairs=pairs)})
    assert pairs_of(again.entries[0].outcome) == pairs_of(results.entries[0].outcome)
    assert again.value("A", "min-cost") == results.value("A", "min-cost")


def test_an_edited_file_of_pairs_is_not_answered_from_the_cache():
    costs = []
    for first, second in (("yes", "no"), ("no", "yes")):
        write("pairs.csv", f"story1,story2,truth\ninvented-01,invented-03,{first}\ninvented-01,invented-02,{second}")
        costs.append(tdtlab.run(BASE | {"conditions": {"pairs": "pairs.csv"}}).value("A", "min-cost"))
    assert sorted(costs) == [0, 1]


def test_another_tools_answers_are_scored(sampled_run):
    results, scores = sampled_run
    theirs = scores[["story2", "story1", "score", "decision"]].drop_duplicates().sample(frac=1, random_state=0)
    both = tdtlab.run(BASE | {"systems": {"A": "cosine", "B": {"output": theirs}}}, out="out")
    assert both.value("B", "cost") == results.value("A", "cost")
    assert tdtlab.score(scores).to_dict()["topic_weighted"]["actual"]["norm_cost"] == results.value("A", "cost")
    with pytest.raises(tdtlab.InputError, match=r"lacks \d of the .* trials: 'invented-\d+' with 'invented"):
        tdtlab.run(BASE | {"systems": {"B": {"output": theirs[1:]}}})


def test_two_answers_for_one_pair_are_refused(sampled_run):
    results, scores = sampled_run
    theirs = scores[["story1", "story2", "score", "decision"]].drop_duplicates()
    swapped = theirs.rename(columns={"story1": "story2", "story2": "story1"})
    agreeing = tdtlab.run(BASE | {"systems": {"B": {"output": pandas.concat([theirs, swapped])}}})
    assert agreeing.value("B", "cost") == results.value("A", "cost")
    with pytest.raises(tdtlab.InputError, match=r"with 'invented-\d+' has another answer earlier"):
        tdtlab.run(BASE | {"systems": {"B": {"output": pandas.concat([theirs, swapped.assign(score=-1)])}}})


def test_pairs_outside_the_split_are_named(sampled_run):
    table = pandas.concat(
        [sampled_run[1], pandas.DataFrame([{"topic": "t", "story1": "x", "story2": "y", "truth": 1}])]
    )
    assert "have a story that this split lacks ('x')" in str(tdtlab.run(BASE | {"task": Link(pairs=table)}).notes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("story1,story2,truth\na,b,yes", "Its ids look like 'invented-01'"),
        ("story1,story2,truth\ninvented-01,invented-01,yes", "line 2: the story 'invented-01' is paired with itself"),
        ("story1,story2,truth\ninvented-01,invented-02,maybe", "line 2: truth is 'maybe'"),
        ("story1,story2,truth\ninvented-01,invented-02,yes", "needs both linked and unlinked pairs"),
        ("story1,story2\na,b", "the columns story1, story2, truth"),
        ("# LINK_DETECTION\nf:a g:b", "line 2: .* give the key"),
    ],
)
def test_bad_pairs_are_refused(text, words):
    with pytest.raises(tdtlab.InputError, match=words):
        tdtlab.run(BASE | {"task": {"name": "link", "pairs": write("pairs.txt", text)}})
