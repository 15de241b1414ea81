"""A stream survives stories that are misdated or late."""

import json
import random
import threading
from datetime import timedelta
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

import tdtlab

from helpers import ROOT, START, later, random_news

NEWS = random_news(1, 90)
SEEDS = [{"topic": "a", "id": "n0"}, {"topic": "b", "keywords": "t1w1 t1w2"}]
ODD = {"id": "odd", "text": "A restored reading room welcomed students."}
METHODS = [
    ("detect", {"set": {"window_days": 3}}),
    ("detect", {"method": "single-link", "set": {"beta": 0.01, "window_days": 4}}),
    ("track", {"seeds": SEEDS, "all": True}),
    ("track", {"seeds": SEEDS, "all": True, "method": "inquery-adaptive", "set": {"beta": 0.001}}),
]


def sound(rows):
    """The rows of the other stories, with events named by their first stories, since the odd one may open one."""
    rows, names = [row for row in rows if row["id"] != "odd"], {}
    return [row | {"cluster": names.setdefault(row.get("cluster"), row["id"])} for row in rows]


def with_odd(place, time):
    return [*NEWS[:place], ODD | {"time": time}, *NEWS[place:]]


def test_a_story_dated_decades_ahead_is_named_and_changes_nothing(cli):
    days = ROOT / "tests" / "cases" / "future-date"
    first = cli("detect", days / "day1.csv", "--state", "s", "--set", "window_days=30")
    second = cli("detect", days / "day2.csv", "--state", "s")
    assert [json.loads(line)["new"] for line in second.out.splitlines()] == [True, True]
    assert "a2 (2061-03-03)" in first.err
    assert "ignores the date: a2 (2061-03-03)" in second.err


@pytest.mark.parametrize(("task", "options"), METHODS)
@pytest.mark.parametrize("days", [2, 365, 350_000])
def test_a_story_dated_ahead_counts_as_if_dated_rightly(task, options, days):
    batch, live = getattr(tdtlab, task), getattr(tdtlab, f"{task}_live")
    expected = sound(batch(with_odd(40, NEWS[39]["time"]), **options))
    news = with_odd(40, later(NEWS[39], days=days)["time"])
    assert sound(live(news, **options)) == expected
    daily = [row for day in (news[:41], news[41:43], news[43:]) for row in batch(day, state="s", **options)]
    assert sound(daily) == expected


@pytest.mark.parametrize(("task", "options"), METHODS)
@pytest.mark.parametrize("time", ["2999-01-01", "1970-01-01", None])
def test_the_first_story_does_not_set_the_clock(task, options, time):
    rows = []
    try:
        rows.extend(getattr(tdtlab, f"{task}_live")(with_odd(0, time), **options))
    except tdtlab.InputError:
        assert time is None
    expected = getattr(tdtlab, task)(with_odd(0, NEWS[0]["time"]), **options)
    assert sound(rows) == sound(expected)


def test_late_stories_do_not_confirm_a_date_ahead():
    old = [later(record, days=-100) | {"id": "odd", "text": f"Old notice {record['id']}"} for record in NEWS[:19]]
    rows = [
        sound(tdtlab.detect_live([*NEWS[:40], ODD | {"time": time}, *old, *NEWS[40:]], set={"window_days": 3}))
        for time in (NEWS[39]["time"], "2999-01-01")
    ]
    assert rows[0] == rows[1]


def test_several_misdated_stories_do_not_confirm_one_another():
    odd = [ODD | {"text": f"Library notice {number}"} for number in range(5)]
    rows = []
    for time in (NEWS[39]["time"], "2999-01-01"):
        news = [*NEWS[:40], *(story | {"time": time} for story in odd), *NEWS[40:]]
        rows.append(sound(tdtlab.detect_live(news, set={"window_days": 3})))
    assert rows[0] == rows[1]


def test_a_real_gap_stands_though_a_late_story_falls_in_it():
    news = [*NEWS[:40], *(later(record, days=30) for record in NEWS[40:])]
    rows = [
        sound(tdtlab.detect_live([*news[:41], ODD | {"time": time}, *news[41:]], set={"window_days": 3}))
        for time in (news[40]["time"], news[39]["time"])
    ]
    assert rows[0] == rows[1]


@given(st.lists(st.none() | st.integers(-3, 40), max_size=70), st.randoms(use_true_random=False))
def test_the_clock_never_runs_back_however_the_stream_is_cut(days, draw):
    from tdtlab.news.time.clock import Clock

    dates = [None if day is None else START + timedelta(days=day + row // 2) for row, day in enumerate(days)]

    def told(cuts):
        clock, answered, final, unsettled = Clock(None, started=False), [], [], 0
        for start, end in pairwise(cuts):
            for stretch in clock.stretches(dates[start:end]):
                if stretch.corrected:
                    final[-unsettled:] = stretch.corrected
                answered, final, unsettled = answered + stretch.times, final + stretch.times, stretch.unsettled
                assert final == [None] * len(final) or final == sorted(final)
        return answered, final

    cuts = sorted({0, len(dates), *draw.sample(range(len(dates)), len(dates) // 9)})
    assert told(cuts) == told(range(len(dates) + 1))


def test_a_detector_that_cannot_be_copied_still_runs(own_plugins, capsys):
    @tdtlab.register("locked")
    class Locked(tdtlab.Detector):
        def prepare(self, background):
            self.lock = threading.Lock()

        def detect(self, stories):
            return stories.numbers, stories.days

    days = [row["novelty"] for row in tdtlab.detect_live(with_odd(40, "2999-01-01"), method="locked")]
    assert (len(days), days) == (91, sorted(days))
    assert capsys.readouterr().err.count("cannot be copied") == 1


def test_a_late_story_arrives_at_the_latest_time_and_is_named(capsys):
    tdtlab.detect(NEWS[10:40], state="s")
    (row,) = tdtlab.detect(NEWS[:1], state="s")
    assert "taken as arriving after it: n0." in capsys.readouterr().err
    assert row == list(tdtlab.detect([*NEWS[10:40], NEWS[0] | {"time": NEWS[39]["time"]}]))[-1] | {"time": row["time"]}


def test_a_newest_first_pipe_is_named(capsys):
    assert len(list(tdtlab.detect_live(NEWS[::-1]))) == len(NEWS)
    assert 1 <= capsys.readouterr().err.count("newest-first") <= 2


def test_an_unsorted_pipe_is_answered():
    shuffled = random.Random(0).sample(random_news(2, 300), 300)
    assert [row["id"] for row in tdtlab.detect_live(shuffled)] == [record["id"] for record in shuffled]


def test_a_straggler_in_a_real_gap_is_the_one_named(capsys):
    days = [0, 0, 0, 4, 4, 4, 2, *[4] * 30]
    list(
        tdtlab.detect_live(
            {"id": f"n{row}", "text": "ferry", "time": START + timedelta(day)} for row, day in enumerate(days)
        )
    )
    said = capsys.readouterr().err
    assert "arriving after it: n6." in said
    assert "ignores the date" not in said
