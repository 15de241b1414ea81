"""The form in which a state stores the trackers' answers loses nothing."""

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
