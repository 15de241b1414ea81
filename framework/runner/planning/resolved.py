"""An experiment as the run folder keeps it: with its defaults filled in and its paths absolute."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tdtlab.corpus.spec import IN_MEMORY
from tdtlab.registry import DATASETS
from tdtlab.runner.planning.plan import Plan
from tdtlab.settings.configurable import as_plain_data


def resolved(plan: Plan) -> dict[str, Any]:
    """Plain data that runs from any folder, unless it names rows in memory or classes that are not registered."""
    experiment = plan.experiment

    def absolute(name: str) -> str:
        if name in {"default", "none", "tune", "demo", IN_MEMORY, *experiment.corpora} or name in DATASETS:
            return name
        return str((plan.folder / Path(name).expanduser()).resolve())

    def resolve(settings: dict[str, Any], *keys: str) -> None:
        settings.update({key: _mapped(settings[key], absolute) for key in keys if key in settings})

    systems = {name: _without_rows(settings) for name, settings in experiment.systems.items()}
    given = experiment.model_copy(update={"systems": systems}).model_dump(
        mode="json", by_alias=True, fallback=as_plain_data
    )
    given |= {"measures": plan.measures, "objective": plan.objective}
    # Of the parameters of methods and tasks, only those that name corpora or are typed as paths start from the folder.
    for key in ("task", "conditions", "systems"):
        given[key] = _mapped(given[key], lambda text: absolute(text) if text in plan.paths else text)
    resolve(given, "corpus", "background", "plugins")
    for spec in given["corpora"].values():
        resolve(spec, "path", "judgements", "index")
    given["splits"] = {name: value for name, value in given["splits"].items() if value}
    for name in experiment.splits.defined:
        resolve(given["splits"][name], "corpus")
    for settings in given["conditions"]:
        resolve(settings, "background")
    for settings in given["systems"].values():
        resolve(settings, "background" if "method" in settings else "output")
    return {key: value for key, value in given.items() if value not in (None, "", [], {})}


def _without_rows(system: dict[str, Any]) -> dict[str, Any]:
    return system if "method" in system or isinstance(system.get("output", ""), str) else system | {"output": IN_MEMORY}


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """The value with each text in it changed."""
    if isinstance(value, dict):
        return {key: _mapped(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_mapped(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
