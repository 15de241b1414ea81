import pickle

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.model import Split
from tdtlab.interfaces import Detections
from tdtlab.plugins.driving import Inputs
from tdtlab.tasks.detection import Detection, FirstStory
from tdtlab.tasks.tracking import Tracking
from tdtlab.text.analyser import Analyser
from tdtlab.text.reader import StreamReader

from helpers import corpus, read


def labelled(*topics):
    return corpus(["word"] * len(topics), topics=list(topics))


STREAM = labelled("", "a", "b", "a", "a", "", "a", "b", "a", "", "a b")


@pytest.mark.parametrize(
    ("nt", "off_topic", "on", "off"), [(1, 1000, [6], [0, 2, 5]), (2, 2, [4, 6], [2, 5]), (4, 0, [1, 3, 4, 6], [])]
)
def test_tracking_shows_the_last_candidates_and_tests_all_later_stories(nt, off_topic, on, off):
    shown = []

    class Spy(tdtlab.Tracker):
        def train(self, training):
            shown.extend([training.on_topic.numbers.tolist(), training.off_topic.numbers.tolist()])

        def score(self, stories):
            return stories.numbers

    task = Tracking(nt=nt, off_topic=off_topic).on(Split(STREAM))
    (trials,) = task.run([Spy()], Inputs(read(["word"] * 11)[0]))
    assert shown == [on, off]
    assert (trials.scores.tolist(), trials.targets.tolist()) == ([7, 8, 9, 10], [False, True, False, True])
    assert task.notes == ["not tracked, having under 6 stories: b"]


def test_large_nt_has_sixteen_candidates():
    assert Tracking(nt=8).on(Split(labelled(*"a" * 18))).splits[0].on_topic.tolist() == list(range(8, 16))
    with pytest.raises(tdtlab.InputError, match="needs a topic of 18 stories"):
        Tracking(nt=8).on(Split(labelled(*"a" * 17)))


def test_a_method_cannot_reach_labels():
    stream = StreamReader(Analyser(), "incremental").read(labelled("secret-topic"))
    assert not any("topic" in name for name in [*dir(stream), *next(iter(stream))._fields])
    assert b"secret-topic" not in pickle.dumps(stream)


def test_detection_leaves_out_stories_on_several_topics():
    task = Detection().on(Split(STREAM))
    assert task.blank.labels.tolist() == [-1, 0, 1, 0, 0, -1, 0, 1, 0, -1, -2]
    assert "1 stories on several topics" in task.notes[0]


def test_first_story_targets():
    """ "old" began in the background, "solo" has no later story, and "a c" is first for c but late for a."""
    task = FirstStory().on(Split(labelled("a", "old", "", "a", "solo", "old", "a c", "c", "c"), labelled("old")))
    trials = task.outcome(Detections(np.array([0, 1, 2, 0, 3, 1, 0, 4, 4]), np.arange(9.0)))
    assert (trials.topics, trials.stories.tolist()) == (["a", "c"], [0, 3, 7, 8])
    assert trials.targets.tolist() == [True, False, False, False]
    assert trials.accepted.tolist() == [True, False, True, False]
