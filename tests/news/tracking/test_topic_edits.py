"""Topics are independent, and an edit or feedback changes only what was asked."""

import shutil
from pathlib import Path

import pytest

import tdtlab
from tdtlab.registry import TRACKERS

from helpers import demo_records, random_news, write

NEWS = demo_records()
ADAPTIVE = {
    "evidence": {},
    "contrast": {},
    "limsi": {"adaptation": {"threshold": 0.2, "steps": None, "weight": 0.5}},
    "inquery-adaptive": {"theta": 0.1, "agglomeration_theta": 0.3},
}
SEEDS = [
    {"topic": "ferry", "id": "invented-01"},
    {"topic": "ferry", "id": "invented-07"},
    {"topic": "bank", "id": "invented-10"},
]
SEEDS += [{"topic": "moor", "keywords": "Aldmoor wildfire"}]


def ids(rows, topic=None):
    return [row["id"] for row in rows if topic in {None, row.get("topic")}]


def scores(rows, topic):
    return {row["id"]: row["score"] for row in rows if row["topic"] == topic}


def matched(rows):
    return {topic for row in rows for topic in row["topics"]}


@pytest.mark.parametrize("method", TRACKERS.names())
def test_other_topics_change_no_score(method):
    words = [f"rare{number}" for number in range(700)]
    news = [
        record | {"text": " ".join([record["text"], *words[row * 9 : row * 9 + 60]])}  # many terms that tie
        for row, record in enumerate(random_news(3, 70))
    ]
    ours = [{"topic": "id", "id": "n4"}, {"topic": "text", "text": " ".join(words[100:170])}]
    others = [{"topic": "x", "keywords": " ".join(words[::-1])}, {"topic": "y", "keywords": "t0w1 c1"}]
    alone, together = (list(tdtlab.track(news, seeds, method=method, all=True)) for seeds in (ours, others + ours))
    assert [row for row in together if row["topic"] in {"id", "text"}] == alone


@pytest.mark.parametrize("corrected", [["invented-01"], ["invented-01", "invented-07"]])
def test_a_topic_starts_once_a_mistyped_seed_is_corrected(corrected, capsys):
    assert not list(tdtlab.track(NEWS[:20], {"ferry": ["invented-01", "invneted-07"]}, state="s", all=True))
    assert "waiting for seeds that have not arrived: invneted-07" in capsys.readouterr().err
    assert len(tdtlab.track(NEWS[20:], {"ferry": corrected}, state="s", all=True)) == len(NEWS) - 20
    assert "no longer waits for invneted-07" in capsys.readouterr().err


def test_a_seed_that_is_no_longer_waited_for_still_counts_when_it_comes():
    for state, first in (("with", ["invented-01", "invented-25"]), ("without", ["invented-01"])):
        tdtlab.track(NEWS[:20], {"ferry": first}, state=state)
    shutil.copy("with", "piped")
    both, one = (
        list(tdtlab.track(NEWS[20:], {"ferry": ["invented-01"]}, state=s, all=True)) for s in ("with", "without")
    )
    assert scores(both, "ferry")["invented-40"] > scores(one, "ferry")["invented-40"] + 0.1
    assert list(tdtlab.track_live(NEWS[20:], {"ferry": ["invented-01"]}, state="piped", all=True)) == both


def test_feedback_counts_while_a_running_topic_awaits_a_seed():
    tdtlab.track(NEWS[:20], {"ferry": ["invented-01"]}, state="s")
    tdtlab.track(NEWS[20:30], {"ferry": ["invented-01", "never"]}, state="s")
    shutil.copy("s", "plain")
    tdtlab.feedback("s", "ferry", confirm="invented-25")
    told, plain = (scores(tdtlab.track(NEWS[30:], state=s, all=True), "ferry") for s in ("s", "plain"))
    assert told["invented-40"] > plain["invented-40"] + 0.1


def test_new_keywords_replace_the_old(capsys):
    tdtlab.track(NEWS[:20], keywords={"x": "Brennock bank"}, state="s")
    assert matched(tdtlab.track(NEWS[20:40], keywords={"x": "measles"}, state="s")) == {"measles"}
    assert "new keywords, which replace 'Brennock bank'" in capsys.readouterr().err
    assert matched(tdtlab.track(NEWS[40:], keywords={"x": "Brennock bank"}, state="s")) >= {"bank-hack"}


def after_new_keywords(seeds, state, **options):
    tdtlab.track(NEWS[:20], seeds, keywords={"x": "choir"}, state=state, **options)
    return tdtlab.track(NEWS[20:], keywords={"x": "measles"}, state=state, **options)


def test_new_keywords_leave_example_stories_alone():
    example, inquiry = [{"topic": "x", "text": "Brennock bank hacked"}], "invented-24"
    assert matched(after_new_keywords(example, "a", method="contrast")) == {"measles", "bank-hack"}
    kept, never = after_new_keywords(example, "b", all=True), after_new_keywords(None, "c", all=True)
    assert scores(kept, "x")[inquiry] > 2 * scores(never, "x")[inquiry]


def test_a_corrected_seed_text_replaces_the_old():
    tdtlab.track(NEWS[:20], [{"topic": "x", "id": "mine", "text": "Brennock bank"}], state="s")
    assert matched(tdtlab.track(NEWS[20:], [{"topic": "x", "id": "mine", "text": "measles"}], state="s")) == {"measles"}


@pytest.mark.parametrize(
    "seeds",
    [
        "topic,text,keywords\nx,Brennock bank hacked,measles",
        "topic,text,keywords\nx,Brennock bank hacked,\nx,,measles",
    ],
)
def test_a_text_and_keywords_are_both_used(seeds):
    assert matched(tdtlab.track(NEWS, write("seeds.csv", seeds))) >= {"measles", "bank-hack"}


def test_a_story_of_the_stream_and_keywords_are_both_used():
    def on_the_bank(rows):
        return max(row["score"] for row in rows if "bank-hack" in row["topics"] and row["id"] != "invented-10")

    both = write("seeds.csv", "topic,id,Keywords\nx,invented-10,measles")
    assert "measles" in matched(tdtlab.track(NEWS, both))
    keywords_alone = on_the_bank(tdtlab.track(NEWS, keywords={"x": "measles"}, all=True))
    assert on_the_bank(tdtlab.track(NEWS, both, all=True)) > keywords_alone + 0.2


def test_a_seed_is_not_taken_for_another_story_of_the_same_id():
    seed = {"topic": "x", "text": "Measles cases rise"}
    assert list(tdtlab.track(NEWS, [seed | {"id": "invented-01"}])) == list(tdtlab.track(NEWS, [seed]))


def test_a_refused_edit_changes_nothing():
    tdtlab.track(NEWS[:20], {"ferry": ["invented-01"]}, state="s")
    with pytest.raises(tdtlab.InputError, match="unknown topic 'fery'"):
        tdtlab.track(NEWS[20:], keywords={"new": "measles"}, retire="fery", state="s")
    assert {row["topic"] for row in tdtlab.track(NEWS[20:], state="s", all=True)} == {"ferry"}


@pytest.fixture(scope="module")
def long_stream():
    news = random_news(4, 1500, hours=3)
    news[1300]["text"] = "A restored reading room welcomed students."
    return news


def after(stream, method, seeds, edit):
    """The scores of the last stories, without and with an edit before them."""
    tdtlab.track(stream[:1400], seeds, method=method, set=ADAPTIVE[method], state="plain")
    edit(shutil.copy("plain", "edited"))
    return (list(scores(tdtlab.track(stream[1400:], state=s, all=True), "x").values()) for s in ("plain", "edited"))


@pytest.mark.parametrize("method", ADAPTIVE)
@pytest.mark.parametrize("seeds", [{"x": "t0w1 t0w2"}, {"x": ["n8", "n4"]}], ids=["keywords", "ids"])
def test_rejecting_an_unrelated_story_hardly_moves_an_old_topic(long_stream, method, seeds):
    plain, edited = after(long_stream, method, seeds, lambda state: tdtlab.feedback(state, "x", reject="n1300"))
    assert edited == pytest.approx(plain, abs=0.04 * max(plain))


def test_confirming_an_old_story_does_not_make_the_topic_recent(long_stream):
    def confirm(state):
        tdtlab.feedback(state, "x", confirm="n8")

    tdtlab.track(long_stream[:100], {"x": ["n12"]}, method="clock", state="plain")
    confirm(shutil.copy("plain", "edited"))
    plain, edited = (list(tdtlab.track(long_stream[100:110], state=s, all=True)) for s in ("plain", "edited"))
    assert edited == plain


@pytest.mark.parametrize("method", ["evidence", "contrast"])
def test_retiring_a_seed_unlearns_what_it_brought_and_no_more(long_stream, method):
    def retire(state):
        tdtlab.track([], state=state, retire_seeds="n5")

    plain, edited = after(long_stream, method, {"x": ["n4", "n5"]}, retire)
    never = list(scores(tdtlab.track(long_stream, {"x": ["n4"]}, method=method, all=True), "x").values())[-100:]

    def mean(values, word):
        chosen = [value for value, record in zip(values, long_stream[1400:], strict=True) if word in record["text"]]
        return sum(chosen) / len(chosen)

    assert 0.5 < mean(edited, "t0w") / mean(never, "t0w") < 1.25  # only the matches are gone over again
    assert mean(edited, "t1w") == pytest.approx(mean(never, "t1w"), abs=0.05)
    assert mean(edited, "t1w") < mean(plain, "t1w") / 2
    if method == "contrast":
        assert mean(edited, "t0w") == pytest.approx(mean(never, "t0w"), rel=0.25)
        assert mean(edited, "t1w") < 0.11


STRIKE = "Dockers began a strike over night pay, and their union called for talks"


@pytest.mark.parametrize("edit", ["none", "sure hits", "new keywords", "retired seed", "new seed"])
def test_a_rejection_outlasts_later_training(edit, capsys):
    """The rejected story is no match, so there is nothing to unlearn: it can only be held against its like."""
    ferry = [
        {"id": f"f{day}", "title": "Ferry Lyra aground", "text": f"Tugs off Skarvik, day {day}."} for day in range(9)
    ]
    others = [{"id": record["id"], "text": record["text"]} for record in NEWS if "ferry" not in str(record).lower()]
    first = [*others, *ferry[:2], {"id": "strike", "title": "Pay row", "text": f"{STRIKE} in Skarvik."}]
    last = [{"id": "like", "title": "Pay row goes on", "text": f"{STRIKE} again in Skarvik."}, ferry[-1]]
    keywords = {"x": "ferry"} if edit in {"sure hits", "new keywords"} else None
    tdtlab.track(first, {"x": ["f0", "f1"]}, keywords=keywords, set={"threshold": 1}, state="plain")
    tdtlab.feedback(shutil.copy("plain", "told"), "x", reject="strike")
    assert "does not learn" not in capsys.readouterr().err

    change = {
        "new keywords": {"keywords": {"x": "Lyra"}},
        "retired seed": {"retire_seeds": "f0"},
        "new seed": {"seeds": {"x": ["f2"]}},
    }.get(edit, {})
    plain, told = (
        scores(tdtlab.track([*ferry[2:-1], *last], state=state, all=True, **change), "x") for state in ("plain", "told")
    )
    assert told["like"] < plain["like"] / 2
    assert told["f8"] == pytest.approx(plain["f8"], abs=0.05)


def test_rejecting_a_match_unlearns_it():
    stories = ["ferry aground", "ferry strike pay union", "pay union talks", "pay union talks go on"]
    found = []
    for state, reject in (("plain", ()), ("edited", ["1"])):
        options = {"method": "limsi", "set": {"adaptation": {"threshold": -0.2, "weight": 1}, "threshold": -0.25}}
        news = [{"id": row, "text": text} for row, text in enumerate(stories)]
        tdtlab.track(news[:2], {"x": ["0"]}, state=state, **options)
        if reject:
            tdtlab.feedback(state, "x", reject=reject)
        found.append(scores(tdtlab.track(news[2:3], state=state, all=True), "x")["2"])
    assert found[1] < found[0]


def test_top_keeps_fewer_rows_but_counts_every_match():
    every, best = (tdtlab.track(NEWS, {"ferry": ["invented-01"]}, top=top) for top in (None, 2))
    assert (len(best), len(every) > 2) == (2, True)
    assert f"{len(every)} matches for 1 topic" in str(best)
    assert f"ferry ({len(every)})" in str(best)


def test_a_seed_that_new_text_may_have_meant_to_correct_is_named(capsys):
    tdtlab.track(NEWS[:5], [{"topic": "x", "text": "A fery ran agrond."}], state="s")
    tdtlab.track(NEWS[5:9], [{"topic": "x", "text": "A ferry ran aground."}], state="s")
    assert "also keeps its seed 'A fery ran agrond.'. --retire-seed s" in capsys.readouterr().err


def test_topics_come_and_go():
    tdtlab.track(NEWS[:20], SEEDS, state="s.db")
    later = list(
        tdtlab.track(
            NEWS[20:40], [*SEEDS, {"topic": "vote", "id": "invented-08"}], state="s.db", retire=["bank"], all=True
        )
    )
    assert (ids(later, "bank"), ids(later, "vote")) == ([], ids(NEWS[20:40]))
    assert {row["topic"] for row in tdtlab.track(NEWS[40:], SEEDS, state="s.db", all=True)} == {"ferry", "moor", "vote"}


def test_feedback_moves_later_scores(cli):
    def score_after(*feedback):
        state = f"{len(list(Path().iterdir()))}.db"
        tdtlab.track(NEWS[:30], {"ferry": ["invented-01"]}, state=state)
        assert not feedback or cli("feedback", state, "ferry", *feedback).code == 0
        return {row["id"]: row["score"] for row in tdtlab.track(NEWS[30:], state=state, all=True)}

    strike, diesel = "invented-40", "invented-23"
    plain = score_after()
    assert score_after("--confirm", "invented-25")[strike] > plain[strike] + 0.1
    assert score_after("--reject", "invented-17", "--reject", "invented-25")[strike] < plain[strike]
    assert score_after("--confirm", diesel) != plain
    assert "has seen no story" in cli("feedback", "0.db", "ferry", "--confirm", "nope").err
