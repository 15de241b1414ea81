"""What counts as a word, and which words are stopped, and their stems."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from importlib.resources import files

import regex
import Stemmer

from tdtlab.messages import say

_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufeff]")  # soft hyphen and joiners: inside words
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+")
_WORD_OR_BREAK = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*|\n")
_ASCII_WORD_OR_BREAK = re.compile(r"[a-z0-9]+|\n")
_SYMBOL = regex.compile(r"\p{So}")  # NFKC would spell ™ as letters, and join them to the word before


def words_and_breaks(text: str) -> list[str]:
    """The words of a text, with "\\n" for each line break.

    A word is a run of letters, digits and combining marks, in compatibility form (NFKC) and case-folded.
    Chinese and Japanese, which have no spaces, become overlapping pairs of characters.
    """
    if text.isascii():
        return _ASCII_WORD_OR_BREAK.findall(text.lower())
    return _WORD_OR_BREAK.findall(_UNSPACED.sub(_bigrams, caseless(normalised(text))))


def normalised(text: str) -> str:
    """The text in compatibility form, without symbols and the invisible characters inside words."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _SYMBOL.sub(" ", _INVISIBLE.sub("", text)))


def caseless(text: str) -> str:
    return text.casefold().replace("i\u0307", "i")  # what folding leaves of the Turkish İ


def _bigrams(match: regex.Match) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(1, len(run) - 1)))} "


def written_words_and_breaks(text: str) -> list[str]:
    """The same words as `words_and_breaks` finds, in the case in which they were written."""
    plain = normalised(text).replace("\u0345", "\u03b9")  # the only mark that folding makes a letter: Greek iota
    return _WORD_OR_BREAK.findall(_UNSPACED.sub(_bigrams, plain))


def capitalised(words: Iterable[str]) -> list[bool]:
    """Whether each word has a capital among its first four characters, as "Élysée" and "iPhone" have."""
    return [not word.islower() and word[:4] != word[:4].lower() for word in words]


def stemmer_name(language: str) -> str | None:
    if language == "english":
        return "porter"
    return language if language in Stemmer.algorithms() else None


def stems_of(words: list[str], stemmer: str | None) -> list[str]:
    if not (stemmer and words):
        return words
    stems = Stemmer.Stemmer(stemmer, maxCacheSize=0).stemWords(words)
    # Some Snowball stemmers leave capitals or marks of their own, but a stem must be spelled like a word.
    return stems if stemmer == "porter" else ["".join(_WORD_OR_BREAK.findall(stem.casefold())) for stem in stems]


@functools.cache
def stop_words(language: str = "english", *, quietly: bool = False) -> frozenset[str]:
    if language == "english":
        return frozenset(word for line in _lines("stop_words.txt") for word in line.split())
    from stop_words import safe_get_stop_words

    # Character pairs are not words, so no list fits them.
    listed = safe_get_stop_words(language) if language not in {"chinese", "japanese"} else []
    if not listed and language != "other" and not quietly:
        say(f"No stop words are dropped for {language}. Idf still gives common words little weight.")
    kept = (line.removeprefix(f"{language}:") for line in _lines("kept_words.txt") if line.startswith(f"{language}:"))
    return frozenset(words_and_breaks(" ".join(listed))) - frozenset(words_and_breaks(" ".join(kept)))


def _lines(name: str) -> list[str]:
    lines = files("tdtlab.text").joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
