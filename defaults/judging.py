"""Judging the default methods as a user meets them: untuned, on whole data sets whose family they have not seen."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

from tdtlab import storage
from tdtlab.corpus.datasets.base import Dataset
from tdtlab.defaults.training import SETS, Trainer
from tdtlab.errors import InputError
from tdtlab.messages import say
from tdtlab.plugins.versions import package_digest
from tdtlab.registry import DATASETS
from tdtlab.report.table import Cell, Table
from tdtlab.runner.api import run

_TRACKERS = ("evidence", "contrast", "limsi", "inquery-static", "inquery-adaptive")
_DETECTORS = ("storylines", "nearest-event", "nearest-neighbour", "single-link", "centroid")
_LEARNED = {"evidence", "storylines"}


class _Comparison(NamedTuple):
    """An experiment, and the title of the table for each of its measures."""

    settings: dict[str, Any]
    methods: Sequence[str]
    titles: dict[str, str]


def judge(out: str | os.PathLike[str] = "runs/defaults", *, families: Sequence[str] = (), jobs: int = 1) -> list[Table]:
    """Train the defaults without each family of data sets in turn, and compare them with other methods on it.

    It takes about half an hour, and the `train` extra. Run again, it goes on where it stopped.

    Args:
        out: A folder for the weights, and for the tables as `tables.md`.
        families: Those to judge on. The default is all.
        jobs: Worker processes for the experiments, or -1 for one on each core.

    >>> tdtlab.defaults.judge(families=["tweet"])
    Traceback (most recent call last):
    tdtlab.errors.InputError: unknown family 'tweet'. Did you mean 'tweets'? Allowed: ...
    """
    trainer = Trainer([DATASETS[name] for name in SETS])
    trainer.check_families(families)
    figures: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for family in families or trainer.families:
        weights = Path(out, "weights", f"without-{family}-{package_digest('tdtlab')[:8]}.json")
        if not weights.exists():
            trainer.train(weights, [family])
        for dataset in (DATASETS[name] for name in SETS if DATASETS[name].family == family):
            say(f"Judging on {dataset.name}")
            for comparison in _comparisons(dataset):
                for title, row in _figures(comparison, dataset, weights, jobs):
                    figures[title][dataset.name] = row
    tables = [_table(title, figures[title]) for title in sorted(figures)]
    storage.write_file(Path(out, "tables.md"), "\n".join(table.markdown() for table in tables))
    return tables


def _comparisons(dataset: Dataset) -> Iterator[_Comparison]:
    if dataset.level:
        titles = {"bcubed-f1": f"Detection of {dataset.level}s: BCubed F1"}
        yield _Comparison({"task": "detection"}, _DETECTORS, titles)
    if dataset.level == "storyline" and "test" in dataset.splits:
        titles = {"bcubed-f1": "Detection of storylines, test split: BCubed F1"}
        yield _Comparison({"task": "detection", "split": "test"}, _DETECTORS, titles)
    if dataset.level == "event":
        yield _Comparison({"task": "first-story"}, _DETECTORS, {"min-cost": "First stories: minimum cost"})
        sampling = {"task": "link", "conditions": {"targets": 10, "non_targets": 20}}
        yield _Comparison(sampling, (*_TRACKERS[:-1], "cosine"), {"min-cost": "Links: minimum cost"})
    if max(map(len, dataset.load().topic_rows.values())) >= 6:
        for nt in (1, 4):
            measures = {"min-cost": "minimum cost", "f1": "F1", "best-f1": "F1 at the best threshold"}
            titles = {measure: f"Tracking, Nt {nt}: {words}" for measure, words in measures.items()}
            yield _Comparison({"task": "tracking", "conditions": {"nt": nt}}, _TRACKERS, titles)
    if dataset.name == "current-events":  # the only set whose topics have names
        methods = ("evidence", "contrast", "literal")
        yield _Comparison(
            {"task": "tracking", "conditions": {"keywords": True}}, methods, {"f1": "Tracking, from names: F1"}
        )


def _figures(
    comparison: _Comparison, dataset: Dataset, weights: Path, jobs: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    systems = {
        name: {"method": name, "weights": str(weights)} if name in _LEARNED else {"method": name}
        for name in comparison.methods
    }
    experiment = {"corpus": dataset.name, "split": "whole", "systems": systems, "measures": list(comparison.titles)}
    results = run(experiment | comparison.settings, jobs=jobs)
    if results.failures:
        raise InputError("\n".join(results.failures))
    for measure, title in comparison.titles.items():
        yield title, {name: results.value(name, measure) for name in systems}


def _table(title: str, rows: dict[str, dict[str, float]]) -> Table:
    """A row for each set, and one for the mean. That of costs is geometric, so its ratios are the mean ratios."""
    methods, is_cost = list(next(iter(rows.values()))), title.endswith("cost")
    mean = geometric_mean if is_cost else fmean

    def cells(name: str, row: dict[str, float]) -> list[Cell]:
        best = (min if is_cost else max)(row.values())
        return [Cell(name), *(Cell(f"{row[method]:.3f}", bold=row[method] == best) for method in methods)]

    means = {method: mean([max(row[method], 1e-9) for row in rows.values()]) for method in methods}
    summary = cells("geometric mean" if is_cost else "mean", means)
    return Table(title, ["data set", *methods], [[cells(name, row) for name, row in rows.items()], [summary]])
