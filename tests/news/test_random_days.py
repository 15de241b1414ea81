"""`detect` and `track` through random days of odd stories, restarts and feedback.

Each stream is set beside a tidy twin: the same stories, rightly dated, with no repeats, damage or restarts.
"""

import contextlib
import json
import random
import sqlite3
from pathlib import Path

import pytest

import tdtlab

from helpers import later, piped, random_news

SEEDS = [{"topic": "a", "id": "n0"}, {"topic": "b", "keywords": "t1w1 t1w2"}, {"topic": "c", "id": "n6"}]
OPTIONS = {"detect": {"set": {"window_days": 4}}, "track": {"seeds": SEEDS, "all": True}}
DAMAGE = [b'{"id": "x", "text": "cut', b'{"delete": 1}', b'{"id": "beat"}', b"\xff\xfe", b"[1, 2]"]


class Day:
    """`sent` is what the stream gets. `tidy` has the same new stories, dated as they should be taken."""

    def __init__(self, draw, stories, history):
        self.by_pipe, self.sent, self.tidy = draw.random() < 0.5, list(stories), list(stories)
        self.damaged = False
        if not history:
            return
        # A file is sorted, so its old stories come first and its future ones last.
        place = draw.randrange(len(stories)) if self.by_pipe else 0
        before = [history[-1], *stories][place]["time"]
        old = draw.sample(history, 2)
        edited = old[0] | {"text": old[0]["text"] + f" update{len(history)}"}
        late = later(old[0], days=-draw.randint(1, 9000)) | {"id": f"late{len(history)}"}
        for story in draw.sample([late, edited], draw.randint(0, 1)):
            self.sent.insert(place, story)
            self.tidy.insert(place, story | {"time": before})
        if draw.random() < 0.5:
            last = stories[-1] | {"id": f"future{len(history)}", "text": "t2w1 t3w1 c1"}
            self.sent.append(later(last, days=draw.choice([5, 40, 365, 300_000])))
            self.tidy.append(last)
        if draw.random() < 0.6 and old[1]["id"] not in {story["id"] for story in self.sent}:
            self.sent.insert(draw.randrange(len(self.sent)), old[1])
        self.damaged = self.by_pipe and draw.random() < 0.7

    def run(self, task, draw):
        if not self.by_pipe:
            return list(getattr(tdtlab, task)(self.sent, state="odd.state", **OPTIONS[task]))
        lines, rows = list(self.sent), []
        if self.damaged:
            lines.insert(draw.randrange(len(lines)), draw.choice(DAMAGE))
        live = getattr(tdtlab, f"{task}_live")
        if draw.random() < 0.4:  # the pipe is broken off, and sent again from its start
            with contextlib.closing(live(piped(*lines), state="odd.state", **OPTIONS[task])) as broken:
                next(broken)
        with pytest.raises(tdtlab.InputError, match="1 line") if self.damaged else contextlib.nullcontext():
            rows.extend(live(piped(*lines), state="odd.state", **OPTIONS[task]))
        return rows


def answers(rows, events):
    """By story and topic. An event goes by its first sound story."""
    return {
        (row["id"], row["key"], row.get("topic")): (
            (row["score"], row["decision"])
            if "topic" in row
            else (row["novelty"], events.setdefault(row["cluster"], row["key"]))
        )
        for row in rows
        if not row["id"].startswith("future")
    }


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("task", OPTIONS)
def test_every_sound_story_is_answered_and_nothing_is_lost(task, seed):
    draw, news = random.Random(seed), random_news(seed, 130)
    history, given, odd_events, tidy_events, everything = [], {}, {}, {}, []
    while news:
        size = draw.randint(8, 20) if history else 12
        day, history, news = Day(draw, news[:size], history), history + news[:size], news[size:]
        day.sent, day.tidy = ([story | {"key": story["text"]} for story in each] for each in (day.sent, day.tidy))
        rows = day.run(task, draw)
        assert {(row["id"], row["key"]) for row in rows} == {(story["id"], story["key"]) for story in day.sent}

        given |= answers(getattr(tdtlab, task)(day.tidy, state="tidy.state", **OPTIONS[task]), tidy_events)
        found = answers(rows, odd_events)
        assert found == {key: given[key] for key in found}
        assert [path.name for path in Path().glob("odd.*")] == ["odd.state"]
        everything += [
            (story, [row for row in rows if (row["id"], row["key"]) == (story["id"], story["key"])])
            for story in day.sent
        ]

        if task == "track" and draw.random() < 0.5:
            verdict = {draw.choice(["confirm", "reject"]): draw.choice(history[7:])["id"]}
            for state, topic in zip(("odd.state", "tidy.state"), draw.choice(["aa", "bb"]), strict=True):
                tdtlab.feedback(state, topic, **verdict)
        if draw.random() < 0.3:  # as after an upgrade
            with contextlib.closing(sqlite3.connect("odd.state")) as state, state:
                state.execute("DELETE FROM snapshot")

    again = getattr(tdtlab, f"{task}_live")([story for story, _ in everything], state="odd.state", **OPTIONS[task])
    assert json.dumps(list(again)) == json.dumps([row for _, rows in everything for row in rows])
