"""The words under a table of results: what its measures and marks mean, and what was left out."""

import string
from typing import Any

from tdtlab.errors import some
from tdtlab.registry import MEASURES
from tdtlab.results.entries import MARKS, condition_in_words
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import TDT3
from tdtlab.scoring.measures import measure_named
from tdtlab.settings.describing import as_yaml

SIGNIFICANCE = 0.05
UNDEFINED = "n/a"
_PARTITIONS = {"ari", "ami", "v-measure", "ceaf-e", "muc", "window-bcubed-f1", "window-ari", "window-ami"}


def _different_trials(results: Scoreboard) -> list[str]:
    """Notes on the corpora whose conditions are scored on different trials.

    That happens if `candidates` is a condition, or an index lists too few training stories of some topics.
    """
    trials: dict[tuple[str, str | None], set[tuple[Any, ...]]] = {}
    for first, *_ in results.groups:
        errors = first.outcome.errors(results.costs)
        sizes = tuple(errors.topics), errors.targets.tobytes(), errors.non_targets.tobytes()
        on_purpose = as_yaml([first.condition.get(key) for key in ("medium", "story_language", "languages")])
        trials.setdefault((first.condition["corpus"], on_purpose), set()).add(sizes)
    return [
        f"{corpus}: the conditions are scored on different trials, so compare figures only within a condition."
        for (corpus, _), sizes in trials.items()
        if len(sizes) > 1
    ]


def _scored_storylines(results: Scoreboard) -> list[str]:
    """Notes on the systems whose storylines were scored in place of their clusters."""
    systems: dict[str, dict[str, None]] = {}
    for entry in results.entries:
        if isinstance(entry.outcome, Clustering) and entry.outcome.level == "storyline":
            where = {key: value for key, value in entry.condition.items() if key in {"corpus", "level"}}
            systems.setdefault(condition_in_words(where), {})[entry.system] = None
    return [f"{where}: storylines are scored, not events, for {', '.join(names)}." for where, names in systems.items()]


def _pooling(results: Scoreboard) -> list[str]:
    lines = []
    if any(entry.fold_tunings for entry in results.entries):
        lines.append("Each fold's topics are scored with the settings that did best on the other folds.")
    if any(entry.folds for entry in results.entries):
        lines.append(
            "A figure that has no value for each topic is the mean of the folds. Charts show the first fold's run."
        )
    if repeats := max((len(entry.repeats) for entry in results.entries), default=0):
        lines.append(
            f"The mean ± the standard deviation of {repeats} draws of the training stories. Tuning, charts and counts "
            "of errors are of the first."
        )
    return lines


def topics_scored(results: Scoreboard) -> str:
    """A sentence on how many topics each corpus's figures are over."""
    counts: dict[str, set[int]] = {}
    for first, *_ in results.groups:
        counts.setdefault(first.condition["corpus"], set()).add(int(first.outcome.errors(results.costs).defined.sum()))
    words = {corpus: " to ".join(map(str, sorted({min(own), max(own)}))) for corpus, own in counts.items()}
    listed = list(words.values()) if len(words) == 1 else [f"{count} in {corpus}" for corpus, count in words.items()]
    return f"Topics scored: {', '.join(listed)}."


def _meaning(results: Scoreboard, measure: str) -> str:
    is_parameter = any(measure.partition(".")[0] in entry.parameters for entry in results.entries)
    known = measure in MEASURES or is_parameter
    return measure_named(measure).description if known else "a plugin's measure, which is not loaded"


def legend(results: Scoreboard, intervals: bool = False) -> list[str]:
    lines = ["; ".join(f"{name}: {_meaning(results, name)}" for name in results.measures) + "."]
    if results.costs != TDT3:
        lines.append(results.costs.in_words())
    if results.baselines and (lone := [first for first, *_ in results.groups if len(first.outcome.topics) < 2]):
        lines.append(f"{lone[0].condition['corpus']}: with a single topic there are no intervals or tests.")
    if intervals:
        lines.append("In brackets: the 95% bootstrap interval over topics.")
    if results.baselines:
        lettered = [
            f"{name} ({letter})" for letter, name in zip(string.ascii_lowercase, results.baselines, strict=False)
        ]
        lines.append(
            f"▼ lower or ▲ higher than {results.baselines[0] if len(lettered) == 1 else ' or '.join(lettered)}: "
            f"p < {SIGNIFICANCE} in a paired permutation test over topics, with Holm's correction."
        )
    used = {mark for entry in results.entries for mark in entry.marks}
    lines += [f"{sign} {meaning}." for mark, (sign, meaning) in MARKS.items() if mark in used]
    if any(
        results.measurement(entry, measure).value is None for entry in results.entries for measure in results.measures
    ):
        lines.append(f"{UNDEFINED}: undefined, as precision is when nothing is accepted.")
    for first, *_ in results.groups:
        if undefined := first.outcome.errors(results.costs).undefined():
            listed = some(f"{topic} ({reason})" for topic, reason in undefined.items())
            lines.append(
                f"{first.condition['corpus']}: left out of topic-weighted means, as a rate is undefined: {listed}."
            )
    lines += _pooling(results)
    lines += _different_trials(results)
    lines += _scored_storylines(results)
    if any(isinstance(first.outcome, Clustering) and not first.outcome.in_split.all() for first, *_ in results.groups):
        lines.append(
            "BCubed, pairwise F1 and NMI go by the stories of the split's topics, and count every labelled story in "
            "their clusters."
            + (" The other measures of clusters see only those stories." if _PARTITIONS & {*results.measures} else "")
        )
    return list(dict.fromkeys([*lines, *filter(None, [results.description]), *results.notes, *results.failures]))
