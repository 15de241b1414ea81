import tarfile
from pathlib import Path

import pytest

import tdtlab
from tdtlab.corpus.segmentation import NO_OUTPUT

from helpers import write, write_jsonl
from invented_ldc import as_records, invent, write_release

TOPICS = ["20001", "20002", "20003", "20004"]
FILES = invent("1998-03-02", 8, TOPICS)
UNITS = {unit.id: (file, unit) for file in FILES for unit in file.units}
SYSTEMS = {
    "tracking": {"L": {"method": "limsi", "adaptation": True}, "U": "inquery-static"},
    "detection": {"S": {"method": "single-link", "beta": 0.001}},
    "first-story": {"A": "average-link"},
}


def run(corpus, task="tracking", **more):
    results = tdtlab.run({"task": task, "corpus": corpus, "systems": SYSTEMS[task]} | more, explain=True)
    assert not results.failures
    return results


@pytest.mark.parametrize("task", SYSTEMS)
@pytest.mark.parametrize(("layout", "compress"), [("later", False), ("1998", True), ("sgml", False)])
def test_same_scores_as_the_same_stories_in_json_lines(task, layout, compress):
    files = invent("1998-03-02", 20, TOPICS[:3], awkward=False)
    ldc, plain = (
        run(write_release("ldc", files, layout, compress), task),
        run(write_jsonl("same.jsonl", as_records(files)), task),
    )
    assert ldc.to_frame("scores").drop(columns="corpus").equals(plain.to_frame("scores").drop(columns="corpus"))
    assert ldc.to_frame()["value"].equals(plain.to_frame()["value"])


@pytest.mark.parametrize("layout", ["later", "1998"])
def test_source_conditions(layout):
    root = write_release("ldc", FILES, layout)
    manual, heard = (tdtlab.load_corpus(root, transcripts=kind) for kind in ("manual", "asr"))
    assert [story.id for story in manual.stories] == [story.id for story in heard.stories] == list(UNITS)
    for story, spoken in zip(manual.stories, heard.stories, strict=True):
        file, unit = UNITS[story.id]
        assert (story.text.split(), story.news, story.brief) == (
            unit.words,
            unit.news,
            (unit.brief,) if unit.brief else (),
        )
        assert spoken.text == (" ".join(unit.words[1:]).upper() if file.broadcast else story.text)
        medium = "broadcast" if file.broadcast else "newswire"
        assert story.medium == (f"translated {medium}" if file.translated else medium)
    assert {story.source for story in tdtlab.load_corpus(root, translated=False).stories} == {"APW", "ABC"}
    assert len(tdtlab.load_corpus(root, sources="APW", before="1998-03-04")) == 12


def test_a_release_in_a_tar_file():
    Path("disc").mkdir()
    with tarfile.open("disc/tdt2.tgz", "w:gz") as archive:
        archive.add(write_release("ldc", FILES))
    assert tdtlab.load_corpus("disc").digest == tdtlab.load_corpus("ldc").digest


def test_tracking_follows_nists_rules():
    results = run(write_release("ldc", FILES))
    for topic, rows in results.to_frame("scores").query("system == 'L'").groupby("topic"):
        fourth = [file.id for file, unit in UNITS.values() if unit.topic == topic and not file.translated][3]
        expected = [id for id, (file, unit) in UNITS.items() if file.id > fourth and unit.news and unit.brief != topic]
        assert rows["story"].tolist() == expected
        assert set(rows[rows["story"].str.endswith("0099")]["score"]) == {NO_OUTPUT}
    assert results.entries[0].outcome.one_sided
    assert not results.entries[0].details.excerpts


def test_detection_scores_no_brief_or_non_news_story():
    labels = run(write_release("ldc", FILES), "detection").entries[0].outcome.labels
    assert (labels == -2).tolist() == [bool(unit.brief) or not unit.news for _, unit in UNITS.values()]


def test_automatic_boundaries_show_segments_and_score_stories():
    @tdtlab.register("length")
    class Length(tdtlab.Tracker):
        def train(self, training):
            assert all(story.id in UNITS for story in training.on_topic)

        def score(self, stories):
            return [len(story.text.split()) for story in stories]

    conditions = {"transcripts": "asr", "boundaries": ["reference", "automatic"]}
    scores = run(write_release("ldc", FILES), systems={"A": "length"}, conditions=conditions).to_frame("scores")
    reference, automatic = (
        rows.set_index(["topic", "story"])["score"] for _, rows in scores.groupby("boundaries", sort=False)
    )
    assert reference.index.equals(automatic.index)
    newswire = reference.index.get_level_values("story").str.startswith("APW")
    assert reference[newswire].equals(automatic[newswire])
    assert automatic[~newswire].max() == pytest.approx(45)
    assert reference[~newswire].max() > 60


def write_indexes():
    training = [unit for file in FILES[:12] for unit in file.units if unit.topic == "20001" and not file.translated][:4]

    def path(file):
        extension = "mtas0" if file.translated else "as1" if file.broadcast else "tkn"
        return f"{extension}/{file.id}.{extension}"

    lines = ["# TRACKING RECID TOPIC=2000101", "#   Lines that start # Topic_training_story give the id and file"]
    lines += [f"# Topic_training_story {unit.id} {path(UNITS[unit.id][0])} 1 9" for unit in training]
    lines += [f"# Off_topic_training_story {FILES[0].units[0].id} {path(FILES[0])} 1 -1"]
    write("nist/trk_ndx/a.ndx", "\n".join([*lines, *(f"{path(file)} 1" for file in FILES[15:21])]))
    return write("nist/trk_SR=nwt+bnasr_TR=eng_TE=mul,eng_Nt=4.ctl", "# nwt+bnasr eng mul 4\ntrk_ndx/a.ndx\n"), training


def test_a_control_file_picks_the_training_stories_and_test_files():
    control, training = write_indexes()
    results = run("T", corpora={"T": {"path": write_release("ldc", FILES), "index": control}}, conditions={"nt": 2})
    entry = results.entries[0]
    assert [entry.stream.ids[row] for row in results.entries[0].details.seeds["2000101"]] == [
        unit.id for unit in training[2:]
    ]
    scores = results.to_frame("scores")
    assert {UNITS[id][0].id for id in scores["story"]} == {file.id for file in FILES[15:21]}
    assert scores["truth"].tolist() == [UNITS[id][1].topic == "20001" for id in scores["story"]]

    tdtlab.write_nist(results, "out", systems=["L"])
    (output,) = Path("out").glob("*/*.trk")
    assert tdtlab.score(output, corpus="ldc", index=control).to_dict()["topic_weighted"]["actual"][
        "norm_cost"
    ] == results.value("L", "cost")
    output.write_text(
        "".join(line for line in output.read_text("utf-8").splitlines(True) if FILES[16].id not in line), "utf-8"
    )
    with pytest.raises(tdtlab.InputError, match=f"no record for source files.*{FILES[16].id}"):
        tdtlab.score(output, corpus="ldc", index=control)


def test_the_pilot_corpus():
    stories = [
        ("REUTERS", "07/01/94 08:15", "A ferry ran aground."),
        ("CNN", "07/02/94 18:30", "It is x <y> still there"),
    ]
    form = "<DOC>\n<DOCID>X-{0}</DOCID>\n<TDTID>TDT00000{0}</TDTID>\n<SOURCE>{1}</SOURCE>\n<DATE>{2}</DATE>\n"
    form += "<HEADLINE> FERRY</HEADLINE>\n<TEXT><P> {3} </P></TEXT>\n</DOC>\n"
    write("tdt1/tdt-corpus.sgml", "".join(form.format(row, *story) for row, story in enumerate(stories)))
    write("tdt1/tdt-corpus.judgments", "# event story\n7 TDT000000 X-0 YES\n7 TDT000001 X-1 BRIEF\n")
    for path in ("tdt1", "tdt1/tdt-corpus.sgml"):
        first, second = tdtlab.load_corpus(path).stories
        assert (first.id, first.title, first.text, first.topics, f"{first.time:%F %R}") == (
            "TDT000000",
            "FERRY",
            stories[0][2],
            ("7",),
            "1994-07-01 08:15",
        )
        assert (second.text, second.brief, second.medium) == (stories[1][2], ("7",), "broadcast")


def test_data_check_sets_counts_beside_the_published(cli):
    out = " ".join(cli("data", "check", write_release("ldc", FILES)).out.split())
    assert "source APW 48" in out
    assert "TDT2: 144 read, 128 of them news; published: about 61,000" in out


def test_faults_are_named(cli):
    write("empty/readme.pdf", "nothing")
    assert "Looked for LDC's files" in cli("data", "check", "empty").err
    root = write_release("ldc", FILES)
    write(
        "ldc/topics/more_topic_rel.v1",
        f"<ONTOPIC topicid={FILES[0].units[2].topic} level=BRIEF docno={FILES[0].units[2].id}>",
    )
    assert "more_topic_rel.v1, line 1 says BRIEF" in cli("data", "check", root).err
    tokens = root / "tkn" / f"{FILES[0].id}.tkn"
    tokens.write_bytes(tokens.read_bytes()[:900])
    assert "cut short" in cli("data", "check", root).err


@pytest.mark.parametrize("boundaries", ["reference", "automatic"])
def test_a_release_whose_text_waits_on_disk_gives_the_same_scores(monkeypatch, boundaries):
    root, conditions = write_release("ldc", FILES), {"transcripts": "asr", "boundaries": boundaries}

    def scores():
        keys = {"task": "tracking", "corpus": root, "systems": SYSTEMS["tracking"], "conditions": conditions}
        return tdtlab.run(keys, cache=False).to_frame("scores")

    in_memory = scores()
    monkeypatch.setattr("tdtlab.corpus.spool._TEXT_IN_MEMORY", 1000)
    assert scores().equals(in_memory)
