import ast
import configparser
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tdtlab

from helpers import ROOT

PACKAGES = {
    "framework": "tdtlab",
    "trackers": "tdtlab/trackers",
    "detectors": "tdtlab/detectors",
    "models": "tdtlab/models",
    "defaults": "tdtlab/defaults",
    "experiments": "tdtlab/experiments",
}


def call(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built as pip builds it from a git URL."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in [*PACKAGES, "setup.cfg", "pyproject.toml", "README.md", ".gitignore"]:
        (shutil.copytree if name in PACKAGES else shutil.copy)(
            ROOT / name, folder / "clone" / name if name in PACKAGES else folder / "clone"
        )
    git = ["git", "-C", folder / "clone", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "test", "--no-gpg-sign"]):
        call(*git, *step)
    url = f"git+{(folder / 'clone').as_uri()}"
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", "-w", folder, url)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_and_only_tdtlab(wheel):
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    files = [(folder, path) for folder in PACKAGES for path in (ROOT / folder).rglob("*")]
    assert held == {
        f"{PACKAGES[folder]}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, path in files
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.mark.skipif(os.name == "nt", reason="uses the POSIX layout of a virtual environment")
def test_the_installed_wheel_runs_outside_the_checkout(wheel, new_home):
    venv.create("env")
    site = Path(call("env/bin/python", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    call(sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--no-deps", "--no-index", wheel)
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    assert str(site) in call("env/bin/python", "-c", "import tdtlab.trackers as package; print(package.__file__)")
    assert "LIMSI" in call("env/bin/tdtlab", "run", "demo/tracking")
    assert Path("runs/tracking/report.html").exists()
    assert (
        call("env/bin/python", "-c", "import tdtlab; print(len(tdtlab.detectors.Storylines().trained_on()))") != "0\n"
    )


def test_the_benchmarks_run():
    suites = ["--suite=readers", "--suite=startup"]
    command = [sys.executable, ROOT / "benchmarks" / "run.py", *suites, "--shrink=100", "--repeats=1", "demo"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(f"| {row} | " in printed for row in ("xlsx", "sgml", "tdtlab --help"))


SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg", encoding="utf-8")
EXTRAS = SETUP["options.extras_require"]


def requirements(*extras):
    """What an install with some extras asks for, by name."""
    listed = [SETUP["options"]["install_requires"], *(EXTRAS[extra] for extra in extras)]
    parsed = [Requirement(line) for lines in listed for line in lines.splitlines() if line]
    return {canonicalize_name(each.name): each.specifier for each in parsed}


def imported(statements):
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    """A user's extra will do only for an import that is not made as the module loads."""
    required, optional = requirements(), requirements(*set(EXTRAS) - {"test", "lint"})
    providers, undeclared = packages_distributions(), set()
    for path in (path for folder in PACKAGES for path in (ROOT / folder).rglob("*.py")):
        tree = ast.parse(path.read_bytes())
        for statements, declared in ((tree.body, required), (ast.walk(tree), optional)):
            for module in set(imported(statements)) - {"tdtlab", *sys.stdlib_module_names}:
                if not declared.keys() & map(canonicalize_name, providers.get(module, [module])):
                    undeclared.add(f"{module} in {path.relative_to(ROOT)}")
    assert not undeclared


@pytest.mark.parametrize("extra", ["dense", "test"])
def test_our_tokenizers_is_one_that_transformers_accepts(extra):
    assert "0.23.2" in requirements(extra)["tokenizers"]


def test_without_pandas_a_frame_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        tdtlab.data.list().to_frame()


def test_a_windows_checkout_has_the_same_bytes():
    files = {"code.py": b"a\nb\n", "words.txt": b"a\nb\n", "tests/released/rows.csv": b"a\r\nb\n"}
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    shutil.copy(ROOT / ".gitattributes", ".")
    for step in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=checkout/"]):
        call("git", "-c", "core.autocrlf=true", "-c", "core.safecrlf=false", *step)
    assert {name: Path("checkout", name).read_bytes() for name in files} == files


def test_the_readmes_commands_suit_cmd_and_ci_runs_its_tests():
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    assert not [line for line in lines if re.match(r"(\$ )?tdtlab \w+ .*'", line) and not line.endswith(".")]
    demo, tests = (line for line in lines if line.startswith("python3.14 -m venv"))
    assert tests in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()
    for command in (demo, tests):
        assert command.replace("python3.14", "py -3.14").replace(".venv/bin/", ".venv\\Scripts\\") in lines
