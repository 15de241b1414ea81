"""What the exports of a finished run share."""

import os
from collections.abc import Sequence
from pathlib import Path

from tdtlab.errors import InputError, unknown
from tdtlab.results.entries import Entry
from tdtlab.results.results import Results
from tdtlab.results.run_folder import by_file_name, load_run
from tdtlab.settings.values import as_list


def entries_to_export(
    run: str | os.PathLike[str] | Results, out: Path, systems: Sequence[str]
) -> tuple[Results, dict[str, Entry]]:
    """Open a run, and return it with the entries of some systems, or else of all, by their files' names."""
    results = run if isinstance(run, Results) else load_run(run)
    systems = as_list(systems)
    for system in systems:
        if system not in results.systems:
            raise InputError(unknown("system", system, results.systems))
    if (out / "run.json").exists():
        raise InputError(f"{out} is a run folder, and would be replaced. Choose another --out")
    entries = by_file_name(results.entries).items()
    return results, {name: entry for name, entry in entries if entry.system in systems or not systems}
