import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tdtlab.errors import InputError
from tdtlab.trackers.limsi.adaptation import confidence_map
from tdtlab.trackers.limsi.expansion import Expansion, expanded
from tdtlab.trackers.limsi.tracker import Limsi

import reference
from helpers import random_texts, read, tracked

BACKGROUND = ["a b c d"]  # P(w) is 1.5 / 6.5 for these, and 0.5 / 6.5 for any other word


def test_score_on_a_worked_example():
    stream, _ = read(["a x", "x x b", ""], BACKGROUND)
    scores, accepted = tracked(Limsi(), stream, [0], 1)
    assert scores == pytest.approx([(2 * math.log(0.25 * 0.5 * 13 + 0.75) + math.log(0.75)) / 3, math.log(0.75)])
    assert accepted.tolist() == [True, False]


@pytest.mark.parametrize(("steps", "share"), [(None, 1 / 3), (1, 1 / 4), (0, 0)])
def test_adaptation_on_a_worked_example(steps, share):
    """Each "x y" adds half an x and half a y to the topic "x"."""
    stream, _ = read(["x", "x y", "x y", "y"], BACKGROUND)
    scores, _ = tracked(Limsi(adaptation={"threshold": 0.3, "weight": 0.5, "steps": steps}), stream, [0], 1)
    assert scores[-1] == pytest.approx(math.log(0.25 * share * 13 + 0.75))


def test_expansion_on_a_worked_example():
    """Two of five stories are retrieved. RW is log 35 for x and y, and log 7 for z, which is in one."""
    _, past = read([""], ["x y", "x y z", "a", "b", "c"])
    terms, counts = expanded(np.array([0]), np.array([10.0]), past, Expansion(fraction=0.5))
    offers = np.array([2 * math.log(35), 2 * math.log(35), math.log(7)])
    assert past.words(terms) == ["x", "y", "z"]
    assert counts == pytest.approx([10, 0, 0] + 5 * offers / offers.sum())
    terms, counts = expanded(
        np.array([0]), np.array([10.0]), past, Expansion(fraction=0.5, terms=1, new_terms_only=True)
    )
    assert (past.words(terms), counts.tolist()) == (["x", "y"], [10, 5])


def test_confidence_map_gives_the_share_of_targets():
    scores = np.array([0.0] * 8 + [1.0] * 4 + [2.0] * 2)
    targets = np.array([0] * 8 + [1, 0, 1, 0] + [1, 1], bool)
    assert confidence_map(scores, targets) == [(0, 0), (1, 0.5), (2, 1)]


@given(st.integers(0, 999), st.booleans(), st.sampled_from(["static", "fixed", "confidence", "expanded"]))
def test_matches_the_reference(seed, incremental, kind):
    texts, past = [*random_texts(seed, 50), "t0w1 " * 40 + "t0w2 " * 15], random_texts(seed + 1, 40)
    stream, background = read(texts, past, "incremental" if incremental else "fixed")
    seen = reference.see(texts, past, incremental)
    topic, settings, rule = reference.summed([seen[0], seen[4]]), {}, {}
    if kind == "fixed":
        settings["adaptation"] = {"threshold": 0.2, "weight": 0.3, "steps": 4}
        rule = {"threshold": 0.2, "alpha": lambda _: 0.3, "steps": 4}
    if kind == "confidence":
        knots = [[0.25, 0.1], [0.4, 0.2], [0.7, 1.0]]
        settings["adaptation"] = {"threshold": 0.2, "weight": "confidence", "confidence": knots, "steps": None}
        rule = {"threshold": 0.2, "alpha": lambda score: np.interp(score, *np.array(knots).T)}
    if kind == "expanded":
        settings["expansion"] = {"fraction": 0.4, "stories": 5, "terms": 6}
        topic = reference.expand(topic, reference.see(past, incremental=True), 0.4, 5, 6)
    scores, _ = tracked(Limsi(**settings), stream, [0, 4], 6, background)
    assert scores == pytest.approx(reference.limsi(topic, seen[6:], **rule))


def test_explanation_adds_up_to_the_score():
    stream, _ = read(random_texts(1, 20))
    tracker = Limsi()
    scores, _ = tracked(tracker, stream, [0, 4], 8)
    assert tracker.explain(stream[8:9])[1].sum() + math.log(0.75) == pytest.approx(scores[0])


def test_adaptation_threshold_is_never_below_the_decision_threshold():
    with pytest.raises(InputError, match=r"adaptation\.threshold: found 0\.1, but it cannot be under .* 0\.2"):
        Limsi(adaptation={"threshold": 0.1})
