"""The words and phrases of a headline, as they were written."""

import functools
from collections.abc import Iterator

import regex

from tdtlab.text.words import caseless, stemmer_name, stems_of, stop_words

Phrase = tuple[str, ...]
"""The stems of its words, stop words aside."""

_LONGEST_PHRASE = 4  # words
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+"
_WORD = regex.compile(
    rf"(?V1)\p{{Han}}+|\p{{Hiragana}}+|[\p{{Katakana}}ー]+|(?:\p{{Lu}}\.){{2,}}|[$€£]?{_LETTERS}(?:(?:[-'’&.]|(?<=\d),(?=\d)){_LETTERS})*"
)
_HAN, _KANA = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_PARTICLE = regex.compile(r"\p{Hiragana}+|.")
_ELISION = regex.compile(r"(?i)(?:[ld]|qu|dell|all)['’]")
_NEGATION = regex.compile(r"(?i)not?|never|\w+n['’]t")
"""A stop word that no phrase may hold, or one headline's denial could name what the others report."""
_DASH = regex.compile(r"\s[-|–—]\s")
_CREDIT = regex.compile(r"(?<=\S+\s\S+\s\S+)\s[-|–—]\s(?:\S+\s){0,3}\S+$")
"""An outlet's name after a headline."""
_FILLERS = frozenset(
    "say says said saying tell tells told call calls called get gets got make makes take takes know amid "  # noqa: SIM905
    "report reports live update updates latest breaking news video watch opinion analysis exclusive way things "
    "new see try rep sen gov monday tuesday wednesday thursday friday saturday sunday".split()
)
"""Words of English headlines that tell nothing of their subject."""
_OPENS_NAMES = {"New"}
_CLOSES_NAMES = {"News", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
"""Fillers that count as one word with the name beside them, as in New Zealand and Super Tuesday."""


@functools.lru_cache(maxsize=20_000)
def phrases_in(headline: str, language: str) -> dict[Phrase, str]:
    """Each run of a few words with no punctuation inside, in order of their starts, with its spelling."""
    text = _CREDIT.sub("", headline) if _DASH.search(headline) else headline
    phrases: dict[Phrase, str] = {}
    for run in _runs(text, language):
        for position, (start, _, first_stem) in enumerate(run):
            stems: Phrase = ()
            for _, end, stem in run[position : position + _LONGEST_PHRASE] if first_stem else ():
                if stem:
                    stems += (stem,)
                    phrases.setdefault(stems, _without_possessive(text[start:end]))
    return phrases


def _runs(text: str, language: str) -> list[list[tuple[int, int, str]]]:
    """The start, end and stem of each word, in runs that punctuation and denials break.

    The stem is empty for a word that cannot start or end a phrase.
    """
    runs: list[list[tuple[int, int, str]]] = [[]]
    last_end = 0
    for start, end in _spans(text):
        stem = _stem(text[start:end], language)
        if text[last_end:start].strip() or (not stem and _denies(text[start:end])):
            runs.append([])
        elif runs[-1] and text[start].isupper():
            earlier_start, _, earlier_stem = runs[-1][-1]
            earlier = text[earlier_start:last_end]
            if earlier in _OPENS_NAMES or (text[start:end] in _CLOSES_NAMES and earlier[0].isupper()):
                runs[-1].pop()
                start, stem = earlier_start, stem or earlier_stem
        runs[-1].append((start, end, stem))
        last_end = end
    return runs


@functools.lru_cache(maxsize=100_000)
def _stem(written: str, language: str) -> str:
    """Empty for a word that tells nothing."""
    word = caseless(_without_possessive(written))
    is_stopped = word.replace("’", "'").partition("'")[0] in stop_words(language, quietly=True)
    if is_stopped or word in _FILLERS or _PARTICLE.fullmatch(word):
        return ""
    return stems_of([word], stemmer_name(language))[0]


@functools.lru_cache(maxsize=1000)
def _denies(written: str) -> bool:
    return bool(_NEGATION.fullmatch(written))


def _without_possessive(text: str) -> str:
    return text[:-2] if text.endswith(("'s", "’s", "'S", "’S")) else text


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Chinese is cut into words by a dictionary, and Japanese where its script changes."""
    is_chinese = _HAN.search(text) and not _KANA.search(text)
    if not (is_chinese or _ELISION.search(text)):  # the usual case, which needs no look at each word
        yield from map(regex.Match.span, _WORD.finditer(text))
        return
    for word in _WORD.finditer(text):
        if is_chinese and _HAN.match(word[0]):
            import rjieba

            yield from ((word.start() + start, word.start() + end) for _, start, end in rjieba.tokenize(word[0]))
        else:
            elision = _ELISION.match(word[0])
            yield word.start() + (elision.end() if elision else 0), word.end()
