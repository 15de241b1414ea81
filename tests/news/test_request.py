"""The method and its settings, as asked for and as a state stored them."""

import pytest

import tdtlab

from helpers import demo_records

NEWS = demo_records()
SEEDS = [
    {"topic": "ferry", "id": "invented-01"},
    {"topic": "ferry", "id": "invented-07"},
    {"topic": "bank", "id": "invented-10"},
]
SEEDS += [{"topic": "moor", "keywords": "Aldmoor wildfire"}]


def test_stored_settings_win_and_conflicts_are_refused():
    tdtlab.detect(NEWS[:20], state="s.db", method="single-link", set={"theta": 0.1})
    assert list(tdtlab.detect(NEWS, state="s.db", set=["theta=0.10"])) == list(
        tdtlab.detect(NEWS, method="single-link", set={"theta": 0.1})
    )
    for options in ({"set": {"theta": 0.2}}, {"method": "centroid"}, {"language": "de"}, {"background": NEWS[:3]}):
        with pytest.raises(tdtlab.InputError, match=r"s\.db was started with"):
            tdtlab.detect(NEWS, state="s.db", **options)
    with pytest.raises(tdtlab.InputError, match="is the state of `tdtlab detect`"):
        tdtlab.track(NEWS, SEEDS, state="s.db")


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("de", ["Die Überschwemmungen der Städte", "Die Wahl der Partei", "Eine Überschwemmung in der Stadt"]),
        ("russian", ["Наводнение в городе", "Выборы в парламенте", "После наводнения города"]),
        ("zh", ["渡轮在海岸附近搁浅", "市长选举重新计票", "搁浅渡轮的乘客获救"]),
    ],
)
def test_languages(language, texts):
    assert [row["cluster"] for row in tdtlab.detect(texts, method="nearest-event", language=language)] == [0, 1, 0]
    _, unrelated, related = tdtlab.detect(texts, language=language)
    assert unrelated["new"] and related["novelty"] < unrelated["novelty"]


def test_a_parameter_that_the_default_lacks_is_traced_to_its_method():
    with pytest.raises(tdtlab.InputError, match="add --method nearest-event"):
        tdtlab.detect(NEWS, set={"recency": 0})
    with pytest.raises(tdtlab.InputError, match="add --method contrast"):
        tdtlab.track(NEWS, SEEDS, set={"recency": 0})
    for options in ({"set": {"nonesuch": 0}}, {"set": {"theta": "x"}}, {"set": {"recency": 0}, "method": "centroid"}):
        with pytest.raises(tdtlab.InputError) as refused:
            tdtlab.detect(NEWS, **options)
        assert "--method" not in str(refused.value)


@pytest.mark.parametrize("setting", [{"theta": 0.2}, {"window_days": 1}, {"window_stories": 3}])
def test_the_documented_settings_give_the_default_more_events(setting):
    assert tdtlab.detect(NEWS, set=setting).new.sum() > tdtlab.detect(NEWS).new.sum()
