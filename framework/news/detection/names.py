"""Naming an event or a storyline by the phrases that its headlines share.

A name depends only on the stories so far, and not on how they came in batches. It is weighed again whenever the event
has grown by half, and kept unless another fits clearly better.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Ints, evenly
from tdtlab.news.archive import Card
from tdtlab.text.key_terms import excerpt
from tdtlab.text.phrases import Phrase, phrases_in

_SAMPLE = 60
"""The most headlines that are read at one time."""
_LEAST_SHARE, _LONGER_SHARE = 0.12, 0.4
"""A phrase must be in this share of the headlines, and gives way to a longer one with that share of its count."""
_PLAIN_WORD_SHARE = 0.3
"""That for a lone word with no capital. A rarer one is usually a verb that reads badly alone."""
_FEWEST_HEADLINES = 5
"""What fewer have in common is largely chance, and the first reads better."""
_MOST_PHRASES, _FEWEST_WORDS, _ENOUGH_WORDS = 3, 2, 5
_GOOD_ENOUGH = 0.75
_HEADLINE_AS_NAME = 110  # characters
_TERMS = 5


class Name(NamedTuple):
    text: str = ""
    stems: Sequence[str] = ()
    """Those of its phrases. It has none if the headlines are few or share too little, and the first stands in."""
    size: int = 0
    """How many stories there were when it was last weighed."""


class Headlines:
    """What some stories' headlines have in common. One that is repeated counts once."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self._phrases = {card.headline: phrases_in(card.headline, card.language) for card in cards}
        self._counts = Counter(chain.from_iterable(self._phrases.values()))

    @property
    def typical(self) -> str:
        """The headline whose words the others use most, and of equals the first."""

        def agreement(headline: str) -> float:
            counts = [self._counts[phrase] - 1 for phrase in self._phrases[headline] if len(phrase) == 1]
            return float(sum(counts) / (len(counts) + 4) ** 0.5)

        return max(self._phrases, key=agreement)

    @property
    def terms(self) -> str:
        words = [phrase for phrase, _ in self._counts.most_common() if len(phrase) == 1]
        return ", ".join(excerpt(self._spelling(word), _HEADLINE_AS_NAME).lower() for word in words[:_TERMS])

    def renamed(self, old: Name, size: int) -> Name:
        if len(self._phrases) < _FEWEST_HEADLINES:
            return Name(old.text or excerpt(self.typical, _HEADLINE_AS_NAME), old.stems, size)
        phrases = self._key_phrases()
        stems = [stem for phrase in phrases for stem in phrase]
        if len(stems) < _FEWEST_WORDS or self._fit(old.stems) >= _GOOD_ENOUGH * self._fit(stems):
            return old._replace(size=size)
        return Name(excerpt(", ".join(map(self._spelling, sorted(phrases, key=self._place))), 120), stems, size)

    def _fit(self, stems: Sequence[str]) -> int:
        return sum(self._counts[stem,] for stem in stems)

    def _key_phrases(self) -> list[Phrase]:
        """Take the commonest word, widen it to the longest phrase that it usually stands in, and so on."""
        least = max(2, _LEAST_SHARE * len(self._phrases))
        left = [phrase for phrase, count in self._counts.most_common() if count >= least]
        chosen: list[Phrase] = []
        while left and len(chosen) < _MOST_PHRASES and sum(map(len, chosen)) < _ENOUGH_WORDS:
            word, needed = left[0][0], _LONGER_SHARE * self._counts[left[0]]
            widest = max((each for each in left if word in each and self._counts[each] >= needed), key=len)
            chosen += [widest] if len(widest) > 1 or self._stands_alone(widest) else []
            left = [phrase for phrase in left if set(phrase).isdisjoint(widest)]
        return chosen

    def _stands_alone(self, word: Phrase) -> bool:
        initial = self._spelling(word)[0]
        is_plain = initial.islower() or initial.isdigit()
        return not is_plain or self._counts[word] >= _PLAIN_WORD_SHARE * len(self._phrases)

    def _spelling(self, phrase: Phrase) -> str:
        """The commonest and then the shortest, where headlines that give every word a capital count for little."""
        votes: dict[str, float] = {}
        for headline, phrases in self._phrases.items():
            if spelling := phrases.get(phrase):
                votes[spelling] = votes.get(spelling, 0) + (1 if _has_lower_case(headline) else 0.1)
        return max(votes, key=lambda spelling: (votes[spelling], -len(spelling)))

    def _place(self, phrase: Phrase) -> float:
        """How far into a headline it usually stands."""
        return float(
            np.mean([list(each).index(phrase) / len(each) for each in self._phrases.values() if phrase in each])
        )


@lru_cache(maxsize=20_000)
def _has_lower_case(headline: str) -> bool:
    return any(word.islower() and len(word) > 4 for word in headline.split())


def sampled_headlines(numbers: Ints, card: Callable[[int], Card]) -> Headlines:
    return Headlines(list(map(card, evenly(numbers, _SAMPLE).tolist())))


def grown_name(name: Name, numbers: Sequence[int] | Ints, forgotten: int, card: Callable[[int], Card]) -> Name:
    """What an earlier name has become, now that the group has these stories after those that a state has forgotten."""
    while (size := name.size + max(1, name.size // 2)) <= forgotten + len(numbers):
        name = sampled_headlines(np.asarray(numbers[: size - forgotten]), card).renamed(name, size)
    return name
