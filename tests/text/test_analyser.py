import unicodedata
from collections import Counter
from itertools import groupby

import pytest
import Stemmer
from hypothesis import example, given, settings, strategies as st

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
@example(["\u0345a Ά\u0345 J\u030c", "’"], False, False)
def test_compiled_analysis_matches_the_plain_rules(texts, stopping, stemming):
    found = counted(Analyser(stopping=stopping, stemming=stemming), texts)
    assert found == [plainly(text, stopping, stemming) for text in texts]


def names_in(text):
    analyser = Analyser(stopping=False, stemming=False)
    bags = analyser.analyse([text])
    return {analyser.vocabulary[term] for term in bags.terms[bags.names]}


def plain_names(text):
    characters = unicodedata.normalize("NFKC", text.replace("\u00ad", ""))
    runs = groupby(characters, lambda character: unicodedata.category(character)[0] in "LNM")
    always = {}
    for word in ("".join(run).lstrip("\u0301") for is_word, run in runs if is_word):
        capital = any(unicodedata.category(character) in {"Lu", "Lt"} for character in word[:4])
        for term in words_and_breaks(word):
            always[term] = always.get(term, True) and capital
    return {term for term in always if always[term]}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Élysée Путин сказал Αθήνα Đà Nẵng İzmir straße", {"élysée", "путин", "αθήνα", "đà", "nẵng", "izmir"}),
        ("l’Élysée Macron’s said—Paris\u00a0and\u00a0Lyon «“Oui”»", {"élysée", "macron", "paris", "lyon", "oui"}),
        ("Мост мост Ferry’s ferry Crew “Crew”", {"crew"}),
        ("iPhone “eBay” lateCapital “lateCapital” Ｗｉｄｅ 東京Tower دبي", {"iphone", "ebay", "wide", "tower"}),
    ],
)
def test_a_name_is_always_capitalised_in_any_script(text, names):
    assert names_in(text) == names


CASED = st.text("aAbB9éÉдДςΣđĐẵẴßİıǅᎠꭰﬁＡ\u0301\u00ad", min_size=1, max_size=10) | st.text("aAbB9", max_size=18)
JOINED = st.lists(st.tuples(CASED, st.sampled_from(" \n-'’“—«\u00a0")).map("".join), max_size=12).map("".join)


@settings(max_examples=500)
@given(JOINED)
def test_compiled_names_match_the_plain_rule(text):
    assert names_in(text) == plain_names(text)


def test_words_that_differ_only_late_or_in_length_are_told_apart():
    words = ["a" * size + last for size in range(1, 34) for last in ("", "b")]
    analyser = Analyser(stopping=False, stemming=False)
    bags = analyser.analyse([" ".join(words), " ".join(words).upper()])
    assert analyser.vocabulary == words
    assert bags.terms.tolist() == [*range(len(words))] * 2


def test_growing_and_renewing_the_scanner_changes_nothing(monkeypatch):
    texts = [" ".join(f"Word{(row * 31 + at * at) % 20_011}’s" for at in range(400)) for row in range(80)]
    expected = [plainly(text, True, True) for text in texts]
    assert counted(Analyser(), texts) == expected
    assert Analyser().analyse(texts).names.sum() == sum(len(terms.keys() - {"s"}) for terms in expected)
    monkeypatch.setattr("tdtlab.text.analyser._BATCH_BYTES", 9_000)
    monkeypatch.setattr("tdtlab.text.analyser._SCANNER_BYTES", 30_000)
    assert counted(Analyser(), texts) == expected


@pytest.mark.parametrize(
    ("language", "kept", "dropped"), [("spanish", "estados trabajo", "los"), ("french", "état", "le")]
)
def test_nouns_are_not_stop_words(language, kept, dropped):
    assert stop_words(language) & {*kept.split(), dropped} == {dropped}
