"""Running experiments from Python."""

import os
from collections.abc import Mapping
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tdtlab.document import Document, Overrides, plain_data
from tdtlab.errors import InputError, quoted, unknown
from tdtlab.parameters import SettingError
from tdtlab.runner.schema import Experiment

if TYPE_CHECKING:
    from tdtlab.report.results import Results

PathLike = str | os.PathLike[str]


def run(
    experiment: PathLike | Mapping[str, Any],
    *,
    set: Overrides = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
) -> "Results":
    """Run an experiment: a YAML file, the name of a shipped one, or a dict with the same keys.

    `set` overrides keys, as in `{"conditions.nt": [1, 2]}`. With `out`, a run folder is written there.
    `jobs` is the number of processes, `scheduler` the address of a Dask cluster, and `cache=False` does
    finished work again. A system that fails is listed in the result's `failures`, and the rest still run.
    """
    name, document, folder = _open(experiment)
    if not isinstance(document.data, dict):
        raise InputError(f"{document.name}: found {quoted(document.data)}, but expected keys such as task and corpus")
    document.override(set)
    corpora = _lift_corpora(document.data)
    try:
        Experiment.checked(document.data)  # before the numeric libraries load, so that a slip shows at once

        from tdtlab.runner.cache import Cache
        from tdtlab.runner.execution import Execution
        from tdtlab.runner.folder import check_writable
        from tdtlab.runner.plan import Plan
        from tdtlab.runner.run_folder import FILES, save_run
        from tdtlab.runner.workers import start_workers

        plan = Plan(name, document, folder, corpora)
        if out is not None:
            check_writable(Path(out), FILES)
        with closing(start_workers(jobs, scheduler)) as workers:
            results = Execution(plan, workers, Cache(cache), {}).results()
            if out is not None:
                save_run(results, Path(out))
    except SettingError as error:
        raise document.locate(error) from None
    return results


def demo(*, out: PathLike | None = None) -> tuple["Results", "Results"]:
    """Compare the trackers, and then the detectors, on a small invented news stream. It needs no network."""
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


def _lift_corpora(data: dict[str, Any]) -> dict[str, Any]:
    """Take out the corpora that a program gave as objects, leaving their names."""
    corpora: dict[str, Any] = {}

    def named(value: Any) -> Any:
        if isinstance(value, list):
            return [named(each) for each in value]
        if not hasattr(value, "stories"):
            return value
        name = value.name if corpora.get(value.name, value) is value else f"{value.name} {len(corpora) + 1}"
        corpora[name] = value
        return name

    data.update({key: named(data[key]) for key in ("corpus", "background") if key in data})
    return corpora
