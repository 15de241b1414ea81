from collections import Counter

import numpy as np
import pytest
import Stemmer
from hypothesis import example, given, strategies as st

from tdtlab.models.inquery import inquery_evidence, inquery_tf
from tdtlab.text.analyser import Analyser
from tdtlab.text.weighting import scaled_idf, term_counts
from tdtlab.text.words import stop_words, words_and_breaks

import reference
from helpers import random_texts, read


def counted(analyser, texts):
    bags = analyser.analyse(texts)
    return [
        {
            analyser.vocabulary[term]: count
            for term, count in zip(bags.terms[start:end], bags.counts[start:end], strict=True)
        }
        for start, end in zip(bags.indptr, bags.indptr[1:], strict=False)
    ]


def plainly(text, stopping, stemming):
    words = [word for word in words_and_breaks(text) if word != "\n" and not (stopping and word in stop_words())]
    return Counter((Stemmer.Stemmer("porter").stemWord(word) or word) if stemming else word for word in words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ferry's CREW—stranded, “again”", ["ferry", "s", "crew", "stranded", "again"]),
        ("São Paulo Sa\u0303o ΑΘΉΝΑ Straße", ["são", "paulo", "αθήνα", "strasse"]),
        ("ﬁre ＦＩＲＥ fi\u00adre", ["fire"]),
        ("दिल्ली में", ["दिल्ली", "में"]),
        ("東京都で covid-19", ["東京", "京都", "都で", "covid", "19"]),
        ("Brand™ a_b 🙂 \x00 \ud800", ["brand", "a", "b"]),
    ],
)
def test_words_follow_unicode(text, words):
    assert list(counted(Analyser(stopping=False, stemming=False), [text])[0]) == words


def test_stopping_and_stemming():
    assert counted(Analyser(), ["The floods were flooding the ponies", "", "of the"]) == [
        {"flood": 2, "poni": 1},
        {},
        {},
    ]


@given(st.lists(st.text() | st.text("abAB é’\n-9", max_size=60), max_size=6), st.booleans(), st.booleans())
@example(["abcdefg abcdefgh abcdefghi abcdefghabcdefgh abcdefghabcdefgi ABCDEFGH", "x" * 70_000], True, True)
def test_compiled_analysis_matches_the_plain_rules(texts, stopping, stemming):
    found = counted(Analyser(stopping=stopping, stemming=stemming), texts)
    assert found == [plainly(text, stopping, stemming) for text in texts]


def test_growing_and_renewing_the_scanner_changes_nothing(monkeypatch):
    texts = [" ".join(f"Word{(row * 31 + at * at) % 20_011}’s" for at in range(400)) for row in range(80)]
    expected = [plainly(text, True, True) for text in texts]
    assert counted(Analyser(), texts) == expected
    monkeypatch.setattr("tdtlab.text.analyser._BATCH_BYTES", 9_000)
    monkeypatch.setattr("tdtlab.text.analyser._SCANNER_BYTES", 30_000)
    assert counted(Analyser(), texts) == expected


def test_belief_on_a_worked_example():
    """t 3, dl 100, avg_dl 200, C 1000 and df 10."""
    background = ["x " + "y " * 199] * 10 + ["y " * 200] * 990
    story, _ = read(["x x x " + "y " * 97], background)
    found = [story.weights(weighting)[0] for weighting in (inquery_tf, scaled_idf, inquery_evidence)]
    assert found == pytest.approx([0.705882, 0.666643, 0.682343 - 0.4], abs=1e-6)


@pytest.mark.parametrize(
    ("statistics", "df", "sizes"),
    [("fixed", [1, 0, 0], [1, 1]), ("incremental", [2, 1, 2], [2, 3]), ("whole-file", [2, 2, 2], [3, 3])],
)
def test_statistics_are_those_known_on_arrival(statistics, df, sizes):
    stream, _ = read(["a b", "b"], ["a"], statistics)
    assert (stream.df.tolist(), stream.totals[:, 0].tolist()) == (df, sizes)


@given(st.integers(0, 99), st.sets(st.integers(0, 29)))
def test_blocks_agree_with_their_stories(seed, rows):
    texts, rows = random_texts(seed, 30), np.array(sorted(rows), int)
    stream, _ = read(texts)
    for block in (stream[rows], stream[rows].copy()):
        assert [dict(story.counts) for story in block] == [Counter(texts[row].split()) for row in rows]
        assert block.lengths.tolist() == [len(texts[row].split()) for row in rows]
        weights = np.arange(5.0)
        assert block.dot(np.arange(5), weights, term_counts) == pytest.approx(block.matrix(columns=5) @ weights)
        pairs = np.array([[0, 1, 2], [0, 2, 5], [3, 1, 20]])
        assert block.count_pairs(pairs).tolist() == [
            [reference.unordered_window(texts[row].split(), *stream.words(pair[:2]), pair[2]) for row in rows]
            for pair in pairs
        ]


def test_shared_arrays_cannot_be_changed():
    stream, _ = read(["a b"])
    for array in (stream.counts, stream.terms, stream.df, stream.weights(inquery_tf), stream.days):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 9
