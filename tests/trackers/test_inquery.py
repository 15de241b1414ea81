import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tdtlab.trackers.inquery.adaptive import InqueryAdaptive
from tdtlab.trackers.inquery.dfo import Dfo, average_precision
from tdtlab.trackers.inquery.eg import Eg
from tdtlab.trackers.inquery.static import InqueryStatic

import reference
from helpers import random_texts, read, tracked

# Every story below has two words, as this one has, so one occurrence has tf 1/3 and, without idf, evidence 0.2.
PAIR = ["p q"]


def test_static_threshold_on_a_worked_example():
    """Training evidence is 0.2 and 0, so b_optimized is 0.6 and sigma 0.1. The threshold is 0.44 and rises."""
    stream, _ = read(["p q", "a b", "a p", "a p", "p q"], PAIR, days=[0, 0, 1, 7, 7])
    tracker = InqueryStatic(idf=False, beta=0.01)
    scores, accepted = tracked(tracker, stream, [1], 2)
    assert scores == pytest.approx([(0.1 - 0.05) / 0.1, (0.1 - 0.11) / 0.1, (0 - 0.11) / 0.1])
    assert accepted.tolist() == [True, False, False]
    assert tracker.training_fit() == (True, pytest.approx(0.2))


@pytest.mark.parametrize(
    ("normalisation", "score"), [("threshold", 0.02 / np.std([0, 0.1, 0.2])), ("off-topic", 1), ("none", 0.5)]
)
def test_normalisations_change_scores_but_not_decisions(normalisation, score):
    stream, _ = read(["p q", "a p", "a b", "b p"], PAIR)
    scores, accepted = tracked(InqueryStatic(idf=False, theta=0.4, normalisation=normalisation), stream, [2], 3)
    assert (scores[0], accepted[0]) == (pytest.approx(score), True)


def test_on_topic_normalisation():
    """The query is a 1/2, b 1/3 and c 1/6, so the three training stories have evidence 1/6, 1/6 and 2/15."""
    stream, _ = read(["a b", "a b", "a c", "a p"], PAIR)
    scores, _ = tracked(InqueryStatic(idf=False, normalisation="on-topic"), stream, [0, 1, 2], 3)
    sample = [1 / 6, 1 / 6, 2 / 15]
    assert scores[0] == pytest.approx((0.1 - np.mean(sample)) / np.std(sample))


def test_contrast_drops_a_term_that_is_as_common_off_the_topic():
    stream, _ = read(["a p", "a q", "a b", "a p", "b p"], PAIR)
    assert tracked(InqueryStatic(), stream, [2], 3).accepted.tolist() == [True, True]
    assert tracked(InqueryStatic(selection="contrast"), stream, [2], 3).accepted.tolist() == [False, True]


@given(st.integers(0, 999), st.booleans(), st.sampled_from([3, 50]), st.sampled_from([0, 2, 6]))
def test_static_matches_the_reference(seed, incremental, size, off_topic):
    texts, past = random_texts(seed, 40), random_texts(seed + 1, 20)
    stream, _ = read(texts, past, "incremental" if incremental else "fixed")
    seen = reference.see(texts, past, incremental)
    on, start = [off_topic, off_topic + 1], off_topic + 2
    scores, _ = tracked(InqueryStatic(query_size=size), stream, on, start)
    assert scores == pytest.approx(reference.inquery(seen[off_topic:start], seen[:off_topic], seen[start:], 0.3, size))


def test_adaptive_matches_the_reference():
    changes = reversions = 0
    for seed in range(24):
        texts = random_texts(seed, 70)
        stream, seen = read(texts)[0], reference.see(texts, incremental=True)
        tracker = InqueryAdaptive(
            theta=0.45, agglomeration_theta=0.6, adapted_query_size=6, saved_off_topic=15, keeps_sigma=False
        )
        scores, _ = tracked(tracker, stream, [4, 8], 9)
        off_topic = [story for row, story in enumerate(seen[:9]) if row not in {4, 8}]
        assert scores == pytest.approx(reference.inquery([seen[4], seen[8]], off_topic, seen[9:], 0.45, 50, 0.6, 6, 15))
        changes, reversions = changes + tracker.reformulations, reversions + tracker.reversions
    assert changes > 10
    assert reversions > 10


def test_the_first_sigma_changes_the_scale_of_later_scores_and_no_decision():
    stream, _ = read(["a b", "a c", "c p"], PAIR)
    settings = {"idf": False, "theta": 0.2, "agglomeration_theta": 0.4}
    kept, renewed = (tracked(InqueryAdaptive(**settings, keeps_sigma=each), stream, [0], 1) for each in (True, False))
    assert kept.accepted.tolist() == renewed.accepted.tolist() == [True, True]
    assert kept.scores[0] == renewed.scores[0]
    assert kept.scores[1] != pytest.approx(renewed.scores[1])


def test_adaptive_learns_only_above_the_agglomeration_threshold():
    """ "a c" has half the evidence of the training story "a b"."""
    stream, _ = read(["a b", "a c", "c p"], PAIR)
    for agglomeration, learned in ((0.4, True), (0.6, False)):
        tracker = InqueryAdaptive(idf=False, theta=0.2, agglomeration_theta=agglomeration)
        assert tracked(tracker, stream, [0], 1).accepted.tolist() == [True, learned]


def test_backtest_reverts_a_query_that_accepts_a_saved_off_topic_story():
    stream, _ = read(["c q", "a b", "a c", "c p"], PAIR)
    settings = {"idf": False, "theta": 0.2, "agglomeration_theta": 0.4}
    cautious, rash = InqueryAdaptive(**settings), InqueryAdaptive(**settings, backtest="none")
    assert tracked(cautious, stream, [1], 2).accepted.tolist() == [True, False]
    assert tracked(rash, stream, [1], 2).accepted.tolist() == [True, True]
    assert (cautious.reversions, rash.reversions) == (1, 0)


def test_multiword_features_tell_a_phrase_from_its_words():
    texts = ["p q r s", "white house", "white house p q r s", "white p q r s house"]
    stream, background = read(texts, ["p q r s"])
    plain, _ = tracked(InqueryStatic(idf=False, normalisation="none"), stream, [1], 2, background)
    paired, _ = tracked(
        InqueryStatic(idf=False, normalisation="none", multiword={"windows": [5]}), stream, [1], 2, background
    )
    evidence = 0.6 / (1.5 + 1.5 * 6 / 4)
    assert plain == pytest.approx([0.4 + evidence] * 2)
    assert paired == pytest.approx([0.4 + evidence, 0.4 + evidence * 2 / 3])


def test_average_precision():
    assert average_precision(np.array([4.0, 3, 2, 2]), np.array([True, False, True, False])) == (1 + 2 / 4) / 2


def test_dfo_on_a_worked_example():
    """Doubling the heavier weight does not help and is undone. Doubling the other puts the target first."""
    weights = Dfo().learn(np.array([0.6, 0.4]), np.array([[0.4, 0.6], [0.6, 0.4]]), np.array([True, False]))
    assert weights.tolist() == [0.6, 0.8]


def test_eg_on_a_worked_example():
    """The belief is 0.41 for a target of 0.47 and R is 0.1, so the second weight gains exp(2 * 20/3 * 0.06 * 0.1)."""
    beliefs, on_topic = np.array([[0.4, 0.5], [0.4115, 0.4]]), np.array([True, False])
    expected = np.array([0.9, 0.1 * math.exp(0.08)])
    assert Eg(steps=1).learn(np.array([0.9, 0.1]), beliefs, on_topic) == pytest.approx(expected / expected.sum())


@pytest.mark.parametrize("exponent", [1, 2])
def test_eg_matches_a_plain_loop(exponent):
    random = np.random.default_rng(3)
    beliefs, on_topic = 0.4 + 0.2 * random.random((30, 5)) * (random.random((30, 5)) < 0.6), np.arange(30) < 8
    beliefs[:8, 0] += 0.08
    learner = Eg(steps=600, test_every=50, range_exponent=exponent)
    weights = np.full(5, 0.2)
    tested = [weights]
    for step, story in enumerate(learner.presentations(on_topic), 1):
        x = beliefs[story]
        if spread := x.max() - x.min():
            weights = weights * np.exp(
                -2 * (2 / 3 / spread**exponent) * (weights @ x - (0.47 if on_topic[story] else 0.4)) * x
            )
            weights /= weights.sum()
        if step % 50 == 0:
            tested.append(weights)
    best = max(tested, key=lambda each: average_precision(beliefs @ each, on_topic))
    assert best is not tested[0]
    assert learner.learn(np.full(5, 0.2), beliefs, on_topic) == pytest.approx(best)


@pytest.mark.parametrize("learner", ["dfo", "eg"])
def test_learners_change_a_topic_whose_training_stories_are_not_separated(learner):
    """The topic's commonest words are those of an off-topic story. Only "vera" tells them apart."""
    training = ["storm rain storm rain", "storm rain storm rain vera", "storm rain vera p q r s t"]
    stream, _ = read([*training, "storm rain w x", "vera vera w x"], ["p q r s"])
    plain, taught = InqueryStatic(idf=False), InqueryStatic(idf=False, learner=learner)
    before, after = (tracked(tracker, stream, [1, 2], 3).scores for tracker in (plain, taught))
    assert (plain.training_fit().separated, taught.training_fit().separated) == (False, True)
    assert before[0] > before[1]
    assert after[0] < after[1]


@pytest.mark.parametrize("learner", ["dfo", "eg"])
def test_learners_leave_a_separated_topic_alone(learner):
    stream, _ = read(random_texts(2, 30))
    assert tracked(InqueryStatic(learner=learner), stream, [4], 5).scores == pytest.approx(
        tracked(InqueryStatic(), stream, [4], 5).scores
    )
