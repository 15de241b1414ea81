"""Keywords in `track`: what the query settles, what the tracker is given, and states."""

import shutil

import numpy as np
import pytest

import tdtlab
from tdtlab.news.tracking import editing
from tdtlab.plugins.keywords import MOST_HITS
from tdtlab.registry import TRACKERS

from helpers import ROOT, random_news

CASES = ROOT / "tests" / "cases"


class Spy(tdtlab.Tracker):
    """Has only `train` and `score`, and gives every story the same score."""

    value: float = tdtlab.Parameter(0.0, "The score.")
    trainings, shown = [], []

    def train(self, training):
        ids = ([story.title or story.text for story in part] for part in (training.on_topic, training.off_topic))
        self.trainings.append(tuple(ids))

    def score(self, stories):
        self.shown.extend(story.id for story in stories)
        return [self.value] * len(stories)


@pytest.fixture(autouse=True)
def forgetful_spy():
    Spy.trainings.clear()
    Spy.shown.clear()


def titled(*titles, first=0):
    return [{"id": f"s{row}", "title": title, "text": "Report."} for row, title in enumerate(titles, first)]


def ids(rows):
    return [row["id"] for row in rows]


@pytest.mark.parametrize("method", [*TRACKERS.names(), Spy])
def test_a_dominant_story_is_found_whole_at_any_strictness(method):
    path = CASES / "keyword-dominant-story.csv"
    assert len(tdtlab.track(path, keywords={"x": "marsh fever"}, method=method, strictness=1e6)) == 30


@pytest.mark.parametrize("method", [name for name in TRACKERS.names() if name != "clock"])
def test_an_excluded_story_never_matches(method):
    assert ids(tdtlab.track(CASES / "keyword-exclusion.csv", keywords={"x": "ferry -Lyra"}, method=method)) == ["k3"]


@pytest.mark.parametrize(("value", "threshold"), [(1e300, 0.5), (-1e300, 0.5), (900, 500), (400, 500), (-900, -500)])
def test_scores_agree_with_decisions_on_any_scale(value, threshold):
    method = Spy(value=value, threshold=threshold)
    rows = tdtlab.track(titled("Ferry", "Boat", "Ferry Lyra"), keywords={"x": "ferry -Lyra"}, method=method, all=True)
    sure, other, excluded = scores = [row["score"] for row in rows]
    assert np.isfinite(scores).all() and sure > other > excluded
    assert [row["decision"] for row in rows] == [True, value > threshold, False] == [s > threshold for s in scores]
    assert Spy.shown == ["s0", "s1"]


def test_strictness_spares_no_high_score_of_a_topic_without_keywords():
    assert not tdtlab.track(titled("Ferry", "Ferry"), {"x": ["s0"]}, method=Spy(value=150), strictness=2000)


def test_the_tracker_is_trained_on_the_latest_sure_hits_ever_more_rarely():
    titles = [f"Ferry {number}" for number in range(3 * MOST_HITS + 5)]
    background = [{"title": "Bakers", "text": "Pay."}, {"title": "Harbour", "text": "A ferry came."}]
    tdtlab.track(titled(*titles), keywords={"x": '"ferry" -Lyra'}, method=Spy, background=background)
    counts = [1, 2, 4, 8, 16, 32, 64, 96]
    expected = [["ferry", *titles[:count][-MOST_HITS:]] for count in counts]
    assert [on_topic for on_topic, _ in Spy.trainings if len(on_topic) > 1][-len(counts) :] == expected
    assert {tuple(off_topic) for _, off_topic in Spy.trainings} == {("Bakers",)}


@pytest.mark.parametrize(("method", "text"), [("evidence", ""), ("contrast", "Report.")])
def test_sure_hits_lead_to_stories_without_the_word(method, text):
    news = titled("Ferry Lyra aground off Skarvik", "Bakers strike", "Tugs reach the Lyra off Skarvik", "Ferry Vega")
    news = [story | {"text": text} for story in news]
    rows = tdtlab.track(news, keywords={"x": "ferry -Vega"}, method=method, explain=True, all=True)
    assert [(row["decision"], row["terms"]) for row in rows if row["id"] != "s2"] == [
        (True, "headline has ferry"),
        (False, ""),
        (False, "excluded by -Vega"),
    ]
    assert list(rows)[2]["decision"] and "skarvik" in list(rows)[2]["terms"]


@pytest.mark.parametrize("method", ["evidence", "contrast", "inquery-static", "inquery-adaptive"])
def test_any_cut_gives_the_same_rows(method):
    news = [story | {"title": " ".join(story["text"].split()[:4])} for story in random_news(5, 450)]
    seeds = [{"topic": "a", "keywords": "t0w* -t1w2"}, {"topic": "b", "keywords": "t1w1 OR t1w2"}]
    options = {"seeds": [*seeds, {"topic": "b", "id": "n30"}], "method": method, "all": True, "explain": True}
    whole = list(tdtlab.track(news, **options))
    assert sum(row["terms"].startswith("headline") for row in whole if row["topic"] == "a") > MOST_HITS
    assert list(tdtlab.track_live(news, **options)) == whole
    days = (news[:7], news[7:130], news[130:])
    assert [row for day in days for row in tdtlab.track(day, state="s", **options)] == whole
    alone = tdtlab.track(news, **options | {"seeds": seeds[:1]})
    assert list(alone) == [row for row in whole if row["topic"] == "a"]


def test_keywords_do_not_wait_for_an_example_story():
    seeds = [{"topic": "x", "id": "s1", "keywords": "ferry"}]
    assert ids(tdtlab.track(titled("Ferry", "Tug", "Ferry"), seeds, method=Spy)) == ["s0", "s2"]


def test_a_new_topic_learns_from_the_sure_hits_that_a_state_has_seen():
    tdtlab.track(titled("Ferry aground", "Bakers strike"), keywords={"x": "choir"}, method=Spy, state="s")
    tdtlab.track([], keywords={"x": "ferry"}, method=Spy, state="s")
    assert Spy.trainings[-1] == (["Ferry aground", "ferry"], ["Bakers strike"])


def test_feedback_takes_a_sure_hit_out_or_counts_it_once():
    tdtlab.track(titled("Ferry aground", "Ferry fares", "Tug"), keywords={"x": "ferry"}, method=Spy, state="s")
    tdtlab.feedback("s", "x", confirm=["s0", "s2"], reject="s1", method=Spy)
    assert Spy.trainings[-1] == (["ferry", "Ferry aground", "Tug"], ["Ferry fares"])
    assert ids(tdtlab.track(titled("Ferry fares rise", first=3), method=Spy, state="s")) == ["s3"]


def test_rejecting_a_sure_hit_lowers_stories_like_it():
    tdtlab.track(titled("Ferry aground", "Ferry ticket prices"), keywords={"x": "ferry"}, method="cosine", state="a")
    tdtlab.feedback(shutil.copy("a", "b"), "x", reject="s1")
    (plain,), (told,) = (tdtlab.track(titled("Ticket prices", first=2), state=state, all=True) for state in "ab")
    assert plain["decision"] and told["score"] < plain["score"] / 2


def test_rows_of_keywords_are_alternatives():
    seeds = [{"topic": "x", "keywords": "ferry"}, {"topic": "x", "keywords": "tug -Lyra"}]
    assert ids(tdtlab.track(titled("Ferry", "Tug", "Ferry Lyra"), seeds, method=Spy)) == ["s0", "s1"]


def test_malformed_keywords_are_refused(cli):
    code, out, err = cli("track", CASES / "keyword-exclusion.csv", "--keywords", "x=ferry OR", "--state", "s")
    assert (code, out) == (2, "")
    assert "in the keywords 'ferry OR' of the topic 'x', at character 7, found OR with no word after it" in err


def test_a_lower_case_operator_gets_a_notice(capsys):
    tdtlab.track(titled("Ferry"), keywords={"x": 'ferry not Lyra "sink or swim"'})
    assert capsys.readouterr().err.count("is no operator") == 1


def test_malformed_keywords_in_an_older_state_count_as_plain_words(monkeypatch, capsys):
    keywords = {"x": "ferry (Lyra", "y": "nothing at all"}
    with monkeypatch.context() as older:
        older.setattr(editing, "check_keywords", lambda *_, **__: None)
        tdtlab.track(titled("Bakers"), keywords=keywords, method=Spy, state="s")
    assert ids(tdtlab.track(titled("Lyra ferry", "Ferry", first=1), keywords=keywords, method=Spy, state="s")) == ["s1"]
    assert "are read as plain words" in capsys.readouterr().err
