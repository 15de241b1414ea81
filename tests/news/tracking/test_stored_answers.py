"""The form in which a state stores the trackers' answers loses nothing."""

from compression import zstd

import numpy as np
import pytest

from tdtlab.news.tracking.answers import TopicAnswers


@pytest.mark.parametrize("topics", [3, 32, 45])
def test_answers_come_back_exactly_even_after_topics_are_added(topics):
    random, answers = np.random.default_rng(0), TopicAnswers(topics, 4)
    answers.scores[:] = random.normal(size=(topics, 4)) * (random.random((topics, 4)) < 0.5)
    answers.scores[:, 1], answers.scores[2, 2:] = 0, np.nan
    answers.accepted[:] = answers.scores > 0.3
    answers.terms[3] = {"flood": "river,\nrain"}
    restored = TopicAnswers.from_stored(topics + 2, answers.stored())
    np.testing.assert_array_equal(restored.scores, np.vstack([answers.scores, np.full((2, 4), np.nan)]))
    np.testing.assert_array_equal(restored.accepted, np.vstack([answers.accepted, np.zeros((2, 4), bool)]))
    assert restored.terms == answers.terms


def test_the_stored_form_of_many_topics_is_fixed():
    answers = TopicAnswers(32, 1)
    answers.scores[:] = 0
    answers.scores[[0, 31], 0], answers.accepted[0] = (1.0, -2.0), True
    count, decisions, scored = "00000020", "80000000", "80000001"
    planes = "0000" * 6 + "f000" + "3fc0"
    assert zstd.decompress(*answers.stored()) == b"{}\n" + bytes.fromhex(count + decisions + scored + planes)
