"""Runs what the manual's result tables need, and writes each between its `<!-- table: NAME -->` and `<!-- end -->`.

    python docs/make_results.py --articles FILE            # all, in about an hour and a half on two cores
    python docs/make_results.py events claims              # some

It needs the extras dense, sentence-transformers and train, and river. Finished experiments come from the cache.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

import tdtlab
from tdtlab.report.table import Cell, Table
from tdtlab.results.entries import setting_in_words
from tdtlab.results.views.comparison_table import figure_cells, varying_keys

ROOT = Path(__file__).parent.parent
WORK = Path("runs/manual")
MARKED = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
BIG_STORIES = {
    **{"coronavirus": "March 2020", "shutdown": "December 2018", "Mueller": "April 2018", "tariff": "June 2018"},
    **{"Kavanaugh": "July 2018", "impeach": "September 2019", "North Korea": "April 2018", "immigra": "June 2018"},
    **{"Sanders": "February 2019", "Facebook": "March 2018", "abortion": "May 2019", "Cohen": "April 2018"},
    **{"Floyd": "May 2020", "Epstein": "July 2019", "Brexit": "November 2018"},
}
ADAPTATION = {
    "The paper's adaptation": "Adaptation halves the cost at Nt 1",
    "The supervised ceiling": "The supervised ceiling",
}


def bare(table: Table) -> str:
    return replace(table, title="", legend=()).markdown()


@cache
def judged() -> dict[str, Table]:
    return {table.title: table for table in tdtlab.defaults.judge(WORK / "defaults", jobs=-1)}


def side_by_side(*measures: str, **runs: Sequence[tdtlab.Results]) -> str:
    """A row for each system, and a column for each of the named `runs`, each condition and each measure."""
    rows: dict[str, dict[str, Cell]] = {}
    for label, results in ((label, results) for label, several in runs.items() for results in several):
        if results.failures:
            sys.exit("\n".join(results.failures))
        for measure in measures:
            for entry, cell in figure_cells(results, measure, intervals=False).items():
                parts = [label] if len(runs) > 1 else []
                parts += [setting_in_words(key, entry.condition[key]) for key in varying_keys(results)]
                parts += [measure] if len(measures) > 1 else []
                system = f"{entry.system}, encoder" if results.name == "encoder" else entry.system
                figure = f"{results.measurement(entry, measure).value:.3f}"
                rows.setdefault(system, {})[", ".join(parts)] = Cell(figure, marks=cell.marks)
    header = list(dict.fromkeys(heading for row in rows.values() for heading in row))
    body = [[Cell(system), *(row.get(heading, Cell("")) for heading in header)] for system, row in rows.items()]
    return Table("", ["System", *header], [body]).markdown()


def experiment(name: str, *measures: str, **settings: Any) -> str:
    return side_by_side(*measures, only=[tdtlab.run(name, set=settings, jobs=-1)])


def languages() -> str:
    weights = WORK / "without-bsnlp.json"
    tdtlab.defaults.train(weights, leave_out=["bsnlp"])
    fair = {"systems.Evidence.weights": str(weights.resolve())}
    runs = {
        split: [tdtlab.run(f"modern/{name}", set=fair | {"split": split}) for name in ("languages", "encoder")]
        for split in ("test", "whole")
    }
    return side_by_side("min-cost", **runs)


def big_stories(articles: str) -> str:
    news, headlines = tdtlab.load_corpus(articles), {}
    for word, month in BIG_STORIES.items():
        start = datetime.strptime(month, "%B %Y").replace(tzinfo=UTC)
        later = (story for story in news.stories if story.time >= start)
        headlines[word] = [story.id for story in later if word.lower() in story.title.lower()]
    seeds, methods = {word: ids[:3] for word, ids in headlines.items()}, ("evidence", "contrast")
    found = [{(row["topic"], row["id"]) for row in tdtlab.track(news, seeds, method=method)} for method in methods]
    rows = [
        [word, BIG_STORIES[word], len(ids[3:]), *(sum((word, id) in matches for id in ids[3:]) for matches in found)]
        for word, ids in headlines.items()
    ]
    return Table.of("", ["Word", "From", "Later headlines", *methods], rows, text_columns=2).markdown()


def young_streams(articles: str) -> str:
    news, seeds = tdtlab.load_corpus(articles), range(530, 11_500, 200)

    def matches(earlier: int) -> set[tuple[str, str]]:
        runs = ((news.take(range(seed - earlier, seed + 401)), news.stories[seed].id) for seed in seeds)
        return {(row["topic"], row["id"]) for stream, id in runs for row in tdtlab.track(stream, {id: [id]})}

    found = {earlier: matches(earlier) for earlier in (0, 10, 50, 200, 500)}
    rows = [[earlier, len(own), len(own & found[500])] for earlier, own in found.items()]
    return Table.of("", ["Stories before the seed", "Matches", "Also found with 500"], rows).markdown()


@cache
def reproduced() -> Any:
    return tdtlab.reproduce(jobs=-1)


def claims() -> str:
    summary = reproduced().summary()
    clear = [row for row in summary.rows if "seen" in row[summary.header.index("overall")].text]
    return replace(summary, title=f"Of {summary.title}.", sections=[clear], legend=()).markdown()


def adaptation() -> str:
    ratios = {
        label: {finding.corpus: f"{finding.ratio:.2f}" for finding in tested.findings}
        for label, words in ADAPTATION.items()
        for tested in reproduced().claims
        if tested.claim.says.startswith(words)
    }
    sets = list(dict.fromkeys(corpus for row in ratios.values() for corpus in row))
    rows = [[label, *(row.get(corpus, "") for corpus in sets)] for label, row in ratios.items()]
    return Table.of("", ["", *sets], rows, text_columns=1).markdown()


def printed(script: str, *arguments: object) -> str:
    command = [sys.executable, str(ROOT / "benchmarks" / script), *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.strip() + "\n"


def makers(articles: str) -> dict[str, Callable[[], str]]:
    titles = {
        "events": "Detection of events: BCubed F1",
        "storylines": "Detection of storylines: BCubed F1",
        "first-stories": "First stories: minimum cost",
        "tracking-1": "Tracking, Nt 1: minimum cost",
        "tracking-4": "Tracking, Nt 4: minimum cost",
        "tracking-f1": "Tracking, Nt 1: F1",
    }
    speed = partial(printed, "run.py", "--folder", WORK / "streams")
    methods = [f"--method={name}" for name in ("limsi", "evidence", "single-link", "storylines")]
    core = {"corpus": "current-events", "conditions.nt": [1, 4], "measures": ["min-cost", "cost"]}
    return {name: partial(lambda title: bare(judged()[title]), title) for name, title in titles.items()} | {
        "big-stories": partial(big_stories, articles),
        "young-streams": partial(young_streams, articles),
        "core-trackers": partial(experiment, "tracking", "min-cost", "cost", **core),
        "tuned-tracking": partial(experiment, "leaderboard/tracking", "min-cost"),
        "tuned-detection": partial(experiment, "leaderboard/detection", "cost", "bcubed-f1"),
        "supervised": partial(experiment, "modern/supervised", "utility"),
        "languages": languages,
        "pairs": partial(experiment, "modern/pairs", "f1", "min-cost"),
        "claims": claims,
        "adaptation": adaptation,
        "adaptation-parts": partial(printed, "adaptation.py"),
        "speed-methods": partial(speed, "--suite=methods", "--repeats=5", *methods, articles, "mstream-tweets"),
        "speed-state": partial(speed, "--suite=state", articles, "mstream-tweets"),
        **{
            f"speed-{suite}": partial(speed, f"--suite={suite}", "--repeats=1")
            for suite in ("experiments", "live", "scale")
        },
    }


def write_table(name: str, table: str) -> None:
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        text = page.read_text(encoding="utf-8")
        # A table must stand apart from a comment, or Markdown takes it for part of one.
        new = MARKED.sub(lambda found: f"{found[1]}\n{table}\n{found[3]}" if found[2] == name else found[0], text)
        if new != text:
            page.write_text(new, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", choices=list(makers("")), metavar="TABLE", help="default: all")
    parser.add_argument("--articles", default="articles.jsonl", help="the 12,000 articles of Baly et al. (EMNLP 2020)")
    given = parser.parse_args()
    tables = makers(given.articles)
    for name in given.tables or tables:
        write_table(name, tables[name]())


if __name__ == "__main__":
    main()
