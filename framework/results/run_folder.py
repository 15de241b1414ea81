"""The run folder: all of a run's results, from which it can be shown or compared again."""

import csv
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import orjson
import yaml

from tdtlab import storage
from tdtlab.errors import InputError
from tdtlab.messages import say
from tdtlab.report.owned_files import replacing_files
from tdtlab.report.row_files import csv_text
from tdtlab.results.details import with_details
from tdtlab.results.entries import Details, Entry, Indexed, Stream, Tuning
from tdtlab.results.results import Results
from tdtlab.results.views import records
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import SECONDS, Outcome
from tdtlab.scoring.stored import read_outcome, write_outcome

FORMAT = 1
_RENDERED = ("results.csv", "table.txt", "table.md", "table.tex", "report.html")
_FIGURES = ("det.png", "det.svg", "det.pdf")
_SHEETS = {
    "topics.csv": records.topic_rows,
    "statistics.csv": records.statistics_rows,
    "tuning.csv": records.tuning_rows,
}
_TIMING = "timing.csv"
FILES = (_TIMING, "run.json", "experiment.yaml", *_RENDERED, *_FIGURES, *_SHEETS)
_PARTS = ("folds", "repeats")
_ABOUT = ("name", "task", "description", "measures", "baselines", "notes", "failures", "misses", "provenance")


def save_run(results: Results, folder: Path) -> None:
    results = with_details(results)
    with replacing_files(folder) as staging:
        write_run(results, staging)
    say(f"Wrote {folder}" + (f". Open {folder / 'report.html'} to look into it." if results.entries else ""))


def write_run(results: Results, folder: Path) -> None:
    """Write the files of a run folder. Only timing.csv has times, so the rest are the same bytes at each run."""
    untimed = results
    if SECONDS in results.measures:
        untimed = replace(results, measures=[name for name in results.measures if name != SECONDS] or ["cost"])
        times = ({"system": entry.system, **entry.condition, SECONDS: entry.seconds} for entry in results.entries)
        storage.write_file(folder / _TIMING, csv_text(times))
    _write_views(untimed, folder)
    for stream in {entry.stream.digest: entry.stream for entry in results.entries}.values():
        stories = {key: value for key, value in vars(stream).items() if key not in {"indexed", "stories"}}
        storage.write_file(folder / _stream_file(stream.digest), orjson.dumps(stories))
    entries = [_save_entry(entry, name, folder) for name, entry in by_file_name(results.entries).items()]
    about = {"format": FORMAT} | {key: getattr(results, key) for key in _ABOUT}
    about |= {"costs": results.costs._asdict(), "entries": entries}
    if any(entry.stream.indexed for entry in results.entries):
        about["indexes"] = [_save_index(entry.stream.indexed, folder) for entry in results.entries]
    storage.write_file(folder / "run.json", orjson.dumps(about, option=orjson.OPT_INDENT_2))


def _write_views(results: Results, folder: Path) -> None:
    """The files that are for people, and that `load_run` does not read."""
    if results.entries:
        results.write(*(folder / name for name in (*_RENDERED, *_FIGURES)))
    for name, rows_of in _SHEETS.items():
        if rows := list(rows_of(results)):
            storage.write_file(folder / name, csv_text(rows))
    if "experiment" in results.provenance:
        resolved = yaml.safe_dump(results.provenance["experiment"], sort_keys=False, allow_unicode=True)
        storage.write_file(folder / "experiment.yaml", resolved)


def load_run(folder: str | os.PathLike[str]) -> Results:
    """Open a run folder.

    Args:
        folder: One that `run` or `compare` wrote, in this release or an earlier one.

    >>> _ = tdtlab.run("demo/detection", out="mine")
    >>> tdtlab.load_run("mine").task
    'detection'
    """
    path = Path(folder)
    if not (path / "run.json").is_file():
        raise InputError(f"{path} is not a run folder: it has no run.json")
    try:
        about = orjson.loads((path / "run.json").read_bytes())
        if about["format"] > FORMAT:
            raise InputError(f"{path} has format {about['format']}, but this tdtlab reads up to {FORMAT}. Upgrade it")
        digests = {entry["stream"] for entry in about["entries"]}
        streams = {digest: Stream(**orjson.loads((path / _stream_file(digest)).read_bytes())) for digest in digests}
        entries = []
        for entry, index, seconds in zip_longest(about["entries"], about.get("indexes", ()), _seconds(path, about)):
            stream = streams[entry["stream"]]
            if index:
                stream = replace(stream, indexed=Indexed(**orjson.loads((path / index).read_bytes())))
            entries.append(_load_entry(entry, stream, seconds, path))
        return Results(entries=entries, costs=Costs(**about["costs"]), **{key: about[key] for key in _ABOUT})
    except InputError:
        raise
    except (*storage.DAMAGED, TypeError) as error:
        raise InputError(f"the run folder {path} is damaged: {error}. Run its experiment again") from None


def _checked_outcome(folder: Path, name: str, digest: str) -> tuple[Outcome, Any]:
    if storage.file_digest(folder / name) != digest:
        raise ValueError(f"{Path(name).name} is not the file that run.json describes")
    return read_outcome(folder / name)


def _seconds(folder: Path, about: dict[str, Any]) -> list[float | None]:
    if SECONDS not in about["measures"] or not (folder / _TIMING).is_file():
        return []
    with (folder / _TIMING).open(encoding="utf-8", newline="") as file:
        return [float(row[SECONDS]) if row[SECONDS] else None for row in csv.DictReader(file)]


def _save_entry(entry: Entry, name: str, folder: Path) -> dict[str, Any]:
    """Write an entry's outcomes, and return what run.json says of it."""
    scores = f"scores/{name}.npz"
    write_outcome(folder / scores, entry.outcome, entry.details)
    about = {key: getattr(entry, key) for key in ("system", "condition", "method", "parameters", "split", "marks")}
    about |= {
        "stream": entry.stream.digest,
        "scores": scores,
        "sha256": storage.file_digest(folder / scores),
        "tuning": entry.tuning and asdict(entry.tuning),
    }
    if entry.fold_tunings:
        about["fold_tunings"] = list(map(asdict, entry.fold_tunings))
    for key in _PARTS:
        for number, outcome in enumerate(getattr(entry, key), 1):
            part = f"scores/{name}.{key}-{number}.npz"
            write_outcome(folder / part, outcome)
            about.setdefault(key, []).append([part, storage.file_digest(folder / part)])
    return about


def _load_entry(about: dict[str, Any], stream: Stream, seconds: float | None, folder: Path) -> Entry:
    """The reverse of `_save_entry`."""
    fields: dict[str, Any] = about | {"stream": stream, "tuning": about["tuning"] and Tuning(**about["tuning"])}
    fields["fold_tunings"] = [Tuning(**tuning) for tuning in about.get("fold_tunings", ())]
    for key in _PARTS:
        fields[key] = [_checked_outcome(folder, *stored)[0] for stored in about.get(key, ())]
    outcome, details = _checked_outcome(folder, fields.pop("scores"), fields.pop("sha256"))
    return Entry(**fields, outcome=outcome, details=details and Details(**details), seconds=seconds)


def _save_index(indexed: Indexed | None, folder: Path) -> str | None:
    """Kept apart from the stories, because two indexes may select the same ones."""
    if indexed is None:
        return None
    content = orjson.dumps(indexed)
    name = f"stories/index-{storage.digest(content)[:12]}.json"
    storage.write_file(folder / name, content)
    return name


def _stream_file(digest: str) -> str:
    return f"stories/{digest[:12]}.json"


def by_file_name(entries: Sequence[Entry]) -> dict[str, Entry]:
    """The entries, by the names that their files have in a run folder and in its exports."""
    return {f"{number:02}-{file_label(str(entry))}": entry for number, entry in enumerate(entries, 1)}


def file_label(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.casefold()).strip("-")[:90]
