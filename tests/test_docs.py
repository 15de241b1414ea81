"""The manual's examples run, and its links and figures hold."""

import re
import runpy
from datetime import UTC, datetime
from pathlib import Path

import pytest

import tdtlab

from helpers import ROOT
from manual import FENCED, blocks, follow

PAGES = sorted((ROOT / "docs").rglob("*.md"))
TUTORIAL = ROOT / "docs" / "guide" / "tutorial.md"

pytestmark = pytest.mark.usefixtures("own_plugins")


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


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES], ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_every_result_table_is_made_by_a_command_and_is_there():
    maker = runpy.run_path(str(ROOT / "docs" / "make_results.py"))
    text = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *PAGES))
    tables = [(found[2], "| ---" in found[0] or "|---" in found[0]) for found in maker["MARKED"].finditer(text)]
    assert sorted(tables) == sorted((name, True) for name in maker["makers"](""))


def test_the_manual_stays_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES if page.stem != "api") <= 21_000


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
def test_the_hand_tuned_methods_figures_hold(real_data, task, system, method, variants):
    corpora = ["current-events", "tdt2-counts", "epimine"]
    columns = [{"corpus": corpus} | variant for corpus in corpora for variant in variants]
    columns.sort(key=lambda column: column["measure"] == "bcubed-f1")
    expect = expectations(ROOT / "docs" / "results" / "tuned.md", f"## {task.title()}", system, columns)
    experiment = {"task": task, "corpus": corpora, "systems": {system: method}, "expect": expect}
    results = tdtlab.run(experiment | ({"conditions": {"nt": [1, 4]}} if task == "tracking" else {}))
    assert not results.misses + results.failures


ARTICLES = ROOT.parent / "shared" / "corpora" / "articles.jsonl.xz"


@pytest.mark.skipif(not ARTICLES.exists(), reason="needs the articles in ../shared")
def test_the_leaderboards_big_stories_are_found():
    page, news = (
        (ROOT / "docs" / "results" / "leaderboard.md").read_text(encoding="utf-8"),
        tdtlab.load_corpus(ARTICLES),
    )
    rows = re.findall(r"^\| ([\w ]+) \| (\w+ 20\d\d) \| (\d+) \| (\d+) \|", page, re.MULTILINE)
    headlines = {}
    for word, month, _, _ in rows:
        start = datetime.strptime(month, "%B %Y").replace(tzinfo=UTC)
        headlines[word] = [
            each.id for each in news.stories if word.lower() in each.title.lower() and each.time >= start
        ]
    matched = {
        (row["topic"], row["id"]) for row in tdtlab.track(news, {word: ids[:3] for word, ids in headlines.items()})
    }
    assert len(rows) == 15
    for word, _, later, found in rows:
        assert len(headlines[word][3:]) == int(later)
        assert sum((word, each) in matched for each in headlines[word][3:]) == pytest.approx(int(found), abs=2)
