"""The cache of machine code, on tiny kernels that are imported afresh as a new process would import them."""

import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from helpers import ROOT, write

PARTS = """
from typing import NamedTuple
import numpy as np
from tdtlab.compiled import kernel

GRID, DOTTED, DEFAULT, DEEP, UNUSED = 1, 2, 3, 4, 5
TABLE = np.array([0, 6])

class Given(NamedTuple):
    a: int; b: int

class Made(NamedTuple):
    c: int; d: int

CONSTANT = Made(7, d=0)

@kernel
def inner():
    return DEEP + 10
"""
OUTER = """
import toy_parts
from toy_parts import CONSTANT, DEFAULT, GRID, TABLE, Made, inner
from tdtlab.compiled import kernel

@kernel
def middle(default=DEFAULT):
    return default + toy_parts.inner()

@kernel
def outer(given):
    return GRID + toy_parts.DOTTED + TABLE[1] + CONSTANT.c + Made(8, 0).c + given.a + middle()
"""
TOTAL = 1 + 2 + 6 + 7 + 8 + 9 + 3 + 14
posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    """The folder of the toy kernels' machine code."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    with monkeypatch.context() as patch:
        patch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
        numba.config.reload_config()
        yield tmp_path / "kept"
    numba.config.reload_config()


def imported(parts=PARTS, outer=OUTER):
    for name, source in (("toy_parts", parts), ("toy_outer", outer)):
        write(f"{name}.py", source)
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    return importlib.import_module("toy_outer")


def run(parts=PARTS, outer=OUTER):
    """The kernel's answer, and whether it had to be compiled."""
    module = imported(parts, outer)
    return module.outer(module.toy_parts.Given(a=9, b=0)), bool(module.outer.stats.cache_misses)


def in_a_new_process(parts=PARTS, **environment):
    imported(parts)
    script = "from toy_outer import *; print(outer(toy_parts.Given(a=9, b=0)))"
    done = subprocess.run(
        [sys.executable, "-B", "-c", script], capture_output=True, encoding="utf-8", env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("= 1, 2,", "= 101, 2,", 100),
        ("2, 3,", "102, 3,", 100),
        ("3, 4,", "103, 4,", 100),
        ("4, 5", "104, 5", 100),
        ("[0, 6]", "[0, 106]", 100),
        ("Made(7,", "Made(107,", 100),
        ("DEEP + 10", "DEEP + 110", 100),
        ("a: int; b: int", "b: int; a: int", 0),
        ("c: int; d: int\n\nCONSTANT = Made(7, d=0)", "d: int; c: int\n\nCONSTANT = Made(0, c=7)", -8),
    ],
    ids=["constant", "dotted", "default", "callee's", "array", "tuple", "callee", "argument's fields", "fields"],
)
def test_an_edit_in_another_file_is_compiled(old, new, change):
    assert run() == (TOTAL, True)
    assert run(PARTS.replace(old, new)) == (TOTAL + change, True)


def test_an_unrelated_edit_compiles_nothing():
    run()
    edited = [f"# A comment\n{source}".replace("\n", "\r\n") for source in (PARTS.replace("4, 5", "4, 105"), OUTER)]
    assert run(*edited) == (TOTAL, False)


def test_versions_from_different_processes_do_not_mix():
    edited = PARTS.replace("4, 5", "104, 5")
    assert [in_a_new_process(parts)[0] for parts in (PARTS, edited)] == [TOTAL, TOTAL + 100]
    assert [run(), run(edited)] == [(TOTAL, False), (TOTAL + 100, False)]


def test_a_constant_changed_after_a_compilation_does_not_poison_the_cache():
    module = imported()
    module.inner()
    module.toy_parts.DEEP = 104
    module.outer(module.toy_parts.Given(a=9, b=0))
    assert run(PARTS.replace("4, 5", "104, 5"))[0] == TOTAL + 100


def test_a_kernel_that_uses_what_cannot_be_compared_is_not_kept():
    parts = PARTS.replace("@kernel", "import numba.extending\n@numba.extending.register_jitable")
    assert [run(parts)[0], run(parts.replace("+ 10", "+ 110"))[0]] == [TOTAL, TOTAL + 100]


def test_every_kernel_of_ours_can_be_kept():
    from tdtlab import compiled, detectors, index, models, news, text, trackers

    for package in (detectors, index, models, news, text, trackers):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            members = list(vars(importlib.import_module(found.name)).values())
            links = [getattr(member, "link", None) for member in members]
            for kernel in filter(numba.extending.is_jitted, members + links):
                assert compiled._version(kernel, ())


def test_damaged_machine_code_is_compiled_again(kept):
    run()
    for path in filter(Path.is_file, kept.rglob("*")):
        path.write_bytes(path.read_bytes()[:-50])
    assert [run(), run()] == [(TOTAL, True), (TOTAL, False)]


def nowhere_else():
    """A copy of the package and an environment in which no other folder can be made, even by root."""
    shutil.copytree(ROOT / "framework", "tdtlab", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("tdtlab/__pycache__", "__pycache__", "home"):
        write(name, "")
    return dict.fromkeys(["HOME", "XDG_CACHE_HOME", "TDTLAB_HOME"], str(Path("home").resolve()))


@posix
def test_kernels_run_with_nowhere_to_write():
    total, notices = in_a_new_process(**nowhere_else(), NUMBA_CACHE_DIR="")
    assert total == TOTAL
    assert notices.count("Set NUMBA_CACHE_DIR") == 1


@posix
def test_a_folder_that_others_can_write_to_is_neither_read_nor_written(kept):
    run()
    (folder,) = kept.iterdir()
    assert folder.stat().st_mode & 0o077 == 0
    folder.chmod(0o777)
    before = {path: path.stat().st_ino for path in folder.iterdir()}
    total, notices = in_a_new_process(**nowhere_else())
    assert (total, "Compiling" in notices) == (TOTAL, True)
    assert {path: path.stat().st_ino for path in folder.iterdir()} == before
