"""NIST system output, held to the rules that TDT3eval 2.6 applies to it. The scorer itself is not run."""

import json
import re
from itertools import groupby
from pathlib import Path

import pytest

import tdtlab
from tdtlab.corpus.model import Split
from tdtlab.runner.run_folder import save_run
from tdtlab.tasks.tracking import Tracking

from helpers import write
from invented_ldc import invent, listed_path, write_release

TOPICS = ["20001", "20002", "20003", "20004"]
FILES = invent("1998-03-02", 8, TOPICS)
FILE_OF = {unit.id: file for file in FILES for unit in file.units}
TRAINING = [unit.id for file in FILES for unit in file.units if unit.topic == "20001" and not file.translated][:4]
METHODS = {"tracking": "cosine", "detection": "single-link", "first-story": "single-link"}


def run(task, corpus, out=None, **more):
    experiment = {"task": task, "corpus": "T", "corpora": {"T": corpus}, "systems": {"S": METHODS[task]}}
    results = tdtlab.run(experiment | more, out=out)
    assert not results.failures
    return results


def exported(results):
    """The header and the records of each file, by its name."""
    tdtlab.write_nist(results, "nist")
    return {path.name: parsed(path) for path in sorted(Path("nist").glob("01-*/*"))}


def parsed(path):
    header, *records = (line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    return header, records


def sources(records):
    """The names that the scorer looks up: it drops the folder, and only the extensions that it knows."""
    names = (re.sub(r"\.(mt)?(tkn|as[r\d])$", "", record[-4].rpartition("/")[2]) for record in records)
    return [name for name, _ in groupby(names)]


def cost(**options):
    card = tdtlab.score(next(Path("nist").glob("01-*")), corpus="ldc", **options).to_dict()
    return pytest.approx(card["topic_weighted"]["actual"]["norm_cost"])


def tracking_index(topic, training, tested, off_topic=()):
    lines = [f"# TRACKING RECID TOPIC={topic}"]
    lines += [f"# Topic_training_story {id} {listed_path(FILE_OF[id])} 1 9" for id in training]
    lines += [f"# Off_topic_training_story {id} {listed_path(FILE_OF[id])} 1 9" for id in off_topic]
    return write(f"trk/{topic}.ndx", "\n".join([*lines, *(f"{listed_path(file)} 1" for file in tested)]))


def detection_index(files, header="DETECTION RECID", **version):
    return write("det.ndx", "\n".join([f"# {header}", *(listed_path(file, **version) for file in files)]))


@pytest.mark.parametrize("task", METHODS)
def test_files_are_named_as_their_boundary_tables_are(task):
    root = write_release("ldc", FILES, "1998")
    for path in list(root.rglob("*mttkn")):
        path.rename(path.with_name(path.name.replace("mttkn", "mtr")))
    tables = {path.name.rpartition(".")[0] for path in (root / "tables").iterdir()}
    results = run(task, {"path": root})
    for _, records in exported(results).values():
        assert set(sources(records)) <= tables
        assert f"{FILES[-1].id}.ccap" in sources(records)
    assert results.value("S", "cost") == cost()


def test_variable_nt():
    lists = {"2000108": TRAINING[:1], "2000105": TRAINING[1::2], "2000115": TRAINING}
    indexes = [tracking_index(topic, training, FILES[15:]).as_posix() for topic, training in lists.items()]
    control = write("trk_Nt=V.ctl", "\n".join(["# nwt+bnman eng mul V", *indexes]))
    results = run("tracking", {"path": write_release("ldc", FILES), "index": control}, conditions={"nt": 2})
    ids = results.entries[0].stream.ids
    assert {topic: [ids[row] for row in rows] for topic, rows in results.details()[0].seeds.items()} == lists
    assert "Nt is V" in " ".join(results.notes)
    headers = {header[3]: int(header[2]) for header, _ in exported(results).values()}
    assert headers == {"2000108": 8, "2000105": 5, "2000115": 15}
    assert results.value("S", "cost") == cost(index=control)


def test_the_last_off_topic_stories_of_an_index_are_used():
    off_topic = [file.units[1].id for file in FILES[:3]]
    index = tracking_index("20001", TRAINING, FILES[15:], off_topic)
    corpus = tdtlab.load_corpus(write_release("ldc", FILES), index=index)
    (topic,) = Tracking.of(Split(corpus), 4, off_topic=2).topics
    assert [corpus.stories[row].id for row in topic.off_topic] == off_topic[1:]


def test_a_training_story_with_no_token_numbers_counts():
    index = tracking_index("20001", TRAINING, FILES[15:])
    write(index, index.read_text("utf-8").replace(" 1 9", "", 1) + "\n# Topic_training_story lines follow")
    corpus = tdtlab.load_corpus(write_release("ldc", FILES), index=index)
    assert corpus.listed_topics["20001"].on_topic == TRAINING


def test_each_topic_has_records_for_just_the_files_of_its_index():
    tested = {"20001": FILES[15:18], "20002": FILES[16::2]}
    indexes = [tracking_index(topic, TRAINING, files).as_posix() for topic, files in tested.items()]
    control = write("a.ctl", "\n".join(["# nwt+bnman eng mul 4", *indexes]))
    run("tracking", {"path": write_release("ldc", FILES), "index": control}, out="run")
    found = {header[3]: sources(records) for header, records in exported("run").values()}
    assert found == {topic: [file.id for file in files] for topic, files in tested.items()}


def test_a_first_test_file_with_no_news_has_records():
    first = FILES.index(FILE_OF[TRAINING[-1]]) + 1
    root = write_release("ldc", FILES)
    for table in root.glob(f"*_bnd/{FILES[first].id}.*"):
        table.write_bytes(table.read_bytes().replace(b"=NEWS", b"=MISCELLANEOUS"))
    _, records = exported(run("tracking", {"path": root}))["20001.trk"]
    assert sources(records) == [file.id for file in FILES[first:]]


def test_first_story_output_does_not_depend_on_the_topics_that_were_scored():
    corpus = {"path": write_release("ldc", FILES)}
    some = exported(run("first-story", corpus, splits={"test": {"topics": "20001"}}))
    assert some == exported(run("first-story", corpus))
    _, records = some["first-story.out"]
    assert len(records) == sum(bool(unit.words) for file in FILES for unit in file.units)
    assert min(float(record[-1]) for record in records) > -1e9


def test_a_topic_of_one_story_is_a_first_story_target():
    root = write_release("ldc", FILES)
    write(root / "topics/more_topic_rel", f"<ONTOPIC topicid=20009 level=YES docno={FILES[3].units[0].id}>")
    assert run("first-story", {"path": root}).entries[0].outcome.targets.sum() == 5


def test_an_index_of_times_gets_times():
    index = detection_index(FILES[2::3], "DETECTION TIME", speech=True)
    results = run("detection", {"path": write_release("ldc", FILES), "index": index})
    header, records = exported(results)["detection.out"]
    assert (header[-1], records[0][2]) == ("TIME", "0")
    assert results.value("S", "cost") == cost(index=index)


def test_sgml_is_tracked_by_story_id():
    results = run("tracking", {"path": write_release("ldc", FILES, "sgml")})
    header, records = exported(results)["20001.trk"]
    assert header[-1] == "DOCNO"
    assert sources(records) == list(dict.fromkeys(FILE_OF[record[1]].id for record in records))
    assert results.value("S", "cost") == cost()


@pytest.mark.parametrize("task", ["detection", "first-story"])
def test_sgml_has_no_pointers_for_a_detector(task):
    with pytest.raises(tdtlab.InputError, match="needs token numbers"):
        exported(run(task, {"path": write_release("ldc", FILES, "sgml")}))
    assert not list(Path("nist").glob("01-*"))


def test_a_run_on_part_of_an_index_is_refused():
    corpus = {"path": write_release("ldc", FILES), "index": detection_index(FILES), "sources": ["APW", "ABC"]}
    with pytest.raises(tdtlab.InputError, match="every source file that the index lists, but the run left out 8"):
        exported(run("detection", corpus))


def test_topics_must_be_numbers():
    labels = write("a.qrels", "\n".join(f"ferry 0 {file.units[2].id} 1" for file in FILES))
    with pytest.raises(tdtlab.InputError, match="only topics that are numbers, not 'ferry'"):
        exported(run("tracking", {"path": write_release("ldc", FILES), "judgements": labels}))


def test_one_medium_is_never_padded_with_rejections(capsys):
    corpus = {"path": write_release("ldc", FILES)}
    _, records = exported(run("tracking", corpus, conditions={"medium": "newswire"}))["20001.trk"]
    assert {name[-7:] for name in sources(records)} == {"APW_ENG"}
    corpus["index"] = tracking_index("20001", TRAINING, FILES[15:])
    tdtlab.write_nist(run("tracking", corpus, conditions={"medium": ["all", "newswire"]}), "both")
    assert [path.parent.name[:2] for path in Path("both").glob("*/*.trk")] == ["01"]
    assert "kept only the newswire scores" in capsys.readouterr().err


@pytest.mark.parametrize("task", METHODS)
def test_a_run_folder_with_no_record_of_its_index_still_exports(task, capsys):
    results = run(task, {"path": write_release("ldc", FILES)})
    for entry in results.entries:
        getattr(entry.outcome, "facts", {}).clear()
    save_run(results, Path("run"))
    about = json.loads(Path("run/run.json").read_bytes())
    del about["indexes"]
    write("run/run.json", json.dumps(about))
    exported("run")
    assert "run the experiment again" in capsys.readouterr().err
    assert results.value("S", "cost") == cost()


def test_output_is_scored_on_the_versions_that_it_names():
    """Here a Mandarin story is one token long, so token numbers differ from those of its translation."""
    root, file = write_release("ldc", FILES), FILES[1]
    bounds = [f"<BOUNDARY docno={unit.id} Brecid={at} Erecid={at}>" for at, unit in enumerate(file.units, 1)]
    write(root / f"tkn_bnd/{file.id}.tkn_bnd", "\n".join(bounds))
    records = [f"tkn/{file.id}.tkn {at + 1} {'YES' if at == 2 else 'NO'} {at}" for at in range(6)]
    trials = tdtlab.score(
        write("a.trk", "\n".join([f"demo YES 4 {file.units[2].topic} RECID", *records])), corpus=root
    ).outcome
    assert trials.scores[trials.targets].tolist() == [2]


def test_an_index_holds_scored_output_to_its_files():
    root, index = write_release("ldc", FILES), detection_index(FILES)
    output = write("a.out", f"demo YES 10 RECID\n1 {listed_path(FILES[0])} 1 YES 1\n1 {listed_path(FILES[2])} 1 YES 1")
    with pytest.raises(tdtlab.InputError, match="no record for source files that the index lists"):
        tdtlab.score(output, corpus=root, index=index)
    index = tracking_index("20001", TRAINING, FILES[15:])
    with pytest.raises(tdtlab.InputError, match="the index is for tracking"):
        tdtlab.score(output, corpus=root, index=index)
    output = write("a.trk", f"demo YES 4 20002 RECID\n{listed_path(FILES[15])} 1 YES 1")
    with pytest.raises(tdtlab.InputError, match="the index lists 20001"):
        tdtlab.score(output, corpus=root, index=index)


def test_with_story_ids_a_missing_record_is_a_rejection():
    index = tracking_index("20001", TRAINING, FILES[15:])
    output = write("a.trk", f"demo YES 4 20001 DOCNO\nany {FILES[15].units[2].id} YES 1 # sure")
    trials = tdtlab.score(output, corpus=write_release("ldc", FILES), index=index).outcome
    scored = [unit for file in FILES[15:] for unit in file.units if unit.news and unit.brief != "20001"]
    assert (len(trials.scores), trials.accepted.sum()) == (len(scored), 1)


@pytest.mark.parametrize(("layout", "kind"), [("sgml", "RECID"), ("later", "TIME")])
def test_pointers_that_the_corpus_lacks_are_refused(layout, kind):
    output = write("a.trk", f"demo YES 4 20001 {kind}\n{FILES[0].id} 1 YES 1")
    with pytest.raises(tdtlab.InputError, match="has none"):
        tdtlab.score(output, corpus=write_release("ldc", FILES, layout))
