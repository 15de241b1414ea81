"""Terms by which a name is matched in other languages and scripts, as Трампа is with Trump and Trumpovi."""

import re

from tdtlab.text.words import stems_of

SOUND_MARK = "\u01c2"
"""Starts a term that stands for a sound. It is a letter, as terms need, but of no language in the news."""
_SPELLINGS = {"x": "ks", "ph": "f", "th": "t", "kh": "h", "ch": "c", "sh": "s", "sz": "s", "cz": "c", "zh": "z"}
_SPELLINGS |= {"ck": "k", "q": "k", "w": "v", "z": "s", "g": "h"}
_SPELLING = re.compile("|".join(sorted(_SPELLINGS, key=len, reverse=True)))
_HARD_C = re.compile("c(?=[aoulr])")
_VOWELS = re.compile("[aeiouyj]+")
_DOUBLED = re.compile(r"(.)\1+")
_NO_LETTER = re.compile("[^a-z]")
_SOUNDS = 4
"""So few that a case ending does not count."""


def linking_terms(stem: str) -> list[str]:
    """A stem's further terms: the one that English would make of it in Latin letters, and one for its sound."""
    from anyascii import anyascii

    latin = _NO_LETTER.sub("", anyascii(stem).lower())
    if len(latin) < 3:
        return []
    english = stems_of([latin.replace("ks", "x")], "porter")
    plain = _HARD_C.sub("k", _SPELLING.sub(lambda match: _SPELLINGS[match[0]], latin))
    consonants = _DOUBLED.sub(r"\1", _VOWELS.sub("a", plain[0]) + _VOWELS.sub("", plain[1:]))
    sound = consonants if len(consonants) >= 3 else re.sub("[yj]", "i", plain)  # a short name needs its vowels
    return [*(term for term in english if term != stem), SOUND_MARK + sound[:_SOUNDS]]
