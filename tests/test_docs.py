"""Runs the manual's examples. Each page runs from top to bottom in an empty folder.

A fenced block is treated according to its opening line:

    LANGUAGE title=NAME   is written to the file NAME
    python                is executed, and shares its variables with the page's other blocks
    console               its `$ ` lines must exit with 0 and print the lines below them; `...` is skipped
    anything else         is not run
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

import tdtlab
from tdtlab import plugins, registry

from helpers import ROOT

PAGES = sorted((ROOT / "docs").glob("*.md"))
TUTORIAL = ROOT / "docs" / "tutorial.md"
FENCED = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
NEEDS_A_SHELL = re.compile(r"[|&;<>*$`\n]")


class Block(NamedTuple):
    language: str
    title: str | None
    text: str


@pytest.fixture(autouse=True)
def own_plugins(monkeypatch):
    """What a page registers is forgotten after it."""
    monkeypatch.setattr(plugins, "_loaded", {})
    for each in registry.ALL:
        monkeypatch.setattr(each, "_added", {})


def blocks(page):
    for _, _, opening, text in FENCED.findall(page.read_text(encoding="utf-8")):
        title = re.search(r"title=(\S+)", opening)
        yield Block(opening.partition(" ")[0], title and title[1].strip('"'), textwrap.dedent(text))


def commands(session):
    """Each command of a console block, with the lines that it should print."""
    before, *parts = re.split(r"^\$ ", re.sub(r"(?<!\\)\\\n", "", session), flags=re.MULTILINE)
    assert not before.strip(), "a console block starts with a command"
    for part in parts:
        command, *shown = part.splitlines()
        yield command, [line for line in map(squeezed, shown) if line not in {"", "..."}]


def squeezed(text):
    return " ".join(text.split())


def execute(command, cli):
    if command.startswith("tdtlab ") and not NEEDS_A_SHELL.search(command):
        return cli(*shlex.split(command, comments=True)[1:])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PATH": path},
        timeout=300,
    )
    return done.returncode, done.stdout, done.stderr


def follow(page, cli):
    variables = {"__name__": "__main__"}
    for block in blocks(page):
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            exec(compile(block.text, page.name, "exec"), variables)
        elif block.language == "console":
            for command, shown in commands(block.text):
                code, out, err = execute(command, cli)
                assert code == 0, f"$ {command}\n{out}{err}"
                missing = [line for line in shown if line not in squeezed(out + err)]
                assert not missing, f"$ {command}\n{out}{err}"


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *(page for page in PAGES if page != TUTORIAL)], ids=lambda page: page.stem
)
def test_examples_run(page, cli, new_home):
    follow(page, cli)


def test_tutorial_ends_in_a_latex_table_with_significance(cli, new_home):
    follow(TUTORIAL, cli)
    latex = Path("runs/starter/table.tex").read_text(encoding="utf-8")
    assert all(name in latex for name in (r"\begin{tabular}", "overlap", "limsi", "inquery-static"))
    assert r"\textsuperscript{$\downarrow$" in latex
    assert "paired permutation test over topics, with Holm's correction" in latex


def test_tutorial_shows_the_example_files():
    shown = {block.title: block.text for block in blocks(TUTORIAL) if block.title}
    examples = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "examples").glob("*.*")}
    assert examples
    assert shown == examples


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def expectations(page, heading, system, columns):
    """A row of a page's table as an experiment's `expect`."""
    section = page.read_text(encoding="utf-8").partition(heading)[2]
    cells = re.search(rf"^\| {system} \|(.*)\|$", section, re.MULTILINE)[1].split("|")
    return [
        {"system": system, "value": float(re.search(r"\d\.\d+", cell)[0]), "within": 0.00051} | column
        for cell, column in zip(cells, columns, strict=True)
    ]


def test_the_readmes_figures_hold(real_data):
    columns = [{"measure": measure, "nt": nt} for measure in ("min-cost", "cost") for nt in (1, 4)]
    rows = [expectations(ROOT / "README.md", "## Compare", name, columns) for name in ("LIMSI", "UMass", "Cosine")]
    expect = [each for row in rows for each in row]
    results = tdtlab.run("tracking", set={"corpus": "current-events", "conditions.nt": [1, 4], "expect": expect})
    assert not results.misses + results.failures


@pytest.mark.parametrize(
    ("task", "system", "method", "variants"),
    [
        ("tracking", "Contrast, defaults", "contrast", [{"measure": "min-cost", "nt": nt} for nt in (1, 4)]),
        ("detection", "Nearest event, defaults", "nearest-event", [{"measure": "cost"}, {"measure": "bcubed-f1"}]),
    ],
)
def test_the_leaderboards_figures_for_the_defaults_hold(real_data, task, system, method, variants):
    corpora = ["current-events", "tdt2-counts", "epimine"]
    columns = [{"corpus": corpus} | variant for corpus in corpora for variant in variants]
    expect = expectations(ROOT / "docs" / "leaderboard.md", f"## {task.title()}", system, columns)
    experiment = {"task": task, "corpus": corpora, "systems": {system: method}, "expect": expect}
    results = tdtlab.run(experiment | ({"conditions": {"nt": [1, 4]}} if task == "tracking" else {}))
    assert not results.misses + results.failures
