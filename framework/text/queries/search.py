"""Finding words and phrases in a block. Its terms give the candidates, and text is read only where they cannot tell."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.text.block import Block
from tdtlab.text.queries.parts import Passage, Phrase, Reading, Word, headline_of
from tdtlab.text.weighting import term_counts
from tdtlab.text.words import caseless, normalised, stemmer_name, stems_of, words_and_breaks


class _Texts:
    """What all topics need of one block's text. Each story's forms are made when they are first asked for.

    A block was analysed in one way, so all the queries that search it have the same `Reading`.
    """

    def __init__(self, stories: Block) -> None:
        terms = np.flatnonzero(np.bincount(stories.terms)) if len(stories) > 1 else stories.terms
        self.term_numbers = dict(zip(stories.words(terms.tolist()), terms.tolist(), strict=True))
        self.stories = stories.titles_and_texts
        self.stemmed_otherwise = np.array(
            [bool(language) and stemmer_name(language) != stories.stemmer for language in stories.languages], bool
        )
        """The stories whose own language gave them other terms than a query's words get."""
        self._terms_as_queried: dict[int, set[str]] = {}
        self.headlines: dict[int, Passage] = {}
        self.headlines_with: dict[str | None, list[int]] = defaultdict(list)
        """For each term, the rows of those `headlines` that have it."""
        self._is_read = np.zeros(len(stories), bool)
        self._whole: dict[tuple[int, bool], str] = {}

    @cached_property
    def caseless_headlines(self) -> list[str]:
        return [caseless(headline_of(*story)) for story in self.stories]

    def read_headlines(self, rows: Ints, reading: Reading) -> None:
        for row in rows[~self._is_read[rows]].tolist():
            self.headlines[row] = Passage.of(headline_of(*self.stories[row]), reading)
            for term in self.headlines[row].terms:
                self.headlines_with[term].append(row)
        self._is_read[rows] = True

    def terms_as_queried(self, row: int, reading: Reading) -> set[str]:
        if row not in self._terms_as_queried:
            words = list(set(words_and_breaks(" ".join(self.stories[row]))))
            self._terms_as_queried[row] = set(stems_of(words, reading.stemmer))
        return self._terms_as_queried[row]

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

    def in_headline(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        found, texts = self._with_terms(phrases, among), self._texts
        for word in _spelled_words(phrases):
            spelling = caseless(word.spelling)
            found[found] = [spelling in texts.caseless_headlines[row] for row in self._rows_of(found)]
        if not found.any():
            return found
        texts.read_headlines(self._rows[found], self._reading)
        for term in _terms(phrases):
            found[found] = np.isin(self._rows[found], texts.headlines_with[term])
        found[found] = [all(phrase.is_in(texts.headlines[row]) for phrase in phrases) for row in self._rows_of(found)]
        return found

    def with_words(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        """The stories that have all the phrases' words, in any order."""
        found = self._with_terms(phrases, among)
        for word in _spelled_words(phrases):
            found[found] = [word.is_spelled_in(self._texts.whole(row, word.as_typed)) for row in self._rows_of(found)]
        return found

    def anywhere(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        """The stories that have each phrase in their title or their text."""
        found = self.with_words(phrases, among)
        for phrase in (phrase for phrase in phrases if len(phrase.words) > 1):
            found[found] = [
                any(phrase.is_in(Passage.of(text, self._reading)) for text in self._texts.stories[row])
                for row in self._rows_of(found)
            ]
        return found

    def _with_terms(self, phrases: tuple[Phrase, ...], among: Bools) -> Bools:
        """A new mask, of the stories that may have all the phrases as far as terms can tell."""
        terms = _terms(phrases)
        texts, found = self._texts, among & (terms <= self._texts.term_numbers.keys())
        for term in terms if found.any() else ():
            found &= self._stories.dot(np.array([texts.term_numbers[term]]), np.ones(1), term_counts) > 0
        if (foreign := among & texts.stemmed_otherwise[self._rows]).any():
            found[foreign] = [terms <= texts.terms_as_queried(row, self._reading) for row in self._rows_of(foreign)]
        return found

    def _rows_of(self, mask: Bools) -> list[int]:
        """Where the marked stories are in the block that these are a slice of."""
        return self._rows[mask].tolist()


def _terms(phrases: tuple[Phrase, ...]) -> set[str]:
    return {word.term for phrase in phrases for word in phrase.words if word.term}


def _spelled_words(phrases: tuple[Phrase, ...]) -> list[Word]:
    """The words of which terms say nothing."""
    return [word for phrase in phrases for word in phrase.words if not word.term]
