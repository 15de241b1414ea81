"""The rules of docs/developing.md. Every import counts: at the top, in a function, or for type checking alone."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.metadata import distribution

from helpers import ROOT

METHODS = {"trackers", "detectors", "models"}
FOLDERS = {"framework": "tdtlab", **{name: f"tdtlab.{name}" for name in (*METHODS, "defaults")}}


def module_name(path):
    folder, *parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join([FOLDERS[folder], *(part for part in parts if part != "__init__")])


FILES = [path for folder in FOLDERS for pattern in ("*.py", "*.pyi") for path in (ROOT / folder).rglob(pattern)]
TREES = [(module_name(path), ast.parse(path.read_bytes())) for path in FILES]
MODULES = {name for name, _ in TREES}


def imported_by(module, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = ".".join(filter(None, [module if node.level else "", node.module]))
            yield from (
                f"{source}.{each.name}" if f"{source}.{each.name}" in MODULES else source for each in node.names
            )


IMPORTS = {(module, other) for module, tree in TREES for other in imported_by(module, tree) if other in MODULES}


def part_of(module):
    """The package or root module directly under tdtlab."""
    return module.removeprefix("tdtlab.").partition(".")[0]


def test_no_modules_import_each_other_in_a_cycle():
    assert len(IMPORTS) > 500
    graph = TopologicalSorter()
    for module, other in IMPORTS:
        graph.add(module, other)
    graph.prepare()


def test_each_part_imports_only_from_those_below_it_on_the_architecture_page():
    page = (ROOT / "docs" / "developing.md").read_text(encoding="utf-8")
    parts = [name for cell in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE) for name in re.findall(r"\w+", cell)]
    assert sorted(parts) == sorted({part_of(module) for module in MODULES} - {"__main__"})
    order = ["__main__", *parts]
    assert not [pair for pair in IMPORTS if order.index(part_of(pair[0])) > order.index(part_of(pair[1]))]


def test_the_framework_imports_no_method():
    above = {*METHODS, "defaults"}
    outside = {module for module, other in IMPORTS if part_of(other) in above and part_of(module) not in above}
    assert outside == {"tdtlab"}  # its list of public names


def test_only_the_tasks_package_knows_the_built_in_tasks():
    tasks = {point.attr for point in distribution("tdtlab").entry_points.select(group="tdtlab.tasks")}
    tested = [
        (module, ast.unparse(node))
        for module, tree in TREES
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and re.match(r"is(instance|subclass)\(", ast.unparse(node))
        if {"Task", *tasks} & set(re.findall(r"\w+", ast.unparse(node.args[1]))) and part_of(module) != "tasks"
    ]
    assert (len(tasks), tested) == (5, [])
    assert not [module for module, other in IMPORTS if other == "tdtlab.tasks.link"]
