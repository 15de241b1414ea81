"""Finding words and phrases in a block. Its terms give the candidates, and text is read only where they cannot tell."""

import numpy as np

from tdtlab.arrays import Bools
from tdtlab.text.block import Block
from tdtlab.text.queries.parts import Phrase, Reading, Word, headline_of, words_of
from tdtlab.text.weighting import term_counts
from tdtlab.text.words import caseless, normalised


class _Texts:
    """What all topics need of one block's text. Each story's forms are made when they are first asked for."""

    def __init__(self, stories: Block) -> None:
        terms = np.flatnonzero(np.bincount(stories.terms)) if len(stories) > 1 else stories.terms
        self.term_numbers = dict(zip(stories.words(terms.tolist()), terms.tolist(), strict=True))
        self.stories = stories.titles_and_texts
        self._headlines: dict[int, list[str]] = {}
        self._whole: dict[tuple[int, bool], str] = {}

    def headline(self, row: int) -> list[str]:
        if row not in self._headlines:
            self._headlines[row] = words_of(headline_of(*self.stories[row]))
        return self._headlines[row]

    def whole(self, row: int, as_typed: bool) -> str:
        if (row, as_typed) not in self._whole:
            text = normalised("\n".join(self.stories[row])) if as_typed else caseless(self.whole(row, True))
            self._whole[row, as_typed] = text
        return self._whole[row, as_typed]


class Search:
    """Searches some stories. Each method narrows a mask of them to those that have what is asked for."""

    def __init__(self, stories: Block, reading: Reading) -> None:
        self._stories, self._reading = stories, reading
        self._texts, self._rows = stories.shared(_Texts)

    def with_terms(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        """The stories that may have all the phrases, as far as terms can tell."""
        terms = {word.term for phrase in phrases for word in phrase.words if word.term}
        if not terms <= self._texts.term_numbers.keys():
            return np.zeros_like(among)
        for term in terms:
            among = among & (self._stories.dot(np.array([self._texts.term_numbers[term]]), np.ones(1), term_counts) > 0)
        return among

    def in_headline(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        found = self.with_terms(phrases, among).copy()
        for position, row in self._candidates(found):
            headline = self._texts.headline(row)
            found[position] = all(phrase.is_in(headline, self._reading) for phrase in phrases)
        return found

    def with_words(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        """The stories that have all the phrases' words, in any order."""
        found = self.with_terms(phrases, among).copy()
        for word in (word for phrase in phrases for word in phrase.words if not word.term):
            for position, row in self._candidates(found):
                found[position] = self._is_spelled(word, row)
        return found

    def anywhere(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        """The stories that have each phrase in their title or their text."""
        found = self.with_words(phrases, among)
        longer = [phrase for phrase in phrases if len(phrase.words) > 1]
        for position, row in self._candidates(found) if longer else ():
            passages = [words_of(passage) for passage in self._texts.stories[row]]
            found[position] = all(any(phrase.is_in(each, self._reading) for each in passages) for phrase in longer)
        return found

    def _is_spelled(self, word: Word, row: int) -> bool:
        return word.is_spelled_in(self._texts.whole(row, word.as_typed))

    def _candidates(self, mask: Bools) -> list[tuple[int, int]]:
        """The position of each marked story among these stories, and in the block that they are a slice of."""
        positions = np.flatnonzero(mask)
        return list(zip(positions.tolist(), self._rows[positions].tolist(), strict=True))
