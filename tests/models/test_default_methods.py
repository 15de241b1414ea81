"""`contrast` and `nearest-event` on streams unlike our dev sets."""

import random
from datetime import timedelta

import pytest

import tdtlab

from helpers import START


def invented_stream(events):
    """`events` gives each event's days. All stories share the words of one kind of event, and differ by names."""
    draw, stories = random.Random(0), []
    kind = [f"kind{word}" for word in range(40)]
    for event, days in enumerate(events):
        for day in days:
            names = draw.sample([f"Name{event}x{name}" for name in range(4)], 3)
            words = draw.sample(kind, 10) + [f"other{draw.randrange(3000)}" for _ in range(6)] + names
            stories.append({"time": START + timedelta(days=day), "text": " ".join(words), "topics": f"e{event}"})
    return tdtlab.load_corpus(stories)


STREAMS = {
    "thousands of tiny events of one kind": [
        [event / 20 + step / 3 for step in range(2 + 5 * (event % 100 == 0))] for event in range(3000)
    ],
    "topics that run for months": [[event / 30 + 3 * step for step in range(60)] for event in range(30)],
    "topics that flare up after a silence": [
        [event + burst + step / 2 for burst in (0, 200) for step in range(6)] for event in range(200)
    ],
}


@pytest.mark.parametrize("name", STREAMS)
def test_defaults_hold_on_unlike_streams(name):
    base = {"corpus": invented_stream(STREAMS[name])}
    tracking = tdtlab.run(base | {"task": "tracking", "conditions": {"nt": 1}, "systems": {"A": "contrast"}})
    assert tracking.value("A", "cost") < 0.1
    assert tdtlab.run(base | {"task": "detection", "systems": {"A": "nearest-event"}}).value("A", "bcubed-f1") > 0.9
