"""What counts as a word, and which words are stopped."""

import functools
import re
import unicodedata
from importlib.resources import files

import regex

_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufeff]")  # soft hyphen and joiners: inside words
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+")
_WORD_OR_BREAK = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*|\n")
_SYMBOL = regex.compile(r"\p{So}")  # NFKC would spell ™ as letters, and join them to the word before


def words_and_breaks(text: str) -> list[str]:
    """The words of a text, with "\\n" for each line break.

    A word is a run of letters, digits and combining marks, in compatibility form (NFKC) and case-folded.
    Chinese and Japanese, which have no spaces, become overlapping pairs of characters.
    """
    plain = unicodedata.normalize("NFKC", _SYMBOL.sub(" ", _INVISIBLE.sub("", text))).casefold()
    return _WORD_OR_BREAK.findall(_UNSPACED.sub(_bigrams, plain))


def _bigrams(match: regex.Match) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(1, len(run) - 1)))} "


@functools.cache
def stop_words() -> frozenset[str]:
    lines = files("tdtlab.text").joinpath("stop_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
