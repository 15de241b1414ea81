import gc
import os
import shutil
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tdtlab
from tdtlab import registry
from tdtlab.cli.main import main

from helpers import CORPORA, Finished

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """A home of the tests' own, and a dead proxy on loopback, so that no download can leave the machine."""
    with socket.socket() as unanswered, pytest.MonkeyPatch.context() as patch:
        unanswered.bind(("127.0.0.1", 0))
        patch.setenv("TDTLAB_HOME", str(tmp_path_factory.mktemp("home")))
        outside = dict(os.environ)
        for name in ("https_proxy", "HTTPS_PROXY"):
            patch.setenv(name, f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            patch.setenv(name, "127.0.0.1,localhost")
        yield outside


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def new_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TDTLAB_HOME", str(tmp_path / "home"))
    return Path(tmp_path / "home")


@pytest.fixture
def own_plugins(monkeypatch):
    """What a test registers is forgotten after it."""
    monkeypatch.setattr("tdtlab.plugins.files._loaded", {})
    for each in registry.ALL:
        monkeypatch.setattr(each, "_added", {})


@pytest.fixture(scope="session")
def real_data(isolated):
    if not CORPORA.is_dir():
        pytest.skip("needs the corpora in ../shared")
    tdtlab.data.get("all", source=CORPORA)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        gc.unfreeze()  # the command expects its process to end
        return Finished(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def open_page():
    """Opens a file in headless Chromium. The test fails on any console error, and on any request for more."""
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])

        def opened(path, choices=""):
            page, address = browser.new_context(offline=True).new_page(), Path(path).resolve().as_uri()
            page.set_default_timeout(20_000)
            page.on("console", lambda message: message.type == "error" and problems.append(message.text))
            page.on("pageerror", problems.append)
            page.on(
                "request", lambda request: request.url.partition("#")[0] != address and problems.append(request.url)
            )
            page.goto(f"{address}#{choices}" if choices else address)
            return page

        yield opened
        browser.close()
    assert not problems
