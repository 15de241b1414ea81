"""tdtlab's own methods on streams unlike those that they were trained or tuned on."""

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
@pytest.mark.parametrize("method", ["evidence", "contrast"])
def test_trackers_hold_on_unlike_streams(method, name):
    experiment = {"task": "tracking", "corpus": invented_stream(STREAMS[name]), "conditions": {"nt": 1}}
    assert tdtlab.run(experiment | {"systems": {"A": method}}).value("A", "cost") < 0.1


@pytest.mark.parametrize("name", STREAMS)
@pytest.mark.parametrize("method", ["storylines", "nearest-event"])
def test_detectors_hold_on_unlike_streams(method, name):
    """What lasts for months is a storyline, and may well be several events."""
    conditions = {"level": "event" if "events" in name else "storyline"}
    experiment = {"task": "detection", "corpus": invented_stream(STREAMS[name]), "conditions": conditions}
    assert tdtlab.run(experiment | {"systems": {"A": method}}).value("A", "bcubed-f1") > 0.9
