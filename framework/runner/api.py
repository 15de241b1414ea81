"""Running experiments from Python."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import closing
from importlib.resources import files
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tdtlab.corpus.spec import listed_inputs
from tdtlab.errors import InputError, quoted, unknown
from tdtlab.runner.planning.schema import Experiment
from tdtlab.settings.parameters import SettingError
from tdtlab.settings.yaml_document import Document, Overrides, is_object, plain_data

if TYPE_CHECKING:
    from tdtlab.results.results import Results

PathLike = str | os.PathLike[str]


def run(
    experiment: PathLike | Mapping[str, Any],
    *,
    set: Overrides = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
    explain: bool = False,
) -> Results:
    """Run an experiment. A system that fails is listed in the result's `failures`, and the rest still run.

    Args:
        experiment: A YAML file, the name of a shipped one, or a dict with the same keys. In a dict, a class or an
            instance may stand for a plugin's name, and a frame or a list for a file.
        set: Keys to override, as in `{"conditions.nt": [1, 2]}`.
        out: Where to write a run folder.
        jobs: The number of processes, or -1 for one on each core.
        scheduler: The address of a Dask cluster to run on.
        cache: Whether to reuse finished work.
        explain: Also ask the methods which terms made their worst mistakes, for the report page. `out` implies it.
            Otherwise the page shows each story's heaviest terms.

    >>> systems = {"Mine": tdtlab.trackers.Cosine(threshold=0.2), "LIMSI": "limsi"}
    >>> results = tdtlab.run({"task": "tracking", "corpus": "demo", "systems": systems})
    >>> round(results.value("Mine", "min-cost"), 3)
    0.205
    """
    name, document, folder = _open(experiment)
    if not isinstance(document.data, dict):
        raise InputError(f"{document.name}: found {quoted(document.data)}, but expected keys such as task and corpus")
    document.override(set)
    _name_corpora(document.data)
    try:
        Experiment.checked(document.data)  # before the numeric libraries load, so that a slip shows at once

        from tdtlab.report.owned_files import check_writable
        from tdtlab.results.run_folder import FILES, save_run
        from tdtlab.runner.executing.cache import Cache
        from tdtlab.runner.executing.execution import Execution
        from tdtlab.runner.executing.workers import start_workers
        from tdtlab.runner.planning.plan import Plan

        plan = Plan(name, document, folder)
        if out is not None:
            check_writable(Path(out), FILES)
        with closing(start_workers(jobs, scheduler)) as workers:
            results = Execution(plan, workers, Cache(cache), {}).results(explain=explain or out is not None)
            if out is not None:
                save_run(results, Path(out))
    except SettingError as error:
        raise document.locate(error) from None
    return results


def demo(*, out: PathLike | None = None) -> tuple[Results, Results]:
    """Compare the trackers, and then the detectors, on a small invented news stream. It needs no network.

    Args:
        out: A folder for the two run folders.

    >>> tracking, detection = tdtlab.demo()
    >>> tracking.systems
    ['LIMSI', 'UMass', 'Cosine']
    """
    tracking, detection = (
        run(shipped()[f"demo/{task}"], out=None if out is None else Path(out, task))
        for task in ("tracking", "detection")
    )
    return tracking, detection


def shipped() -> dict[str, Path]:
    """The experiment files that come with tdtlab, by name."""
    root = Path(str(files("tdtlab.experiments")))
    return {
        path.relative_to(root).with_suffix("").as_posix(): path
        for path in sorted(root.rglob("*.yaml"))
        if path.name != "papers.yaml"
    }


def _open(experiment: PathLike | Mapping[str, Any]) -> tuple[str, Document, Path]:
    if isinstance(experiment, Mapping):
        return "experiment", Document("the experiment", plain_data(experiment)), Path()
    given = os.fspath(experiment)
    path = Path(given) if os.path.isfile(given) else shipped().get(given.removesuffix(".yaml"))  # noqa: PTH113
    if path is None:
        raise InputError(f"there is no file {given}, and it is an {unknown('shipped experiment', given, shipped())}")
    return path.stem, Document.read(path), path.parent


def _name_corpora(data: dict[str, Any]) -> None:
    """Move the corpora that a program gave as objects to `corpora`, leaving their names."""
    corpora = data["corpora"] = data.get("corpora") or {}

    def named(given: Any, name: str) -> Any:
        if not isinstance(corpora, dict) or not (is_object(given) or (given and isinstance(given, list))):
            return given
        name = given.name if hasattr(given, "stories") and isinstance(getattr(given, "name", None), str) else name
        name = next(free for free in chain([name], (f"{name} {nth}" for nth in count(2))) if free not in corpora)
        corpora[name] = {"path": given}
        return name

    if "corpus" in data:
        data["corpus"] = [named(each, "stories") for each in listed_inputs(data["corpus"])]
    if "background" in data:
        data["background"] = named(data["background"], "background")
    for name, split in data["splits"].items() if isinstance(data.get("splits"), dict) else ():
        if isinstance(split, dict) and "corpus" in split:
            split["corpus"] = named(split["corpus"], f"{name} stories")
