"""What real releases and NIST's index files hold besides the plain case."""

import gzip
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path

import pytest

import tdtlab

from helpers import write
from invented_ldc import invent, listed_path, write_release

TOPICS = ["20001", "20002", "20003", "20004"]
FILES = invent("1998-03-02", 8, TOPICS)
LABELS = {unit.id: (unit.topic,) if unit.topic else () for file in FILES for unit in file.units}
FIRST = FILES[0].units[2]


def labels(corpus):
    return {story.id: story.topics for story in corpus.stories}


def run(task="detection", **corpus):
    systems = {"S": "cosine" if task == "tracking" else "single-link"}
    return tdtlab.run({"task": task, "corpus": "T", "corpora": {"T": corpus}, "systems": systems}, explain=True)


def packed(folder, archive):
    Path(archive).parent.mkdir()
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(folder)
    return Path(archive).parent


def test_files_named_like_tables_are_not_read_as_tables(capsys):
    root = write_release("ldc", FILES, "1998")
    write(root / "dtd/topic_relevance.dtd", "<!ELEMENT TOPICSET - O (ONTOPIC+)>\n<!ELEMENT ONTOPIC - O EMPTY>\n")
    write(root / "tables/topic_relevance.comments", f"{FIRST.id} unsure\n")
    write(
        root / "topics/tdt2_topic_rel.ranked_offtopic_annot",
        f"<ONTOPIC topicid={FIRST.topic} level=NO docno={FIRST.id}>",
    )
    assert labels(tdtlab.load_corpus(root)) == LABELS
    assert capsys.readouterr().err == "Read 144 stories from ldc (LDC release); 1998-03-02 to 1998-03-09.\n"
    write(root / "doc/topic_relevance.txt", "Each line is like this:\n<ONTOPIC topicid=N level=LEVEL docno=ID>\n")
    assert labels(tdtlab.load_corpus(root)) == labels(tdtlab.load_corpus(packed(root, "disc/a.tgz"))) == LABELS
    assert "topic_relevance.txt" in capsys.readouterr().err


@pytest.fixture
def topics_package():
    write_release("text", FILES)
    table = write("annot/data/annotations/topic_relevance/TDT2004.topic_rel.v2.0", "")
    next(Path("text/topics").iterdir()).replace(table)
    write("annot/docs/README.txt", "About these annotations.")
    return table


@pytest.mark.parametrize(
    "given", [{"path": ["text", "annot"]}, {"path": ["annot", "text"]}, {"path": "text", "judgements": "annot"}]
)
def test_topics_in_a_package_of_their_own(topics_package, given):
    entry = run(**given).entries[0]
    assert (entry.stream.ids, entry.outcome.topics) == (list(LABELS), TOPICS)


def test_only_the_latest_edition_of_a_table_counts(topics_package, capsys):
    write(topics_package.with_name("TDT2004.topic_rel.v1.0"), f"<ONTOPIC topicid=20009 level=YES docno={FIRST.id}>")
    assert labels(tdtlab.load_corpus(Path())) == LABELS
    assert "not TDT2004.topic_rel.v1.0" in capsys.readouterr().err


def test_misplaced_topics_are_noticed(topics_package, capsys):
    with pytest.raises(tdtlab.InputError, match="holds none of LDC's relevance tables"):
        tdtlab.load_corpus("text", judgements="annot/docs")
    tdtlab.load_corpus("annot")
    assert "none of its source files" in capsys.readouterr().err
    tdtlab.load_corpus("text", judgements=write("other.qrels", "55001 0 APE20030402.0915.0007 1"))
    assert "1 of the 1 judged stories are not in text" in capsys.readouterr().err


def test_discs_share_their_tables_and_an_index():
    for disc, files in (("one", FILES[:12]), ("two", FILES[12:])):
        shutil.rmtree(write_release(disc, files) / "topics")
    shutil.copytree(write_release("whole", FILES) / "topics", "two/topics")
    index = write("det.ndx", "\n".join(["# DETECTION RECID", *map(listed_path, FILES[3:])]))
    for more in ({}, {"index": index}, {"before": "1998-03-04"}):
        joined, whole = (run(path=path, **more).entries[0].stream for path in (["one", "two"], "whole"))
        assert joined.digest == whole.digest


def test_tables_of_one_name_in_a_tar_file_are_all_read():
    write_release("ldc/train", FILES[:12], "1998")
    write_release("ldc/test", FILES[12:], "1998")
    assert labels(tdtlab.load_corpus(packed("ldc", "disc/a.tgz"))) == LABELS


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")
@pytest.mark.parametrize(("ending", "code"), [("pass", 0), ("signal.raise_signal(signal.SIGTERM)", -signal.SIGTERM)])
def test_with_no_writable_home_an_archive_is_unpacked_privately_until_exit(new_home, ending, code):
    write(new_home, "a file, so that no folder can be made here")
    packed(write_release("ldc", FILES), "disc/a.tgz")
    scratch = Path("scratch").absolute()
    scratch.mkdir()
    program = f"""
import pathlib, signal, tdtlab
assert tdtlab.load_corpus("disc").digest == tdtlab.load_corpus("disc").digest == tdtlab.load_corpus("ldc").digest
(folder,) = pathlib.Path("scratch").iterdir()
assert folder.stat().st_mode & 0o777 == 0o700
{ending}
"""
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True, text=True
    )
    assert done.returncode == code, done.stderr
    assert (done.stderr.count("Set TDTLAB_HOME"), done.stderr.count("Unpacking")) == (1, 1)
    assert not list(scratch.iterdir())


def test_an_archive_that_is_damaged_inside_a_file_is_named(new_home):
    member = tarfile.TarInfo("19980302_0900_1100_APW_ENG.tkn")
    member.size = 1 << 20
    packer = zlib.compressobj(wbits=31)
    sound = packer.compress(member.tobuf() + bytes(member.size // 2)) + packer.flush(zlib.Z_FULL_FLUSH)
    Path("disc").mkdir()
    Path("disc/a.tgz").write_bytes(sound + b"\xff" * 100)
    with pytest.raises(tdtlab.InputError, match=r"cannot unpack .*a\.tgz: .*invalid block"):
        tdtlab.load_corpus("disc")


def test_an_archive_whose_text_was_damaged_is_refused(new_home):
    member = tarfile.TarInfo("19980302_0900_1100_APW_ENG.tkn")
    member.size = 512
    sound = gzip.compress(member.tobuf() + b"ferry".ljust(512) + bytes(1 << 20), compresslevel=0)
    Path("disc").mkdir()
    Path("disc/a.tgz").write_bytes(sound.replace(b"ferry", b"furry"))
    with pytest.raises(tdtlab.InputError, match=r"cannot unpack .*a\.tgz: CRC check failed"):
        tdtlab.load_corpus("disc")


def test_an_archive_that_was_unpacked_is_read_from_a_home_that_is_now_read_only(new_home, monkeypatch, capsys):
    disc = packed(write_release("ldc", FILES), "disc/a.tgz")
    tdtlab.load_corpus(disc)
    monkeypatch.setattr("tdtlab.corpus.ldc.unpacking._writable", lambda _: False)
    assert labels(tdtlab.load_corpus(disc)) == LABELS
    assert capsys.readouterr().err.count("Unpacking") == 1


@pytest.mark.parametrize(
    ("day", "encoding", "options"),
    [("1998-03-02", "gb2312", {}), ("2003-04-02", "utf-8", {}), ("2000-10-02", "big5", {"encoding": "big5"})],
)
def test_an_index_in_the_native_languages(day, encoding, options):
    files = invent(day, 1, TOPICS)
    tokens = write_release("ldc", files) / listed_path(files[1], native=True)
    tokens.write_bytes(tokens.read_bytes().replace(b"\xd6\xd0", "中文".encode(encoding)))
    index = write("nat.ndx", "\n".join(["# DETECTION RECID", *(listed_path(file, native=True) for file in files)]))
    corpus = tdtlab.load_corpus("ldc", index=index, translated=False, **options)
    mandarin = [story for story in corpus.stories if story.source == "VOA"]
    assert {word for story in mandarin for word in story.text.split()} == {"中文"}
    assert ({story.medium for story in mandarin}, corpus.caveat) == ({"broadcast"}, "")
    assert "not ascii" in tdtlab.load_corpus("ldc", index=index, encoding="ascii").caveat


def test_trackers_train_on_english_in_a_native_stream():
    index = write("nat.ndx", "\n".join(["# DETECTION RECID", *(listed_path(file, native=True) for file in FILES)]))
    results = run("tracking", path=write_release("ldc", FILES), index=index)
    seeds = [row for rows in results.entries[0].details.seeds.values() for row in rows]
    assert {results.entries[0].stream.sources[row] for row in seeds} == {"APW", "ABC"}


def test_an_index_chooses_between_captions_and_a_transcript():
    root, id = write_release("ldc", FILES[:3], "1998"), FILES[2].id
    write(root / f"tkntext/{id}.fdch.tkn", "<DOCSET>\n<W recid=1> Spoken\n")
    write(root / f"tables/{id}.fdch.bndtkn", f"<BOUNDARY docno={FILES[2].units[2].id} Brecid=1 Erecid=1>")
    assert "Spoken" not in [story.text for story in tdtlab.load_corpus(root).stories]
    index = write("det.ndx", f"# DETECTION RECID\ntkntext/{id}.fdch.tkn\n")
    assert [story.text for story in tdtlab.load_corpus(root, index=index).stories] == ["Spoken"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([listed_path(FILES[0]), f"as0/{FILES[2].id}.as0"], r"names .*ABC_WNT\.as0, but the release lacks"),
        ([listed_path(FILES[2]), listed_path(FILES[2], speech=True)], r"line 3: .* listed before as \.tkn"),
    ],
)
def test_an_index_that_cannot_be_followed_is_refused(lines, message):
    with pytest.raises(tdtlab.InputError, match=message):
        tdtlab.load_corpus(write_release("ldc", FILES), index=write("a.ndx", "\n".join(["# DETECTION RECID", *lines])))


def test_a_boundary_table_that_is_cut_short_is_noted():
    table = write_release("ldc", FILES) / "tkn_bnd" / f"{FILES[0].id}.tkn_bnd"
    table.write_bytes(b"\n".join(table.read_bytes().splitlines()[:3]))
    assert "1 source files have tokens that their boundary table puts in no story" in tdtlab.load_corpus("ldc").caveat
