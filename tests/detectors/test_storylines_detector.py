import random
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.metrics import adjusted_rand_score

import tdtlab
from tdtlab.detectors.storylines.detector import Storylines
from tdtlab.detectors.storylines.evidence import INPUTS
from tdtlab.plugins import calls
from tdtlab.plugins.driving import prepared

import learned_reference as reference
from helpers import ROOT, START
from learned import ToyEncoder, blocks, invented_events, random_stream, words_backwards

SAINT_TOWNS = ROOT.parent / "shared" / "cases" / "inputs" / "saint-towns-fr.csv"
WINDOWS = [{}, {"window_stories": 1}, {"window_stories": 12}, {"window_days": 0}, {"window_days": 5}]


def detected(detector, pieces):
    detector = prepared(detector, None)
    return calls.joined_detections(detector, [calls.run_detector(detector, piece) for piece in pieces])


def check_against_reference(texts, days, window, theta=0.15, encoder=None):
    """Detect in both ways, and return the events. Small blocks make the pool move."""
    detector, share = Storylines(theta=theta, encoder=encoder, **window), 0.3 if encoder else 0
    pieces = blocks(detector, texts, days, range(0, len(texts), 7))
    events, novelty, evidence = reference.events(reference.read(texts, days, encoder), theta, share, **window)

    chooser = prepared(detector, None)
    choices = [chooser.choose_events(piece) for piece in pieces]
    candidates, inputs = (
        np.concatenate([getattr(each, name) for each in choices]) for name in ("candidates", "evidence")
    )
    for row, weighed in enumerate(evidence):
        assert candidates[row].tolist() == [*weighed, -1, -1, -1, -1][:4], row
        for own, expected in zip(inputs[row].tolist(), weighed.values(), strict=False):
            assert dict(zip(INPUTS, own, strict=True)) == pytest.approx(expected, abs=5e-3), row

    found = detected(detector, pieces)
    assert (found.clusters.tolist(), found.novelty) == (events, pytest.approx(novelty, abs=5e-3))
    assert found.storylines.tolist() == reference.storylines(texts, days, encoder, events, share, **window)
    return events


@pytest.mark.parametrize("encoder", [None, ToyEncoder()], ids=["terms", "encoder"])
@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_it_follows_the_reference(window, encoder):
    check_against_reference(*random_stream(WINDOWS.index(window), 70), window, encoder=encoder)


@pytest.mark.parametrize("window", WINDOWS[:3], ids=str)
@pytest.mark.parametrize("theta", [0.05, 0.25])
def test_it_follows_the_reference_with_no_times(window, theta):
    check_against_reference(*random_stream(7, 70, dated=False), window, theta)


@pytest.mark.parametrize("long_share", [0, 1], ids=["many stories", "many terms"])
def test_a_large_event_stands_on_its_first_stories_in_the_window(long_share):
    texts, days = random_stream(0, 150, topics=1, long_share=long_share)
    events = check_against_reference(texts, [day / 3 for day in days], {"window_stories": 120}, theta=-1)
    assert max(Counter(events).values()) > 120


@settings(max_examples=25)
@given(
    st.integers(0, 999), st.sets(st.integers(1, 69)), st.sampled_from(WINDOWS), st.sampled_from([None, ToyEncoder()])
)
def test_neither_cuts_nor_term_numbers_change_the_answers(seed, cuts, window, encoder):
    texts, days = random_stream(seed, 70, dated="window_days" in window or seed % 2)
    detector = Storylines(encoder=encoder, **window)
    whole = detected(detector, blocks(detector, texts, days))
    in_pieces = detected(detector, blocks(detector, texts, days, cuts, words_backwards(texts)))
    assert calls.as_rows(in_pieces).tolist() == calls.as_rows(whole).tolist()


@pytest.mark.parametrize("encoder", [None, ToyEncoder()], ids=["terms", "encoder"])
def test_an_empty_story_is_alone_even_in_a_block_with_no_terms(encoder):
    detector = Storylines(theta=-1, encoder=encoder)
    found = detected(detector, blocks(detector, ["", "", "ferry aground", "", "ferry aground"], cuts=range(5)))
    assert found.clusters.tolist() == found.storylines.tolist() == [0, 1, 2, 3, 2]


def clusters(records):
    stories = [{"time": record["time"], "text": record["text"]} for record in records]
    return [row["cluster"] for row in tdtlab.detect(stories, method="storylines")]


@pytest.mark.parametrize("start", [0, 300], ids=["from the first story", "once under way"])
def test_plain_events_are_found(start):
    records = invented_events(0, 100)
    found, true = clusters(records), [record["topics"] for record in records]
    assert adjusted_rand_score(true[start : start + 300], found[start : start + 300]) > 0.9


def test_a_higher_theta_gives_more_events():
    texts, days = random_stream(0, 300)
    (stream,) = blocks(Storylines(), texts, days)
    counts = [len(set(detected(Storylines(theta=theta), [stream]).clusters)) for theta in (0.05, 0.15, 0.2, 0.4)]
    assert counts == sorted(set(counts))


@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_every_event_has_one_storyline(window):
    detector = prepared(Storylines(theta=0, storyline_theta=0.5, **window), None)
    (stream,) = blocks(detector, *random_stream(1, 300))
    events, _, storylines = detector.detect(stream)
    assert len(set(zip(events, storylines, strict=True))) == len(set(events)) < len(events)


def test_a_higher_storyline_theta_gives_more_storylines_of_the_same_events():
    (stream,) = blocks(Storylines(), *random_stream(0, 200))
    broad, narrow = (detected(Storylines(theta=0.25, storyline_theta=theta), [stream]) for theta in (0.05, 2))
    assert broad.clusters.tolist() == narrow.clusters.tolist()
    assert len(set(broad.storylines)) < len(set(narrow.storylines))


def test_towns_that_share_only_saint_stay_apart():
    towns = [f"Saint-Town{row}" if row % 3 == 0 else f"Town{row}" for row in range(60)]
    records = [
        {"time": START + timedelta(minutes=row), "text": f"{town}. The fair{row} of the guild{row}"}
        for row, town in enumerate(towns)
    ]
    assert len(set(clusters(records))) == 60


@pytest.mark.skipif(not SAINT_TOWNS.exists(), reason="needs the cases in ../shared")
def test_french_towns_that_share_only_saint_stay_apart():
    assert len({row["cluster"] for row in tdtlab.detect(SAINT_TOWNS, method="storylines", language="fr")}) == 60


@pytest.mark.parametrize("form", ["{text} {credit}", "{credit} {text}"])
def test_a_shared_photo_credit_makes_no_event(form):
    draw, records = random.Random(0), invented_events(0, 60, size=1) + invented_events(1, 20)
    records.sort(key=lambda record: record["time"])
    credited = draw.sample([row for row, record in enumerate(records) if "Name0" in record["text"]], 20)
    for row in credited:
        text = " ".join([records[row]["text"], *(f"detail{row}x{word}" for word in range(30))])
        records[row]["text"] = form.format(text=text, credit="Photo: Ansa Verlund/Nordpix")
    events = clusters(records)
    assert max(Counter(events[row] for row in credited).values()) <= 2  # a pair may meet by chance


def test_no_stories_give_no_detections():
    detector = Storylines()
    stories = tdtlab.analyse("demo", detector)
    detector.prepare(background=None)
    assert [len(column) for column in detector.detect(stories[:0])] == [0, 0, 0]
