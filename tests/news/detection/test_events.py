"""Events keep their ids from run to run, and are summed up rightly."""

import json

import pytest

import tdtlab

from helpers import command, demo_records, write, write_jsonl

NEWS = demo_records()


def test_cluster_ids_survive_a_change_in_the_detector():
    source = """
        import tdtlab
        @tdtlab.register("blocks")
        class Blocks(tdtlab.Detector):
            def detect(self, stories):
                return 100 - stories.numbers // {}, [0] * len(stories)
    """
    clusters = []
    for size, rows in ((2, NEWS[:5]), (3, NEWS[:8])):
        write("mine.py", source.format(size))
        out = command(
            "detect", write_jsonl("n.jsonl", rows), "--plugin", "mine.py", "--method", "blocks", "--state", "s.db"
        ).out
        clusters.append([json.loads(line)["cluster"] for line in out.splitlines()])
    assert clusters == [[0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 1, 3, 3]]


def test_events_say_what_is_new_or_growing_and_count_copies_once():
    copies = [
        NEWS[17] | {"id": f"copy-{number}", "text": NEWS[17]["text"] + " (Wire)" * (number % 2)} for number in range(3)
    ]
    rows = list(tdtlab.detect(NEWS[:24]))
    members = [row for row in rows if row["cluster"] == rows[17]["cluster"]]
    tdtlab.detect(NEWS[:14], state="s.db")
    for found in (tdtlab.detect(NEWS[14:24] + copies, state="s.db"), tdtlab.detect(NEWS[:24] + copies)):
        bank = next(event for event in found.events() if "brennock" in event.terms)
        assert (bank.stories, bank.copies) == (len(members), 3)
        assert (bank.first, bank.last) == (members[0]["time"][:10], members[-1]["time"][:10])
    found = tdtlab.detect(NEWS[:24] + copies, method="nearest-event")
    bank = next(event for event in found.events() if "brennock" in event.terms)
    assert (bank.stories, bank.copies, bank.first, bank.last) == (4, 3, "2031-04-02", "2031-04-06")
    events = tdtlab.detect(NEWS[14:24] + copies, state="s.db").events()
    assert {(event.status, event.added) for event in events if "brennock" in event.terms} == {("growing", 2)}
    assert {event.status for event in events if "measles" in event.terms} == {"new"}


@pytest.mark.parametrize(
    "method", ["storylines", "nearest-event", "single-link", "average-link", "complete-link", "centroid"]
)
def test_extreme_streams(method):
    assert (list(tdtlab.detect([], method=method)), len(tdtlab.detect([""], method=method))) == ([], 1)
    assert "0 stories in 0 events" in str(tdtlab.detect([], method=method))
    same = tdtlab.detect(["The ferry ran aground off the coast in thick fog"] * 50_000, method=method)
    assert same.clusters.max() <= 10
    assert same.events(1)[0].stories == 1
    assert tdtlab.detect([f"word{number}" for number in range(50_000)], method=method).new.all()
