"""A finished run as NIST system output."""

import os
from collections.abc import Sequence
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.model import Place
from tdtlab.errors import InputError, Unsupported, some, unknown
from tdtlab.messages import say, warn
from tdtlab.report.entries import Entry, Indexed
from tdtlab.report.results import Results
from tdtlab.runner.folder import replacing_files
from tdtlab.runner.run_folder import file_label, load_run
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.nist_output import OutputWriter
from tdtlab.tasks.nist_reference import FOLDER, Files, scorer_command


def write_nist(
    run: str | os.PathLike[str] | Results, out: str | os.PathLike[str], *, systems: Sequence[str] = ()
) -> None:
    """Write a folder of NIST output files for each system and condition of a run on an LDC corpus.

    One that NIST's scorer could not accept is left out with the reason, which is an error if none is left.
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
        [Place(*place) for place in stream.places],
        indexed.pointer_type,
        indexed.listed,
    )


def _files(writer: OutputWriter, entry: Entry, task: str) -> Files:
    outcome = entry.outcome
    if not isinstance(outcome, Trials):
        yield from writer.detection(outcome)
    elif task == "first-story":
        yield from writer.first_story(outcome)
    else:
        yield from writer.tracking(outcome, entry.condition["nt"], entry.condition.get("medium", "all"))


def _not_kept(entry: Entry, task: str, with_reference: bool) -> list[str]:
    """What a run folder that has no record of its index lacks. A reference asks only for what the folder has."""
    lacking = [] if with_reference else ["the files that any index lists", "any .ccap or .fdch in the names of files"]
    if task == "first-story" and not with_reference:
        lacking.append("the answers for stories that it did not score")
    if task == "tracking" and any(judged_topic(topic) != topic for topic in entry.outcome.topics):
        lacking.append("results from whole Nt=V training lists")
    return lacking
