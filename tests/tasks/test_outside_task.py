"""A task and a measure that are defined outside the package get all that a built-in one does."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

import tdtlab

from helpers import ROOT, command, files_in, write
from manual import blocks

pytestmark = pytest.mark.usefixtures("own_plugins", "new_home")


@pytest.fixture(autouse=True)
def from_the_manual(in_scratch_folder):
    for block in blocks(ROOT / "docs" / "guide" / "extending.md"):
        if block.title:
            write(block.title, block.text)


def test_it_is_tuned_tested_drawn_cached_and_run_in_workers(cli, open_page):
    results = tdtlab.run("backwards.yaml", out="one")
    assert (results.failures, [entry.condition["seeds"] for entry in results.entries]) == ([], [1, 1, 2, 2])
    assert all(entry.tuning and not entry.marks for entry in results.entries)
    assert len(results.comparisons("hits")) == len(results.comparisons("min-cost")) == 2
    assert results.value("Cosine", "min-cost", seeds=2) < 0.8
    assert "Running: 4 jobs, 4 from the cache" in cli("run", "backwards.yaml").err
    assert command("run", "backwards.yaml", "--no-cache", "--jobs", 2, "--out", "two").code == 0
    assert files_in("two") == files_in("one")
    assert open_page("one/report.html").locator("#det .scatterlayer .trace").count() >= 2


@pytest.mark.parametrize(
    ("old", "new"), [("row in rows,", "row not in rows,"), ("errors.targets - errors.misses", "errors.misses")]
)
def test_an_edit_to_the_task_or_the_objective_is_noticed(old, new):
    def tuned():
        return [entry.tuning.values for entry in tdtlab.run("backwards.yaml", set={"objective": "hits"}).entries]

    before = tuned()
    write("backwards.py", Path("backwards.py").read_text(encoding="utf-8").replace(old, new))
    assert tuned() != before


def test_its_run_folder_opens_without_the_plugin():
    cost = tdtlab.run("backwards.yaml", out="one").value("LIMSI", "cost", seeds=1)
    code, out, _ = command("compare", "one", "--out", "again")
    assert (code, "hits: a plugin's measure, which is not loaded" in " ".join(out.split())) == (0, True)
    assert "targets found" in command("compare", "one", "--plugin", "backwards.py").out
    program = "import tdtlab; print(tdtlab.load_run('again').value('LIMSI', 'cost', seeds=1))"
    assert json.loads(command("-c", program, program=[sys.executable]).out) == cost


def test_a_task_of_clusterings_from_a_notebook():
    class Halves(tdtlab.Task):
        interface, outcome_type, default_measures = tdtlab.Detector, tdtlab.Clustering, ("bcubed-f1",)

        def prepare(self, split):
            self.labels = (np.arange(len(split.stream)) >= 31).astype(int)

        def run(self, methods, inputs):
            for detector in (method.fresh() for method in methods):
                detector.prepare(inputs.background)
                found = tdtlab.run_detector(detector, inputs.stream)
                yield tdtlab.Clustering(["early", "late"], np.ones(2, bool), self.labels, found.clusters, found.novelty)

    systems = {"A": {"method": "periods", "size": {"tune": [5, 31]}}}
    results = tdtlab.run(
        {"task": Halves, "corpus": "demo", "splits": {"dev": {}}, "systems": systems}, jobs=2, out="out"
    )
    assert (results.task, results.value("A", "bcubed-f1"), results.entry("A").signs) == ("Halves", 1, "‡")


def test_an_installed_package_adds_every_kind_of_plugin():
    source = Path("backwards.py").read_text(encoding="utf-8").replace('@tdtlab.register("backwards")', "")
    source = source.replace('tdtlab.register("hits")', "HITS = ")
    source += """
class Strict(tdtlab.trackers.Cosine):
    threshold = 0.3
class Lines(tdtlab.Format):
    suffixes = (".lines",)
    def records(self, file):
        return [dict(zip(("topic", "text"), line.split(":"))) for line in file.text.splitlines()]
"""
    write("site/theirs.py", source)
    write("site/theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 1")
    points = {
        "tasks": "backwards = theirs:Backwards",
        "measures": "hits = theirs:HITS",
        "trackers": "strict = theirs:Strict",
        "formats": "lines = theirs:Lines",
    }
    write(
        "site/theirs-1.dist-info/entry_points.txt",
        "".join(f"[tdtlab.{group}]\n{point}\n" for group, point in points.items()),
    )
    write("news.lines", "a:ferry aground\nb:bakers strike\na:ferry aground again\nb:bakers strike ends")
    write("e.yaml", "task: backwards\ncorpus: news.lines\nsystems: {A: strict}\nmeasures: hits")
    first, second = (command("run", "e.yaml", env=os.environ | {"PYTHONPATH": "site"}) for _ in range(2))
    assert (first.code, "1 from the cache" in first.err, "1 from the cache" in second.err) == (0, False, True)
    assert tdtlab.load_run("runs/e").value("A", "miss") == 0
