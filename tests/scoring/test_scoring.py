import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

import tdtlab
from tdtlab.registry import MEASURES
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import TDT2, TDT3
from tdtlab.scoring.trials import Trials

from helpers import ROOT, write

CASES = sorted(path for path in (ROOT / "tests" / "cases").iterdir() if (path / "trials.tsv").exists())


def value(name, outcome):
    return MEASURES[name].of(outcome, TDT3).value


@pytest.mark.parametrize("costs", ["tdt2", "tdt3"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_nist(cli, case, costs):
    expected = json.loads((case / f"expected_{costs}_costs.json").read_bytes())
    found = json.loads(cli("score", case / "trials.tsv", "--json", "--costs", costs).out)
    assert found.keys() == expected.keys()
    for key, theirs in expected.items():
        if not isinstance(theirs, dict):
            assert found[key] == theirs
            continue
        nothing = {"norm_cost": 1, "p_fa": 0, "p_miss": 1, "threshold": None}
        assert found[key]["actual"] == pytest.approx(theirs["actual"])
        assert found[key]["det"] == [pytest.approx(point, abs=1e-9) for point in [*theirs["det"], nothing]]
        assert found[key]["minimum"] == pytest.approx(
            theirs["minimum"] if theirs["minimum"]["norm_cost"] <= 1 else nothing
        )


def test_an_undefined_topic_is_named(cli):
    assert "303 (no targets)" in cli("score", CASES[2] / "trials.tsv").out
    assert "303 (no targets)" in cli("score", CASES[2] / "trials.tsv", "--json").err


def test_nothing_defined_is_not_a_number_anywhere(cli):
    path = write("t.csv", "topic,story,truth,decision,score\nA,1,NONTARGET,YES,0.5\n")
    assert json.loads(cli("score", path, "--json").out)["topic_weighted"]["minimum"]["norm_cost"] is None
    assert "nan" not in cli("score", path, "--topics").out.lower()


@given(st.lists(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=1, max_size=9), min_size=1, max_size=4))
def test_minimum_matches_trying_every_threshold(topics):
    targets, scores = (np.array(column) for column in zip(*itertools.chain(*topics), strict=True))
    indptr = np.cumsum([0, *map(len, topics)])
    trials = Trials(
        list("abcd"[: len(topics)]), indptr, np.arange(len(scores)), targets, scores.astype(float), scores > 3
    )

    def cost(groups, threshold):
        both = [group for group in groups if len({target for target, _ in group}) == 2]
        misses = [np.mean([score < threshold for target, score in group if target]) for group in both]
        false_alarms = [np.mean([score >= threshold for target, score in group if not target]) for group in both]
        return np.mean(misses) + 4.9 * np.mean(false_alarms) if both else None

    for prefix, groups in (("", topics), ("story-", [list(itertools.chain(*topics))])):
        costs = [cost(groups, threshold) for threshold in range(8)]
        assert value(f"{prefix}cost", trials) == pytest.approx(costs[4])
        assert value(f"{prefix}min-cost", trials) == pytest.approx(None if None in costs else min(costs))


def clustering(labels, clusters, in_split=None):
    topics = list("abcd"[: max(labels) + 1])
    return Clustering(
        topics, np.array(in_split or [True] * len(topics)), np.array(labels), np.array(clusters), np.zeros(len(labels))
    )


def test_clustering_measures_on_a_worked_example():
    """Topic a is split 2 + 1, and its stray shares a cluster with both of b. There are 15 unlabelled stories."""
    found = clustering([0, 0, 0, 1, 1] + [-1] * 15, [0, 0, 1, 1, 1] + [2] * 15)
    assert value("cost", found) == pytest.approx((1 / 3 + 4.9 / 18) / 2)
    assert value("story-cost", found) == pytest.approx(1 / 5 + 4.9 / 35)
    assert value("bcubed-precision", found) == pytest.approx((1 + 1 + 1 / 3 + 2 / 3 + 2 / 3) / 5)
    assert value("bcubed-recall", found) == pytest.approx((2 / 3 + 2 / 3 + 1 / 3 + 1 + 1) / 5)
    assert value("pairwise-f1", found) == pytest.approx(0.5)
    assert value("nmi", found) == pytest.approx(0.43254, abs=1e-5)
    assert value("clusters", found) == 3


def test_topics_outside_the_split_count_against_precision_only():
    found = clustering([0, 0, 1, 1], [0, 0, 0, 1], in_split=[True, False])
    assert (value("bcubed-precision", found), value("bcubed-recall", found)) == (pytest.approx(2 / 3), 1)


def test_mapping_depends_on_the_costs():
    found = clustering([0, 0] + [-1] * 20, [0, 0, 0] + [1] * 19)
    assert (found.mapping(TDT3).tolist(), found.mapping(TDT2).tolist()) == ([0], [-1])


@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(-1, 4)), max_size=40))
def test_detection_cost_matches_trying_every_cluster(pairs):
    pairs = [(0, 0), (0, 1), (-1, 2), *pairs]
    scored = [pair for pair in pairs if pair[0] != -2]
    costs = []
    for topic in range(3):
        if (size := sum(label == topic for label, _ in scored)) >= 2:
            options = [
                1
                - sum(pair == (topic, name) for pair in scored) / size
                + 4.9 * sum(label != topic and cluster == name for label, cluster in scored) / (len(scored) - size)
                for name in range(5)
            ]
            costs.append(min(1, *options))
    assert value("cost", clustering(*zip(*pairs, strict=True))) == pytest.approx(np.mean(costs))


def test_scores_a_table_of_clusters():
    card = tdtlab.score(write("c.csv", "id,topic,cluster\n1,a,x\n2,a,x\n3,b,y\n4,b,z\n5,,z\n")).to_dict()
    assert (card["topic_weighted"]["actual"]["norm_cost"], card["clusters"]) == (0.25, 3)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTopic;Story;Truth;Decision;Score\r\nA;1;target;yes;0,9\r\n;;;;\r\nA;2;nontarget;Yes;0,5\r\nA;3;NONTARGET;no;1e-1",
        'My run, final\n\nscore,id,topic,truth,decision,note\n0.9,1,A,1,true,"a, b"\n.5,2,A,0,true,\n.1,3,A,0,false,\n',
        "topic story  truth  decision score\nA     1   TARGET  YES  0.9\nA 2 NONTARGET YES 0.5\nA 3 NONTARGET NO 0.1\n",
    ],
)
def test_trials_as_people_save_them(text):
    Path("t.csv").write_bytes(text.encode())
    figures = tdtlab.score("t.csv").to_dict()["topic_weighted"]
    assert (figures["actual"]["p_fa"], figures["minimum"]["threshold"]) == (0.5, 0.9)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,1,TARGET,YES,nan", "line 2: score is 'nan', but should be a finite number"),
        ("A,1,maybe,YES,1", "line 2: truth is 'maybe'"),
        ("A,1,TARGET,YES", "line 2: score is ''"),
        ("A,1,TARGET,YES,0,5", "line 2: found 6 fields, but the header has 5"),
        ("A,1,TARGET,YES,1\nA,1,TARGET,NO,2", "line 3: topic 'A' and story '1' already stand on line 2"),
        ("", "a header but no rows"),
    ],
)
def test_bad_trials_are_refused_with_their_line(cli, rows, message):
    code, _, err = cli("score", write("t.csv", f"topic,story,truth,decision,score\n{rows}\n"))
    assert code == 2
    assert message in err
