"""Reading a query as it was typed. docs/guide/news.md defines the language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tdtlab.errors import InputError, quoted
from tdtlab.text.queries.parts import Phrase, Reading, Word, is_unspaced, words_of
from tdtlab.text.queries.query import Query, Side
from tdtlab.text.words import caseless

_ALLOWED = 'A query has words, "a phrase", prefix*, OR, AND, and -word or NOT word'
_OPERATORS = ("OR", "AND", "NOT")
_QUOTES = '"\u201c\u201d\u201e\u201f\u00ab\u00bb\u300c\u300d\u300e\u300f\uff02'
_DASHES = "\\-\u2010\u2011\u2013\u2014\u2212\uff0d"  # a word processor turns a typed hyphen into any of these
_SEPARATORS = "\\s,;\u3001\uff0c\uff1b"
_TOKEN = re.compile(
    f"(?P<minus>[{_DASHES}]*)"
    f"(?:[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}])?"
    f"|(?P<bare>(?:[^{_SEPARATORS}{_QUOTES}]|(?<=\\d),(?=\\d))+))"
)
_BRACKET = re.compile("[][(){}\uff08\uff09]")
_MISPLACED_STAR = re.compile(r"(?:^|[\s*]|[!-/:-@[-`{-~])\*|\*\w")
_POSSESSIVE = re.compile("(?<=\\w)['\u2019]s$")


class QueryError(InputError):
    """A query is malformed."""


class _Token(NamedTuple):
    """An operator, or a phrase. A stop word that stands alone is neither."""

    start: int
    text: str
    operator: str = ""
    phrase: Phrase | None = None


def parse(text: str, reading: Reading) -> Query:
    """Read a query, or raise a `QueryError` that says where it is malformed.

    >>> query = parse('"marsh fever" OR malaria -vaccine', Reading.of("english"))
    >>> [[phrase.typed for phrase in side] for side in query.sides], query.exclusions[0].words[0].term
    ([['"marsh fever"'], ['malaria']], 'vaccin')
    """
    tokens = list(_tokens(text, reading))
    _check_operators(tokens)
    groups: list[list[_Token]] = [[]]
    excluded = []
    for before, token in zip([_Token(0, ""), *tokens], tokens, strict=False):
        if token.operator == "OR":
            groups.append([token])
        elif before.operator == "NOT":
            excluded.append(token)
        else:
            groups[-1].append(token)
    exclusions = tuple(map(_exclusion, excluded))
    return Query(tuple(_side(group, exclusions) for group in groups), exclusions, reading)


def plain_words(name: str) -> str:
    """Any text as a query that only asks for its words. Capitals are kept just in abbreviations.

    >>> plain_words('The "Lyra" affair (2031-32): NATO OR not')
    'the lyra affair 2031 32 NATO or not'
    """
    return " ".join(word if _is_abbreviation(word) else word.lower() for word in words_of(name))


def parse_plain(text: str, reading: Reading) -> Query | None:
    """The query for the `plain_words` of a text, unless there are none to look for."""
    try:
        return parse(plain_words(text), reading)
    except QueryError:
        return None


def lower_case_operators(text: str) -> list[str]:
    """The words of a query that may have been meant as OR or NOT."""
    return [match["bare"] for match in _TOKEN.finditer(text) if match["bare"] in {"or", "not", "Or", "Not"}]


def _is_abbreviation(word: str) -> bool:
    return word.isupper() and len(word) > 1 and word not in _OPERATORS


def _tokens(text: str, reading: Reading) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        _check_characters(match)
        bare, start = match["bare"], match.end("minus")
        if bare in _OPERATORS and not match["minus"]:
            yield _Token(start, bare, operator=bare)
            continue
        typed = _POSSESSIVE.sub("", bare) if bare else " ".join(match["phrase"].split())
        words = _words(typed, reading)
        if not words and not bare:
            raise _error(start, "quotes with no word between them")
        if not words:  # punctuation
            continue
        if match["minus"]:
            yield _Token(match.start(), "-", operator="NOT")
        is_stop_word = bare and len(words) == 1 and words[0] == Word(words[0].spelling)
        yield _Token(start, typed, phrase=None if is_stop_word else Phrase(words, typed if bare else f'"{typed}"'))


def _check_characters(match: re.Match[str]) -> None:
    kind = "bare" if match["bare"] else "phrase"
    text, start = match[kind], match.start(kind)
    if kind == "phrase" and not match["closed"]:
        raise _error(start - 1, "a quote that is never closed")
    if star := _MISPLACED_STAR.search(text):
        raise _error(start + text.index("*", star.start()), "a * that is not at the end of a word")
    if kind == "phrase":
        return
    if bracket := _BRACKET.search(text):
        advice = "Brackets are not read: for a (b OR c), write a b OR a c"
        raise _error(start + bracket.start(), f"the bracket {quoted(bracket[0])}", advice)
    if "|" in text:
        raise _error(start + text.index("|"), "'|'", "Write OR between alternatives")
    if text == "-":
        raise _error(start, "a - that stands alone", "To exclude a word, put no space before it")


def _words(typed: str, reading: Reading) -> tuple[Word, ...]:
    """The words of a phrase. Where words are not spaced, the phrase may start and end anywhere in a run."""
    marked = []
    *starred, rest = typed.split("*")
    for piece in starred:
        words = words_of(piece)
        marked += [(word, position == len(words)) for position, word in enumerate(words, 1)]
    marked += [(word, False) for word in words_of(rest)]
    return tuple(
        _word(word, reading, is_prefix=is_prefix, is_first=position == 1, is_last=position == len(marked))
        for position, (word, is_prefix) in enumerate(marked, 1)
    )


def _word(word: str, reading: Reading, *, is_prefix: bool, is_first: bool, is_last: bool) -> Word:
    if is_unspaced(word):
        return Word(caseless(word), open_start=is_first, open_end=is_last or is_prefix)
    if word.isupper() or (word[0].isupper() and not is_prefix and caseless(word) in reading.stop_words):
        return Word(word, as_typed=True, open_end=is_prefix)
    return Word(caseless(word), None if is_prefix else reading.term(word), open_end=is_prefix)


def _check_operators(tokens: list[_Token]) -> None:
    for position, token in enumerate(tokens):
        if token.operator in {"OR", "AND"} and position == 0:
            raise _error(token.start, f"{token.text} with nothing before it")
        following = tokens[position + 1] if position + 1 < len(tokens) else None
        may_follow = {""} if token.operator == "NOT" else {"", "NOT"}
        if token.operator and (following is None or following.operator not in may_follow):
            raise _error(token.start, f"{token.text} with no word after it")


def _exclusion(token: _Token) -> Phrase:
    if token.phrase is None:
        raise _error(token.start, f"that the stop word {quoted(token.text)} is excluded", "If that is meant, quote it")
    return token.phrase


def _side(tokens: list[_Token], exclusions: tuple[Phrase, ...]) -> Side:
    """One side of an OR, from its tokens less the excluded ones."""
    wanted = [token for token in tokens if not token.operator]
    for token in wanted:
        if clash := next((each for each in exclusions if token.phrase and _is_same(each, token.phrase)), None):
            raise _error(token.start, f"{quoted(token.text)}, which -{clash.typed} excludes, so that it can never fit")
    if side := tuple(token.phrase for token in wanted if token.phrase):
        return side
    if wanted:
        advice = "A stop word counts only with a capital, as in May or WHO, or inside quotes"
        raise _error(wanted[0].start, f"only stop words ({quoted(' '.join(each.text for each in wanted))})", advice)
    if tokens:
        raise _error(tokens[0].start, "only exclusions", "Give a word to look for too, on each side of any OR")
    raise _error(0, "no word")


def _is_same(one: Phrase, other: Phrase) -> bool:
    return [word.term or word for word in one.words] == [word.term or word for word in other.words]


def _error(position: int, found: str, advice: str = "") -> QueryError:
    return QueryError(". ".join(filter(None, [f"at character {position + 1}, found {found}", advice, _ALLOWED])))
