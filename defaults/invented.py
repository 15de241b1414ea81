"""Streams in a made-up language, whose proportions range more widely than those of the few labelled sets.

Events belong to storylines, and storylines to kinds of news. A story mixes the words of its event, its storyline and
its kind with those that all stories use.
"""

import random
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from tdtlab.corpus.model import SECONDS_PER_DAY, Corpus, Story
from tdtlab.defaults.streams import between, undated, with_boilerplate

_COMMON_WORDS, _COMMON_NAMES = 20_000, 3000


class _Style(NamedTuple):
    """What all the stories of a stream have in common."""

    words: float
    shares: list[float]
    """Of the words that come from the event, the storyline, the kind and the language at large."""
    name_share: float


def invented(chance: random.Random, words: tuple[int, int] = (8, 200)) -> Corpus:
    """One stream, whose topics are either its events or its storylines. `words` bounds a story's usual length."""
    by_event = chance.random() < 0.5
    writer = _Writer(chance, by_event, words)
    span, size = between(chance, 10, 3000), between(chance, 30, 2000)
    usual_events = between(chance, 1, 6) if by_event else between(chance, 1, 40)
    usual_stories = between(chance, 1.2, 15) if by_event else between(chance, 1, 6)
    life, pace = span * between(chance, 0.01, 1), between(chance, 0.2, 5)
    kinds = [writer.kind() for _ in range(int(between(chance, 1, 30)))]

    stories: list[Story] = []
    for storyline in count():
        if len(stories) > size:
            break
        kind, own, start = chance.choice(kinds), writer.subject(), chance.uniform(0, span)
        for event in range(_how_many(chance, usual_events, size / 4)):
            vocabularies, day = [writer.subject(), own, kind], start + chance.uniform(0, life)
            topic = f"{storyline} {event}" if by_event else str(storyline)
            for _ in range(_how_many(chance, usual_stories, size / 4)):
                time = datetime.fromtimestamp((day + chance.expovariate(1 / pace)) * SECONDS_PER_DAY, UTC)
                stories.append(Story(str(len(stories)), writer.text(vocabularies), time=time, topics=(topic,)))
    stream = Corpus("invented", sorted(stories, key=lambda story: story.time or 0))
    stream = undated(stream, chance) if chance.random() < 0.3 else stream
    return with_boilerplate(stream, chance) if chance.random() < 0.3 else stream


class _Writer:
    def __init__(self, chance: random.Random, by_event: bool, words: tuple[int, int]) -> None:
        self._chance, self._numbers = chance, count()
        own = [between(chance, 0.12, 0.4), between(chance, 0.03, 0.25)]
        shares = [*(own if by_event else own[::-1]), between(chance, 0.03, 0.5), between(chance, 0.25, 1)]
        self._style = _Style(between(chance, *words), shares, chance.choice([0, 0.15, 0.3, 0.5]))

    def kind(self) -> list[str]:
        return self._vocabulary(self._style.words * between(self._chance, 2, 10), 0)

    def subject(self) -> list[str]:
        return self._vocabulary(self._style.words**0.8 * between(self._chance, 0.5, 4), self._style.name_share)

    def _vocabulary(self, size: float, name_share: float) -> list[str]:
        """Some words are new to the stream, and the others are used elsewhere too."""
        chance, words = self._chance, []
        for _ in range(2 + int(size)):
            is_name = chance.random() < name_share
            new = f"{'New' if is_name else 'new'}{next(self._numbers)}"
            words.append(new if chance.random() < 0.4 else self._common(is_name, 10))
        return words

    def text(self, vocabularies: list[list[str]]) -> str:
        chance, words = self._chance, []
        shares = [share * chance.lognormvariate(0, 0.4) for share in self._style.shares]
        length = 3 + int(self._style.words * chance.lognormvariate(0, 0.4))
        for source in chance.choices([*vocabularies, None], shares, k=length):
            if source:
                words.append(source[int(between(chance, 1, len(source) + 1)) - 1])
            else:
                words.append(self._common(chance.random() < self._style.name_share / 3, 3))
        return " ".join(words)

    def _common(self, is_name: bool, lowest_rank: int) -> str:
        rank = int(between(self._chance, lowest_rank, _COMMON_NAMES if is_name else _COMMON_WORDS))
        return f"Name{rank}" if is_name else f"word{rank}"


def _how_many(chance: random.Random, usual: float, most: float) -> int:
    return max(1, round(min(most, usual * chance.lognormvariate(-0.3, 1))))
