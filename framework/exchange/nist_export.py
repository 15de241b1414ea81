"""A finished run as NIST system output."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tdtlab import storage
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.model import SourceSpan
from tdtlab.errors import InputError, Unsupported, some, unknown
from tdtlab.exchange.nist_reference import FOLDER, NamedTexts, scorer_command
from tdtlab.exchange.nist_writer import OutputWriter
from tdtlab.messages import say, warn
from tdtlab.report.owned_files import replacing_files
from tdtlab.results.entries import Entry, Indexed
from tdtlab.results.results import Results
from tdtlab.results.run_folder import file_label, load_run


def write_nist(
    run: str | os.PathLike[str] | Results, out: str | os.PathLike[str], *, systems: Sequence[str] = ()
) -> None:
    """Write a folder of NIST output files for each system and condition of a run on an LDC corpus.

    One that NIST's scorer could not accept is left out with the reason, which is an error if none is left.

    Args:
        run: A run folder, or results.
        out: The folder to write.
        systems: The systems to write, if not all.

    >>> tdtlab.write_nist(tdtlab.run("demo/detection"), "nist")
    Traceback (most recent call last):
    tdtlab.errors.InputError: cannot write ...: NIST output points into LDC's source files, which ... does not have
    """
    results = run if isinstance(run, Results) else load_run(run)
    for system in systems:
        if system not in results.systems:
            raise InputError(unknown("system", system, results.systems))
    if Path(out, "run.json").exists():
        raise InputError(f"{out} is a run folder, and would be replaced. Choose another --out")
    chosen = {
        number: entry for number, entry in enumerate(results.entries, 1) if entry.system in systems or not systems
    }
    refusals, with_reference, not_kept = [], [], []
    with replacing_files(Path(out)) as staging:
        for number, entry in chosen.items():
            folder = f"{number:02}-{file_label(str(entry))}"
            try:
                writer = _writer(entry)
                for name, text in _files(writer, entry, results.task):
                    storage.write_file(staging / folder / name, text)
            except Unsupported as error:
                refusals.append(f"cannot write {entry}: {error}")
                continue
            if writer.reference:
                with_reference.append(str(Path(out, folder)))
            if entry.stream.indexed is None:
                not_kept += _not_kept(entry, results.task, bool(writer.reference))
        if len(refusals) == len(chosen):
            raise InputError(refusals[0] if refusals else "the run has no results to write")
    for refusal in refusals:
        warn(f"{refusal}. It is left out.")
    if not_kept:
        warn(
            f"This run folder did not keep: {'; '.join(dict.fromkeys(not_kept))}. "
            "If NIST's scorer is to read the output, run the experiment again."
        )
    if with_reference:
        say(
            f"NIST's scorer needs token numbers or times that this corpus lacks, so {FOLDER}/ beside the output stands "
            f"in for the release and its index. Call the scorer from inside {some(with_reference, 2)}:\n"
            f"  {scorer_command(results.task, results.costs)}"
        )
    say(f"Wrote {out}")


def _writer(entry: Entry) -> OutputWriter:
    stream = entry.stream
    if stream.places is None:
        raise Unsupported(f"NIST output points into LDC's source files, which {stream.name} does not have")
    indexed = stream.indexed or Indexed()
    return OutputWriter(
        file_label(entry.system) or "system",
        entry.condition.get("boundaries") != "automatic",
        stream.ids,
        [SourceSpan(*place) for place in stream.places],
        indexed.pointer_type,
        indexed.listed,
    )


def _files(writer: OutputWriter, entry: Entry, task: str) -> NamedTexts:
    outcome: Any = entry.outcome
    if task == "tracking":
        return writer.tracking(outcome, entry.condition["nt"], entry.condition.get("medium", "all"))
    if task not in {"detection", "first-story"}:
        raise Unsupported(f"NIST output is written for tracking, detection and first-story runs, not for {task}")
    return writer.detection(outcome) if task == "detection" else writer.first_story(outcome)


def _not_kept(entry: Entry, task: str, with_reference: bool) -> list[str]:
    """What a run folder that has no record of its index lacks. A reference asks only for what the folder has."""
    lacking = [] if with_reference else ["the files that any index lists", "any .ccap or .fdch in the names of files"]
    if task == "first-story" and not with_reference:
        lacking.append("the answers for stories that it did not score")
    if task == "tracking" and any(judged_topic(topic) != topic for topic in entry.outcome.topics):
        lacking.append("results from whole Nt=V training lists")
    return lacking
