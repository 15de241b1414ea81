import numpy as np
import pytest
from hypothesis import given, strategies as st

from tdtlab.defaults.event_examples import labels_of, true_gains

from helpers import corpus


def summed_bcubed(stories):
    """Precision plus recall, summed over pairs of an event and a label."""
    events, labels = zip(*stories, strict=True)
    return sum(
        stories.count((event, label)) * (1 / events.count(event) + 1 / labels.count(label)) for event, label in stories
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 3)), min_size=1, max_size=25))
def test_a_gain_is_the_change_in_bcubed(stories):
    events, labels = (np.array(column) for column in zip(*stories, strict=True))
    candidates = np.tile(np.arange(-1, events.max() + 1), (len(stories), 1))
    expected = np.full(candidates.shape, np.nan)
    for row, (_, label) in enumerate(stories):
        before = [story for story in stories[:row] if story[1] >= 0]
        for event in {event for event, _ in before} if label >= 0 else ():
            joined, alone = (summed_bcubed([*before, (chosen, label)]) for chosen in (event, "new"))
            expected[row, event + 1] = joined - alone
    assert true_gains(events, candidates, labels) == pytest.approx(expected, nan_ok=True)


def test_only_a_story_with_one_topic_has_a_label():
    assert labels_of(corpus(["text"] * 5, topics=["b", "", "a", "a b", "b"])).tolist() == [0, -1, 1, -1, 0]
