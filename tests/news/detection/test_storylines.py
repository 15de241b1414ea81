"""Storylines keep their ids however the stories arrive, and are shown with their events."""

import csv
import json
from pathlib import Path

import pytest

import tdtlab
from tdtlab.corpus.formats.own_output import is_own

from helpers import command, demo_records, write, write_jsonl
from two_levels import Nested

NEWS = demo_records()[:20]


def test_rows_are_the_same_in_a_batch_a_pipe_and_a_state():
    rows = list(tdtlab.detect(NEWS, method=Nested))
    assert list(rows[0])[:5] == ["id", "cluster", "new", "novelty", "storyline"]
    assert [row["storyline"] for row in rows] == [0, 0, 1, 1] * 5
    assert list(tdtlab.detect_live(NEWS, method=Nested)) == rows
    for start, end in ((0, 3), (3, 9), (5, 20), (0, 20)):
        assert list(tdtlab.detect(NEWS[start:end], method=Nested, state="s.db")) == rows[start:end]


def test_a_users_own_column_gives_way_only_to_storylines():
    news = [record | {"storyline": "mine"} for record in NEWS]
    assert next(iter(tdtlab.detect(news, method="periods")))["storyline"] == "mine"
    assert next(iter(tdtlab.detect(news, method=Nested)))["story_storyline"] == "mine"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("events % 2", "7 - events % 2", [0, 0, 1, 1, 0, 0, 1, 1]),
        ("events % 2", "events", [0, 0, 1, 1, 0, 0, 2, 2]),
        ("events", "0 * events", [0, 0, 1, 1, 2, 2, 0, 0]),  # the third event stays where it was logged
        ("None", "events", [None] * 5 + [0, 1, 1]),
        ("events", "None", [0, 0, 1, 1, 2, None, None, None]),
    ],
)
def test_ids_survive_a_change_in_the_detector(before, after, expected):
    source = """
        import tdtlab
        @tdtlab.register("pairs")
        class Pairs(tdtlab.Detector):
            def detect(self, stories):
                events = stories.numbers // 2
                return events, [0] * len(stories), {}
    """
    options = "--plugin", "mine.py", "--method", "pairs", "--state", "s.db", "--report", "page.html"
    for storylines, news in ((before, NEWS[:5]), (after, NEWS[:8])):
        write("mine.py", source.format(storylines))
        out = command("detect", write_jsonl("n.jsonl", news), *options).out
    assert [json.loads(line)["storyline"] for line in out.splitlines()] == expected


def test_the_table_shows_events_inside_storylines():
    table = tdtlab.detect(NEWS[:8], method=Nested(storylines=3)).table()
    assert table.title == "8 stories in 4 events and 3 storylines"
    rows = [[cell.text for cell in row[:3]] for row in table.rows]
    assert rows == [["0", "", "4"], ["", "0", "2"], ["", "3", "2"], ["1", "1", "2"], ["2", "2", "2"]]


def test_with_a_state_it_shows_whole_lives_and_what_is_new():
    tdtlab.detect(NEWS[:4], method=Nested(storylines=3), state="s.db")
    table = tdtlab.detect(NEWS[4:8], method=Nested(storylines=3), state="s.db").table()
    assert table.title == "4 stories in 2 events, 2 of them new, and 2 storylines, 1 of them new"
    rows = [[cell.text for cell in row[:4]] for row in table.rows]
    assert rows == [["0", "", "2", "4"], ["", "3", "2 new", "2"], ["2", "2", "2 new", "2"]]
    assert table.rows[0][-1].text.endswith("(2 events, 1 new)")
    assert max(map(len, table.text(width=110).splitlines())) <= 110


def test_files_have_storylines():
    found = tdtlab.detect(NEWS, method=Nested)
    for name in ("rows.csv", "rows.jsonl"):
        found.write(name)
        assert is_own(Path(name).read_bytes())
        assert (
            tdtlab.score(name).to_dict()
            == tdtlab.score(tdtlab.detect(NEWS, method="periods", set={"size": 2})).to_dict()
        )
    found.write_events("events.csv")
    assert is_own(Path("events.csv").read_bytes())
    events = csv.DictReader(Path("events.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {(int(event["cluster"]), int(event["storyline"])) for event in events} == {(n, n % 2) for n in range(10)}
