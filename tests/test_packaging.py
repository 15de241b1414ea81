import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from helpers import ROOT

PACKAGES = {
    "framework": "tdtlab",
    "trackers": "tdtlab/trackers",
    "detectors": "tdtlab/detectors",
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


def test_the_benchmarks_run():
    suites = ["--suite=readers", "--suite=startup"]
    command = [sys.executable, ROOT / "benchmarks" / "run.py", *suites, "--shrink=100", "--repeats=1", "demo"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(f"| {row} | " in printed for row in ("xlsx", "sgml", "tdtlab --help"))


def test_imports_run_as_the_architecture_page_says():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").partition("| Shared modules")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", page, re.MULTILINE)
    allowed = {package: {package, *re.findall(r"\w+", imports)} for package, imports in rows}
    assert len(allowed) == 10
    for package, below in allowed.items():
        folder = ROOT / package if (ROOT / package).is_dir() else ROOT / "framework" / package
        for path in folder.rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) tdtlab\.(\w+)", path.read_text(encoding="utf-8")))
            assert imported & allowed.keys() <= below, path
