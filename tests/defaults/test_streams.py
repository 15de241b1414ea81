import random
from collections import defaultdict

import numpy as np
import pytest
from scipy.sparse import csr_array

from tdtlab.corpus.model import Corpus, Story
from tdtlab.defaults import streams

from helpers import corpus

ROWS = range(120)
TEXTS = corpus(
    [f"Story{row} Subject{row % 3} " + " ".join(f"w{row + word}" for word in range(50)) for row in ROWS],
    topics=[f"t{row % 8}" if row % 8 else "" for row in ROWS],
)
COUNTS = Corpus(
    "counts",
    [Story(story.id, topics=story.topics) for story in TEXTS.stories],
    csr_array(np.eye(len(ROWS), dtype=np.int32)),
)


@pytest.fixture(autouse=True)
def short_streams(monkeypatch):
    monkeypatch.setattr(streams, "_MOST_STORIES", 80)


def variations(source, *, events=True):
    return [streams.varied(source, random.Random(seed), events=events) for seed in range(60)]


def test_the_seed_settles_the_stream():
    once, again = ([tuple(stream.stories) for stream in variations(TEXTS)] for _ in range(2))
    assert once == again
    assert len(set(once)) > 50


@pytest.mark.parametrize("events", [True, False])
def test_labels_stay_with_their_stories_and_only_events_recur(events):
    recurred = False
    for stream in variations(TEXTS, events=events):
        occasions = defaultdict(set)
        for story in stream.stories:
            row = int(story.id[1:])
            assert f"story{row}" in story.text.lower().split()
            assert tuple(topic.split()[0] for topic in story.topics) == TEXTS.stories[row].topics
            occasions[row % 8].add(story.topics)
        recurred |= any(len(own) > 1 for own in occasions.values())
    assert recurred == events


def test_streams_are_short_and_either_in_order_or_undated():
    kinds = set()
    for stream in filter(len, variations(TEXTS)):
        times = [story.time for story in stream.stories]
        assert len({story.id for story in stream.stories}) == len(stream) <= 80
        assert times == (sorted(times) if stream.dated else [None] * len(times))
        kinds.add(stream.dated)
    assert kinds == {True, False}


def test_counts_stay_with_their_stories():
    for stream in variations(COUNTS):
        assert [f"s{column}" for column in stream.counts.indices] == [story.id for story in stream.stories]


def test_a_set_of_counts_gains_no_text():
    """With text, the order of a story's terms would be taken for the order of its words."""
    assert not any(story.full_text for stream in variations(COUNTS) for story in stream.stories)
