"""Results as rows, for CSV files and data frames."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tdtlab.parameters import spelled
from tdtlab.report.entries import Entry
from tdtlab.scoring.trials import Trials

if TYPE_CHECKING:
    from tdtlab.report.results import Results

Row = dict[str, Any]
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def cell(value: Any) -> Any:
    """A value as a spreadsheet may safely open it. Text that would run as a formula gets an apostrophe."""
    if isinstance(value, bool | list | tuple | dict):
        value = spelled(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def csv_text(rows: Iterable[Row]) -> str:
    """An undefined figure is an empty field."""
    listed = list(rows)
    header = list(dict.fromkeys(key for row in listed for key in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(cell, header))
    writer.writerows([cell(row.get(key)) for key in header] for row in listed)
    return text.getvalue()


def _labelled(results: Results) -> Iterator[tuple[Entry, Row, Row]]:
    """Each entry with the columns that name it and, if any entry has marks, a column of those."""
    marked = any(entry.marks for entry in results.entries)
    for entry in results.entries:
        yield (
            entry,
            {"system": entry.system, **entry.condition},
            {"marks": " ".join(entry.marks)} if marked else {},
        )


def result_rows(results: Results) -> Iterator[Row]:
    for entry, names, marks in _labelled(results):
        for measure in results.measures:
            yield names | {"measure": measure, "value": results.figure(entry, measure).value} | marks


def topic_rows(results: Results) -> Iterator[Row]:
    """A topic's minimum cost is its cost at the threshold that is best for all topics together."""
    for entry, names, marks in _labelled(results):
        errors = entry.outcome.errors(results.costs)
        counts = {
            name.replace("_", "-"): dict(zip(errors.topics, getattr(errors, name).tolist(), strict=True))
            for name in errors._fields[1:]
        }
        figures = {measure: results.figure(entry, measure).by_topic for measure in results.measures}
        for topic in errors.topics:
            for measure, by_topic in (figures | counts).items():
                if topic in by_topic:
                    yield names | {"topic": topic, "measure": measure, "value": by_topic[topic]} | marks


def statistics_rows(results: Results) -> Iterator[Row]:
    for entry, names, marks in _labelled(results):
        for measure in results.measures:
            low, high = results.interval(entry, measure) or (None, None)
            own = names | {
                "measure": measure,
                "value": results.figure(entry, measure).value,
                "low": low,
                "high": high,
            }
            tests = {
                name: test for name in results.baselines if (test := results.comparisons(measure).get((entry, name)))
            }
            if not tests:
                yield own | marks
            for baseline, test in tests.items():
                low, high = test.interval or (None, None)
                difference = {"difference": test.difference, "difference_low": low, "difference_high": high}
                outcome = {
                    "p": test.p_value,
                    "p_holm": test.adjusted_p_value,
                    "wins": test.wins,
                    "ties": test.ties,
                    "losses": test.losses,
                }
                yield own | marks | {"baseline": baseline} | difference | outcome


def tuning_rows(results: Results) -> Iterator[Row]:
    """Every setting that was tried, with its figure on dev."""
    for entry, names, _ in _labelled(results):
        if tuning := entry.tuning:
            for place, (setting, value) in enumerate(zip(tuning.settings, tuning.values, strict=True)):
                votes = {"best_for_topics": tuning.topic_votes[place]} if tuning.topic_votes else {}
                yield (
                    names
                    | {"objective": tuning.objective, "dev_value": value, "chosen": place == tuning.chosen}
                    | votes
                    | setting
                )


def score_rows(results: Results) -> Iterator[Row]:
    for entry, names, _ in _labelled(results):
        outcome, ids = entry.outcome, entry.stream.ids
        if isinstance(outcome, Trials):
            for topic, name in enumerate(outcome.topics):
                for story, truth, decision, score in zip(
                    *(each.tolist() for each in outcome.columns(topic)), strict=True
                ):
                    yield names | {
                        "topic": name,
                        "story": ids[story],
                        "truth": truth,
                        "decision": decision,
                        "score": score,
                    }
        else:
            for id, label, cluster, novelty in zip(
                ids, outcome.labels.tolist(), outcome.clusters.tolist(), outcome.novelty.tolist(), strict=True
            ):
                found = {"cluster": cluster if cluster >= 0 else None, "novelty": novelty}
                yield (names | {"story": id, "topic": outcome.all_topics[label] if label >= 0 else None} | found)


ROWS = {
    "results": result_rows,
    "topics": topic_rows,
    "statistics": statistics_rows,
    "tuning": tuning_rows,
    "scores": score_rows,
}
