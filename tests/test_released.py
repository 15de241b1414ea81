"""What release 0.1.0 stored still opens, and what it documented still runs. `released/make.py` made the archive."""

import io
import json
import shutil
import tarfile
from pathlib import Path

import pandas
import pytest

import tdtlab

from helpers import demo_records
from manual import follow

ARCHIVE = Path(__file__).with_name("released") / "0.1.0.tar.xz"
RUNS = ["tracking", "detection", "first-story", "comparison", "ldc"]
NEWS = demo_records()
with tarfile.open(ARCHIVE) as listed:
    PAGES = [name for name in listed.getnames() if name.startswith("manual/")]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def stored(released):
    shutil.copytree(released, ".", dirs_exist_ok=True)


def recorded(name):
    return json.loads(Path(f"{name}.json").read_bytes())


def as_json(rows):
    return json.loads(json.dumps(list(rows)))


@pytest.mark.parametrize("name", RUNS)
def test_a_run_folder_opens_whole(stored, name):
    results, expected = tdtlab.load_run(f"runs/{name}"), recorded(f"runs/{name}")
    assert [vars(entry.details) for entry in results.entries] == expected.pop("details")
    for kind, text in expected.items():
        found = results.to_frame(kind).to_csv(lineterminator="\n")
        pandas.testing.assert_frame_equal(*(pandas.read_csv(io.StringIO(each)) for each in (found, text)))
    assert all(system in results.to_html() for system in results.systems)


@pytest.mark.parametrize("name", RUNS[:3])
def test_work_carries_on_from_a_run_folder(stored, cli, name):
    assert cli("run", f"runs/{name}/experiment.yaml", "--set", f"corpus={Path('news.jsonl').resolve()}").code == 0
    both = tdtlab.compare(f"runs/{name}", "runs/experiment")
    for old, new in (group[:: len(group) // 2] for group in both.groups):
        assert (old.parameters, both.measurement(old, "cost").value) == (
            new.parameters,
            both.measurement(new, "cost").value,
        )
    assert cli("score", next(Path(f"runs/{name}/scores").iterdir())).code == 0
    assert cli("compare", "runs/experiment", "--out", f"runs/{name}").code == 0


def test_a_run_on_an_ldc_corpus_is_exported(stored):
    tdtlab.write_nist("runs/ldc", "nist")
    card = tdtlab.score(next(Path("nist").glob("01-*")), corpus="ldc").to_dict()
    assert card["topic_weighted"]["actual"]["norm_cost"] == pytest.approx(
        tdtlab.load_run("runs/ldc").value("A", "cost")
    )


@pytest.mark.parametrize("name", ["detect", "killed"])
def test_a_state_of_detect_keeps_its_answers_and_carries_on(stored, name):
    expected = recorded(f"states/{name}")
    rows = as_json(tdtlab.detect(NEWS, state=f"states/{name}.state"))
    assert rows[:40] == expected["earlier"]
    assert rows[40:] == [row | {"novelty": pytest.approx(row["novelty"], abs=1e-5)} for row in expected["later"]]
    assert sorted(path.suffix for path in Path("states").glob(f"{name}.*")) == [".json", ".state"]


@pytest.mark.parametrize("name", ["track", "track-ids"])
def test_a_state_of_track_keeps_its_answers_and_carries_on(stored, name):
    state, expected = f"states/{name}.state", recorded(f"states/{name}")
    earlier = as_json(tdtlab.track(NEWS[:40], state=state, all=True, explain=True))
    assert sorted(map(json.dumps, earlier)) == sorted(map(json.dumps, expected["earlier"]))
    later = pandas.DataFrame(tdtlab.track(NEWS[40:], state=state, all=True))
    released = pandas.DataFrame(expected["later"])
    assert later[["topic", "id"]].equals(released[["topic", "id"]])
    assert (later["decision"] == released["decision"]).mean() >= 0.95
    assert later["score"].corr(released["score"]) > 0.95
    tdtlab.feedback(state, "bank", reject="invented-02")


def test_keywords_in_a_released_state_can_be_replaced(stored):
    rows = tdtlab.track(NEWS[40:], keywords={"moor": "measles"}, state="states/track.state")
    assert {topic for row in rows if row["topic"] == "moor" for topic in row["topics"]} == {"measles"}


def test_a_state_whose_clock_stuck_recovers(stored):
    on_time = {"id": "misdated", "time": NEWS[19]["time"], "text": "A restored reading room welcomed students."}
    expected = list(tdtlab.detect([*NEWS[:20], on_time, *NEWS[20:]], method="nearest-event", set={"window_days": 3}))[
        41:
    ]
    rows = tdtlab.detect(NEWS[40:], state="states/misdated.state")
    assert [(row["new"], row["novelty"]) for row in rows] == [(row["new"], row["novelty"]) for row in expected]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: Path(page).stem)
def test_the_released_manual_runs(released, page, cli, new_home, own_plugins):
    """The counts of events and matches must hold. The changelog gives the reasons for what may differ."""
    scores, table_rows = ["skarvik, ferry"], ["ferry, skarvik", "bakers, orlen"]
    columns = ["terms headline", "-----", "novelty,date"]
    follow(released / page, cli, changed=scores + table_rows + columns)


@pytest.mark.parametrize(("name", "forgotten"), [("detect", 20), ("killed", 20), ("track", 10), ("track-ids", 9)])
def test_a_released_state_can_be_asked_and_can_forget(stored, name, forgotten):
    """A state of `track` keeps the old stories that its topics have learned from."""
    state, earlier = f"states/{name}.state", recorded(f"states/{name}")["earlier"]
    if name.startswith("track"):
        assert {(row["topic"], row["id"]) for row in tdtlab.events(state)} <= {
            (row["topic"], row["id"]) for row in earlier if row["decision"]
        }
    else:
        assert {row["cluster"] for row in tdtlab.events(state)} == {row["cluster"] for row in earlier}
    assert NEWS[39]["title"] in tdtlab.events(state).to_html()
    assert tdtlab.forget(state, keep_stories=20) == forgotten
    assert len((tdtlab.track if name.startswith("track") else tdtlab.detect)(NEWS[40:], state=state)) > 0
