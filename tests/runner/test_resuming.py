"""Caching, parallel work, failures and the safety of the run folder."""

import errno
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import tdtlab
from tdtlab import storage

from helpers import DEMO_NEWS, TDTLAB, command, files_in, write

PLUGIN = """
    import os, pathlib, time
    import tdtlab
    from sizes import SCALE

    @tdtlab.register("overlap")
    class Overlap(tdtlab.Tracker):
        def train(self, training):
            self.words = {word for story in training.on_topic for word in story.counts}
            if stall := os.environ.get("STALL"):
                pathlib.Path(stall).write_text(str(os.getpid()))
                time.sleep(120)

        def score(self, stories):
            return [SCALE * len(self.words & story.counts.keys()) for story in stories]
"""
EXPERIMENT = f"""
    task: tracking
    corpus: {DEMO_NEWS}
    splits: {{dev: {{topics: [measles, varn-flood, bank-hack]}}, test: {{}}}}
    plugins: code/mine.py
    systems:
      UMass: {{method: inquery-static, theta: tune, query_size: {{tune: [10, 50]}}}}
      LIMSI: {{method: limsi, adaptation: {{weight: confidence}}}}
      Mine: overlap
    baseline: LIMSI
"""


@pytest.fixture(autouse=True)
def experiment(in_scratch_folder, new_home):
    write("code/mine.py", PLUGIN)
    write("code/sizes.py", "SCALE = 0.1")
    write("e.yaml", EXPERIMENT)


@pytest.fixture
def alone():
    tdtlab.run("e.yaml", out="alone", cache=False)
    os.environ["TDTLAB_HOME"] += "-again"
    return files_in("alone")


def wait_for(path, process):
    deadline = time.monotonic() + 120
    while not (Path(path).exists() and Path(path).read_bytes()):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_two_jobs_give_the_same_bytes(alone):
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    assert command("run", "e.yaml", "--jobs", 2, "--out", "two", env=environment).code == 0
    assert files_in("two") == alone


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes_to_the_same_bytes(alone, cli, how):
    environment = os.environ | {"STALL": "stalled"}
    with subprocess.Popen(
        [*TDTLAB, "run", "e.yaml"],
        env=environment,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        wait_for("stalled", process)
        process.send_signal(getattr(signal, how))
        assert b"Traceback" not in process.stderr.read()
    code, _, err = cli("run", "e.yaml")
    assert (code, "Running: 3 jobs, 2 from the cache" in err) == (0, True)
    assert files_in("runs/e") == alone


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_workers_end_with_their_run(how):
    with subprocess.Popen(
        [*TDTLAB, "run", "e.yaml", "--jobs", "2"],
        env=os.environ | {"STALL": "stalled"},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for("stalled", process)
            (os.kill if how == "SIGKILL" else os.killpg)(process.pid, getattr(signal, how))
            _, err = process.communicate(timeout=30)  # the pipe closes once no worker is left
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert not re.search(b"Traceback|Warning|leaked", err)


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(alone, tmp_path):
    dask, elsewhere = [sys.executable, "-m", "dask"], tmp_path / "elsewhere"
    elsewhere.mkdir()

    with ExitStack() as running:

        def start(*arguments, **environment):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(arguments, cwd=elsewhere, env=os.environ | environment, **quiet)
            running.callback(process.wait)
            running.callback(process.kill)
            return process

        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        scheduler = start(*dask, "scheduler", *local, "--port", "0", "--scheduler-file", "scheduler.json")
        wait_for(elsewhere / "scheduler.json", scheduler)
        address = json.loads((elsewhere / "scheduler.json").read_bytes())["address"]
        worker = [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]
        doomed = start(*worker, STALL="stalled", TDTLAB_HOME=str(elsewhere))
        client = start(*TDTLAB, "run", tmp_path / "e.yaml", "--scheduler", address, "--out", tmp_path / "dask")
        wait_for(elsewhere / "stalled", client)
        Path("code").rename("hidden")  # the second worker must do with what it is sent
        start(*worker, TDTLAB_HOME=str(elsewhere))
        doomed.kill()
        assert client.wait(120) == 0
    assert files_in("dask") == alone
    assert not (elsewhere / "cache").exists()


def test_only_new_or_edited_systems_run_again(cli):
    assert "Running: 3 jobs\n" in cli("run", "e.yaml").err
    assert "Running: 4 jobs, 3 from the cache" in cli("run", "e.yaml", "--set", "systems.More=cosine").err
    before = tdtlab.run("e.yaml").entry("Mine").outcome.scores
    write("code/sizes.py", "SCALE = 0.2")
    assert "Running: 3 jobs, 2 from the cache" in cli("run", "e.yaml").err
    assert tdtlab.load_run("runs/e").entry("Mine").outcome.scores == pytest.approx(2 * before)


def test_editing_a_learner_runs_it_again():
    source = """
        import tdtlab
        @tdtlab.register("power")
        class Power(tdtlab.Learner):
            def learn(self, weights, beliefs, on_topic):
                return weights ** {}
    """
    settings = {"plugins": "learner.py", "systems": {"LIMSI": {"method": "inquery-static", "learner": "power"}}}
    scores = []
    for power in (1, 3):
        write("learner.py", source.format(power))
        scores.append(tdtlab.run("e.yaml", set=settings).entries[0].outcome.scores.tolist())
    assert scores[0] != scores[1]


def test_a_class_from_a_notebook_runs_in_workers_and_is_never_cached():
    for constant in (1.0, 2.0):

        @tdtlab.register("constant")
        class Constant(tdtlab.Tracker):
            value = constant

            def train(self, training):
                pass

            def score(self, stories):
                return [self.value] * len(stories)

        results = tdtlab.run("e.yaml", set={"systems": {"LIMSI": "constant"}}, jobs=2)
        assert set(results.entries[0].outcome.scores) == {constant}


def test_a_damaged_cache_is_ignored(new_home):
    first = tdtlab.run("e.yaml").to_csv()
    for path in (new_home / "cache" / "runs").iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert tdtlab.run("e.yaml").to_csv() == first


def test_a_full_disk_leaves_the_old_run_whole_and_resumes(alone, cli, monkeypatch):
    def full(path, *_):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    with monkeypatch.context() as patch:
        patch.setattr(storage, "write_arrays", full)
        code, _, err = cli("run", "e.yaml", "--out", "alone")
    assert (code, "error: [Errno 28] No space left" in err) == (1, True)
    assert files_in("alone") == alone
    assert cli("run", "e.yaml", "--out", "alone").code == 0
    assert files_in("alone") == alone


@pytest.mark.parametrize(
    ("fault", "jobs", "message"),
    [("1 / 0", 1, "ZeroDivisionError: division by zero (mine.py, line 13)"), ("os._exit(3)", 2, "died")],
)
def test_a_failing_plugin_is_named_and_the_others_finish(fault, jobs, message):
    write(
        "code/mine.py",
        PLUGIN.replace("return [SCALE", f"return {fault}, [SCALE").replace(
            "\n\n        def score", "\n        def score"
        ),
    )
    code, out, err = command("run", "e.yaml", "--jobs", jobs)
    assert (code, "overlap failed as Mine" in err, message in err) == (1, True, True)
    assert "UMass" in out
    assert tdtlab.load_run("runs/e").systems == ["UMass", "LIMSI"]


def test_out_never_destroys_other_files(cli):
    write("out/notes.txt", "mine")
    write("out/scores/mine.npz", "mine")
    assert cli("run", "e.yaml", "--out", "out").code == 0
    assert cli("run", "e.yaml", "--out", "out", "--set", "systems={LIMSI: limsi}").code == 0
    assert [files_in("out")[name] for name in ("notes.txt", "scores/mine.npz")] == [b"mine", b"mine"]
    assert len(list(Path("out/scores").iterdir())) == 2
    assert not Path("out/tuning.csv").exists()

    write("out/table.tex", "edited for the paper")
    write("theirs/results.csv", "someone else's")
    for folder, name in (("out", "table.tex"), ("theirs", "results.csv")):
        before = files_in(folder)
        code, _, err = cli("run", "e.yaml", "--out", folder)
        assert (code, name in err, "Running" in err, files_in(folder)) == (2, True, False, before)
    assert cli("run", "e.yaml", "--out", "e.yaml").code == 2
