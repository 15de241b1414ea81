"""A snapshot gives back what it was given, refuses what it cannot hold, and is never believed when damaged."""

import math
import sqlite3
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import orjson
import pytest

import tdtlab
from tdtlab.corpus.spec import Layout
from tdtlab.news.state.shelves import deflated
from tdtlab.news.state.snapshot import Unsaveable, decode, encode

from helpers import random_news, write, write_jsonl

NEWS = random_news(5, 60)


class Holder:
    def __init__(self, value):
        self.value = value


class Slotted:
    __slots__ = ("value",)

    def __init__(self):
        self.value = 1


def round_trip(value):
    return decode(list(encode(Holder(value), {__name__})), {__name__}).value


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -3, 0.1, math.inf, math.nan, "é", datetime(2031, 3, 3, 7, tzinfo=UTC)),
        *([], [1, [2.5]], (1, "a"), {1}, frozenset({(1, 2)}), deque([1, 2], 3)),
        *({(1, 2): [3], 4: None}, Counter("aab"), OrderedDict(b=1, a=2), defaultdict(list, a=[1])),
        *(np.float32(0.5), np.bool_(True), np.arange(6, dtype=np.int32).reshape(2, 3), np.zeros(0, bool)),
        *(tdtlab.Story("a", "text", topics=("t",)), Layout(dates="day-first")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_kind_of_value_comes_back(value):
    restored = round_trip(value)
    assert (type(restored), repr(restored)) == (type(value), repr(value))


def test_large_arrays_come_back_as_copies_of_their_own():
    large, records = np.arange(600_000.0).reshape(-1, 3), np.ones(9000, [("a", "i8"), ("b", "?")])
    given = [large, large.copy(), large.T, large[::-1], records, np.zeros((0, 4)), np.arange(3.0), np.arange(3.0)]
    restored = round_trip(given)
    assert [(each.dtype, each.shape, each.tobytes()) for each in restored] == [
        (each.dtype, each.shape, each.tobytes()) for each in given
    ]
    assert not np.shares_memory(restored[0], restored[1])
    assert not np.shares_memory(restored[-1], restored[-2])


def test_a_block_comes_back():
    block = tdtlab.analyse(["The floods flooded Varn", "Varn dries out"])[1:]
    assert [dict(story.counts) for story in round_trip(block)] == [{"varn": 1, "dri": 1}]


def test_what_was_shared_is_shared_again():
    shared = [1]
    first, second, equal = round_trip([shared, shared, [1]])
    assert first is second
    assert first is not equal


@pytest.mark.parametrize(
    ("value", "named"),
    [
        (threading.Lock(), "lock"),
        (len, "builtin_function"),
        (np.array([None]), "ndarray"),
        (defaultdict(lambda: 0), "defaultdict"),
        (Slotted(), "Slotted"),
    ],
)
def test_other_values_are_refused_by_name(value, named):
    with pytest.raises(Unsaveable, match=named):
        round_trip(value)


def test_a_cycle_is_refused():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(Unsaveable, match="holds itself"):
        round_trip(cycle)


@pytest.mark.parametrize(
    ("name", "message"),
    [(["fractions", "Fraction"], "not allowed"), (["tdtlab.news.state.snapshot", "Counter"], "not one of its classes")],
)
def test_only_tdtlabs_and_the_methods_classes_are_rebuilt(name, message):
    with pytest.raises(ValueError, match=message):
        decode([deflated(np.frombuffer(orjson.dumps([[["object", name, [], []]], []]), np.uint8))], set())


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE snapshot SET content = zeroblob(length(content)) WHERE part = 1",
        "UPDATE snapshot SET content = substr(content, 1, 50) WHERE part = 0",
        "UPDATE snapshot SET content = 'x' WHERE part = -1",
        "DELETE FROM snapshot WHERE part = (SELECT max(part) FROM snapshot)",
    ],
)
def test_a_damaged_snapshot_gives_way_to_the_log(damage, capsys):
    tdtlab.detect(NEWS[:40], state="s")
    with closing(sqlite3.connect("s")) as state, state:
        assert state.execute(damage).rowcount == 1
    assert list(tdtlab.detect(NEWS[40:], state="s")) == list(tdtlab.detect(NEWS))[40:]
    assert "Replaying" in capsys.readouterr().err


def test_a_method_that_cannot_be_saved_is_replayed(own_plugins, cli):
    source = """
        import tdtlab
        class Slotted:
            __slots__ = ("size",)
        @tdtlab.register("pairs")
        class Pairs(tdtlab.Detector):
            def prepare(self, background):
                self.held = Slotted()
                self.held.size = 2
            def detect(self, stories):
                return stories.numbers // self.held.size, stories.numbers
    """
    options = ["--plugin", write("mine.py", source), "--method", "pairs"]
    first, second = (
        cli("detect", write_jsonl("n.jsonl", day), *options, "--state", "s") for day in (NEWS[:40], NEWS[40:])
    )
    assert "Slotted, which cannot be saved" in first.err
    assert "Replaying" in second.err
    assert first.out + second.out == cli("detect", write_jsonl("n.jsonl", NEWS), *options).out
