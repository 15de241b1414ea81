"""The words and phrases of a query, and when a passage has them."""

import functools
from collections.abc import Sequence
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
    def of(cls, language: str, *, stopping: bool = True, stemming: bool = True) -> "Reading":
        return cls(stop_words(language), stopping, stemmer_name(language) if stemming else None)

    def term(self, word: str) -> str | None:
        """The term that analysis makes of a word, or None if it drops the word."""
        folded = caseless(word)
        return None if self.stopping and folded in self.stop_words else _stem(folded, self.stemmer)


class Word(NamedTuple):
    """One word of a query. It is compared by its term if it has one, and otherwise by its spelling."""

    spelling: str
    """In lower case, unless it matches only `as_typed`."""
    term: str | None = None
    as_typed: bool = False
    open_start: bool = False
    open_end: bool = False
    """Whether more letters may follow, as they may after a prefix or in a script without spaces."""

    def is_(self, word: str, reading: Reading) -> bool:
        """Whether it matches a word of a text."""
        if self.term:
            return reading.term(word) == self.term
        word = word if self.as_typed else caseless(word)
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

    def is_in(self, passage: Sequence[str], reading: Reading) -> bool:
        """Whether it is among the `words_of` a text."""
        first, *others = self.words
        for start in range(len(passage) - len(others)):
            if first.is_(passage[start], reading):
                following = passage[start + 1 : start + len(self.words)]
                if all(word.is_(found, reading) for word, found in zip(others, following, strict=True)):
                    return True
        return False


def words_of(text: str) -> list[str]:
    """The words as analysis cuts them, but in their own case and with each run of Chinese or Japanese whole."""
    return _WORD.findall(normalised(text))


def is_unspaced(word: str) -> bool:
    return bool(_HAS_UNSPACED.search(word))


def headline_of(title: str, text: str) -> str:
    """A story's title, or else its first words."""
    if title.strip():
        return title
    opening = normalised(text.lstrip()[:_LONGEST_OPENING])
    for count, word in enumerate(_COUNTED_WORD.finditer(opening), 1):
        if count == OPENING_WORDS:
            return opening[: word.end()]
    return opening


@functools.lru_cache(maxsize=1 << 17)
def _stem(word: str, stemmer: str | None) -> str:
    return stems_of([word], stemmer)[0] or word  # Porter's rules leave nothing of "s"


@functools.lru_cache(maxsize=4096)
def _pattern(word: Word) -> regex.Pattern:
    """Chinese and Japanese need no boundary, since their runs are cut from any letters beside them."""
    inside = _IN_WORD if not regex.match(_HAN, word.spelling) else _HAN
    before, after = "" if word.open_start else f"(?<!{inside})", "" if word.open_end else f"(?!{inside})"
    return regex.compile(f"(?V1){before}{regex.escape(word.spelling)}{after}")
