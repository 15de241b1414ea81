"""Batches that overlap, reuse ids, or hold nothing or something odd."""

import io
import json
from pathlib import Path

import pytest

import tdtlab

from helpers import random_news, write

NEWS = random_news(1, 90)
SEEDS = [{"topic": "a", "id": "n0"}, {"topic": "b", "keywords": "t1w1 t1w2"}]
METHODS = [
    ("detect", {"set": {"window_days": 3}}),
    ("detect", {"method": "single-link", "set": {"beta": 0.01, "window_days": 4}}),
    ("track", {"seeds": SEEDS, "all": True}),
    ("track", {"seeds": SEEDS, "all": True, "method": "inquery-adaptive", "set": {"beta": 0.001}}),
]


@pytest.mark.parametrize(("task", "options"), METHODS[::2])
def test_ids_that_restart_each_day_get_their_own_answers(task, options, capsys):
    batch, options = getattr(tdtlab, task), options | ({"seeds": SEEDS[1:]} if task == "track" else {})
    days = [[record | {"id": row} for row, record in enumerate(NEWS[start : start + 30])] for start in (0, 30, 60)]
    rows = [row for day in days for row in batch(day, state="s", **options)]
    assert [row | {"id": ""} for row in rows] == [row | {"id": ""} for row in batch(NEWS, **options)]
    assert "seen before with other text" in capsys.readouterr().err
    assert list(batch(days[0], state="s", **options)) == rows[:30]


@pytest.mark.parametrize("content", ["", "id,text\n"])
def test_no_stories_are_a_notice(cli, content, capsys):
    code, out, err = cli("detect", write("n.csv", content))
    assert (code, out, "no stories" in err) == (0, "", True)
    assert not list(tdtlab.detect_live(io.BytesIO(content.encode())))
    assert "no stories" in capsys.readouterr().err


def test_a_programs_half_character_is_stored():
    news = [NEWS[0] | {"text": "cut \ud83d", "title": "\udc00"}, *NEWS[1:30]]
    tdtlab.detect(news, state="s").write("rows.jsonl")
    assert len(tdtlab.detect(NEWS[30:], state="s")) == 60


def test_a_batch_without_the_streams_dates_is_refused_whole():
    tdtlab.detect(NEWS[:30], state="s")
    with pytest.raises(tdtlab.InputError, match="have no times, but those in s have them"):
        tdtlab.detect([record["text"] for record in NEWS[30:]], state="s")
    assert list(tdtlab.detect(NEWS[30:], state="s")) == list(tdtlab.detect(NEWS))[30:]


def test_a_huge_word_is_cut_short_in_the_table():
    Path("n.jsonl").write_text(json.dumps({"id": "i" * 200_000, "text": "ferry " + "ab" * 100_000}), "utf-8")
    assert len(str(tdtlab.detect("n.jsonl"))) < 10_000
    assert len(str(tdtlab.track("n.jsonl", keywords={"x": "ferry"}))) < 30_000


def test_overlapping_batches_count_only_what_is_unseen(capsys):
    def counts(events):
        return {event.cluster: (event.status, event.added) for event in events.events() if event.added}

    for state in "ab":
        tdtlab.detect(NEWS[:60], state=state)
    overlapping, apart = tdtlab.detect(NEWS[:70], state="a"), tdtlab.detect(NEWS[60:70], state="b")
    assert counts(overlapping) == counts(apart)
    assert overlapping.title.split(", ")[1] == apart.title.split(", ")[1]
    assert "a has seen 60 of these stories" in capsys.readouterr().err


def test_the_stories_of_a_run_that_was_cut_short_still_count():
    rows = tdtlab.detect_live(NEWS, state="cut")
    assert len([next(rows) for _ in range(30)]) == 30
    rows.close()
    assert tdtlab.detect(NEWS, state="cut").events() == tdtlab.detect(NEWS, state="whole").events()
