"""An output never destroys an input, is never read back as one, and is no more exposed than it was."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest

import tdtlab

from helpers import DEMO_NEWS, TDTLAB, command, demo_records, files_in, write, write_jsonl

NEWS = demo_records()
CSV = "id,text\na,The ferry ran aground\nb,The ferry is afloat\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, links and terminals")


@pytest.fixture(autouse=True)
def inputs(in_scratch_folder):
    write("inbox/monday.csv", CSV)
    write("past/old.csv", CSV)
    write("seeds.csv", "topic,id\nferry,a\n")
    write("page.html", '{"text": "a"}')


@pytest.mark.parametrize(
    "arguments",
    [
        "detect inbox --out inbox/monday.csv",
        "detect inbox --events past/../inbox/monday.csv",
        "detect inbox --background past --out past/old.csv",
        "detect page.html --report page.html",
        "detect inbox --out x.csv --events x.csv",
        "detect inbox --state x.csv --out x.csv",
        "track inbox --seeds seeds.csv --out inbox/monday.csv",
        "track inbox --seeds seeds.csv --out seeds.csv",
        "detect --out inbox/monday.csv past/old.csv",
        "track inbox --keywords ferry --out seeds.csv",
    ],
)
def test_an_output_is_refused_where_an_input_lies(cli, arguments):
    before = files_in(".")
    code, _, err = cli(*arguments.split())
    assert (code, "would replace" in err, files_in(".")) == (2, True, before)


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_under_another_name_too(cli, link):
    link(Path("inbox/monday.csv").resolve(), "other.csv")
    assert cli("detect", "inbox", "--out", "other.csv").code == 2
    assert cli("detect", "other.csv", "--out", "inbox/monday.csv").code == 2
    assert Path("inbox/monday.csv").read_text("utf-8") == CSV


def test_a_pipe_does_not_write_over_what_feeds_it():
    path = write_jsonl("in.jsonl", NEWS[:3])
    before = path.read_bytes()
    with path.open("rb") as file:
        assert command("detect", "-", "--out", path, stdin=file).code == 2
    assert command("detect", "-", "--out", path, input=before.decode()).code == 2
    with path.open("ab") as file:
        assert subprocess.run([*TDTLAB, "detect", path], stdout=file, stderr=subprocess.DEVNULL).returncode == 2
    assert path.read_bytes() == before


def test_a_pipe_replaces_its_own_earlier_rows(cli):
    assert cli("detect", write_jsonl("in.jsonl", NEWS[:3]), "--out", "rows.jsonl").code == 0
    assert command("detect", "-", "--out", "rows.jsonl", input=json.dumps(NEWS[5])).code == 0
    assert json.loads(Path("rows.jsonl").read_bytes())["id"] == NEWS[5]["id"]


def test_nor_does_a_program_write_over_its_input():
    events, matches = tdtlab.detect("inbox"), tdtlab.track("inbox", "seeds.csv")
    results = tdtlab.run(
        {"task": "detection", "corpus": write("l.csv", "text,topic\na,x\na,x"), "systems": {"A": "periods"}}
    )
    before = files_in(".")
    for write_to, path in (
        (events.write, "inbox/monday.csv"),
        (events.write_events, "inbox/monday.csv"),
        (matches.write, "seeds.csv"),
        (results.write, "l.csv"),
    ):
        with pytest.raises(tdtlab.InputError, match="would replace"):
            write_to(path)
    assert files_in(".") == before


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl"])
def test_output_in_the_input_folder_is_not_news(cli, kind):
    write("inbox/a.txt", "A comet at dawn")
    Path("inbox/monday.csv").write_text("id,title,text\nx,Ferry aground,The ferry ran aground\n", "utf-8")
    outputs = ["--out", f"inbox/rows.{kind}", "--events", f"inbox/events.{kind}", "--state", "inbox/state.json"]
    assert cli("track", "inbox", "--keywords", "ferry", "--out", f"inbox/matches.{kind}").code == 0
    for _ in range(2):
        code, out, _ = cli("detect", "inbox", *outputs, "--format", "table")
        assert (code, out.split(",")[0]) == (0, "2 stories in 2 events")


def test_a_run_folder_in_the_corpus_folder_is_not_news():
    write_jsonl("corpus/news.jsonl", NEWS)
    tdtlab.run({"task": "detection", "corpus": DEMO_NEWS, "systems": {"A": "periods"}}, out="corpus/run")
    assert len(tdtlab.load_corpus("corpus")) == len(NEWS)


def test_no_column_is_lost_to_a_clash_of_names():
    (row,) = tdtlab.detect([{"text": "a", "new": "theirs", "story_new": "theirs too"}])
    assert (row["story_story_new"], row["story_new"]) == ("theirs", "theirs too")


@posix
def test_permissions_and_links_are_kept_and_a_state_is_private(cli):
    write("private.csv", "old").chmod(0o600)
    Path("link.csv").symlink_to(write("target.csv", "old"))
    assert cli("detect", "inbox", "--out", "private.csv", "--events", "link.csv", "--state", "s").code == 0
    assert [stat.S_IMODE(Path(name).stat().st_mode) for name in ("private.csv", "s")] == [0o600, 0o600]
    assert (Path("link.csv").is_symlink(), "cluster" in Path("target.csv").read_text("utf-8")) == (True, True)


@posix
@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_terminal_gets_no_control_codes(form):
    title = "\x1b]0;owned\x07 \x9b2J \u202e"
    write_jsonl("n.jsonl", [{"title": title, "text": "a"}])
    screen, terminal = os.openpty()
    subprocess.run([*TDTLAB, "detect", "n.jsonl", "--format", form], stdout=terminal, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(terminal)
    os.close(screen)
    assert "owned" in shown
    assert not set("\x1b\x07\x9b\u202e") & set(shown)
    assert form == "csv" or json.loads(shown)["title"] == title
