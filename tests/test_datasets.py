import hashlib
import http.server
import io
import tarfile
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import tdtlab
from tdtlab.corpus.datasets.sources import Source
from tdtlab.registry import DATASETS

from helpers import CORPORA, corpus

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
def server(new_home):
    served = {"/plain": CONTENT, "/cut": CONTENT, "/wrong": CONTENT + b"!"}
    served["/archive"] = archive({"repo-abc/data/a.txt": CONTENT, "repo-abc/README": b"ignored", "../../escape": b"x"})

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in served:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(served[self.path])))
            self.end_headers()
            self.wfile.write(served[self.path][: 100 if self.path == "/cut" else None])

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


@pytest.mark.parametrize(("path", "cause"), [("cut", "cut short"), ("wrong", "SHA-256 is"), ("gone", "answered 404")])
def test_a_bad_download_is_refused_and_not_kept(server, new_home, path, cause):
    with pytest.raises(tdtlab.InputError, match=f"(?s){cause}.*tdtlab data get toy --from"):
        dataset(f"{server}/{path}").get()
    assert not [path for path in new_home.rglob("*") if path.is_file()]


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
        toy.get(Path("clone"))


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
    assert DATASETS["mstream-tweets"].present
    assert "11,109 stories, 152 topics" in cli("data", "check", "mstream-news").out
