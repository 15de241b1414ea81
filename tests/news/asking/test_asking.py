"""A state answers alone, also while it is being written."""

import json
import os
import subprocess
from datetime import date
from pathlib import Path

import pytest

import tdtlab

from helpers import TDTLAB, demo_records

NEWS = demo_records()[:60]
SINCE = NEWS[35]["time"][:10]
RECENT = [record for record in NEWS if record["time"] >= SINCE]
TOPICS = {"seeds": {"bank": ["invented-02"]}, "keywords": {"ill": "measles"}}


def without(rows, *names):
    return [{key: value for key, value in row.items() if key not in {"time", "topics", *names}} for row in rows]


def test_its_events_are_those_of_one_run_on_all_the_stories():
    for start in range(0, 60, 25):
        tdtlab.detect(NEWS[start : start + 25], state="s")
    whole, before = tdtlab.detect(NEWS), Path("s").read_bytes()
    assert list(tdtlab.events("s")) == [event._asdict() for event in whole.events()]
    assert str(tdtlab.events("s")) == str(whole)
    largest = whole.events()[0]
    assert without(tdtlab.events("s", event=largest.cluster)) == without(
        row for row in whole if row["cluster"] == largest.cluster
    )
    assert largest.first_headline in str(tdtlab.events("s", event=largest.cluster))
    assert (
        list(tdtlab.events("s", event=largest.cluster, top=2)) == list(tdtlab.events("s", event=largest.cluster))[-2:]
    )
    assert {row["storyline"] for row in tdtlab.events("s", storyline=1)} == {1}
    assert (Path("s").read_bytes(), os.listdir()) == (before, ["s"])  # noqa: PTH208


@pytest.mark.parametrize("since", [SINCE, date.fromisoformat(SINCE), f"{date.fromisoformat(SINCE):%d %B %Y}"])
def test_since_a_date_is_what_a_run_from_that_date_reported(since):
    tdtlab.detect(NEWS[: -len(RECENT)], state="s")
    expected = [event._asdict() for event in tdtlab.detect(RECENT, state="s").events()]
    assert list(tdtlab.events("s", since=since)) == expected
    assert [] != list(tdtlab.events("s", since=since, new=True)) == [row for row in expected if row["status"] == "new"]


def test_a_span_ends_at_the_latest_story_that_can_be_believed():
    days = ["03", "03", "04", "05", "05"]
    news = [{"id": str(row), "time": f"2031-03-{day}", "text": f"word{row}"} for row, day in enumerate(days)]
    list(tdtlab.detect_live([*news, {"id": "5", "time": "2032-03-05", "text": "misdated"}], state="s"))
    assert [row["first_id"] for row in tdtlab.events("s", new=True)] == ["3", "4", "5"]
    assert [len(tdtlab.events("s", since=span)) for span in ("2d", "48h", "1 week", "2040-01-01")] == [4, 4, 6, 0]


@pytest.mark.parametrize("options", [{}, {"strictness": 2}, {"top": 2}])
def test_its_matches_are_those_that_track_gave(options):
    for start in range(0, 60, 25):
        tdtlab.track(NEWS[start : start + 25], state="s", **TOPICS)
    expected = without(tdtlab.track(NEWS, **TOPICS, **options))
    assert without(tdtlab.events("s", **options)) == expected
    assert without(tdtlab.events("s", topic="ill", **options)) == [row for row in expected if row["topic"] == "ill"]


def test_a_story_after_a_gap_has_its_own_date():
    tdtlab.detect([*NEWS, {"id": "late", "time": "2031-06-01", "text": "Zeppelin moors"}], state="s")
    assert [(row["first_id"], row["first"]) for row in tdtlab.events("s", new=True)] == [("late", "2031-06-01")]


def test_the_table_says_which_topics_are_not_running():
    tdtlab.track(NEWS, {"bank": ["to-come"]}, keywords=TOPICS["keywords"], state="s")
    tdtlab.track([], state="s", retire="ill")
    labels = [section[0][0].text for section in tdtlab.events("s").table().sections]
    assert [label.partition(" (")[0] for label in labels] == ["bank, waiting for seeds", "ill, retired"]


def test_a_rejected_match_is_left_out():
    first, *others = (row["id"] for row in tdtlab.track(NEWS, keywords=TOPICS["keywords"], state="s"))
    tdtlab.feedback("s", "ill", reject=first)
    assert [row["id"] for row in tdtlab.events("s")] == others


def test_a_plugins_state_is_read_without_the_plugin():
    class Keen(tdtlab.Tracker):
        def train(self, training):
            pass

        def score(self, stories):
            return [9] * len(stories)

    count = len(tdtlab.track(NEWS, TOPICS["seeds"], method=Keen, state="s"))
    assert len(tdtlab.events("s")) == len(tdtlab.events("s", strictness=1, method=Keen)) == count
    assert "bank" in tdtlab.events("s").to_html()


def test_it_answers_while_a_pipe_is_writing(cli):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([*TDTLAB, "detect", "-", "--state", "s"], encoding="utf-8", **pipes) as process:
        for count, record in enumerate(NEWS[:12], 1):
            print(json.dumps(record), file=process.stdin, flush=True)
            process.stdout.readline()
            code, out, _ = cli("events", "s", "--report", "r.html")
            assert (code, sum(json.loads(line)["stories"] for line in out.splitlines())) == (0, count)
            if count == 5:
                earlier = tdtlab.events("s")
        assert sum(row["stories"] for row in earlier) == 5
        assert "in use by another tdtlab" in cli("forget", "s", "--keep-days", "1").err
    assert process.returncode == 0
    assert sorted(path.name for path in Path().iterdir()) == ["r.html", "s"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "there is no state missing"),
        (["empty"], "no tdtlab state yet"),
        (["dated", "--since", "3/4/2031"], "should be a date with the year first"),
        (["dated", "--event", "999"], "has no event 999. Its events have numbers up to"),
        (["dated", "--storyline", "999"], "has no storyline 999"),
        (["dated", "--storyline", "-1"], "should be a whole number, 0 or more"),
        (["dated", "--topic", "ill"], "--topic has no meaning"),
        (["dated", "--out", "dated"], "extension"),
        (["undated", "--new"], "have no times"),
        (["topics", "--topic", "il"], "ill"),
        (["topics", "--event", "0"], "--event has no meaning"),
    ],
)
def test_a_wrong_question_is_refused(cli, arguments, message):
    tdtlab.detect(NEWS[:5], state="dated")
    tdtlab.detect(["Ferry aground"], state="undated")
    tdtlab.track(NEWS[:5], state="topics", **TOPICS)
    Path("empty").touch()
    code, _, err = cli("events", *arguments)
    assert (code, message in err) == (2, True)
    assert not Path("missing").exists()
