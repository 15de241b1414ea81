"""Which stories a topic is tracked over, and which of them become rows."""

import pytest

import tdtlab

from helpers import DEMO_NEWS, demo_records

NEWS = demo_records()
SEEDS = [
    {"topic": "ferry", "id": "invented-01"},
    {"topic": "ferry", "id": "invented-07"},
    {"topic": "bank", "id": "invented-10"},
]
SEEDS += [{"topic": "moor", "keywords": "Aldmoor wildfire"}]


def ids(rows, topic=None):
    return [row["id"] for row in rows if topic in {None, row.get("topic")}]


def test_a_topic_is_tracked_from_just_after_its_last_seed():
    rows = list(tdtlab.track(NEWS, SEEDS, all=True))
    assert [ids(rows, topic) for topic in ("ferry", "bank", "moor")] == [ids(NEWS[start:]) for start in (7, 10, 0)]
    assert list(rows[-1]) == ["topic", "id", "score", "decision", "time", "source", "title", "topics"]
    assert list(tdtlab.track(NEWS, SEEDS)) == [row for row in rows if row["decision"]]
    assert ids(tdtlab.track(NEWS, [NEWS[4]], all=True)) == ids(NEWS[5:])
    assert ids(tdtlab.track(NEWS[5:], [NEWS[4]], all=True)) == ids(NEWS[5:])
    with pytest.raises(tdtlab.InputError, match="the seeds '7' are not among the stories, whose ids look like"):
        tdtlab.track(NEWS, {"a": [7]})


def test_live_tracking_gives_an_experiments_scores():
    experiment = {"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "evidence"}}
    expected = tdtlab.run(experiment).to_frame("scores").query("topic == 'measles'")["score"].tolist()
    seeds = {"measles": [record["id"] for record in NEWS if record["topics"] == ["measles"]][:4]}
    assert [row["score"] for row in tdtlab.track(NEWS, seeds, all=True)] == expected


def test_strictness_top_and_explanations():
    usual, strict = (list(tdtlab.track(NEWS, SEEDS, strictness=level, explain=True)) for level in (0, 1))
    assert 0 < len(strict) < len(usual)
    assert all(row in usual for row in strict)
    best = max((row for row in usual if row["topic"] == "bank"), key=lambda row: row["score"])
    assert all("brennock" in row["terms"] for row in usual if row["id"] in {"invented-18", "invented-24"})
    assert {"invented-18", "invented-24"} <= set(ids(usual, "bank"))
    assert ids(tdtlab.track(NEWS, SEEDS, top=1), "bank") == [best["id"]]


def test_no_strictness_asks_the_default_for_an_impossible_belief():
    tracker = tdtlab.trackers.Evidence()
    assert 0.5 == tracker.strict_threshold(0) < tracker.strict_threshold(3) < tracker.strict_threshold(10) < 1


def test_seen_stories_keep_the_rows_of_a_topic_retired_since():
    first = list(tdtlab.track(NEWS, SEEDS, state="s", all=True))
    again = list(tdtlab.track(NEWS, state="s", retire="ferry", all=True))
    assert [ids(again, topic) for topic in ("ferry", "bank")] == [ids(first, topic) for topic in ("ferry", "bank")]
    assert [row["topic"] for row in again[-3:]] == ["bank", "moor", "ferry"]
