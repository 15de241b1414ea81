"""Telling a tracker the true labels of stories, as supervised tracking and `feedback` do."""

import copy

import numpy as np

from tdtlab.arrays import Bools
from tdtlab.interfaces import Decisions, Tracker, Training
from tdtlab.plugins import calls
from tdtlab.plugins.driving import trained
from tdtlab.text.block import Block

_FEWEST_AHEAD = 8
"""Fewer stories are scored one by one, which then costs less than a copy of the tracker."""
_MOST_AHEAD = 4096


def run_supervised(tracker: Tracker, training: Training, stories: Block, on_topic: Bools, judged: Bools) -> Decisions:
    """Run a trained tracker, which is told the label of each `judged` story that it accepts before it sees the next."""
    scores, accepted = np.empty(len(stories)), np.empty(len(stories), bool)
    done, ahead = 0, _FEWEST_AHEAD
    while done < len(stories):
        rows = slice(done, done + (ahead if ahead >= _FEWEST_AHEAD else 1))
        tracker, answers = _until_told(tracker, stories[rows].copy_if_huge(), judged[rows])
        count = len(answers.scores)
        scores[done : done + count], accepted[done : done + count] = answers
        done += count
        if accepted[done - 1] and judged[done - 1]:
            tracker, training = _told(
                tracker, training, stories[done - 1 : done].copy_if_huge(), bool(on_topic[done - 1])
            )
            ahead = (ahead + 2 * count) // 3
        else:
            ahead = min(2 * ahead + 1, _MOST_AHEAD) if count > 1 else ahead + 1
    return Decisions(scores, accepted)


def _until_told(tracker: Tracker, stories: Block, judged: Bools) -> tuple[Tracker, Decisions]:
    """Answer the stories up to the first whose label is due. Return a tracker that has seen those and no more."""
    scout = copy.deepcopy(tracker) if len(stories) > 1 else tracker
    answers = calls.run_tracker(scout, stories)
    due = np.flatnonzero((answers.accepted & judged)[:-1])
    return (tracker, calls.run_tracker(tracker, stories[: due[0] + 1])) if len(due) else (scout, answers)


def _told(tracker: Tracker, training: Training, story: Block, on_topic: bool) -> tuple[Tracker, Training]:
    """Return the tracker as it is after a label, and what it has then been trained on."""
    if on_topic:
        training = training._replace(on_topic=Block.join([training.on_topic, story]))
    else:
        rejected = Block.join([training.rejected or story[:0], story])
        training = training._replace(off_topic=Block.join([training.off_topic, story]), rejected=rejected)
    if tracker.learn(story, on_topic):
        return tracker, training
    new = trained(tracker, training)
    new.take_over(tracker, story[:0] if on_topic else story)
    return new, training
