"""What a query may be, and what is said of one that is malformed."""

import random

import pytest

from tdtlab.text.queries.parsing import QueryError, parse, parse_plain, plain_words
from tdtlab.text.queries.parts import Reading

ENGLISH = Reading.of("english")


def shape(text):
    query = parse(text, ENGLISH)
    sides = " | ".join(" & ".join(phrase.typed for phrase in side) for side in query.sides)
    return "".join([sides, *(f" ! {phrase.typed}" for phrase in query.exclusions)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bakers strike pay", "bakers & strike & pay"),
        ("bakers,strike; pay.", "bakers & strike & pay."),
        ("Bank of England", "Bank & England"),
        ("1,000 jobs", "1,000 & jobs"),
        ("Lyra’s crew & cargo", "Lyra & crew & cargo"),
        ("marsh AND fever OR malaria", "marsh & fever | malaria"),
        ("ferry -Lyra OR boat AND NOT tug", "ferry | boat ! Lyra ! tug"),
        ('ferry -"night pay" -tug*', 'ferry ! "night pay" ! tug*'),
        ("“marsh  fever” –vaccine", '"marsh fever" ! vaccine'),
        ("„marsh fever“ « night pay »", '"marsh fever" & "night pay"'),
        ("COVID-19 May WHO", "COVID-19 & May & WHO"),
        ('"the who"', '"the who"'),
        ("疫情，武汉 -「新冠」", '疫情 & 武汉 ! "新冠"'),
    ],
)
def test_a_query_is_read_as_typed(text, expected):
    assert shape(text) == expected


@pytest.mark.parametrize(
    ("text", "character", "found"),
    [
        ('ferry "night pay', 7, "a quote that is never closed"),
        ("ferry “night pay", 7, "a quote that is never closed"),
        ('ferry ""', 7, "quotes with no word"),
        ("-Lyra", 1, "only exclusions"),
        ("NOT Lyra -tug", 1, "only exclusions"),
        ("ferry OR -Lyra", 7, "only exclusions"),
        ("ferry OR", 7, "OR with no word after it"),
        ("ferry OR OR boat", 7, "OR with no word after it"),
        ("OR ferry", 1, "OR with nothing before it"),
        ("ferry AND", 7, "AND with no word after it"),
        ("ferry NOT", 7, "NOT with no word after it"),
        ("ferry NOT -Lyra", 7, "NOT with no word after it"),
        ("ferry - Lyra", 7, "a - that stands alone"),
        ("ferry (Lyra OR tug)", 7, "the bracket '('"),
        ("ferry|boat", 6, "'|'"),
        ("*ferry", 1, "a * that is not at the end"),
        ("ferry *", 7, "a * that is not at the end"),
        ("wom*n", 4, "a * that is not at the end"),
        ("who may", 1, "only stop words ('who may')"),
        ("ferry OR the", 10, "only stop words ('the')"),
        ("ferry -who", 8, "that the stop word 'who' is excluded"),
        ("universe -university", 1, "'universe', which -university excludes"),
        ("?!", 1, "no word"),
    ],
)
def test_an_error_says_where_what_and_what_is_allowed(text, character, found):
    with pytest.raises(QueryError) as raised:
        parse(text, ENGLISH)
    assert str(raised.value).startswith(f"at character {character}, found {found}")
    assert 'words, "a phrase", prefix*, OR' in str(raised.value)


def test_the_wanted_words_leave_out_operators_and_exclusions():
    assert parse('"marsh fever" OR malar* -vaccine', ENGLISH).wanted_words == "marsh fever malar"


def test_a_name_becomes_plain_words():
    assert shape(plain_words('The "Lyra" affair (2031–32) -NATO OR*')) == "lyra & affair & 2031 & 32 & NATO"
    assert parse_plain("Nothing at all", ENGLISH) is None


def test_any_text_is_a_query_or_gets_an_error():
    draw = random.Random(0)
    pieces = [*'  -*"“(,.’™ß疫ก\u00ad\u0301', "ferry", "the", "OR", " OR ", " NOT ", " AND ", "WHO"]
    for _ in range(3000):
        text = "".join(draw.choices(pieces, k=draw.randint(0, 7)))
        try:
            assert all(parse(text, ENGLISH).sides)
        except QueryError:
            query = parse_plain(text, ENGLISH)
            assert query is None or (len(query.sides), query.exclusions) == (1, ())
