"""Detection scores events or storylines, and says which."""

from dataclasses import replace

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.model import Split
from tdtlab.plugins.checks import CheckFailed

from two_levels import Nested

NEWS = [{"id": f"n{row}", "text": f"word{row} and some more", "topics": "ab"[row // 2 % 2]} for row in range(16)]
EVENTS, STORYLINES = [row // 2 for row in range(16)], [row // 2 % 2 for row in range(16)]
SYSTEMS = {"Nested": Nested(), "Flat": {"method": "periods", "size": 2}}


def run(corpus="news", out=None, **keys):
    experiment = {"task": "detection", "corpora": {"news": {"path": NEWS}}, "corpus": corpus, "systems": SYSTEMS}
    return tdtlab.run(experiment | keys, out=out)


def clusters(results):
    return [entry.outcome.clusters.tolist() for entry in results.entries]


def test_the_level_chooses_what_is_scored_and_the_table_says_so():
    for _ in ("run", "cached"):
        results = run(conditions={"level": ["event", "storyline"]})
        assert clusters(results) == [EVENTS, EVENTS, STORYLINES, EVENTS]
        assert "news, level storyline: storylines are scored, not events, for Nested." in results.table().legend


@pytest.mark.parametrize(("level", "expected"), [("", EVENTS), ("event", EVENTS), ("storyline", STORYLINES)])
def test_the_default_follows_the_data_set(own_plugins, level, expected):
    tdtlab.register("toy")(tdtlab.Dataset(name="toy", summary="Toy", convert=lambda _: NEWS, level=level))
    results = run("toy")
    assert clusters(results) == [expected, EVENTS]
    assert ("storyline" in str(results)) == (level == "storyline")
    assert clusters(run("part", corpora={"part": {"path": "toy"}}))[0] == expected
    assert clusters(run("toy", conditions={"level": "event"}))[0] == EVENTS
    first, flat = run("toy", task="first-story").entries
    assert first.outcome.accepted.tolist() == flat.outcome.accepted.tolist()


def test_a_split_that_is_another_set_has_that_sets_level(own_plugins):
    broad = tdtlab.Dataset(name="broad", summary="Toy", convert=lambda _: NEWS, level="storyline")
    splits = {"all": Split, "dev": lambda _: Split(broad.load())}
    tdtlab.register("broad")(broad)
    tdtlab.register("fine")(replace(broad, name="fine", level="event", splits=splits, companions=("broad",)))
    assert [clusters(run("fine", split=split))[0] for split in splits] == [EVENTS, STORYLINES]


def test_another_tools_storylines_are_scored():
    rows = [{"id": f"n{row}", "cluster": EVENTS[row], "storyline": STORYLINES[row]} for row in range(16)]
    results = run(systems={"Theirs": {"output": rows}}, conditions={"level": ["event", "storyline"]})
    assert clusters(results) == [EVENTS, STORYLINES]


def test_storylines_are_mapped_from_automatic_segments():
    conditions = {"level": ["event", "storyline"], "boundaries": "automatic"}
    events, flat, storylines, _ = clusters(run("demo", conditions=conditions))
    assert (events, len(storylines), set(storylines)) == (flat, len(events), {0, 1})


class Wanders(Nested):
    def detect(self, stories):
        return *super().detect(stories)[:2], stories.numbers


class Peeks(Nested):
    def detect(self, stories):
        return stories.numbers, np.zeros(len(stories)), np.full(len(stories), len(stories))


class Forgets(Nested):
    def detect(self, stories):
        return super().detect(stories)[: 3 if len(stories) > 1 else 2]


class Negative(Nested):
    def detect(self, stories):
        return *super().detect(stories)[:2], [-1] * len(stories)


@pytest.mark.parametrize(
    ("detector", "message"),
    [
        (Wanders, "cluster 9000 in the storyline 0, and later in 1"),
        (Peeks, "later stories never change"),
        (Forgets, "for some blocks and none for others"),
        (Negative, "the storyline -1"),
    ],
)
def test_the_checks_cover_storylines(detector, message):
    tdtlab.check(Nested)
    with pytest.raises(CheckFailed, match=message):
        tdtlab.check(detector)
