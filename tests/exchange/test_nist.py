"""NIST system output, held to the rules that TDT3eval 2.6 applies to it. The scorer itself is not run."""

import contextlib
import json
import re
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.model import Split
from tdtlab.results.run_folder import save_run
from tdtlab.tasks.tracking import Tracking

from helpers import write
from invented_ldc import invent, listed_path, write_release

TOPICS = ["20001", "20002", "20003", "20004"]
FILES = invent("1998-03-02", 8, TOPICS)
ENGLISH = [file for file in FILES if not file.translated]
KINDS = ("TARG", "NONTARG")
FILE_OF = {unit.id: file for file in FILES for unit in file.units}
TRAINING = [unit.id for file in FILES for unit in file.units if unit.topic == "20001" and not file.translated][:4]
METHODS = {"tracking": "cosine", "detection": "single-link", "first-story": "single-link"}


def run(task, corpus, out=None, **more):
    experiment = {"task": task, "corpus": "T", "corpora": {"T": corpus}, "systems": {"S": METHODS[task]}}
    results = tdtlab.run(experiment | more, out=out, explain=True)
    assert not results.failures
    return results


def exported(results):
    """The header and the records of each file, by its name."""
    tdtlab.write_nist(results, "nist")
    return {path.name: parsed(path) for path in sorted(Path("nist").glob("01-*/*.*"))}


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
    assert {topic: [ids[row] for row in rows] for topic, rows in results.entries[0].details.seeds.items()} == lists
    assert "Nt is V" in " ".join(results.notes)
    headers = {header[3]: int(header[2]) for header, _ in exported(results).values()}
    assert headers == {"2000108": 8, "2000105": 5, "2000115": 15}
    assert results.value("S", "cost") == cost(index=control)


def test_the_last_off_topic_stories_of_an_index_are_used():
    off_topic = [file.units[1].id for file in FILES[:3]]
    index = tracking_index("20001", TRAINING, FILES[15:], off_topic)
    corpus = tdtlab.load_corpus(write_release("ldc", FILES), index=index)
    (topic,) = Tracking(off_topic=2).on(Split(corpus)).splits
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


def tags(path, name):
    """As the scorer reads them with -s: a tag to a line, and any quotes are part of the value."""
    lines = (line for line in Path(path).read_text("utf-8").splitlines() if line.startswith(f"<{name} "))
    return [dict(pair.split("=") for pair in line.removesuffix(">").split()[1:]) for line in lines]


def answers_to_index(index, output, root):
    """The decision and the cluster of each news story in the index's boundary tables."""
    first, *listed = Path(index).read_text("utf-8").splitlines()
    header, records = parsed(Path(output))
    assert first.split()[2] == "RECID"
    assert sources(records) == [Path(name).stem for name in listed]
    given = {(*sources([record]), record[-3]): (record[-2] == "YES", record[0]) for record in records}
    answers = {}
    for source, extension in (re.fullmatch(r".*/(.*)\.(\w+)", name).groups() for name in listed):
        table = f"{root}/{extension}_bnd/{source}.{extension}_bnd"
        assert tags(table, "BOUNDSET") == [{"fileid": source}]
        for story in tags(table, "BOUNDARY"):
            pointer = story["docno"] if header[-1] == "DOCNO" else story.get("Brecid")
            if story["doctype"] == "NEWS":
                answers[story["docno"]] = given[source, pointer] if pointer else (False, None)
    return answers


def cost_by_command(printed):
    """The topic-weighted cost, from just the files that the printed command leads the scorer to."""
    program, fast, *arguments, output = re.search(r"TDT3\w+\.pl .*", printed)[0].split()
    options = dict(zip(arguments[::2], arguments[1::2], strict=True))
    assert (fast, options["-C"], options["-P"]) == ("-s", "1:0.1", "0.02")

    def mean(trials):
        """Each topic has the decisions on its targets, and those on its non-targets."""
        misses = np.mean([1 - np.mean(targets) for targets, _ in trials if targets])
        return misses + 4.9 * np.mean([np.mean(others) for _, others in trials if others])

    with contextlib.chdir(next(Path("nist").glob("01-*"))):
        root, levels = options["-R"], defaultdict(dict)
        assert all(Path(root, "dtd", name).is_file() for name in ("boundset.dtd", "topicset.dtd"))
        for row in tags(f"{root}/tables/topic_relevance.table", "ONTOPIC"):
            levels[int(row["topicid"])][row["docno"]] = row["level"]
        if program == "TDT3trk.pl":
            trials = []
            lists = (Path(each).read_text("utf-8").split() for each in (options["-I"], output))
            for index, name in zip(*lists, strict=True):
                topic = re.match(r"# TRACKING RECID TOPIC=(\d{5})", Path(index).read_text("utf-8"))[1]
                answers, own = answers_to_index(index, name, root), levels[int(topic)]
                trials.append([[answers[id][0] for id in answers if own.get(id) == level] for level in ("YES", None)])
            return mean(trials)
        answers = answers_to_index(options["-i"], output, root)
        if program == "TDT3fsd.pl":
            trials = [
                [[answers[id][0] for id in re.findall(rf"<{kind}_STORY docno=(\S+)>", key)] for kind in KINDS]
                for key in Path(options["-K"]).read_text("utf-8").split("<TOPIC ")[1:]
            ]
            return mean([each for each in trials if all(each)])

    def cost_of(own, cluster):
        return mean([[[answers[id] == (True, cluster) for id in answers if (id in own) == on] for on in (True, False)]])

    clusters = {cluster for _, cluster in answers.values()}
    return np.mean([min(1, *(cost_of(own, cluster) for cluster in clusters)) for own in levels.values()])


@pytest.mark.parametrize("files", [FILES, ENGLISH], ids=["mixed", "all"])
@pytest.mark.parametrize("task", METHODS)
def test_sgml_gets_a_reference(task, files, capsys):
    root = write_release("ldc", files, "sgml")
    marked = root / f"src_sgm/{files[-1].id}.sgm"
    marked.rename(marked.with_suffix(".ccap.src_sgm"))
    results = run(task, {"path": root}, out="run")
    root.rename("away")
    tdtlab.write_nist("run", "nist")
    Path("away").rename(root)
    assert results.value("S", "cost") == pytest.approx(cost_by_command(capsys.readouterr().err)) == cost()
    assert not any(b"word" in path.read_bytes() for path in Path("nist").rglob("*.*"))


@pytest.mark.parametrize("task", METHODS)
def test_a_reference_has_the_topics_that_the_run_scored(task, capsys):
    results = run(task, {"path": write_release("ldc", FILES, "sgml")}, splits={"test": {"topics": "20002"}})
    exported(results)
    assert results.value("S", "cost") == pytest.approx(cost_by_command(capsys.readouterr().err))


def test_a_reference_gives_no_target_to_a_topic_whose_first_story_is_left_out(capsys):
    root = write_release("ldc", ENGLISH, "sgml")
    ids = [ENGLISH[-3].units[2].id, *(file.units[1].id for file in ENGLISH[-2:])]
    write(root / "more_topic_rel", "\n".join(f"<ONTOPIC topicid=20009 level=YES docno={id}>" for id in ids))
    results = run("first-story", {"path": root})
    exported(results)
    assert results.value("S", "cost") == pytest.approx(cost_by_command(capsys.readouterr().err)) == cost()


def test_a_reference_keeps_to_the_start_that_an_index_gives(capsys):
    index = tracking_index("20001", TRAINING, FILES[15:])
    text = re.sub(r"(ENG|WNT)\.tkn", r"\1.sgm", index.read_text("utf-8"))
    write(index, text.replace(f"{FILES[15].id}.sgm 1", f"{FILES[15].id}.sgm 4"))
    results = run("tracking", {"path": write_release("ldc", FILES, "sgml"), "index": index})
    exported(results)
    assert results.value("S", "cost") == pytest.approx(cost_by_command(capsys.readouterr().err)) == cost(index=index)


def test_an_index_of_times_on_text_gets_a_reference(capsys):
    index = detection_index(FILES, "DETECTION TIME")
    results = run("detection", {"path": write_release("ldc", FILES), "index": index})
    assert exported(results)["detection.out"][0][-1] == "RECID"
    assert results.value("S", "cost") == pytest.approx(cost_by_command(capsys.readouterr().err)) == cost(index=index)


def test_a_reference_numbers_a_detectors_topics(capsys):
    labels = write("a.qrels", "\n".join(f"ferry 0 {file.units[2].id} 1" for file in ENGLISH))
    results = run("detection", {"path": write_release("ldc", ENGLISH, "sgml"), "judgements": labels})
    exported(results)
    assert results.value("S", "cost") == pytest.approx(cost_by_command(capsys.readouterr().err))


def test_an_id_that_the_scorer_would_split_is_refused():
    root = write_release("ldc", ENGLISH, "sgml")
    write(root / "19980320_0900_1100_APW_ENG.sgm", "<DOC><DOCNO>a=b</DOCNO><TEXT>Ferry aground.</TEXT></DOC>")
    with pytest.raises(tdtlab.InputError, match="story ids 'a=b', but"):
        exported(run("detection", {"path": root}))


def test_a_reference_inside_the_release_is_not_read_as_part_of_it():
    root = write_release("ldc", FILES, "sgml")
    before = tdtlab.load_corpus(root).digest
    tdtlab.write_nist(run("detection", {"path": root}), root / "a")
    assert tdtlab.load_corpus(root).digest == before


def test_positions_and_token_numbers_are_never_taken_for_each_other():
    root = write_release("ldc", ENGLISH, "sgml")
    results = run("detection", {"path": root})
    exported(results)
    ours = next(Path("nist").glob("01-*/detection.out"))
    theirs = write("a.out", ours.read_text("utf-8").partition("\n")[2])
    with pytest.raises(tdtlab.InputError, match="lacks that version"):
        tdtlab.score(theirs, corpus=root)
    with pytest.raises(tdtlab.InputError, match="has none"):
        tdtlab.score(write("b.out", theirs.read_text("utf-8").replace(".tkn", ".sgm")), corpus=root)
    write_release(root, ENGLISH)
    assert results.value("S", "cost") == cost()
    with pytest.raises(tdtlab.InputError, match="is a token stream"):
        cost(index=detection_index(ENGLISH))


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


@pytest.mark.parametrize("layout", ["later", "sgml"])
@pytest.mark.parametrize("task", METHODS)
def test_a_run_folder_with_no_record_of_its_index_still_exports(task, layout, capsys):
    results = run(task, {"path": write_release("ldc", FILES, layout)})
    for entry in results.entries:
        getattr(entry.outcome, "facts", {}).clear()
    save_run(results, Path("run"))
    about = json.loads(Path("run/run.json").read_bytes())
    del about["indexes"]
    write("run/run.json", json.dumps(about))
    exported("run")
    printed = capsys.readouterr().err
    assert ("run the experiment again" in printed) == (layout != "sgml")
    assert layout != "sgml" or results.value("S", "cost") == pytest.approx(cost_by_command(printed))
    assert results.value("S", "cost") == cost()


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
