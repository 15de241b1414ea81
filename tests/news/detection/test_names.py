"""Events are named from their whole lives, in words as they were written."""

from itertools import groupby

import pytest

import tdtlab

from helpers import demo_records

NEWS = demo_records()[:60]
ONE_EVENT = {"method": "periods", "set": {"size": 1000}}


def name_of(headlines, **options):
    stories = [
        {"title": headline, "text": f"own{row}a own{row}b own{row}c own{row}d"}
        for row, headline in enumerate(headlines)
    ]
    return tdtlab.detect(stories, **ONE_EVENT, **options).events()[0].name


@pytest.mark.parametrize(
    ("subject", "others", "language"),
    [
        ("Port of Skarvik", "{} shuts|Storm hits {}|{}'s cranes idle|Fees rise at {}|{} reopens|Audit faults {}", "en"),
        ("New Orlen port", "{} floods|Storm hits {}|{}'s cranes idle|Fees rise in {}|{} reopens|Audit faults {}", "en"),
        ("Super Tuesday vote", "{} nears|Storm hits {}|{}'s count lags|Fees rise in {}|{} ends|Audit faults {}", "en"),
        ("hôpital de Lyon", "L'{} ferme|Grève à l'{}|L’{} recrute|Feu dans l'{}|L'{} rouvre|Visite de l'{}", "fr"),
        ("台风登陆", "{}福建|昨夜{}|{}造成停电|专家解释{}|{}之后|渔民躲避{}", "zh"),
    ],
)
def test_a_name_is_the_phrase_that_headlines_share(subject, others, language):
    assert name_of([each.format(subject) for each in others.split("|")], language=language) == subject


def test_one_headlines_denial_is_not_the_name():
    verbs = ["wasn't fired, aides say", "is fired, unions say", "was fired: why", "gets fired", "fired", "to be fired"]
    assert name_of([f"Harlow {verb}" for verb in verbs]) == "Harlow fired"


def test_a_small_event_is_named_by_its_first_headline():
    assert (
        name_of(["Ferry aground off Skarvik", "Tugs reach the ferry", "Tugs free the ferry"])
        == "Ferry aground off Skarvik"
    )


def test_a_name_stays_put_until_the_event_has_become_another():
    headlines = [f"Skarvik ferry w{row}" for row in range(30)] + [f"Orlen inquiry w{row}" for row in range(300)]
    stories = [{"title": headline, "text": f"a{row} b{row} c{row} d{row}"} for row, headline in enumerate(headlines)]
    names = [row["name"] for row in tdtlab.detect(stories, names=True, **ONE_EVENT)]
    assert set(names[5:40]) == {"Skarvik ferry"}
    assert "Orlen inquiry" in names[-1]
    assert len(list(groupby(names))) <= 4


def test_names_on_arrival_are_the_same_however_the_stories_come():
    options = {"method": "nearest-event", "names": True}
    found = tdtlab.detect(NEWS, **options)
    rows = list(found)
    assert {event.cluster: event.name for event in found.events()} == {row["cluster"]: row["name"] for row in rows}
    assert list(tdtlab.detect(NEWS[:25], **options)) == rows[:25]
    assert list(tdtlab.detect_live(NEWS, **options)) == rows
    for run, start, end in (
        (tdtlab.detect, 0, 20),
        (tdtlab.detect_live, 10, 45),
        (tdtlab.detect, 5, 60),
        (tdtlab.detect_live, 0, 60),
    ):
        assert list(run(NEWS[start:end], state="s", **options)) == rows[start:end]


def test_an_event_has_its_first_story_its_whole_headline_and_its_outlets():
    headline = "Ferry aground " + "in thick fog " * 12 + "off Skarvik"
    stories = [
        {"id": "a", "title": headline, "link": "https://www.post.example/a"},
        {"id": "b", "title": headline, "link": "https://herald.example/b"},
        {"id": "c", "title": headline, "link": "https://post.example/c"},
    ]
    for state in (None, "s"):
        (event,) = tdtlab.detect(stories, state=state).events()
        assert (event.headline, event.first_headline, event.outlets) == (headline, headline, 2)
        assert (event.first_id, event.first_url, event.stories, event.copies) == ("a", stories[0]["link"], 1, 2)
