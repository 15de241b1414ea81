from collections import Counter

import pytest
import Stemmer
from hypothesis import example, given, strategies as st

from tdtlab.text.analyser import Analyser
from tdtlab.text.words import stop_words, words_and_breaks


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
