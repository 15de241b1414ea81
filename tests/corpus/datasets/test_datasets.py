import hashlib
import http.server
import importlib
import importlib.metadata
import io
import shutil
import socket
import tarfile
import threading
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import tdtlab
from tdtlab import registry, storage
from tdtlab.corpus.datasets import base, mstream
from tdtlab.corpus.datasets.sources import Source
from tdtlab.corpus.model import ListedTopic, Listing, SourceSpan
from tdtlab.plugins.files import PluginFile
from tdtlab.registry import DATASETS

from helpers import CORPORA, START, corpus, write

CONTENT = b"first story\nsecond story\n" * 2000


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which take no time."""
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@pytest.fixture
def troubles():
    """What the server does first: each is a status with its Retry-After, "cut" or "drop"."""
    return []


@pytest.fixture
def server(new_home, troubles, waits):
    served = {"/plain": CONTENT, "/cut": CONTENT, "/wrong": CONTENT + b"!"}
    served["/archive"] = archive({"repo-abc/data/a.txt": CONTENT, "repo-abc/README": b"ignored", "../../escape": b"x"})
    served["/portal/archive"] = b"<html>Please log in</html>"

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in served:
                return self.send_error(404)
            trouble = troubles.pop(0) if troubles else None
            if trouble == "drop":
                return None
            if isinstance(trouble, tuple):
                self.send_response(trouble[0])
                self.send_header("Retry-After", trouble[1])
                return self.end_headers()
            self.send_response(200)
            self.send_header("Content-Length", str(len(served[self.path])))
            self.end_headers()
            self.wfile.write(served[self.path][: 100 if self.path == "/cut" or trouble == "cut" else None])

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}"
        listening.shutdown()


def dataset(url):
    source = Source(url, "a.txt", hashlib.sha256(CONTENT).hexdigest())
    if url.endswith("archive"):
        source = Source(url, "a.tar.gz", "", r"data/\w+\.txt")
        source = replace(source, sha256=source.digest_of({"data/a.txt": CONTENT}))

    def convert(files):
        (content,) = files.values()
        return corpus(content.decode().splitlines()[:2])

    return tdtlab.Dataset(name="toy", summary="", credit="", terms="", limits="", source=source, convert=convert)


@pytest.mark.parametrize("path", ["plain", "archive"])
def test_loading_downloads_once_and_converts(server, path):
    toy = dataset(f"{server}/{path}")
    first = toy.load()
    assert [story.text for story in first.stories] == ["first story", "second story"]
    assert replace(toy, source=replace(toy.source, url=f"{server}/gone")).load().stories == first.stories


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("cut", "cut short"),
        ("wrong", "SHA-256 is"),
        ("gone", "answered 404"),
        ("portal/archive", "starts with b'<html"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(server, new_home, path, cause):
    with pytest.raises(tdtlab.InputError, match=f"(?s){cause}.*tdtlab data get toy --from"):
        dataset(f"{server}/{path}").copy.get()
    assert not [path for path in new_home.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("trouble", "wait"), [((429, "7"), 7), ((503, "soon"), 1), ((502, "0"), 1), ("cut", 1), ("drop", 1)], ids=str
)
def test_a_passing_failure_is_tried_again(server, troubles, waits, trouble, wait):
    troubles.append(trouble)
    assert len(dataset(f"{server}/plain").load()) == 2
    assert waits == [wait]


@pytest.mark.parametrize(
    ("trouble", "expected", "cause"),
    [
        ((429, "0"), [1, 3, 9], "429 Too Many Requests"),
        ((429, "3600"), [], "3,600 seconds"),
        ((403, "1"), [], "403 Forb"),
    ],
)
def test_tries_and_waits_are_bounded(server, troubles, waits, trouble, expected, cause):
    troubles += [trouble] * 10
    with pytest.raises(tdtlab.InputError, match=cause):
        dataset(f"{server}/plain").copy.get()
    assert (waits, len(troubles)) == (expected, 9 - len(expected))


def test_a_failure_to_connect_gives_its_cause(new_home, waits):
    with socket.socket() as listening:
        listening.bind(("127.0.0.1", 0))
        toy = dataset(f"https://127.0.0.1:{listening.getsockname()[1]}/plain")
        with pytest.raises(tdtlab.InputError, match=r"there is no connection \(.*refused"):
            toy.copy.get()

        def answer_without_tls():
            with listening.accept()[0] as client:
                client.recv(1 << 16)
                client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        listening.listen()
        threading.Thread(target=answer_without_tls, daemon=True).start()
        with pytest.raises(tdtlab.InputError, match=r"the TLS connection failed \(\[SSL"):
            toy.copy.get()
    assert not waits


def test_damaged_copies_are_made_again(server, new_home):
    toy = dataset(f"{server}/plain")
    toy.load()
    for path in new_home.rglob("toy-*"):
        path.write_bytes(path.read_bytes()[:50])
    assert len(toy.load()) == 2


def test_a_local_copy_may_be_an_archive_its_folder_or_its_contents(new_home):
    toy = dataset("http://127.0.0.1/archive")
    Path("packed").mkdir()
    Path("packed/a.tar.gz").write_bytes(archive({"x/data/a.txt": CONTENT}))
    Path("clone/data").mkdir(parents=True)
    Path("clone/data/a.txt").write_bytes(CONTENT)
    for path in ("packed/a.tar.gz", "packed", "clone"):
        assert toy.source.copy(Path(path)) == {"data/a.txt": CONTENT}
    Path("clone/data/b.txt").write_bytes(b"more")
    with pytest.raises(tdtlab.InputError, match="not the expected data"):
        toy.copy.get(Path("clone"))


def test_a_namesake_does_not_hide_the_right_copy(new_home):
    write("clone/data/a.txt", CONTENT.decode())
    Path("clone/data/a.tar.gz").write_bytes(archive({"a.txt": CONTENT}))
    write("clone/a.tar.gz", "not an archive")
    write("clone/old/data/b.txt", "another copy's member")
    assert dataset("http://127.0.0.1/archive").source.copy(Path("clone")) == {"data/a.txt": CONTENT}
    write("clone/a.txt/readme", "in a folder of that name")
    write("clone/answers/a.txt", "another file of that name")
    assert dataset("http://127.0.0.1/plain").source.copy(Path("clone")) == {"a.txt": CONTENT}


def test_a_clone_with_windows_line_endings_is_taken(new_home):
    Path("data").mkdir()
    Path("data/a.txt").write_bytes(CONTENT.replace(b"\n", b"\r\n"))
    assert dataset("http://127.0.0.1/archive").source.copy(Path()) == {"data/a.txt": CONTENT}


@pytest.fixture
def own_plugins(own_plugins, monkeypatch):
    """As the shared fixture, and the import path is put back too."""
    monkeypatch.setattr("tdtlab.plugins.files._folders", {})
    monkeypatch.syspath_prepend(Path.cwd())


@pytest.fixture
def headlines(new_home, own_plugins):
    """A fetched set of one story, which one of tdtlab's own converters reads."""
    content = write("News", '{"Id": "1", "textCleaned": "ferry aground", "clusterNo": 1}').read_bytes()
    source = Source("https://127.0.0.1/News", "News", hashlib.sha256(content).hexdigest())
    fetched = replace(mstream.NEWS, name="toy", source=source, companions=())
    fetched.copy.get(Path("News"))
    return fetched


def test_a_kept_copy_with_other_content_is_not_used(server, new_home, own_plugins):
    toy = tdtlab.register("toy")(dataset(f"{server}/plain"))
    toy.copy.get()
    (kept,) = (new_home / "data").iterdir()
    for use in (toy.load, lambda: tdtlab.data.get("toy")):
        with zipfile.ZipFile(kept, "w") as other:
            other.writestr("a.txt", "other news")
        use()
        assert zipfile.Path(kept, "a.txt").read_bytes() == CONTENT


def test_a_fetched_set_loads_where_nothing_can_be_cached(headlines, new_home):
    write(new_home / "cache", "a file, so that no folder can be made here")
    assert [story.text for story in headlines.load().stories] == ["ferry aground"]


def test_with_no_writable_home_a_set_is_used_but_not_kept(server, new_home, capsys):
    write(new_home, "a file, so that no folder can be made here")
    toy = dataset(f"{server}/plain")
    assert len(toy.load()) == 2
    assert "Set TDTLAB_HOME" in capsys.readouterr().err
    with pytest.raises(tdtlab.InputError, match="Set TDTLAB_HOME"):
        toy.copy.get()


def test_a_built_in_set_is_converted_once_for_each_version_of_the_code(headlines, new_home, monkeypatch):
    first = headlines.load()
    shutil.rmtree(new_home / "data")
    assert headlines.load().stories == first.stories
    headlines.copy.get(Path("News"))
    monkeypatch.setattr(storage, "code_digest", lambda *_: "edited")
    monkeypatch.setattr(base, "_code_version", base._code_version.__wrapped__)
    headlines.load()
    assert len(list((new_home / "cache" / "corpora").iterdir())) == 2


STORY = tdtlab.Story("1", "text", "title", START, "source", ("a", "b"), "a")
STORY_FIELDS = {
    "brief": ("c",),
    "news": False,
    "medium": "newswire",
    "span": SourceSpan("f", 1, 2),
    "extra": {"x": (1,)},
}
CORPUS_FIELDS = {
    "nist_rules": True,
    "simulated": True,
    "listing": Listing("RECID", [], {"a": ListedTopic(["1"], [], {})}),
}


@pytest.mark.parametrize("field", [*STORY_FIELDS, *CORPUS_FIELDS])
def test_a_second_load_loses_no_field(headlines, monkeypatch, field):
    if field in STORY_FIELDS:
        whole = tdtlab.Corpus("toy", [STORY._replace(**{field: STORY_FIELDS[field]})])
    else:
        whole = tdtlab.Corpus("toy", [STORY], **{field: CORPUS_FIELDS[field]})
    monkeypatch.setattr(mstream, "Corpus", lambda *_, **__: whole)
    for toy in (headlines, replace(headlines, convert=lambda _: whole)):
        toy.load()
        assert vars(toy.load()) == vars(whole)


def test_a_plugins_set_follows_the_code_and_files_that_its_converter_uses(headlines):
    def convert(_):
        return corpus([importlib.import_module("toy_cleaning").clean("News"), Path("extra.txt").read_text("utf-8")])

    for method, extra in (("lower", "one"), ("swapcase", "two")):
        write("toy_cleaning.py", f"clean = str.{method}")
        write("extra.txt", extra)
        importlib.invalidate_caches()
        importlib.reload(importlib.import_module("toy_cleaning"))
        stories = replace(headlines, convert=convert).load().stories
        assert [story.text for story in stories] == [getattr("News", method)(), extra]


def plugin_source(name, summary="mine"):
    return f"""
import dataclasses, tdtlab
from tdtlab.corpus.datasets.reuters import REUTERS
tdtlab.register({name!r})(dataclasses.replace(REUTERS, name={name!r}, summary={summary!r}))
"""


def load_plugin(path, source):
    PluginFile.read(write(path, source).resolve()).load()


@pytest.mark.parametrize("name", ["epimine", "reuters21578", "demo", "all", "first"])
def test_a_data_sets_name_cannot_be_taken_twice(own_plugins, name):
    load_plugin("one.py", plugin_source("first"))
    with pytest.raises(tdtlab.InputError, match=f"'{name}' is already taken"):
        load_plugin("two.py", plugin_source(name))


def test_a_cell_or_a_plugin_file_can_be_run_again(own_plugins):
    for summary in ("first", "second"):
        exec(plugin_source("cell", summary), {"__name__": "__main__"})
        load_plugin("one.py", plugin_source("file", summary))
        assert DATASETS["cell"].summary == DATASETS["file"].summary == summary
    load_plugin("one.py", plugin_source("renamed"))
    assert "file" not in DATASETS


def test_an_installed_package_may_also_register_its_name(own_plugins, monkeypatch):
    installed = DATASETS.names()
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(registry, "_entry_points", importlib.metadata.entry_points)
    write("toy_package.py", plugin_source("toy").replace("tdtlab.register", "TOY = tdtlab.register"))
    write("toy_package-1.dist-info/METADATA", "Name: toy-package\nVersion: 1")
    write("toy_package-1.dist-info/entry_points.txt", "[tdtlab.datasets]\ntoy = toy_package:TOY")
    importlib.invalidate_caches()
    assert "toy" not in installed
    monkeypatch.delattr(DATASETS, "_installed")
    assert DATASETS["toy"].summary == "mine"


def test_the_data_commands_take_plugins(own_plugins, cli):
    write("one.py", plugin_source("first", "of my own"))
    assert "of my own" in cli("data", "list", "--plugin", "one.py").out
    assert "holds neither" in cli("data", "get", "first", "--from", ".", "--plugin", "one.py").err


def test_offline_an_experiment_says_how_to_supply_its_data(cli, new_home):
    code, _, err = cli("run", "tracking")
    assert code == 2
    assert "there is no connection" in err
    assert "tdtlab data get current-events --from" in err


def test_the_list_gives_credit(cli):
    out = " ".join(cli("data", "list").out.split())
    assert all(name in out for name in DATASETS.names())
    assert "labelled by LDC's annotators" in out


@pytest.mark.parametrize(
    ("name", "stories", "topics"),
    [
        ("current-events", 14_157, 3_399),
        ("tdt2-counts", 10_212, 96),
        ("epimine", 1_296, 31),
        ("mstream-news", 11_109, 152),
        ("mstream-news-t", 11_109, 152),
        ("mstream-tweets", 30_322, 269),
        ("mstream-tweets-t", 30_322, 269),
        ("reuters21578", 21_578, 0),
    ],
)
def test_real_sets_have_their_published_sizes(real_data, name, stories, topics):
    loaded = tdtlab.load_corpus(name)
    assert (len({story.id for story in loaded.stories}), len(loaded.topic_rows)) == (stories, topics)


def test_current_events_splits(real_data):
    dev, test = (
        DATASETS["current-events"].splits[name](tdtlab.load_corpus("current-events")) for name in ("dev", "test")
    )
    assert [(len(split.stream), len(split.tracked_topics)) for split in (dev, test)] == [(5_243, 92), (4_495, 156)]
    assert not dev.tracked_topics & test.tracked_topics
    assert test.background.stories[-1].time < test.stream.stories[0].time


def test_one_file_brings_the_companion_beside_it(real_data, new_home, cli):
    assert cli("data", "get", "mstream-news", "--from", CORPORA / "mstream" / "News").code == 0
    assert DATASETS["mstream-tweets"].copy.present
    assert "11,109 stories, 152 topics" in cli("data", "check", "mstream-news").out
