"""A state that forgets stops growing, keeps its numbers, and carries on."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

import tdtlab

from helpers import demo_records

NEWS = demo_records()[:60]
LASTING = "cluster", "stories", "copies", "first", "last", "storyline", "name", "outlets", "first_id", "first_headline"


def lasting(state):
    return [[row[name] for name in LASTING] for row in tdtlab.events(state)]


def as_after_an_upgrade(state):
    with closing(sqlite3.connect(shutil.copy(state, "upgraded"))) as database, database:
        database.execute("DELETE FROM snapshot")
    return "upgraded"


@given(st.lists(st.integers(1, 70), min_size=1, max_size=3))
def test_events_keep_their_numbers_names_and_counts(keeps):
    if not Path("whole").exists():
        tdtlab.detect(NEWS, state="whole")
    shutil.copy("whole", "s")
    assert sum(tdtlab.forget("s", keep_stories=keep) for keep in keeps) == max(0, len(NEWS) - min(keeps))
    assert lasting("s") == lasting("whole")


def test_it_carries_on_with_the_same_events_before_and_after_an_upgrade():
    expected = list(tdtlab.detect(NEWS, method="nearest-event", names=True))
    tdtlab.detect(NEWS[:40], method="nearest-event", state="s")
    tdtlab.forget("s", keep_stories=25)
    rows = list(tdtlab.detect(NEWS[40:50], state="s", names=True))
    later = list(tdtlab.detect(NEWS[50:], state=as_after_an_upgrade("s"), names=True))
    assert later == list(tdtlab.detect(NEWS[50:], state="s", names=True))
    old = {row["cluster"] for row in expected[:40]}
    assert not old & {row["cluster"] for row in rows + later if row["new"]}
    pairs = [(row, whole) for row, whole in zip(rows + later, expected[40:], strict=True) if row["cluster"] in old]
    assert len(pairs) > 5
    assert [row["cluster"] for row, _ in pairs] == [whole["cluster"] for _, whole in pairs]
    assert {row["name"] for row, _ in pairs} <= {row["name"] for row in expected}


def test_the_text_is_gone_and_the_size_levels_off(monkeypatch):
    monkeypatch.setattr("tdtlab.news.asking.forgetting.REMEMBERED_EVENTS", 20)
    sizes, numbers = [], []
    for day in range(12):
        time = str(date(2031, 3, 1) + timedelta(day))
        news = [{"time": time, "text": " ".join(f"w{day}x{row}y{n}" for n in range(200))} for row in range(40)]
        numbers += [row["cluster"] for row in tdtlab.detect(news, state="s")]
        assert tdtlab.forget("s", keep_days=2) == (40 if day >= 2 else 0)
        sizes.append(Path("s").stat().st_size)
    assert numbers == list(range(480))
    assert max(sizes[6:]) <= 1.1 * sizes[3]
    assert len(tdtlab.events("s")) == 80 + 20
    with pytest.raises(tdtlab.InputError, match="no event 100, or has forgotten it"):
        tdtlab.events("s", event=100)


def test_a_forgotten_story_is_not_counted_again(capsys):
    rows = list(tdtlab.detect(NEWS, state="s"))
    before = lasting("s")
    tdtlab.forget("s", keep_stories=20)
    again = tdtlab.detect(NEWS, state="s", names=True)
    assert [row["cluster"] for row in again] == [None] * 40 + [row["cluster"] for row in rows[40:]]
    assert "forgotten by the state, so given no answer: invented-01" in capsys.readouterr().err
    assert "60 stories" in str(again)
    assert lasting("s") == before


def test_a_copy_of_a_kept_story_is_still_one():
    tdtlab.detect(NEWS, state="s")
    tdtlab.forget("s", keep_stories=30)
    (event,) = tdtlab.detect([NEWS[-1] | {"id": "copy"}], state="s").events()
    assert (event.status, event.copies) == ("repeated", 1)


@pytest.mark.parametrize(("count", "time"), [(1, "2033-01-01"), (2, "2032-04-14"), (9, "2031-05-14")])
def test_misdated_stories_do_not_empty_the_state_or_stop_it(count, time):
    slips = [{"time": time, "text": f"A slip of the pen, number {row}"} for row in range(count)]
    list(tdtlab.detect_live([*NEWS[:50], *slips], state="s"))
    assert tdtlab.forget("s", keep_days=20) == 0
    assert tdtlab.forget("s", keep_stories=1) == 49 + count
    assert None not in [row["cluster"] for row in tdtlab.detect(NEWS[50:], state="s")]


def test_an_undated_story_is_not_counted_again():
    texts = [record["text"] for record in NEWS[:6]]
    tdtlab.detect(texts, state="s")
    tdtlab.forget("s", keep_stories=2)
    tdtlab.detect(texts, state="s")
    assert sum(row["stories"] for row in tdtlab.events("s")) == 6


@pytest.mark.parametrize("new", [False, True])
def test_a_period_reaches_into_the_forgotten_time(new):
    tdtlab.detect(NEWS, state="s")
    before = tdtlab.events("s", since=NEWS[20]["time"][:10], new=new)
    title, rows = before.table().title, list(before)
    tdtlab.forget("s", keep_stories=5)
    after = tdtlab.events("s", since=NEWS[20]["time"][:10], new=new)
    assert (after.table().title, list(after)) == (title, rows)
    assert NEWS[0]["title"] in " ".join(tdtlab.events("s", event=0).table().legend)


def test_a_forgotten_id_is_called_so():
    tdtlab.track(NEWS, keywords={"ill": "measles"}, state="s")
    tdtlab.forget("s", keep_stories=5)
    gone = next(record for record in NEWS[30:] if record["topics"] == ["ferry"] or "ferry" in record["text"])
    with pytest.raises(tdtlab.InputError, match="has forgotten the story with the id"):
        tdtlab.feedback("s", "ill", reject=gone["id"])
    with pytest.raises(tdtlab.InputError, match="has forgotten the seeds"):
        tdtlab.track([], {"ferry": [gone["id"]]}, state="s")
    rows = tdtlab.track([gone, gone | {"id": "again"}], {"ferry": [gone["id"]]}, state="s")
    assert [(row["topic"], row["id"]) for row in rows] == [("ferry", "again")]


def test_topics_keep_their_seeds_and_what_they_have_learned():
    topics = {"seeds": {"bank": ["invented-02"]}, "keywords": {"ill": "measles"}}
    first = list(tdtlab.track(NEWS[:40], state="s", **topics))
    confirmed, rejected = (next(row["id"] for row in first if row["topic"] == name) for name in ("bank", "ill"))
    tdtlab.feedback("s", "bank", confirm=confirmed)
    tdtlab.feedback("s", "ill", reject=rejected)
    expected = [(row["topic"], row["id"]) for row in tdtlab.track(NEWS[40:], state=shutil.copy("s", "whole"))]
    for keep in (20, 12):
        assert tdtlab.forget("s", keep_stories=keep) > 3
    assert [row["id"] for row in tdtlab.events("s")] == [row["id"] for row in first if row["id"] != rejected]
    rows = list(tdtlab.track(NEWS[40:50], state="s", **topics))
    later = list(tdtlab.track(NEWS[50:], state=as_after_an_upgrade("s")))
    assert later == list(tdtlab.track(NEWS[50:], state="s"))
    assert [(row["topic"], row["id"]) for row in rows + later] == expected != []
    assert NEWS[1]["title"] in tdtlab.events("s").to_html()
    tdtlab.track([], state="s", retire_seeds=[confirmed])


def test_earlier_answers_do_not_read_a_state_that_has_since_forgotten():
    found = tdtlab.detect(NEWS, state="s")
    tdtlab.forget("s", keep_stories=5)
    assert len(list(found)) == len(NEWS)
    with pytest.raises(tdtlab.InputError, match="has lost stories since"):
        found.events()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "say what to keep"), (["--keep-stories", "0"], "1 or more"), (["--keep-days", "3"], "give --keep-stories")],
)
def test_a_wrong_request_leaves_the_state_alone(cli, arguments, message):
    tdtlab.detect(["Ferry aground", "Bakers strike"], state="s")
    code, _, err = cli("forget", "s", *arguments)
    assert (code, message in err, len(tdtlab.events("s"))) == (2, True, 2)


def test_the_old_stories_that_topics_keep_are_owned_up_to(capsys):
    tdtlab.track(NEWS, {"first": [NEWS[0]["id"]]}, state="s")
    spared = len(NEWS) - 10 - tdtlab.forget("s", keep_stories=10)
    assert spared > 1
    assert f"That includes {spared} older stories" in capsys.readouterr().err
