"""Joining finished runs into one comparison."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tdtlab.errors import InputError, quoted, some, unknown
from tdtlab.report.owned_files import check_writable
from tdtlab.results.entries import Entry, condition_in_words
from tdtlab.results.results import Results
from tdtlab.results.run_folder import FILES, load_run, save_run
from tdtlab.settings.describing import as_yaml
from tdtlab.settings.values import as_list


def compare(
    *runs: str | os.PathLike[str] | Results,
    baseline: str | Sequence[str] = (),
    measures: Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
) -> Results:
    """The systems of several runs side by side, under the conditions that all of them have.

    Runs on different stories or topics are refused.

    Args:
        *runs: Run folders, or results.
        baseline: The systems to test the others against. The default is the first run's.
        measures: The columns. The default is the first run's.
        out: Where to write the comparison as a run folder.

    >>> runs = [tdtlab.run({"task": "link", "corpus": "demo", "systems": {name: name}}) for name in ("clock", "cosine")]
    >>> tdtlab.compare(*runs).systems
    ['clock', 'cosine']
    """
    if not runs:
        raise InputError("name at least one run to compare")
    if out is not None:
        if any(not isinstance(run, Results) and Path(run).resolve() == Path(out).resolve() for run in runs):
            raise InputError(f"{out} is one of the runs, and would be replaced. Choose another --out")
        check_writable(Path(out), FILES)
    loaded = [run if isinstance(run, Results) else load_run(run) for run in runs]
    names = [run.name if isinstance(run, Results) else Path(run).resolve().name for run in runs]
    names = [name if names.count(name) == 1 else f"{name} {position + 1}" for position, name in enumerate(names)]
    first = loaded[0]
    for name, run in zip(names, loaded, strict=True):
        if run.task != first.task:
            raise InputError(f"{names[0]} is a {first.task} run, but {name} is a {run.task} run")
        if run.costs != first.costs:
            raise InputError(f"{names[0]} has the cost constants {first.costs[:3]}, but {name} has {run.costs[:3]}")
        if not run.entries:
            raise InputError(f"{name} has no results: all its systems failed")

    relabelled, renamed = _relabelled(loaded, names)
    entries, notes = _in_common(relabelled, names)
    systems = list(dict.fromkeys(entry.system for entry in entries))
    asked = as_list(baseline)
    for name in asked:
        if name not in systems:
            raise InputError(unknown("baseline", name, systems))
    results = Results(
        name="comparison",
        task=first.task,
        entries=entries,
        measures=first.measures,
        costs=first.costs,
        baselines=asked or [renamed[name] for name in first.baselines if name in renamed] or systems[:1],
        notes=list(dict.fromkeys([*(note for run in loaded for note in run.notes), *notes])),
        provenance={"runs": {name: run.provenance for name, run in zip(names, loaded, strict=True)}},
    )
    measures = as_list(measures)
    for measure in measures:
        results.measurement(entries[0], measure)
    results = replace(results, measures=measures or first.measures)
    if out is not None:
        save_run(results, Path(out))
    return results


def _relabelled(runs: list[Results], names: list[str]) -> tuple[list[list[Entry]], dict[str, str]]:
    """Give the same stories the same corpus name, and systems of the same name their run's."""
    uses = Counter(system for run in runs for system in run.systems)
    corpora: dict[str, str] = {}
    relabelled = []
    for name, run in zip(names, runs, strict=True):
        relabelled.append(
            [
                replace(
                    entry,
                    system=entry.system if uses[entry.system] == 1 else f"{entry.system} ({name})",
                    condition=entry.condition
                    | {"corpus": corpora.setdefault(entry.stream.digest, entry.condition["corpus"])},
                )
                for entry in run.entries
            ]
        )
    return relabelled, {old.system: new.system for old, new in zip(runs[0].entries, relabelled[0], strict=True)}


def _in_common(runs: list[list[Entry]], names: list[str]) -> tuple[list[Entry], list[str]]:
    def key(entry: Entry) -> str:
        return as_yaml(dict(sorted(entry.condition.items())))

    groups = [{key(entry): entry for entry in run} for run in runs]
    shared = [condition for condition in groups[0] if all(condition in group for group in groups)]
    for name, run, group in zip(names[1:], runs[1:], groups[1:], strict=True):
        # Even with no condition in common, other stories or topics are the likelier cause, and so are named first.
        pairs = [(groups[0][condition], group[condition]) for condition in shared] or [(runs[0][0], run[0])]
        for ours, theirs in pairs:
            if difference := _difference(ours, theirs, names[0], name):
                raise InputError(
                    f"{names[0]} and {name} cannot be compared on {ours.condition['corpus']}: {difference}"
                )
    if not shared:
        listed = (
            f"{name} has {some((condition_in_words(each.condition) for each in group.values()), 3)}"
            for name, group in zip(names, groups, strict=True)
        )
        raise InputError(f"the runs have no condition in common: {'; '.join(listed)}")
    left_out = dict.fromkeys(
        condition_in_words(entry.condition) for run in runs for entry in run if key(entry) not in shared
    )
    entries = [
        replace(entry, condition=groups[0][each].condition)
        for each in shared
        for run in runs
        for entry in run
        if key(entry) == each
    ]
    return entries, [f"Left out, as not every run has it: {'; '.join(left_out)}."] if left_out else []


def _difference(ours: Entry, theirs: Entry, our_name: str, their_name: str) -> str | None:
    for what, one, other in (
        ("stories", ours.stream.ids, theirs.stream.ids),
        ("topics", ours.outcome.topics, theirs.outcome.topics),
    ):
        only = [
            (name, sorted(set(these) - set(those)))
            for name, these, those in ((our_name, one, other), (their_name, other, one))
        ]
        if any(extra for _, extra in only):
            parts = (f"{len(extra):,} only in {name} ({some(map(quoted, extra), 3)})" for name, extra in only if extra)
            return f"they have different {what}: {' and '.join(parts)}"
    if ours.stream.digest != theirs.stream.digest:
        return "their stories have the same ids, but differ in " + (
            "order" if ours.stream.ids != theirs.stream.ids else "text, times or labels"
        )
    if not all(map(np.array_equal, ours.outcome.questions, theirs.outcome.questions, strict=False)):
        return "their topics are tested on different stories"
    return None
