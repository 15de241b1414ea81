"""A finished run as NIST system output."""

import os
from collections.abc import Sequence
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.model import Place
from tdtlab.errors import InputError, Unsupported, unknown
from tdtlab.messages import say, warn
from tdtlab.report.entries import Entry, Indexed
from tdtlab.report.results import Results
from tdtlab.runner.folder import replacing_files
from tdtlab.runner.run_folder import file_label, load_run
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.nist_output import Files, OutputWriter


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
    refusals = []
    with replacing_files(Path(out)) as staging:
        for number, entry in chosen.items():
            try:
                for name, text in _files(entry, results.task):
                    storage.write_file(staging / f"{number:02}-{file_label(str(entry))}" / name, text)
            except Unsupported as error:
                refusals.append(f"cannot write {entry}: {error}")
        if len(refusals) == len(chosen):
            raise InputError(refusals[0] if refusals else "the run has no results to write")
    for refusal in refusals:
        warn(f"{refusal}. It is left out.")
    if incomplete := [entry for entry in chosen.values() if entry.stream.places and entry.stream.indexed is None]:
        warn(
            f"This run folder did not keep: {_not_kept(incomplete, results.task)}. "
            "If NIST's scorer is to read the output, run the experiment again."
        )
    say(f"Wrote {out}")


def _files(entry: Entry, task: str) -> Files:
    stream, outcome = entry.stream, entry.outcome
    if stream.places is None:
        raise Unsupported(f"NIST output points into LDC's source files, which {stream.name} does not have")
    indexed = stream.indexed or Indexed()
    writer = OutputWriter(
        file_label(entry.system) or "system",
        entry.condition.get("boundaries") != "automatic",
        stream.ids,
        [Place(*place) for place in stream.places],
        indexed.pointer_type,
        indexed.listed,
    )
    if not isinstance(outcome, Trials):
        yield from writer.detection(outcome)
    elif task == "first-story":
        yield from writer.first_story(outcome)
    else:
        yield from writer.tracking(outcome, entry.condition["nt"], entry.condition.get("medium", "all"))


def _not_kept(entries: Sequence[Entry], task: str) -> str:
    """What a run folder that has no record of its index lacks."""
    lacking = ["the files that any index lists", "any .ccap or .fdch in the names of files"]
    if task == "first-story":
        lacking.append("the answers for stories that it did not score")
    if task == "tracking" and any(judged_topic(topic) != topic for entry in entries for topic in entry.outcome.topics):
        lacking.append("results from whole Nt=V training lists")
    return "; ".join(lacking)
