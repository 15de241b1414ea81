import csv
import io
import json
import sqlite3
import subprocess
from contextlib import closing
from itertools import groupby
from pathlib import Path

import pandas
import pytest

import tdtlab
from tdtlab.registry import DETECTORS, TRACKERS

from helpers import DEMO_NEWS, TDTLAB, command, demo_records, random_texts, write, write_jsonl

NEWS = demo_records()
DAYS = [list(day) for _, day in groupby(NEWS, lambda record: record["time"][:10])]
SEEDS = [
    {"topic": "ferry", "id": "invented-01"},
    {"topic": "ferry", "id": "invented-07"},
    {"topic": "bank", "id": "invented-10"},
]
SEEDS += [{"topic": "moor", "keywords": "Aldmoor wildfire"}]


def ids(rows, topic=None):
    return [row["id"] for row in rows if topic in {None, row.get("topic")}]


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


def test_cluster_ids_survive_a_change_in_the_detector():
    source = """
        import tdtlab
        @tdtlab.register("blocks")
        class Blocks(tdtlab.Detector):
            def detect(self, stories):
                return 100 - stories.numbers // {}, [0] * len(stories)
    """
    clusters = []
    for size, rows in ((2, NEWS[:5]), (3, NEWS[:8])):
        write("mine.py", source.format(size))
        out = command(
            "detect", write_jsonl("n.jsonl", rows), "--plugin", "mine.py", "--method", "blocks", "--state", "s.db"
        ).out
        clusters.append([json.loads(line)["cluster"] for line in out.splitlines()])
    assert clusters == [[0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 1, 3, 3]]


def test_stored_settings_win_and_conflicts_are_refused():
    tdtlab.detect(NEWS[:20], state="s.db", method="single-link", set={"theta": 0.1})
    assert list(tdtlab.detect(NEWS, state="s.db", set=["theta=0.10"])) == list(
        tdtlab.detect(NEWS, method="single-link", set={"theta": 0.1})
    )
    for options in ({"set": {"theta": 0.2}}, {"method": "centroid"}, {"language": "de"}, {"background": NEWS[:3]}):
        with pytest.raises(tdtlab.InputError, match=r"s\.db was started with"):
            tdtlab.detect(NEWS, state="s.db", **options)
    with pytest.raises(tdtlab.InputError, match="is the state of `tdtlab detect`"):
        tdtlab.track(NEWS, SEEDS, state="s.db")


def test_other_files_are_not_taken_for_a_state():
    with closing(sqlite3.connect("theirs.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    for path in (Path("theirs.db"), write("notes.txt", "my notes " * 30)):
        before = path.read_bytes()
        with pytest.raises(tdtlab.InputError, match="tdtlab state"):
            tdtlab.detect(NEWS, state=path)
        assert path.read_bytes() == before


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
    experiment = {"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "contrast"}}
    expected = tdtlab.run(experiment).to_frame("scores").query("topic == 'measles'")["score"].tolist()
    seeds = {"measles": [record["id"] for record in NEWS if record["topics"] == ["measles"]][:4]}
    assert [row["score"] for row in tdtlab.track(NEWS, seeds, all=True)] == expected


def test_strictness_top_and_explanations():
    usual, strict = (list(tdtlab.track(NEWS, SEEDS, strictness=level, explain=True)) for level in (0, 1))
    assert 0 < len(strict) < len(usual)
    assert all(row in usual for row in strict)
    best = max((row for row in usual if row["topic"] == "bank"), key=lambda row: row["score"])
    assert "brennock" in best["terms"]
    assert ids(tdtlab.track(NEWS, SEEDS, top=1), "bank") == [best["id"]]


def test_topics_come_and_go():
    tdtlab.track(NEWS[:20], SEEDS, state="s.db")
    later = list(
        tdtlab.track(
            NEWS[20:40], [*SEEDS, {"topic": "vote", "id": "invented-08"}], state="s.db", retire=["bank"], all=True
        )
    )
    assert (ids(later, "bank"), ids(later, "vote")) == ([], ids(NEWS[20:40]))
    assert {row["topic"] for row in tdtlab.track(NEWS[40:], SEEDS, state="s.db", all=True)} == {"ferry", "moor", "vote"}


def test_feedback_moves_later_scores(cli):
    def score_after(*feedback):
        state = f"{len(list(Path().iterdir()))}.db"
        tdtlab.track(NEWS[:30], {"ferry": ["invented-01"]}, state=state)
        assert not feedback or cli("feedback", state, "ferry", *feedback).code == 0
        return {row["id"]: row["score"] for row in tdtlab.track(NEWS[30:], state=state, all=True)}

    strike, diesel = "invented-40", "invented-23"
    plain = score_after()
    assert score_after("--confirm", "invented-25")[strike] > plain[strike] + 0.1
    assert score_after("--reject", "invented-17", "--reject", "invented-25")[strike] < plain[strike]
    assert score_after("--confirm", diesel) != plain
    assert "has seen no story" in cli("feedback", "0.db", "ferry", "--confirm", "nope").err


def test_events_say_what_is_new_or_growing_and_count_copies_once():
    copies = [
        NEWS[17] | {"id": f"copy-{number}", "text": NEWS[17]["text"] + " (Wire)" * (number % 2)} for number in range(3)
    ]
    tdtlab.detect(NEWS[:14], state="s.db")
    for found in (tdtlab.detect(NEWS[14:24] + copies, state="s.db"), tdtlab.detect(NEWS[:24] + copies)):
        bank = next(event for event in found.events() if "brennock" in event.terms)
        assert (bank.stories, bank.copies, bank.first, bank.last) == (4, 3, "2031-04-02", "2031-04-06")
    events = tdtlab.detect(NEWS[14:24] + copies, state="s.db").events()
    assert {(event.status, event.added) for event in events if "brennock" in event.terms} == {("growing", 2)}
    assert {event.status for event in events if "measles" in event.terms} == {"new"}


def test_csv_output_opens_in_excel(cli):
    rows = [
        {
            "id": "007",
            "headline": "=cmd|' /C calc'!A0",
            "body": "Café",
            "Cluster": "theirs",
            "url": "https://x/é",
            "n": -3,
        }
    ]
    assert cli("detect", write_jsonl("n.jsonl", rows), "--out", "o.csv", "--events", "e.csv")[:2] == (0, "")
    content = Path("o.csv").read_bytes()
    assert content.startswith("\ufeffid,cluster,new,novelty,headline,story_Cluster,url,n\r\n007,0,true,".encode())
    assert content.endswith(",'=cmd|' /C calc'!A0,theirs,https://x/é,-3\r\n".encode())
    assert next(csv.DictReader(io.StringIO(Path("e.csv").read_text("utf-8-sig"))))["headline"].startswith("'=")
    assert cli("detect", "n.jsonl", "--out", "n.jsonl").code == 2


def test_frames_in_and_out():
    frame = tdtlab.detect(pandas.DataFrame(NEWS)).to_frame()
    assert frame["cluster"].tolist() == [row["cluster"] for row in tdtlab.detect(DEMO_NEWS)]
    assert "text" not in frame


def test_text_set_aside_on_disk_changes_nothing(monkeypatch):
    expected = tdtlab.detect(NEWS[::-1])
    monkeypatch.setattr("tdtlab.news.batch._TEXT_IN_MEMORY", 1000)
    monkeypatch.setattr("tdtlab.news.batch._PIECE_STORIES", 7)
    found = tdtlab.detect(NEWS[::-1])
    assert not found.batch.corpus.stories[0].text
    assert (list(found), found.events()) == (list(expected), expected.events())


def test_a_pipe_takes_csv_and_asks_about_dates():
    text = b'Our export\nDate;Body\n13/04/2031;"Floods\nin town"\n01/05/2031;Floods in town again\n'
    with pytest.raises(tdtlab.InputError, match="on a pipe, say --dates"):
        list(tdtlab.detect_live(io.BytesIO(text)))
    Path("n.csv").write_bytes(text)
    assert list(tdtlab.detect_live(io.BytesIO(text), dates="day-first")) == list(tdtlab.detect("n.csv"))


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("de", ["Die Überschwemmungen der Städte", "Die Wahl der Partei", "Eine Überschwemmung in der Stadt"]),
        ("russian", ["Наводнение в городе", "Выборы в парламенте", "После наводнения города"]),
        ("zh", ["渡轮在海岸附近搁浅", "市长选举重新计票", "搁浅渡轮的乘客获救"]),
    ],
)
def test_languages(language, texts):
    assert [row["cluster"] for row in tdtlab.detect(texts, language=language)] == [0, 1, 0]


def test_a_time_term_on_undated_stories_says_what_it_does(capsys):
    assert len(tdtlab.detect(["a", "b"], method="single-link", set={"beta": 0.1})) == 2
    assert "all count as being of one day" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["nearest-event", "single-link", "average-link", "complete-link", "centroid"])
def test_extreme_streams(method):
    assert (list(tdtlab.detect([], method=method)), len(tdtlab.detect([""], method=method))) == ([], 1)
    assert "0 stories in 0 events" in str(tdtlab.detect([], method=method))
    same = tdtlab.detect(["The ferry ran aground off the coast in thick fog"] * 50_000, method=method)
    assert same.clusters.max() <= 10
    assert same.events(1)[0].stories == 1
    assert tdtlab.detect([f"word{number}" for number in range(50_000)], method=method).new.all()


@pytest.mark.parametrize("task", ["detect", "track"])
def test_the_timeline_page(cli, open_page, task):
    markup = "</script><img src=x onerror=alert(1)>"
    write_jsonl("n.jsonl", [record | {"title": markup + record["title"]} for record in NEWS])
    seeds = ["--keywords", f"{markup[:13]}=measles", "--keywords", "nothing at all"] * (task == "track")
    code, out, _ = cli(task, "n.jsonl", *seeds, "--report", "r.html", "--format", "table")
    assert (code, "measles" in out) == (0, True)
    page = open_page("r.html")
    page.locator("#lanes tbody tr").first.click()
    assert page.locator(".story").filter(has_text=markup).count() >= 3
    assert page.locator("#timeline .point").count() >= 5
    assert page.locator("img").count() == 0


def test_a_failed_first_command_does_not_fix_a_states_settings():
    with pytest.raises(tdtlab.InputError, match="no file"):
        tdtlab.detect("missing.csv", state="news.state")
    assert len(tdtlab.detect("demo", state="news.state", method="centroid")) == 62
    with pytest.raises(tdtlab.InputError, match="no file"):
        tdtlab.detect("missing.csv", state="news.state")
    with pytest.raises(tdtlab.InputError, match="centroid"):
        tdtlab.detect("demo", state="news.state", method="single-link")


def test_a_column_too_deep_to_write_is_refused():
    Path("deep.jsonl").write_text('{"text": "a b", "x": ' + "[" * 300 + "]" * 300 + "}", "utf-8")
    with pytest.raises(tdtlab.InputError, match="250 deep"):
        tdtlab.detect("deep.jsonl").write("out.jsonl")
