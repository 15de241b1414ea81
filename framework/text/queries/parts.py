"""The words and phrases of a query, and when a passage has them."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from tdtlab.text.words import caseless, normalised, stemmer_name, stems_of, stop_words

OPENING_WORDS = 40
"""How much of a story stands in for a headline that it lacks."""

_HAN = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
_UNSPACED = rf"[{_HAN}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]"
_IN_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_HAN}]"
_WORD = regex.compile(rf"(?V1){_HAN}+|[\p{{L}}\p{{N}}]{_IN_WORD}*")
_COUNTED_WORD = regex.compile(rf"(?V1){_HAN}{{1,2}}|[{_UNSPACED}--{_HAN}]{{1,5}}|[{_IN_WORD}--{_UNSPACED}]+")
"""Where no spaces show the words, one is taken to have two characters, or five in an alphabet such as Thai."""
_HAS_UNSPACED = regex.compile(f"(?V1){_UNSPACED}")
_LONGEST_OPENING = 4000  # characters


class Reading(NamedTuple):
    """How a method reads text. The default knows no language, which is enough to check a query's form."""

    stop_words: frozenset[str] = frozenset()
    stopping: bool = False
    stemmer: str | None = None

    @classmethod
    def of(cls, language: str, *, stopping: bool = True, stemming: bool = True) -> Reading:
        return cls(stop_words(language), stopping, stemmer_name(language) if stemming else None)

    def term(self, word: str) -> str | None:
        """The term that analysis makes of a word, or None if it drops the word."""
        folded = caseless(word)
        if self.stopping and folded in self.stop_words:
            return None
        return stems_of([folded], self.stemmer)[0] or folded  # Porter's rules leave nothing of "s"


class Word(NamedTuple):
    """One word of a query. It is compared by its term if it has one, and otherwise by its spelling."""

    spelling: str
    """In lower case, unless it matches only `as_typed`."""
    term: str | None = None
    as_typed: bool = False
    open_start: bool = False
    open_end: bool = False
    """Whether more letters may follow, as they may after a prefix or in a script without spaces."""

    def is_at(self, passage: Passage, position: int) -> bool:
        if self.term:
            return passage.terms[position] == self.term
        word = passage.words[position] if self.as_typed else caseless(passage.words[position])
        if self.open_start:
            return self.spelling in word if self.open_end else word.endswith(self.spelling)
        return word.startswith(self.spelling) if self.open_end else word == self.spelling

    def is_spelled_in(self, text: str) -> bool:
        """Whether a normalised text has its spelling. The text must be `caseless` unless the word is `as_typed`."""
        start = text.find(self.spelling)
        return start >= 0 and bool(_pattern(self).search(text, start))


class Phrase(NamedTuple):
    """One word, or several that must follow one another."""

    words: tuple[Word, ...]
    typed: str

    def is_in(self, passage: Passage) -> bool:
        starts: Sequence[int] = range(len(passage.words) - len(self.words) + 1)
        for offset, word in enumerate(self.words):
            starts = [start for start in starts if word.is_at(passage, start + offset)]
        return bool(starts)


class Passage(NamedTuple):
    """A headline or a text, as its words and the term that each is."""

    words: list[str]
    terms: list[str | None]

    @classmethod
    def of(cls, text: str, reading: Reading) -> Passage:
        words = words_of(text)
        return cls(words, list(map(_terms_under(reading), words)))


def words_of(text: str) -> list[str]:
    """The words as analysis cuts them, but in their own case and with each run of Chinese or Japanese whole."""
    return _WORD.findall(normalised(text))


def is_unspaced(word: str) -> bool:
    return bool(_HAS_UNSPACED.search(word))


def headline_of(title: str, text: str) -> str:
    """A story's title, or else its first words, normalised."""
    if title.strip():
        return normalised(title)
    opening = normalised(text.lstrip()[:_LONGEST_OPENING])
    for count, word in enumerate(_COUNTED_WORD.finditer(opening), 1):
        if count == OPENING_WORDS:
            return opening[: word.end()]
    return opening


@functools.lru_cache(maxsize=4)
def _terms_under(reading: Reading) -> Callable[[str], str | None]:
    return functools.lru_cache(maxsize=1 << 16)(reading.term)


@functools.lru_cache(maxsize=4096)
def _pattern(word: Word) -> regex.Pattern:
    """Chinese and Japanese need no boundary, since their runs are cut from any letters beside them."""
    inside = _IN_WORD if not regex.match(_HAN, word.spelling) else _HAN
    before, after = "" if word.open_start else f"(?<!{inside})", "" if word.open_end else f"(?!{inside})"
    return regex.compile(f"(?V1){before}{regex.escape(word.spelling)}{after}")
