import numpy as np
from scipy.sparse import csr_array

from tdtlab.corpus.fingerprints import holds_sample, sample_fingerprints, story_lengths
from tdtlab.corpus.model import Corpus, Story

from helpers import corpus

TEXTS = [f"Ferry number {number} runs aground" for number in range(500)]


def recognised(stream, trained_on):
    return holds_sample(story_lengths(stream), set(sample_fingerprints(trained_on)))


def test_the_sample_goes_by_words_alone():
    twin = [Story(f"x{row}", text[6:].upper() + "!", title="Ferry:") for row, text in enumerate(reversed(TEXTS))]
    sample = sample_fingerprints(corpus(TEXTS))
    assert (len(set(sample)), sample) == (48, sample_fingerprints(Corpus("twin", twin)))


def test_a_part_is_recognised_and_other_stories_are_not():
    assert all(recognised(corpus(TEXTS[start : start + 100]), corpus(TEXTS)) for start in range(0, 500, 100))
    assert not recognised(corpus([f"{text} again" for text in TEXTS]), corpus(TEXTS))


def test_one_short_match_is_not_enough():
    long = " ".join(TEXTS[:3])
    trained_on = corpus(["", "Breaking news", long])
    assert not recognised(corpus(["", "Breaking news", "breaking news!"]), trained_on)
    assert recognised(corpus([long]), trained_on)


def test_counts_stand_in_for_text():
    counts = csr_array(np.random.default_rng(0).poisson(0.5, (200, 60)))
    whole = Corpus("counts", [Story(str(row)) for row in range(200)], counts)
    assert recognised(whole.take(range(199, 150, -1)), whole)
    assert not recognised(whole.take(range(100)), whole.take(range(100, 200)))
