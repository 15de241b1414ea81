from pathlib import Path

import pytest

import tdtlab

from helpers import write, write_jsonl

EXPECTED = {"a1": ("ferry",), "a2": ("ferry", "strike"), "a3": ()}
ROWS = [("ferry", "a1", 1), ("ferry", "a2", 1), ("ferry", "a3", 0), ("strike", "a2", 1), ("strike", "a1", 0)]


def topics(labels, **options):
    news = write_jsonl("news.jsonl", [{"id": id, "text": "A ferry ran aground."} for id in EXPECTED])
    path = labels if isinstance(labels, Path) else write("labels.txt", labels)
    return {story.id: story.topics for story in tdtlab.load_corpus(news, judgements=path, **options).stories}


def table(header, form):
    return "\n".join([header, *(form.format(*row, number=number) for number, row in enumerate(ROWS))]).lstrip()


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("qid,docno,label", "{0},{1},{2}"),
        (",qid,docno,label,iteration", "{number},{0},{1},{2},0"),
        ("id,qid,query,docno,label", "{number},{0},what happened,{1},{2}.0"),
        ("query_id,doc_id,relevance,iteration", "{0},{1},{2},0"),
        ("query-id\tcorpus-id\tscore", "{0}\t{1}\t{2}"),
        ("query-id corpus-id score", "{0} {1} {2}"),
        (" qid , docno , label ", "{0},{1},{2}E+00"),
        ("topic,id,label", "{0},{1},{2}"),
        ("label,id,event", "{2},{1},{0}"),
        ("id,label,relevance", "{1},{0},{2}"),
        ("", '{{"query_id": "{0}", "doc_id": "{1}", "relevance": {2}, "iteration": "0"}}'),
        ("", "{0} Q0 {1} {2}"),
    ],
)
def test_the_usual_layouts_give_the_same_topics(header, form):
    assert topics(table(header, form)) == EXPECTED


@pytest.mark.parametrize(
    "labels",
    [
        "id,label\na1,ferry\na2,ferry\na2,strike\na3,",
        "id,topics\na1,ferry\na2,ferry; strike",
        "topic,id,label\nferry,a1,Relevant\nferry,a2,relevant\nstrike,a2,on-topic\nstrike,a3,not relevant",
        '{"id": "a1", "topics": ["ferry"]}\n{"id": "a2", "topics": ["ferry", "strike"]}\n{"id": "a3", "topics": []}',
    ],
)
def test_labels_as_people_write_them(labels):
    assert topics(labels) == EXPECTED


def test_a_label_may_be_the_number_of_a_topic(capsys):
    assert topics("id,label\na1,0\na2,1\na3,2") == {"a1": ("0",), "a2": ("1",), "a3": ("2",)}
    assert "read as topics, not as grades" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("id,label\na1,1\na2,0", "'label' holds only '0', '1'.*add a column `topic`"),
        ("docno,label\na1,yes\na2,no", "'label' holds only"),
        ("topic,id,is_match\nferry,a1,1\nferry,a2,0", "'is_match' holds '0', '1'.*Rename it `level`"),
        ("topic,id,label\n7,a1,ferry\n8,a2,strike", "either it or 'topic' may be the topic"),
        ("topic,id,label\nferry,a1,0\nstrike,a2,1\nflood,a3,2", "either it or 'topic' may be the topic"),
        ("qid,docno,rank,score\nferry,a1,0,12\nferry,a2,1,3", "`rank` column"),
        ("qid,docno,score\nferry,a1,0.9\nferry,a2,0.01", "'score' holds fractions"),
        ("ferry Q0 a1 1 12.5 bm25", "line 1.*as in a TREC run"),
        ("qid,docno,label\nferry,a1,1\nferry,a2,", "line 3.*level ''"),
        ("id,topics\na1,\"['ferry', 'strike']\"", "line 2: found the list"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_with_the_cause(labels, cause):
    with pytest.raises(tdtlab.InputError, match=cause):
        topics(labels)


def test_judgements_are_read_in_the_corpus_encoding():
    Path("labels.csv").write_bytes("topic,id\nÍsafjörđur,a1\n".encode("iso8859-10"))
    assert topics(Path("labels.csv"), encoding="iso8859-10")["a1"] == ("Ísafjörđur",)


def test_a_file_with_no_judgements_is_noticed(capsys):
    topics("qid,docno,label\n")
    assert "holds no judgements" in capsys.readouterr().err


def test_a_topic_of_seven_digits_has_its_targets():
    """Only a NIST index makes the last two digits a code."""
    records = [{"id": f"s{row}", "text": f"ferry {row % 2}", "topics": str(1048585 + row % 2)} for row in range(16)]
    results = tdtlab.run({"task": "tracking", "corpus": write_jsonl("n.jsonl", records), "systems": {"C": "cosine"}})
    assert results.entries[0].outcome.targets.sum() == 8


def test_judgements_for_an_empty_file_are_refused_for_its_emptiness():
    with pytest.raises(tdtlab.InputError, match="holds no stories"):
        tdtlab.load_corpus(write("news.csv", "id,text\n"), judgements=[{"topic": "ferry", "id": "a1"}])
