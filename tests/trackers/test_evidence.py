import random
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import tdtlab
from tdtlab.interfaces import Block, Training
from tdtlab.models import learned_weights
from tdtlab.plugins.driving import trained
from tdtlab.trackers.evidence.evidence import INPUTS
from tdtlab.trackers.evidence.tracker import Evidence

import learned_reference as reference
from helpers import START
from learned import ToyEncoder, blocks, invented_events, random_stream, words_backwards


def trained_on(tracker, stream, seeds):
    return trained(tracker, Training(stream[seeds], stream[np.setdiff1d(np.arange(seeds[-1]), seeds)]))


def check_against_reference(texts, days, seeds, rows, encoder=None):
    """Score some rows in both ways, and return the scores."""
    tracker = Evidence(encoder=encoder)
    (stream,) = blocks(tracker, texts, days)
    scores, evidence = trained_on(tracker, stream, seeds).examine(stream[rows])
    stories = reference.read(texts, days, encoder)
    others = [story for story in stories[: seeds[-1]] if story.number not in seeds]
    plain = reference.Tracker([stories[row] for row in seeds], others, 0.25 if encoder else 0)
    for row, score, inputs in zip(rows, scores, evidence, strict=True):
        belief, expected = plain.score(stories[row])
        if expected:
            assert dict(zip(INPUTS, inputs.tolist(), strict=True)) == pytest.approx(expected, abs=5e-3), row
        assert score == pytest.approx(belief, abs=5e-3), row
        assert inputs.any() == bool(expected), row
    return scores


@pytest.mark.parametrize("encoder", [None, ToyEncoder()], ids=["terms", "encoder"])
@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("seeds", [[0], [5, 9], [2, 6, 10]], ids=str)
def test_it_follows_the_reference(seeds, dated, encoder):
    texts, days = random_stream(len(seeds) + 10 * dated, 80, dated=dated)
    assert check_against_reference(texts, days, seeds, list(range(seeds[-1] + 1, 80)), encoder).any()


@pytest.fixture
def credulous(monkeypatch):
    """Weights that believe every story that is weighed, so that a test is sure to reach what follows from belief."""
    network = {"weights": {name: [0] for name in INPUTS}, "biases": [0], "output_weights": [0], "output_bias": 3}
    monkeypatch.setitem(reference.WEIGHTS["networks"], "tracker", network)
    content = learned_weights.Weights(**reference.WEIGHTS).model_dump_json().encode()
    monkeypatch.setattr(learned_weights, "_shipped", lambda: content)


def test_the_recent_stories_outlast_the_range_of_their_scale(credulous):
    texts, days = random_stream(0, 480, topics=1, long_share=0)
    scores = check_against_reference(texts, days, [0, 1], list(range(2, 480)))
    assert 1.25 ** int((scores > 0.9).sum()) > float(np.finfo(np.float32).max)


def test_a_story_that_was_not_shown_inherits_no_belief_from_the_ring(credulous):
    texts, _ = random_stream(1, 220, dated=False)
    texts[60:60] = [""] * 3950
    rows = [*range(5, 60), *range(4010, 4090), *range(4090, len(texts), 3)]
    check_against_reference(texts, None, [0, 4], rows)


def test_going_over_earlier_matches_leaves_the_later_seeds_believed(credulous):
    (stream,) = blocks(Evidence(), ["ferry aground", "ferry towed", "ferry inquiry opens", "inquiry opens"])
    tracker = trained(Evidence(), Training(stream[[0, 2]], stream[:0]))
    tracker.score(stream[1:2])
    _, (inputs,) = tracker.examine(stream[3:])
    assert inputs[INPUTS.index("nearest_believed")] == inputs[INPUTS.index("nearest")] > 0


@settings(max_examples=20)
@given(st.integers(0, 999), st.sets(st.integers(10, 69)), st.booleans(), st.sampled_from([None, ToyEncoder()]))
def test_neither_cuts_nor_term_numbers_change_the_answers(seed, cuts, dated, encoder):
    (texts, days), tracker = random_stream(seed, 70, dated=dated), Evidence(encoder=encoder)
    (whole,) = blocks(tracker, texts, days)
    expected = trained_on(tracker, whole, [4, 8]).score(whole[9:])
    first, *pieces = blocks(tracker, texts, days, {9, *cuts}, words_backwards(texts))
    in_pieces = trained_on(tracker, first, [4, 8])
    assert np.concatenate([in_pieces.score(piece) for piece in pieces]).tolist() == expected.tolist()


@pytest.mark.parametrize("encoder", [None, ToyEncoder()], ids=["terms", "encoder"])
def test_seeds_with_no_terms(encoder):
    texts, days = random_stream(2, 40)
    texts[0] = texts[1] = ""
    assert not check_against_reference(texts, days, [0, 1], list(range(2, 40)), encoder).any()
    assert check_against_reference(texts, days, [0, 2], list(range(3, 40)), encoder).any()


def test_a_stream_that_starts_with_no_terms_at_all():
    first, empty, later = blocks(Evidence(), ["", "", "", "ferry aground"], cuts=[2, 3])
    tracker = trained_on(Evidence(), first, [1])
    assert [tracker.score(empty).tolist(), tracker.score(later).tolist()] == [[0], [0]]


def test_a_full_profile_keeps_its_terms_and_takes_no_more(credulous):
    words = [f"w{number}" for number in range(66_000)]
    texts = ["ferry aground", " ".join(words), " ".join(words[65_533:]), "ferry towed", "towed", "aground"]
    (stream,) = blocks(Evidence(), texts)
    scores, evidence = trained_on(Evidence(), stream, [0, 1]).examine(stream[2:])
    assert scores[0] == 0
    assert (evidence[:, INPUTS.index("learned")] > 0).tolist() == [False, True, False, True]


def test_joined_seeds_serve_as_a_slice_does():
    texts, days = random_stream(3, 40)
    (stream,) = blocks(Evidence(), texts, days)
    joined = Block.join([stream[:1].copy(), stream[4:5].copy()])
    one, other = (trained(Evidence(), Training(seeds, stream[1:4])) for seeds in (joined, stream[[0, 4]]))
    assert one.score(stream[5:]).tolist() == other.score(stream[5:]).tolist()


def found_and_right(records, topic, seed_count):
    """The recall and the precision of `track`, from a topic's first stories."""
    own = [record["id"] for record in records if record["topics"] == topic]
    stories = [{name: record[name] for name in ("id", "time", "text")} for record in records]
    rows = tdtlab.track(stories, {topic: own[:seed_count]}, method="evidence")
    matches, targets = {row["id"] for row in rows} - set(own[:seed_count]), set(own[seed_count:])
    return len(matches & targets) / len(targets), len(matches & targets) / max(1, len(matches))


def test_a_topic_that_is_most_of_the_stream_is_held():
    """Its first stories, which are the seeds, take different angles."""
    draw, records = random.Random(0), []
    for row in range(1000):
        big = draw.random() < 0.6
        words = [
            f"angle{row // 25 if row > 10 else 100 + row}x{draw.randrange(12)}"
            if big
            else f"other{draw.randrange(2000)}"
            for _ in range(3)
        ]
        words += [f"common{int(1000 ** draw.random())}" for _ in range(5)]
        words.insert(draw.randrange(4), "Marshfever" if big else f"Place{draw.randrange(150)}")
        time = START + timedelta(hours=row / 2)
        records.append({"id": f"n{row}", "time": time, "text": " ".join(words), "topics": "big" if big else "other"})
    found, right = found_and_right(records, "big", 3)
    assert found > 0.8
    assert right > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_lone_seed_that_opens_the_stream_does_not_flood(seed):
    """Long stories share many common words, which the first few cannot show to be common."""
    draw, records = random.Random(seed), []
    for row in range(400):
        event = 0 if row % 40 == 0 else draw.randrange(1, 100)
        words = [f"Name{event}x{int(8 ** draw.random())}" for _ in range(15)]
        words += [f"own{event}x{int(60 ** draw.random())}" for _ in range(30)]
        words += [f"common{int(10 * 1000 ** draw.random())}" for _ in range(250)]
        draw.shuffle(words)
        time = START + timedelta(hours=row)
        records.append({"id": f"n{row}", "time": time, "text": " ".join(words), "topics": f"e{event}"})
    found, right = found_and_right(records, "e0", 1)
    assert found > 0.8
    assert right > 0.6


@pytest.mark.parametrize("seed_count", [1, 4])
def test_a_small_topic_is_found_and_does_not_flood(seed_count):
    found, right = found_and_right(invented_events(0, 60, size=10), "e20", seed_count)
    assert found > 0.75
    assert right > 0.75
