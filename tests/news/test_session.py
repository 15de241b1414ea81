"""One run, daily runs and a pipe agree, and a state carries on after a kill or an upgrade."""

import json
import subprocess
from itertools import groupby

import pytest

import tdtlab
from tdtlab.registry import DETECTORS, TRACKERS

from helpers import DEMO_NEWS, TDTLAB, command, demo_records, random_texts, write_jsonl

NEWS = demo_records()
DAYS = [list(day) for _, day in groupby(NEWS, lambda record: record["time"][:10])]
SEEDS = [
    {"topic": "ferry", "id": "invented-01"},
    {"topic": "ferry", "id": "invented-07"},
    {"topic": "bank", "id": "invented-10"},
]
SEEDS += [{"topic": "moor", "keywords": "Aldmoor wildfire"}]


@pytest.mark.parametrize("method", [*TRACKERS.names(), *DETECTORS.names()])
@pytest.mark.parametrize(
    "background", [None, [{"text": text} for text in random_texts(0, 30)]], ids=["alone", "background"]
)
def test_one_run_daily_runs_and_a_pipe_agree(method, background, capsys):
    batch, live, options = tdtlab.detect, tdtlab.detect_live, {"method": method, "background": background}
    if method in TRACKERS:
        batch, live, options = tdtlab.track, tdtlab.track_live, options | {"seeds": SEEDS, "all": True, "explain": True}
    whole = list(batch(NEWS, **options))
    assert len(whole) >= len(NEWS)
    assert [row for day in DAYS for row in batch(day, state="daily.db", **options)] == whole
    assert list(live(NEWS, **options)) == whole
    assert list(batch(NEWS, state="daily.db", **options)) == whole
    assert "Replaying" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "arguments", [["detect"], ["track", "--seeds", "seeds.jsonl", "--all"]], ids=lambda each: each[0]
)
def test_a_killed_pipe_goes_on_where_it_stopped(arguments):
    write_jsonl("seeds.jsonl", SEEDS)
    whole = command(arguments[0], DEMO_NEWS, *arguments[1:]).out.splitlines()
    piped = [arguments[0], "-", *arguments[1:], "--state", "s.db"]
    with subprocess.Popen(
        [*TDTLAB, *piped], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        for record in NEWS[:30]:
            print(json.dumps(record), file=process.stdin, flush=True)
            for line in (line for line in whole if f'"id":"{record["id"]}"' in line):
                assert process.stdout.readline().rstrip() == line
        second_writer = command(*piped, input="")
        assert (second_writer.code, "in use by another tdtlab" in second_writer.err) == (2, True)
        print(json.dumps(NEWS[30]), file=process.stdin, flush=True)
        process.kill()
    again = command(*piped, input="".join(json.dumps(record) + "\n" for record in NEWS[25:])).out.splitlines()
    assert again == [line for line in whole if json.loads(line)["id"] >= NEWS[25]["id"]]


def test_a_state_opens_under_other_code_by_replaying_its_log(monkeypatch, capsys):
    def steps(state, between):
        tdtlab.track(NEWS[:20], SEEDS, state=state, background=[{"text": text} for text in random_texts(0, 30)])
        tdtlab.feedback(state, "ferry", confirm="invented-13", reject="invented-17")
        tdtlab.track(
            NEWS[20:30],
            {"vote": ["invented-08"], "late": ["invented-25"]},
            state=state,
            retire="bank",
            retire_seeds="invented-07",
        )
        between()
        return list(tdtlab.track(NEWS[30:], state=state, all=True))

    assert steps("kept.db", list) == steps(
        "new.db", lambda: monkeypatch.setattr("tdtlab.plugins.versions.package_digest", lambda _: "later")
    )
    assert capsys.readouterr().err.count("Replaying") == 1


def test_a_time_term_on_undated_stories_says_what_it_does(capsys):
    assert len(tdtlab.detect(["a", "b"], method="single-link", set={"beta": 0.1})) == 2
    assert "all count as being of one day" in capsys.readouterr().err


def test_a_failed_first_command_does_not_fix_a_states_settings():
    with pytest.raises(tdtlab.InputError, match="no file"):
        tdtlab.detect("missing.csv", state="news.state")
    assert len(tdtlab.detect("demo", state="news.state", method="centroid")) == 62
    with pytest.raises(tdtlab.InputError, match="no file"):
        tdtlab.detect("missing.csv", state="news.state")
    with pytest.raises(tdtlab.InputError, match="centroid"):
        tdtlab.detect("demo", state="news.state", method="single-link")
