"""A pipe survives lines that are damaged."""

import io
import json
from pathlib import Path

import pytest

import tdtlab

from helpers import (
    command,
    piped,
    random_news,
)

NEWS = random_news(1, 90)
ODD = {"id": "odd", "text": "A restored reading room welcomed students."}
DAMAGE = {
    "cut": b'{"id": "x", "text": "The fer',
    "cut at the start": b'rry", "time": "2030-01-01"}',
    "deletion": b'{"delete": 1}',
    "half a character": b'{"text": "caf\xc3", "time": "2030-01-01"}',
    "a log line": b"[warn] reconnecting",
    "no date": b'{"text": "a", "time": "soon"}',
    "nested text": b'{"text": {"a": 1}, "time": "2030-01-01"}',
}


@pytest.mark.parametrize("place", [0, 5])
@pytest.mark.parametrize("line", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_line_costs_only_itself(line, place, capsys):
    rows = []
    with pytest.raises(tdtlab.InputError, match=f"1 line or item was damaged, and 9 stories.*line {place + 1}"):
        rows.extend(tdtlab.detect_live(piped(*NEWS[:place], line, *NEWS[place:9]), state="s"))
    assert rows == list(tdtlab.detect(NEWS[:9]))
    assert f"Skipped: standard input, line {place + 1}" in capsys.readouterr().err


def test_the_exit_status_tells_of_damage_after_every_answer():
    deep = NEWS[3] | {"more": json.loads("[" * 300 + "]" * 300)}
    lines = piped(NEWS[0], NEWS[1] | {"time": ""}, b"x" * (33 << 20), NEWS[2], deep, NEWS[4])
    code, out, err = command("detect", "-", input=lines.getvalue().decode())
    assert (code, [json.loads(line)["id"] for line in out.splitlines()]) == (2, ["n0", "n1", "n2", "n4"])
    assert all(words in err for words in ("line 2: the story has no time", "line 3: the line is longer", "250 deep"))


@pytest.mark.parametrize("last", ['d,"fourth"', "d,fourth"])
def test_a_row_cut_inside_quotes_does_not_swallow_the_next(last):
    lines = piped(b"id,text", b"a,first", b'b,"second, cu', b"c,third", last.encode(), b"e,too,many", b"f,sixth")
    rows = []
    with pytest.raises(tdtlab.InputError, match=r"2 lines or items were damaged.*line 3"):
        rows.extend(tdtlab.detect_live(lines))
    assert [row["id"] for row in rows] == list("acdf")


def test_a_pipe_may_end_its_lines_with_carriage_returns():
    assert [row["id"] for row in tdtlab.detect_live(io.BytesIO(b"id,text\ra,ferry\rb,strike\r"))] == ["a", "b"]


def test_a_pipe_read_with_wrong_options_is_not_used_up():
    feed = iter([{"words": "A ferry ran aground."}] * 100)
    with pytest.raises(tdtlab.InputError, match="none of the first 20"):
        list(tdtlab.detect_live(feed))
    assert len(list(feed)) == 80


def test_an_undated_first_story_is_reported_and_switches_nothing_off(capsys):
    with pytest.raises(tdtlab.InputError, match="line 1: the story has no time"):
        list(
            tdtlab.detect_live(
                piped(*(json.dumps(each, default=str).encode() for each in [ODD, *NEWS])), set={"window_days": 3}
            )
        )
    assert "switches off" not in capsys.readouterr().err


def test_a_pipe_takes_csv_and_asks_about_dates():
    text = b'Our export\nDate;Body\n13/04/2031;"Floods\nin town"\n01/05/2031;Floods in town again\n'
    with pytest.raises(tdtlab.InputError, match="on a pipe, say --dates"):
        list(tdtlab.detect_live(io.BytesIO(text)))
    Path("n.csv").write_bytes(text)
    assert list(tdtlab.detect_live(io.BytesIO(text), dates="day-first")) == list(tdtlab.detect("n.csv"))
