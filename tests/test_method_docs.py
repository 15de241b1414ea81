"""The manual's parameter tables agree with the code.

A table belongs to every plugin that the heading above it names in backticks.
"""

import re
from collections import defaultdict
from importlib.metadata import distribution

import pytest

from tdtlab.interfaces import Method
from tdtlab.registry import find_method
from tdtlab.settings.describing import describe

from helpers import ROOT

PAGES = ("baselines", "hand-tuned", "limsi", "our-methods", "umass-detection", "umass-tracking")
GROUPS = {"tdtlab.trackers", "tdtlab.detectors", "tdtlab.learners"}
BUILT_IN = sorted(point.name for point in distribution("tdtlab").entry_points if point.group in GROUPS)
COMMON = "Parameters of every tracker and detector"
TABLE = re.compile(r"^\| Parameter \| Default \| Meaning \|\n\|[-|]+\n((?:\|.*\n)+)", re.MULTILINE)
ROW = re.compile(r"\| `([\w.]+)` \| `([^`]+)` \| \S.* \|")


@pytest.fixture(scope="module")
def documented():
    """For each plugin, and for COMMON, the default that the pages give for each parameter."""
    found = defaultdict(dict)
    for page in PAGES:
        text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
        for section in re.split(r"^#+ ", text, flags=re.MULTILINE):
            heading = section.partition("\n")[0]
            for line in "".join(TABLE.findall(section)).splitlines():
                row = ROW.fullmatch(line)
                assert row, f"{page}.md has a malformed row: {line}"
                for owner in re.findall(r"`([^`]+)`", heading) or [heading]:
                    assert row[1] not in found[owner], f"{page}.md repeats {row[1]} for {owner}"
                    found[owner][row[1]] = row[2]
    return dict(found)


def defaults(plugin):
    return {parameter.name: parameter.default for parameter in describe(plugin.options())}


def test_the_tables_are_those_of_the_built_in_plugins(documented):
    assert set(documented) == {COMMON, *BUILT_IN}


def test_the_common_table_has_the_common_parameters(documented):
    assert documented[COMMON] == defaults(Method)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_parameter_is_listed_with_its_default(documented, name):
    plugin = find_method(name)
    common = documented[COMMON] if issubclass(plugin, Method) else {}
    assert common | documented.get(name, {}) == defaults(plugin)
