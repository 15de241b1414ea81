"""Each data set's reader on a tiny invented input, and on the real files against an independent conversion."""

import csv
import io
import json
import lzma
import sys
import zipfile
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd
import pytest
import rdata

import tdtlab
from tdtlab.corpus.datasets import base
from tdtlab.corpus.model import LabelledPair
from tdtlab.registry import DATASETS

from helpers import CORPORA, corpus

BY_TOPIC = ["bsnlp", "ecbplus", "groundnews", "uci-headlines", "vnmds", "whodon"]


def converted(name, files):
    files = {path: content.encode() if isinstance(content, str) else content for path, content in files.items()}
    return DATASETS[name].convert(files)


def by_id(found):
    return {story.id: story for story in found.stories}


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def test_groundnews_merges_pages_and_drops_what_is_not_an_article():
    def source(link, text, title="Ferry aground"):
        return {"news_link": link, "news_title": title, "text": text and f"{text} " * 25}

    def page(number, event, *sources):
        return json.dumps({"story_id": f"GN_{number}", "metadata": {"url": f"x/{event}"}, "sources": sources})

    paywall = source("p", "the ferry needs a subscription")
    first = page(1, "ferry", source("a", "the ferry sank"), source("b", None), source("c", "ferry"), paywall)
    again = page(2, "renamed", source("a", "the ferry was edited"), source("d", "el barco"))
    others = source("f", "the bakers strike", "Bakers"), source("g", "the bakers strike", "Bakers")
    other = page(3, "strike", *others, source("h", "the menu"), paywall | {"news_link": "q"})
    found = converted("groundnews", {"json/GN_2.json": again, "json/GN_3.json": other, "json_old/GN_1.json": first})
    assert not found.dated
    assert {(story.text[:14], story.topics, story.language) for story in found.stories} == {
        ("the ferry sank", ("ferry",), "en"),
        ("el barco el ba", ("ferry",), "es"),
        ("the bakers str", ("strike",), "en"),
    }
    assert len(found) == 3


def whodon_files():
    def table(columns, *rows):
        with pd.option_context("mode.string_storage", "python"):  # rdata cannot write Arrow's strings
            rdata.write_rda("table.rda", {"table": pd.DataFrame(rows, columns=columns)})
        return Path("table.rda").read_bytes()

    days = {"D1": 0.0, "D2": 180.0, "D3": 361.0, "D4": 362.0, "D5": 363.0}
    reports = [(id, day, f" Report {id}\r\n \r\n{'cases ' * 15}") for id, day in days.items()]
    reports += [("repeat", 400.0, reports[0][2]), ("short", 400.0, "Too short"), ("empty", 400.0, None)]
    codes = [("D1, D2, D3, D4", " Cholera", "AAA"), ("D2, D4", "Cholera", "BBB")]
    codes += [("D4", "Cholera", "CCC"), ("D4", "Cholera", "DDD")]
    return {
        "dons_raw_13052026.RData": table(["ID", "Date", "Description"], *reports),
        "dons_all_13052026.RData": table(["DONs", "Disease", "iso3"], *codes),
    }


def test_whodon_derives_outbreaks():
    found = converted("whodon", whodon_files())
    assert {story.id: story.topics for story in found.stories} == {
        "D1": ("Cholera|AAA|1970-01-01",),
        "D2": ("Cholera|AAA|1970-01-01", "Cholera|BBB|1970-06-30"),
        "D3": ("Cholera|AAA|1970-12-28",),
        "D4": ("Cholera|multi|1970-12-29",),
        "D5": (),
    }
    assert found.stories[0].text.startswith("Report D1\ncases")
    assert set(map(DATASETS["whodon"].parent_of, found.topic_rows)) == {"Cholera"}


def test_without_rdata_only_whodon_is_unread(new_home, cli, monkeypatch):
    files = whodon_files()
    monkeypatch.setattr(base.LocalCopy, "_stored_files", lambda _: files)
    monkeypatch.setitem(sys.modules, "rdata", None)
    tiny = tdtlab.Dataset(name="tiny", summary="", convert=lambda _: ["Strike"])
    monkeypatch.setattr("tdtlab.data.DATASETS", Named(whodon=DATASETS["whodon"], tiny=tiny))
    code, _, err = cli("data", "get", "all")
    assert (code, 'pip install "rdata' in err, "tiny: 1 stories" in err) == (0, True, True)
    for command in ("get", "check"):
        code, _, err = cli("data", command, "whodon")
        assert (code, 'pip install "rdata' in err) == (2, True)


class Named(dict):
    names = dict.keys


def test_ecbplus_hides_what_only_the_later_event_has():
    def document(*sentences):
        tokens = (f'<token sentence="{n}">{word}</token>' for n, line in enumerate(sentences) for word in line.split())
        return f"<Document>{''.join(tokens)}</Document>"

    body = "The 40 - metre ferry 's crew ( 1 , 200 ) left ."
    files = {
        "7/7_1ecb.xml": document(body, "None was hurt ."),
        "7/7_1ecbplus.xml": document("http : / / x", "Ferry aground", "May 3 , 2013", body),
        "7/7_2ecbplus.xml": document("http : / / x", "Posted 3 days ago"),
    }
    plain = "The 40-metre ferry's crew (1,200) left."
    assert {story.id: (story.text, story.topics) for story in converted("ecbplus", files).stories} == {
        "7_1ecb": (f"{plain} None was hurt.", ("7ecb",)),
        "7_1ecbplus": (f"Ferry aground\n{plain}", ("7ecbplus",)),
    }


def test_ecbplus_keeps_a_pair_of_events_in_one_split():
    events = corpus(["text"] * 4, topics=["1ecb", "1ecbplus", "2ecb", "2ecbplus"])
    assert DATASETS["ecbplus"].splits["dev"](events).tracked_topics == {"1ecb", "1ecbplus"}
    assert DATASETS["ecbplus"].splits["test"](events).clustered_topics == {"2ecb", "2ecbplus"}


def test_vnmds_joins_lead_and_body():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("clusters/cluster_1/5.body.txt", "Thân bài\n")
        archive.writestr("clusters/cluster_1/5.body.tok.txt", "Thân_bài")
        archive.writestr(
            "clusters/cluster_1/5.info.txt", "TITLE: Đà_Nẵng \nSUMMARY: ( A ) mưa , gió\nTIME: 2/3/2013 9:05"
        )
    (story,) = converted("vnmds", {"KTLAB-200document-clusters.zip": packed.getvalue()}).stories
    assert story[:4] == ("5", "(A) mưa, gió\nThân bài", "Đà Nẵng", datetime(2013, 3, 2, 2, 5, tzinfo=UTC))
    assert story.topics == ("cluster_1",)


def test_uci_headlines_keep_only_the_day():
    rows = as_csv(["ID", "TITLE", "STORY", "TIMESTAMP"], [1, "Caf&#233; shuts", "s", 1394470370698], [2, "Cut"])
    (story,) = converted("uci-headlines", {"uci-news-aggregator.csv": rows}).stories
    assert (story.title, story.time, story.topics) == ("Café shuts", datetime(2014, 3, 10, tzinfo=UTC), ("s",))


def test_bsnlp_keeps_distinct_dated_articles():
    text = "besedilo " * 10
    articles = {
        "brexit/raw/sl/1": ("2018-02-28", text),
        "ryanair/raw/sl/2": ("2018-03-01", text),
        "brexit/raw/sl/3": ("1970-01-01", text * 2),
        "brexit/raw/sl/4": ("2018-02-28", "kratko"),
    }
    files = {f"data/{path}.txt": f"id\nsl\n{day}\nurl\nNaslov\n\n{body}" for path, (day, body) in articles.items()}
    (story,) = converted("bsnlp", files).stories
    assert (story.title, story.text, story.time.date()) == ("Naslov", text.strip(), date(2018, 2, 28))
    assert (story.topics, story.language) == (("brexit", "ryanair"), "sl")


@pytest.fixture
def tiny_pairs(new_home, monkeypatch):
    ferry, strike = "The ferry ran aground in fog. " * 3, "Bakers went on strike for pay. " * 3
    pairs = [("3_4", ferry, ferry, 1), ("1_2", ferry, ferry, 2), ("5_6", ferry, strike, 2.5), ("1_7", ferry, ferry, 1)]
    pairs += [("7_8", ferry, strike, 4), ("1es_9", ferry, ferry, 1), ("1_9", ferry, "Short", 1)]
    pairs += [("2_9", ferry, f"CafÃ© {ferry}", 1)]
    rows = as_csv(
        ["pair_id", "text_1", "text_2", "Overall", "lang1", "lang2"], *([*pair, "en", "de"] for pair in pairs)
    )
    monkeypatch.setattr(base.LocalCopy, "files", lambda _: {"testing_set.csv": rows.encode()})


def test_semeval_pairs_and_languages_survive_the_cache(tiny_pairs, monkeypatch):
    first = tdtlab.load_corpus("semeval22-pairs")
    truths = {"12": True, "17": True, "34": True, "56": False, "78": False}
    assert first.pairs == tuple(LabelledPair(*ids, truth) for ids, truth in truths.items())
    assert (len(first), by_id(first)["2"].language) == (8, "de")
    monkeypatch.delattr(base.LocalCopy, "files")
    again = tdtlab.load_corpus("semeval22-pairs")
    assert (again.stories, again.pairs) == (first.stories, first.pairs)


@pytest.mark.parametrize(("split", "trials"), [("dev", 3), ("test", 2), ("all", 5), ("whole", 5)])
def test_link_detection_uses_a_sets_own_pairs(tiny_pairs, split, trials):
    results = tdtlab.run(
        {"task": "link", "corpus": "semeval22-pairs", "split": split, "systems": {"A": {"method": "cosine"}}}
    )
    (entry,) = results.entries
    assert len(entry.outcome.stories) == trials


def test_the_whole_split_tracks_every_distinct_topic():
    stream = corpus(["text"] * 3, topics=["big twin", "big twin", "big twin small"])
    for name in set(DATASETS.names()) - {"reuters21578", "semeval22-pairs"}:
        split = DATASETS[name].splits["whole"](stream)
        assert vars(split) == vars(tdtlab.Split(stream, tracked_topics={"big", "small"}))


def test_families_and_levels():
    def having(**wanted):
        ((key, value),) = wanted.items()
        return {name for name in DATASETS.names() if getattr(DATASETS[name], key) == value}

    assert having(family="headlines") == {"mstream-news", "mstream-news-t", "uci-headlines"}
    assert having(family="tweets") == {"mstream-tweets", "mstream-tweets-t"}
    assert having(family="whodon") == {"whodon"}
    assert having(level="") == {"bsnlp", "reuters21578", "semeval22-pairs"}
    assert having(level="storyline") == {"current-events", "epimine", "tdt2-counts", *having(family="tweets")}


def expected_rows(name):
    with lzma.open(CORPORA / "converted" / f"{name}.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def expected_story(row):
    time = datetime.fromisoformat(row["time"]) if "time" in row else None
    return tdtlab.Story(
        row["id"],
        row.get("text", ""),
        row.get("title", ""),
        time and time.replace(tzinfo=time.tzinfo or UTC),
        topics=tuple(row["topics"]),
        language=row["language"],
    )


@pytest.mark.parametrize("name", BY_TOPIC)
def test_real_sets_agree_with_an_independent_conversion(real_data, name):
    rows, found = expected_rows(name), by_id(tdtlab.load_corpus(name))
    expected = {row["id"]: expected_story(row) for row in rows}
    differing = [id for id in found | expected if found.get(id) != expected.get(id)]
    assert len(differing) <= (0.01 * len(rows) if name in {"ecbplus", "groundnews"} else 0)
    shared = [id for id in expected if id in found]
    assert [id for id in found if id in expected] == shared
    assert all(found[id].topics == expected[id].topics for id in shared)
    if parent_of := DATASETS[name].parent_of:
        assert all(sorted(set(map(parent_of, row["topics"]))) == row["parents"] for row in rows)


def test_real_pairs_agree_with_an_independent_conversion(real_data):
    rows, found = expected_rows("semeval22-pairs"), tdtlab.load_corpus("semeval22-pairs")
    assert {(f"{one}_{other}", truth) for one, other, truth, _ in found.pairs} == {
        (row["id"], row["linked"]) for row in rows
    }
    stories = {story.id: (story.text, story.language) for story in found.stories}
    differing = [
        id
        for row in rows
        for id, side in zip(row["id"].split("_"), "ab", strict=True)
        if stories[id] != (row[f"text_{side}"], row[f"language_{side}"])
    ]
    assert len(differing) <= 0.01 * len(rows)  # a few articles are in two pairs, with other words in each
