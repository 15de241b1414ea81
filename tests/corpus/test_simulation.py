import random

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.simulation import recognised, simulated
from tdtlab.corpus.spec import Condition, Simulation

from helpers import DEMO_NEWS, random_texts


def edit_distance(one, other):
    row = list(range(len(other) + 1))
    for at, word in enumerate(one, 1):
        previous, row = row, [at]
        for place, heard in enumerate(other):
            row.append(min(previous[place] + (word != heard), previous[place + 1] + 1, row[-1] + 1))
    return row[-1]


def test_recognition_errors_have_the_stated_rate_and_fall_on_rare_names():
    draw = random.Random(0)
    texts = [f"The {text}, Name{draw.randrange(300)} rare{draw.randrange(300)}." for text in random_texts(0, 600)]
    heard = recognised(texts, 0.25, np.random.default_rng(0))
    said = [text.lower().replace(",", "").replace(".", "").split() for text in texts]
    errors = sum(edit_distance(words, text.split()) for words, text in zip(said, heard, strict=True))
    assert errors / sum(map(len, said)) == pytest.approx(0.25, abs=0.02)
    common, name, rare = (
        np.mean([words[at] in text.split() for words, text in zip(said, heard, strict=True)]) for at in (0, -2, -1)
    )
    assert common > rare > name
    assert all(text == text.lower() and "," not in text for text in heard)


def test_simulated_boundaries_keep_every_word_and_show_no_later_time():
    news = tdtlab.load_corpus(DEMO_NEWS)
    first, again, other = (
        simulated(news, Condition(boundaries="automatic"), Simulation(seed=seed)) for seed in (0, 0, 1)
    )
    assert first.digest == again.digest != other.digest
    units = first.segments.stories
    assert [word for unit in units for word in unit.full_text.split()] == [
        word for story in news.stories for word in story.full_text.split()
    ]
    assert (np.diff(first.segmentation.indptr) > 1).any()
    stories = np.repeat(np.arange(len(news)), np.diff(first.segmentation.indptr))
    assert all(
        units[unit].time >= news.stories[story].time
        for story, unit in zip(stories, first.segmentation.unit, strict=True)
    )
    assert not any(unit.topics for unit in units)


def test_any_experiment_can_simulate_and_is_marked():
    conditions = {"transcripts": ["manual", "asr"], "medium": ["all", "newswire", "broadcast"]}
    results = tdtlab.run(
        {"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "cosine"}, "conditions": conditions}
    )
    assert [entry.signs for entry in results.entries] == ["", *"†" * 5]
    whole, *parts = (len(entry.outcome.scores) for entry in results.entries[3:])
    assert whole == sum(parts)
    assert "word_error_rate: 0.25" in " ".join(str(results).split())
