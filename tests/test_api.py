"""The public names: each is in the reference, says what its parameters are, and has an example that runs."""

import doctest
import importlib
import inspect
import re
import runpy
import sys
from pathlib import Path

import pytest

import tdtlab
from tdtlab.registry import METHODS

from helpers import ROOT, command

MAKER = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
NAMES = [name for names in MAKER["SECTIONS"].values() for name in names.split()]
WITH_EXAMPLES = [
    ".".join(["tdtlab", *path.relative_to(ROOT).with_suffix("").parts]).replace(".framework", "")
    for folder in ("framework", "trackers", "detectors", "models", "defaults")
    for path in sorted((ROOT / folder).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def test_the_reference_is_up_to_date_and_whole():
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == MAKER["page"](), "run docs/make_api.py"
    assert {name.partition(".")[0] for name in NAMES} == set(tdtlab.__all__) - {"trackers", "detectors"}


@pytest.mark.parametrize("name", [name for name in NAMES if inspect.isfunction(MAKER["public"](name))])
def test_a_function_documents_its_parameters_and_shows_an_example(name):
    function = MAKER["public"](name)
    described = " ".join(
        re.findall(r"(?ms)^    (\S.*?):", inspect.getdoc(function).partition("Args:")[2].partition("\n\n")[0])
    )
    assert set(inspect.signature(function).parameters) == set(re.findall(r"\w+", described))
    assert ">>> " in function.__doc__


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_examples_run(module, own_plugins):
    names = {"tdtlab": tdtlab, "Path": Path}
    failed, tried = doctest.testmod(importlib.import_module(module), extraglobs=names, optionflags=doctest.ELLIPSIS)
    assert (failed, tried > 0) == (0, True)


def test_every_built_in_method_can_be_imported():
    exported = {getattr(package, name) for package in (tdtlab.trackers, tdtlab.detectors) for name in package.__all__}
    assert exported == {
        registry[name] for registry in METHODS for name in registry.names() if name in registry._installed
    }


def test_help_imports_no_numeric_library():
    program = "import sys, tdtlab.cli.main; print('numpy' in sys.modules)"
    assert command("-c", program, program=[sys.executable]).out.strip() == "False"
