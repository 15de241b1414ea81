"""Scoring NIST system output."""

from pathlib import Path

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.segmentation import NO_OUTPUT

from helpers import write
from invented_ldc import invent, write_release

TOPICS = ["20001", "20002", "20003", "20004"]
FILES = invent("1998-03-02", 8, TOPICS)
SYSTEMS = {
    "tracking": {"L": {"method": "limsi", "adaptation": True}, "U": "inquery-static"},
    "detection": {"S": {"method": "single-link", "beta": 0.001}},
    "first-story": {"A": "average-link"},
}


@pytest.mark.parametrize("task", SYSTEMS)
@pytest.mark.parametrize("boundaries", ["reference", "automatic"])
def test_nist_output_scores_as_the_run_does(cli, task, boundaries):
    experiment = {"task": task, "corpus": write_release("ldc", FILES), "systems": SYSTEMS[task]}
    results = tdtlab.run(experiment | {"conditions": {"transcripts": "asr", "boundaries": boundaries}}, out="run")
    assert cli("nist", "run", "--out", "nist").code == 0
    card = tdtlab.score(next(Path("nist").glob("01-*")), corpus="ldc").to_dict()
    for averaging, measure in (("topic", "cost"), ("story", "story-cost")):
        assert card[f"{averaging}_weighted"]["actual"]["norm_cost"] == pytest.approx(
            results.value(results.systems[0], measure)
        )
    assert "--corpus" in cli("score", next(Path("nist").glob("01-*"))).err


@pytest.mark.parametrize("kind", ["RECID", "TIME", "DOCNO"])
def test_every_kind_of_pointer(kind):
    file = FILES[2]
    starts = np.cumsum([0, *(max(len(unit.words) - 1, 0) for unit in file.units)])
    pointers = {"RECID": starts + 1, "TIME": starts, "DOCNO": [unit.id for unit in file.units]}[kind]
    records = [f"as1/{file.id}.as1 {pointers[at]} {'YES' if at == 2 else 'NO'} {at}" for at in (1, 2, 3, 4)]
    path = write("a.trk", "\n".join(["# a run", f"demo YES 4 {file.units[2].topic} {kind}", *records]))
    trials = tdtlab.score(path, corpus=write_release("ldc", FILES)).outcome
    assert trials.scores[-4:].tolist() == [2, 3, 4, NO_OUTPUT]
    assert trials.accepted.tolist() == trials.targets.tolist()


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


@pytest.mark.parametrize(("layout", "kind"), [("sgml", "RECID"), ("later", "TIME")])
def test_pointers_that_the_corpus_lacks_are_refused(layout, kind):
    output = write("a.trk", f"demo YES 4 20001 {kind}\n{FILES[0].id} 1 YES 1")
    with pytest.raises(tdtlab.InputError, match="has none"):
        tdtlab.score(output, corpus=write_release("ldc", FILES, layout))


def test_scattered_records_and_two_outputs_for_a_topic_are_refused():
    root, header = write_release("ldc", FILES), "demo YES 4 20001 RECID"
    first, second = (f"tkn/{file.id}.tkn 1 YES 1" for file in (FILES[0], FILES[2]))
    with pytest.raises(tdtlab.InputError, match="the records of each source file should stand together"):
        tdtlab.score(write("a.trk", "\n".join([header, first, second, first])), corpus=root)
    for name in ("a", "b"):
        write(f"twice/{name}.trk", f"{header}\n{first}")
    with pytest.raises(tdtlab.InputError, match="one file, or one for each tracked topic"):
        tdtlab.score("twice", corpus=root)
