"""Stories in several languages."""

from contextlib import closing
from pathlib import Path

import pytest

import tdtlab
from tdtlab.news.state.store import Store
from tdtlab.text.languages import language_named
from tdtlab.text.names import SOUND_MARK

from helpers import demo_records, piped

MIXED = [
    ("en", "Trump meets Putin in Helsinki for talks", "summit"),
    ("pl", "Piekarze strajkują w Krakowie od rana", "strike"),
    ("ru", "Встреча Трампа и Путина прошла в Хельсинки", "summit"),
    ("Russian", "Пекари бастуют в Кракове", "strike"),
    ("cs", "Schůzka Trumpa s Putinem v Helsinkách skončila", "summit"),
    ("uk", "Погода завтра буде тепла", ""),
]
NEWS = [{"id": f"n{row}", "Lang": tag, "text": text, "topic": topic} for row, (tag, text, topic) in enumerate(MIXED)]


def terms(text, **more):
    return list(next(iter(tdtlab.analyse([{"text": text} | more]))).counts)


@pytest.mark.parametrize(
    ("tag", "language"),
    [
        ("FR", "french"),
        ("pt-BR", "portuguese"),
        ("GERMAN; DEUTSCH", "german"),
        ("eng", "english"),
        ("vi", "other"),
        ("n/a", ""),
    ],
)
def test_tags(tag, language):
    assert language_named(tag) == language


def test_the_column_picks_the_stop_words_and_the_stemmer():
    assert terms("les chevaux mangeaient", language="fr") == ["cheval", "mang"]
    assert (
        terms("les chevaux mangeaient")
        == terms("les chevaux mangeaient", language="?")
        == ["le", "chevaux", "mangeaient"]
    )
    ignored = tdtlab.analyse([{"text": "les", "language": "fr"}], columns={"language": "none"})
    assert list(next(iter(ignored)).counts) == ["le"]


def test_only_names_get_linking_terms():
    assert terms("Путина встретили", language="ru") == ["путин", "putin", f"{SOUND_MARK}ptn", "встрет"]


def test_english_news_is_answered_the_same_with_a_column():
    tagged = [story | {"language": "English"} for story in demo_records()]
    assert [row["novelty"] for row in tdtlab.detect(tagged)] == [
        row["novelty"] for row in tdtlab.detect(demo_records())
    ]


def test_names_match_across_scripts():
    matches = tdtlab.track(NEWS, {"summit": ["n0"], "strike": ["n1"]}, method="cosine", all=True, explain=True)
    assert {(row["topic"], row["id"]) for row in matches if row["score"]} == {
        ("summit", "n2"),
        ("summit", "n4"),
        ("strike", "n3"),
    }
    assert SOUND_MARK not in str(matches) + "".join(row["terms"] for row in matches)


def test_a_pipe_and_a_state_give_the_answers_of_one_batch():
    rows = list(tdtlab.detect(NEWS))
    assert list(tdtlab.detect_live(piped(*NEWS))) == rows
    assert [*tdtlab.detect(NEWS[:3], state="s"), *tdtlab.detect(NEWS[3:], state="s")] == rows
    with closing(Store(Path("s"))) as store:
        assert store.stories([2])[0].language == "ru"


def test_keywords_and_seeds_need_not_name_the_language_of_the_stories():
    news = [{"id": id, "title": title, "language": "fr"} for id, title in (("a", "Les chevaux"), ("b", "La grève"))]
    assert [row["id"] for row in tdtlab.track(news, keywords={"x": "chevaux"})] == ["a"]
    assert [row["id"] for row in tdtlab.track(news, [{"topic": "x", "text": "chevaux"}], method="cosine")] == ["a"]


def test_results_by_the_language_of_the_seeds_and_of_the_stories():
    news = [story | {"id": f"{story['id']}-{round}"} for round in range(6) for story in NEWS]
    conditions = [
        {"nt": 1, "languages": "other", "story_language": ["all", "cs"]},
        {"nt": 1, "languages": "same", "story_language": "all"},
    ]
    rows = tdtlab.run(
        {"task": "tracking", "corpus": news, "conditions": conditions, "systems": {"A": "cosine"}}
    ).to_frame("scores")
    rows = rows[rows.topic == "summit (from russian)"].assign(story=rows.story.str[:2])
    assert rows.groupby(["languages", "story_language"]).story.agg(set).to_dict() == {
        ("other", "all"): {"n0", "n1", "n4", "n5"},
        ("other", "cs"): {"n4"},
        ("same", "all"): {"n2", "n3"},
    }
    with pytest.raises(tdtlab.InputError, match=r"no story in the language 'de'.*czech"):
        tdtlab.run(
            {"task": "tracking", "corpus": news, "conditions": {"story_language": "de"}, "systems": {"A": "cosine"}}
        )
