"""Results as rows, for CSV files and data frames."""

from collections.abc import Iterator

from tdtlab.arrays import rows_of
from tdtlab.report.row_files import Row
from tdtlab.results.entries import Entry
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.scoring.trials import Trials


def _labelled(results: Scoreboard) -> Iterator[tuple[Entry, Row, Row]]:
    """Each entry with the columns that name it and, if any entry has marks, a column of those."""
    marked = any(entry.marks for entry in results.entries)
    for entry in results.entries:
        yield (
            entry,
            {"system": entry.system, **entry.condition},
            {"marks": " ".join(entry.marks)} if marked else {},
        )


def result_rows(results: Scoreboard) -> Iterator[Row]:
    for entry, names, marks in _labelled(results):
        for measure in results.measures:
            spread = {"sd": results.spread(entry, measure)} if entry.repeats else {}
            yield names | {"measure": measure, "value": results.measurement(entry, measure).value} | spread | marks


def topic_rows(results: Scoreboard) -> Iterator[Row]:
    """Each topic's figures and counts. Its minimum cost is at the threshold that is best for all topics together."""
    for entry, names, marks in _labelled(results):
        by_fold = [outcome.errors(results.costs) for outcome in entry.folds or [entry.outcome]]
        counts = {
            name: {
                topic: count
                for errors in by_fold
                for topic, count in zip(errors.topics, getattr(errors, name.replace("-", "_")).tolist(), strict=True)
            }
            for name in ("misses", "targets", "false-alarms", "non-targets")
        }
        figures = {measure: results.measurement(entry, measure).by_topic for measure in results.measures}
        for topic in entry.outcome.topics:
            for measure, by_topic in (figures | counts).items():
                if topic in by_topic:
                    yield names | {"topic": topic, "measure": measure, "value": by_topic[topic]} | marks


def statistics_rows(results: Scoreboard) -> Iterator[Row]:
    for entry, names, marks in _labelled(results):
        for measure in results.measures:
            low, high = results.interval(entry, measure) or (None, None)
            figure = names | {
                "measure": measure,
                "value": results.measurement(entry, measure).value,
                "low": low,
                "high": high,
            }
            tests = {
                name: test for name in results.baselines if (test := results.comparisons(measure).get((entry, name)))
            }
            if not tests:
                yield figure | marks
            for baseline, test in tests.items():
                low, high = test.interval or (None, None)
                yield (
                    figure
                    | marks
                    | {
                        "baseline": baseline,
                        "difference": test.difference,
                        "difference_low": low,
                        "difference_high": high,
                        "p": test.p_value,
                        "p_holm": test.adjusted_p_value,
                        "wins": test.wins,
                        "ties": test.ties,
                        "losses": test.losses,
                    }
                )


def tuning_rows(results: Scoreboard) -> Iterator[Row]:
    """Every setting that was tried, with its figure on dev."""
    for entry, names, _ in _labelled(results):
        for fold, tuning in enumerate([entry.tuning] if entry.tuning else entry.fold_tunings, 1):
            for index, (setting, value) in enumerate(zip(tuning.settings, tuning.values, strict=True)):
                votes = {"best_for_topics": tuning.topic_votes[index]} if tuning.topic_votes else {}
                yield (
                    names
                    | ({"fold": fold} if entry.fold_tunings else {})
                    | {"objective": tuning.objective, "dev_value": value, "chosen": index == tuning.chosen}
                    | votes
                    | setting
                )


def score_rows(results: Scoreboard) -> Iterator[Row]:
    for entry, names, _ in _labelled(results):
        outcome, ids = entry.outcome, entry.stream.ids
        if isinstance(outcome, Trials):
            topics = rows_of(outcome.indptr)
            paired = outcome.stories if outcome.paired is None else outcome.paired
            columns = topics, paired, outcome.stories, outcome.targets, outcome.accepted, outcome.scores
            for topic, first, story, truth, decision, score in zip(
                *(column.tolist() for column in columns), strict=True
            ):
                stories = (
                    {"story": ids[story]} if outcome.paired is None else {"story1": ids[first], "story2": ids[story]}
                )
                yield names | {
                    "topic": outcome.topics[topic],
                    **stories,
                    "truth": truth,
                    "decision": decision,
                    "score": score,
                }
        else:
            for id, label, cluster, novelty in zip(
                ids, outcome.labels.tolist(), outcome.clusters.tolist(), outcome.novelty.tolist(), strict=True
            ):
                yield names | {
                    "story": id,
                    "topic": outcome.all_topics[label] if label >= 0 else None,
                    "cluster": cluster if cluster >= 0 else None,
                    "novelty": novelty,
                }


ROWS = {
    "results": result_rows,
    "topics": topic_rows,
    "statistics": statistics_rows,
    "tuning": tuning_rows,
    "scores": score_rows,
}
