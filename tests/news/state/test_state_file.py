"""A state is one file after an orderly end, and damage to it is mended or named."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import tdtlab

from helpers import TDTLAB, random_news, write

NEWS = random_news(5, 60)
PROGRAM = """
import json, sys, tdtlab
for row in tdtlab.detect_live(sys.stdin.buffer, state="s"):
    print(json.dumps(row), flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("name", "program"),
    [
        ("SIGTERM", [*TDTLAB, "detect", "-", "--state", "s"]),
        ("SIGINT", [*TDTLAB, "detect", "-", "--state", "s"]),
        ("SIGHUP", [sys.executable, "-c", PROGRAM]),
    ],
)
def test_after_a_signal_the_one_file_holds_every_answer(name, program):
    number, pipes = getattr(signal, name), dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        program, encoding="utf-8", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL), **pipes
    ) as process:
        for record in NEWS[:40]:
            print(json.dumps(record), file=process.stdin, flush=True)
            process.stdout.readline()
        process.send_signal(number)
        assert process.wait(60) == (130 if name == "SIGINT" else -number)
        assert "Traceback" not in process.stderr.read()
    assert [path.name for path in Path().iterdir()] == ["s"]
    assert list(tdtlab.detect(NEWS[40:], state=shutil.copy("s", "copy"))) == list(tdtlab.detect(NEWS))[40:]


def test_a_programs_signal_handlers_are_left_as_they_were():
    before = signal.getsignal(signal.SIGTERM)
    tdtlab.detect(NEWS, state="s")
    assert signal.getsignal(signal.SIGTERM) is before


@pytest.mark.parametrize("task", ["detect", "track"])
def test_a_zeroed_page_is_mended_or_named_but_never_believed(task):
    run, options = getattr(tdtlab, task), {"keywords": {"x": "t0w1"}, "all": True} if task == "track" else {}
    run(NEWS[:40], state="whole", **options)
    content, expected, outcomes = Path("whole").read_bytes(), list(run(NEWS, **options)), set()
    pages = len(content) // 4096
    for page in [*range(20), *range(20, pages, 7), pages - 1]:
        Path("s").write_bytes(content[: page * 4096] + bytes(4096) + content[(page + 1) * 4096 :])
        try:
            assert list(run(NEWS, state="s", **options)) == expected
            outcomes.add("mended")
        except tdtlab.InputError as error:
            assert "is damaged" in str(error) or page == 0
            outcomes.add("named")
    assert outcomes == {"mended", "named"}


def test_other_files_are_not_taken_for_a_state():
    with closing(sqlite3.connect("theirs.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    for path in (Path("theirs.db"), write("notes.txt", "my notes " * 30)):
        before = path.read_bytes()
        with pytest.raises(tdtlab.InputError, match="tdtlab state"):
            tdtlab.detect(NEWS, state=path)
        assert path.read_bytes() == before
