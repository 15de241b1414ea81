"""Which stories fit a query: by example, and against a plain matcher."""

import random
import re

import pytest
import Stemmer

import tdtlab
from tdtlab.plugins.driving import reading_of
from tdtlab.text.queries.parsing import QueryError, parse
from tdtlab.text.words import stop_words


def read(query, stories, **settings):
    method = tdtlab.trackers.Cosine(**settings)
    records = [{"id": f"s{row}", "title": title, "text": text} for row, (title, text) in enumerate(stories)]
    return parse(query, reading_of(method)), tdtlab.analyse(records, method)


@pytest.mark.parametrize(
    ("query", "language", "fitting", "others"),
    [
        ("ferries strike", "en", ["Striking FERRY crews"], ["Ferry crews", "Ferryman strikes"]),
        ('"marsh fever"', "en", ["Marsh-fevers spread"], ["Fever in the marsh", "Marsh and fever"]),
        ('"bank of Orlen"', "en", ["Bank Of Orlen"], ["Bank in Orlen", "Bank Orlen"]),
        ("immigra*", "en", ["Immigrants", "anti-immigration"], ["Emigration", "nonimmigrant"]),
        ('"marsh fev*"', "en", ["Marsh feverish"], ["Feverish marsh"]),
        ("WHO", "en", ["The WHO's chief", "ＷＨＯ meets"], ["Who won", "WHOLE truth"]),
        ("May", "en", ["Theresa May"], ["It may rain", "MAY", "Mayor"]),
        ("US", "en", ["US votes"], ["Tell us", "Uses"]),
        ("nato", "en", ["NATO", "Nato"], ["Senator"]),
        ("wills", "en", ["Wills are read"], ["It will rain"]),
        ("COVID-19", "en", ["COVID 19 cases"], ["Covid-19 cases", "19 COVID cases"]),
        ("night pay OR strike", "en", ["Pay at night", "Strike"], ["Night falls"]),
        ("grève des marins", "fr", ["Les GRÈVES d’un marin"], ["La grève"]),
        ("выборы ООН", "ru", ["ООН о выборах"], ["оон о выборах"]),
        ("İzmir", "tr", ["izmir"], ["Ankara"]),
        ("新冠病毒", "zh", ["发现新冠病毒变种"], ["新冠，病毒", "病毒新冠"]),
        ("冠 WHO", "zh", ["WHO称新冠病毒"], ["who称新冠", "WHO称"]),
        ("5G网络", "zh", ["建设5G网络了"], ["5G的网络"]),
        ("地震 -東京", "ja", ["大阪で地震があった"], ["東京都で地震"]),
        ("น้ำท่วม", "other", ["เกิดน้ำท่วมหนัก"], ["น้ำมัน"]),
        ("서울*", "other", ["서울에서"], ["부산에서"]),
    ],
)
def test_what_fits(query, language, fitting, others):
    expected = [True] * len(fitting) + [False] * len(others)
    query, stories = read(query, [(title, "x") for title in fitting + others], language=language)
    assert query.verdicts(stories).sure.tolist() == query.fits(stories).tolist() == expected


@pytest.mark.parametrize(("filler", "word"), [("word ", "ferry"), ("天气", "渡轮")])
def test_forty_words_stand_in_for_a_headline(filler, word):
    query, stories = read(word, [("", filler * 39 + word), (" ", filler * 40 + word), ("Weather", word)])
    assert query.verdicts(stories).sure.tolist() == [True, False, False]
    assert query.fits(stories).all()


def test_an_exclusion_counts_anywhere_but_a_phrase_does_not_run_on_from_the_title():
    query, stories = read('ferry -"night pay"', [("Ferry", "x " * 99 + "night\npay"), ("Ferry at night", "Pay rises")])
    assert [mask.tolist() for mask in query.verdicts(stories)] == [[False, True], [True, False]]
    assert [query.reason(stories[row : row + 1]) for row in (0, 1)] == [
        'excluded by -"night pay"',
        "headline has ferry",
    ]


WORDS = ["ferry", "Ferries", "FERRY", "ferryman", "pay", "paying", "who", "WHO", "Who", "may", "May", "of", "will"]
WORDS += ["wills", "café", "CAFÉ", "Cafés", "19"]


def has(part, text, stopping=True, stemming=True):
    """The plain matcher: whether a text has the words of one part in a row."""
    stem = Stemmer.Stemmer("porter").stemWord if stemming else str

    def same(wanted, word):
        if wanted.endswith("*"):
            return word.startswith(wanted[:-1]) if wanted.isupper() else word.lower().startswith(wanted[:-1].lower())
        if wanted.isupper() or (wanted.istitle() and wanted.lower() in stop_words()):
            return word == wanted
        if stopping and {wanted.lower(), word.lower()} & stop_words():
            return word.lower() == wanted.lower()
        return stem(word.lower()) == stem(wanted.lower())

    words = re.findall(r"\w+", text)
    return any(all(map(same, part, words[start:], strict=False)) for start in range(len(words) - len(part) + 1))


@pytest.mark.parametrize("settings", [{}, {"stopping": False}, {"stemming": False}])
@pytest.mark.parametrize("seed", range(3))
def test_the_search_agrees_with_a_plain_matcher(seed, settings):
    draw = random.Random(seed)

    def text(most):
        words = draw.choices([*WORDS, "other"], [1] * len(WORDS) + [most], k=draw.randint(1, most))
        return "".join(word + draw.choice([" ", " ", ", ", "-", "’"]) for word in words)

    def part():
        return [
            draw.choice(WORDS)[: draw.choice([3, 9])] + "*" if draw.random() < 0.2 else draw.choice(WORDS)
            for _ in range(draw.choice([1, 1, 2]))
        ]

    def typed(parts, sign=""):
        return " ".join(f'{sign}"{" ".join(each)}"' for each in parts)

    stories = [(draw.choice(["", text(6)]), text(70)) for _ in range(60)]
    _, block = read("ferry", stories, **settings)
    for _ in range(40):
        sides = [[part() for _ in range(draw.randint(1, 2))] for _ in range(draw.randint(1, 2))]
        exclusions = [part() for _ in range(draw.randint(0, 1))]
        try:
            query, _ = read(f"{' OR '.join(map(typed, sides))} {typed(exclusions, '-')}", stories[:1], **settings)
        except QueryError as error:
            assert "can never fit" in str(error)
            continue

        def anywhere(each, passages):
            return any(has(each, passage, **settings) for passage in passages)

        expected = []
        for title, body in stories:
            headline = title or " ".join(re.findall(r"\w+", body)[:40])
            excluded = any(anywhere(each, [title, body]) for each in exclusions)
            sure, fits = (
                not excluded and any(all(anywhere(each, passages) for each in side) for side in sides)
                for passages in ([headline], [title, body])
            )
            expected.append((sure, excluded, fits))
        rows = sorted(draw.sample(range(len(stories)), 40))
        found = zip(*query.verdicts(block[rows]), query.fits(block[rows]), strict=True)
        assert list(found) == [expected[row] for row in rows]
        assert (query.nearly_fits(block) >= query.fits(block)).all()
