"""A finished run as NIST system output."""

import os
from collections.abc import Sequence
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.model import Place
from tdtlab.errors import InputError, unknown
from tdtlab.messages import say
from tdtlab.report.results import Results
from tdtlab.runner.folder import replacing_files
from tdtlab.runner.run_folder import file_label, load_run
from tdtlab.tasks.nist_output import output_files


def write_nist(
    run: str | os.PathLike[str] | Results, out: str | os.PathLike[str], *, systems: Sequence[str] = ()
) -> None:
    """Write a folder of NIST output files for each system and condition of a run on an LDC corpus."""
    results = run if isinstance(run, Results) else load_run(run)
    for system in systems:
        if system not in results.systems:
            raise InputError(unknown("system", system, results.systems))
    if Path(out, "run.json").exists():
        raise InputError(f"{out} is a run folder, and would be replaced. Choose another --out")
    with replacing_files(Path(out)) as staging:
        for number, entry in enumerate(results.entries, 1):
            if entry.stream.places is None:
                raise InputError(f"NIST output points into LDC's source files, which {entry.stream.name} does not have")
            if entry.system in systems or not systems:
                places = [Place(*place) for place in entry.stream.places]
                given = entry.condition.get("boundaries") != "automatic"
                system, nt = file_label(entry.system) or "system", entry.condition.get("nt", 0)
                for name, text in output_files(system, results.task, nt, given, places, entry.outcome):
                    storage.write_file(staging / f"{number:02}-{file_label(str(entry))}" / Path(name).name, text)
    say(f"Wrote {out}")
