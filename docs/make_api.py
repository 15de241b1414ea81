"""Writes api.md from the docstrings of the public names, and from declarations. Run it after changing one."""

import inspect
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import tdtlab
from tdtlab import registry
from tdtlab.corpus.spec import Simulation
from tdtlab.interfaces import Method
from tdtlab.report.table import Table
from tdtlab.settings.describing import Described, describe

SECTIONS = {
    "Your own news": "detect track detect_live track_live events feedback forget",
    "Experiments": "run demo load_run compare Results score write_nist write_trec reproduce methods",
    "Stories": "load_corpus Corpus Story Split data.list data.get data.check",
    "Learned weights": "defaults.train defaults.judge",
    "Writing methods": "Tracker Training Decisions Detector Detections Learner Encoder Parameter register check "
    "analyse run_tracker run_detector Block unit_tfidf Context",
    "Writing other plugins": "Task Inputs Trials Clustering Measure Measurement Format InputFile Dataset Source",
    "Errors": "InputError Unsupported",
}
INTRODUCTION = """# API reference

`docs/make_api.py` makes this page from the docstrings, and the tests run its examples. They assume `import tdtlab` and
`from pathlib import Path`. The built-in methods are in `tdtlab.trackers` and `tdtlab.detectors`. Their
[parameters](#parameters), the [tasks'](#tasks) and the [data sets](#data-sets) follow, from their declarations.
"""


def public(name: str) -> Any:
    owner, _, last = name.rpartition(".")
    return getattr(getattr(tdtlab, owner) if owner else tdtlab, last)


def signature(function: Any) -> str:
    """Without annotations or `self`."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name not in {"self", "cls"}
    ]
    return re.sub(r"<class '[\w.]*?(\w+)'>", r"\1", str(inspect.Signature(parameters)))


def markdown(docstring: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\n", docstring):
        heading, _, items = paragraph.partition("\n")
        if heading == "Args:":
            yield re.sub(r"(?ms)^    (\S.*?):", lambda item: f"- `{' '.join(item[1].split())}`:", items).replace(
                "\n        ", "\n  "
            )
        elif heading == "Returns:":
            yield f"**Returns:** {inspect.cleandoc(items)}"
        elif paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        else:
            yield paragraph


def members(kind: type) -> Iterator[str]:
    """The documented methods and properties, with those of its base classes that are not public themselves."""
    shown = set()
    for owner in kind.__mro__:
        for name, member in vars(owner).items() if owner.__module__.startswith("tdtlab.") else ():
            function = getattr(member, "fget", None) or getattr(member, "func", None) or getattr(kind, name, None)
            if not name.startswith("_") and name not in shown and inspect.isroutine(function) and function.__doc__:
                shown.add(name)
                is_method = callable(getattr(kind, name))  # and not a property
                call = signature(function) if is_method else ""
                summary = " ".join(inspect.cleandoc(function.__doc__).partition("\n\n")[0].split())
                yield f"- `{name}{call}`: {summary}"


def entry(name: str) -> Iterator[str]:
    value = public(name)
    fields = getattr(value, "_fields", None) or [
        each for each in getattr(value, "__dataclass_fields__", ()) if each[0] != "_"
    ]
    yield f"### `{name}`"
    if not isinstance(value, type):
        yield f"`tdtlab.{name}{signature(value)}`"
    yield from markdown(inspect.getdoc(value) or "")
    if fields:
        yield f"Fields: {', '.join(f'`{field}`' for field in fields)}."
    if isinstance(value, type) and (listed := "\n".join(members(value))):
        yield listed


def parameter_table(parameters: Iterable[Described]) -> str:
    return Table.of("", ["Parameter", "Allowed", "Default", "Meaning"], list(parameters)).markdown().strip()


def declarations() -> Iterator[str]:
    common = list(describe(Method.options()))
    yield from ("## Parameters", "Every tracker and detector has these, unless its own table differs.")
    yield parameter_table(common)
    for name, method in (each for plugins in registry.METHODS for each in plugins.built_in().items()):
        yield from (f"### `{name}`", parameter_table(row for row in describe(method.options()) if row not in common))
    yield from ("## Tasks", "Their parameters are an experiment's conditions.")
    for name, task in registry.TASKS.built_in().items():
        if parameters := list(describe(task.options())):
            yield from (f"### `{name}`", parameter_table(parameters))
    yield from ("### Simulation", parameter_table(describe(Simulation)))
    columns = ("name", "summary", "credit", "terms", "limits")
    rows = [[getattr(dataset, column) for column in columns] for dataset in registry.DATASETS.built_in().values()]
    yield from ("## Data sets", Table.of("", [column.title() for column in columns], rows).markdown().strip())


def page() -> str:
    parts = [INTRODUCTION.strip()]
    for heading, names in SECTIONS.items():
        parts += [f"## {heading}", *(part for name in names.split() for part in entry(name))]
    return "\n\n".join([*parts, *declarations()]) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
