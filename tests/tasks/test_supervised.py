"""Supervised adaptive tracking, and the hook that it shares with `feedback`."""

from typing import ClassVar

import numpy as np
import pytest

import tdtlab
from tdtlab.plugins.driving import trained
from tdtlab.registry import TRACKERS

from helpers import demo_records, random_texts

NEWS = [{"id": f"n{row}", "text": text or "c1"} for row, text in enumerate(random_texts(3, 150))]
for story in NEWS:  # most of a topic's words start alike, and every seventh story is mislabelled
    story["topic"] = max("0123", key=lambda topic: story["text"].count(f"t{topic}")) if int(story["id"][1:]) % 7 else ""


class Listening(tdtlab.Tracker):
    told: ClassVar = []

    def train(self, training):
        self.topic, self.seen = training.topic, []

    def score(self, stories):
        self.seen += stories.ids
        return [float(id[-1] in "137") for id in stories.ids]

    def learn(self, story, on_topic):
        self.told.append((self.topic, *story.ids, on_topic, self.seen[-1]))
        return True


def supervised(method, corpus=NEWS, **more):
    return tdtlab.run(
        {"task": "supervised-tracking", "corpus": corpus, "conditions": {"nt": 1}, "systems": {"A": method}} | more
    )


def test_a_tracker_is_told_the_labels_that_it_accepted_and_before_the_next_story():
    Listening.told.clear()
    rows = supervised(Listening).to_frame("scores").query("decision")
    assert Listening.told == [(row.topic, row.story, row.truth, row.story) for row in rows.itertuples()]
    assert set(rows.truth) == {True, False}


def test_feedback_calls_the_same_hook():
    Listening.told.clear()
    tdtlab.track(NEWS[:20], {"a": ["n0"]}, method=Listening, state="s")
    tdtlab.feedback("s", "a", confirm=["n5"], reject=["n3"], method=Listening)
    assert [each[:3] for each in Listening.told] == [("a", "n3", False), ("a", "n5", True)]


@pytest.mark.parametrize("name", ["limsi", "inquery-static", "inquery-adaptive", "rocchio", "evidence", "contrast"])
def test_against_one_story_at_a_time(name):
    rows = supervised(name).to_frame("scores").query("topic == '1'")
    method, stream = TRACKERS[name](), tdtlab.analyse(NEWS, name)
    own = [row for row, story in enumerate(NEWS) if story["topic"] == "1"]
    on, off, rejected = own[3:4], [row for row in range(own[3]) if row not in own], []
    tracker, scores = trained(method, tdtlab.Training(stream[on], stream[np.array(off, int)], topic="1")), []
    for row in range(own[3] + 1, len(NEWS)):
        (score,), (accepted,) = tdtlab.run_tracker(tracker, stream[row : row + 1])
        scores.append(score)
        if accepted:
            (on if row in own else rejected).append(row)
            training = tdtlab.Training(
                stream[on], stream[off + rejected], rejected=stream[rejected] if rejected else None
            )
            earlier, tracker = tracker, trained(method, training)
            tracker.take_over(earlier, stream[:0] if row in own else stream[row : row + 1])
    assert len(on) > 2
    assert rows.score.tolist() == pytest.approx(scores)


def test_each_threshold_is_tuned_by_a_run_of_its_own():
    splits = {"dev": {"topics": ["measles", "varn-flood"]}, "test": {"topics": ["bank-hack", "ferry-strike"]}}
    tuned = supervised({"method": "cosine", "threshold": "tune"}, demo_records(), splits=splits).entry("A")
    on_dev = supervised(
        {"method": "cosine", "threshold": tuned.parameters["threshold"]}, demo_records(), splits=splits, split="dev"
    )
    assert tuned.tuning.values == [on_dev.value("A", "utility")]
