"""The arrays that a block shares with all its slices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints, offsets, spans
from tdtlab.corpus.on_demand import picked
from tdtlab.text.bags import Bags, join_bags
from tdtlab.text.statistics import ArrivalStatistics

Unlabelled = tuple[str, str, str, str, Mapping[str, Any] | None]
"""A story's id, title, text, source and other columns. Plain tuples of strings cost the garbage collector nothing."""

MOST_ENTRIES_INDEXED = 12_000_000


class AnalysedStory(NamedTuple):
    """One story of a block, for methods written in plain Python."""

    id: str
    title: str
    text: str
    source: str
    day: float | None
    counts: Mapping[str, int]
    df: Mapping[str, int]
    corpus_size: int
    columns: Mapping[str, Any]
    """The other columns of the user's file or frame. Those that may hold labels are left out."""
    language: str = ""
    """The language that it names for itself, if it was analysed by that."""


@dataclass(eq=False)
class BlockData:
    bags: Bags
    statistics: ArrivalStatistics
    stories: Sequence[Unlabelled]
    numbers: Ints
    days: Floats | None
    vocabulary: Sequence[str]
    stemmer: str | None
    languages: Sequence[str] | None = None
    term_order: Ints | None = None
    """For each entry, its term's rank in the `TermOrder`, where that is not the term's number."""
    context: dict[str, np.ndarray] = field(default_factory=dict)
    derived: dict[Any, Any] = field(default_factory=dict)
    """Weights and indexes, made when first asked for."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"derived": {}}

    @property
    def term_ranks(self) -> Ints:
        return self.bags.terms if self.term_order is None else self.term_order

    @property
    def is_huge(self) -> bool:
        return len(self.bags.terms) > MOST_ENTRIES_INDEXED

    @property
    def stories_in_a_piece(self) -> int:
        """How many have about a quarter of the entries that may be indexed at once."""
        return max(1, MOST_ENTRIES_INDEXED // 4 * len(self.stories) // len(self.bags.terms))

    def plain_story(self, row: int) -> AnalysedStory:
        entries = slice(self.bags.indptr[row], self.bags.indptr[row + 1])
        words = [self.vocabulary[term] for term in self.bags.terms[entries].tolist()]
        counts, df = (
            MappingProxyType(dict(zip(words, values[entries].tolist(), strict=True)))
            for values in (self.bags.counts, self.statistics.df)
        )
        day = None if self.days is None else float(self.days[row])
        id, title, text, source, columns = self.stories[row]
        corpus_size = int(self.statistics.totals[row, 0])
        others, language = MappingProxyType(columns or {}), self.languages[row] if self.languages else ""
        return AnalysedStory(id, title, text, source, day, counts, df, corpus_size, others, language)

    def take(self, rows: Ints) -> BlockData:
        """Copy some of the stories."""

        def cut(indptr: Ints) -> tuple[Ints, Ints]:
            sizes = indptr[rows + 1] - indptr[rows]
            return offsets(sizes), spans(indptr[rows], sizes)

        indptr, entries = cut(self.bags.indptr)
        bags = Bags(indptr, self.bags.terms[entries], self.bags.counts[entries], self.bags.names[entries])
        if self.bags.sequence is not None and self.bags.sequence_indptr is not None:
            sequence_indptr, words = cut(self.bags.sequence_indptr)
            bags = bags._replace(sequence_indptr=sequence_indptr, sequence=self.bags.sequence[words])
        statistics = ArrivalStatistics(
            self.statistics.df[entries], self.statistics.cf[entries], self.statistics.totals[rows]
        )
        days = None if self.days is None else self.days[rows]
        return BlockData(
            bags,
            statistics,
            picked(self.stories, rows.tolist()),
            self.numbers[rows],
            days,
            self.vocabulary,
            self.stemmer,
            self.languages and [self.languages[row] for row in rows],
            None if self.term_order is None else self.term_order[entries],
            {name: values[rows] for name, values in self.context.items()},
        )


def join_block_data(parts: Sequence[BlockData]) -> BlockData:
    days = [part.days for part in parts if part.days is not None]
    tagged = any(part.languages for part in parts)
    reordered = any(part.term_order is not None for part in parts)
    return BlockData(
        join_bags([part.bags for part in parts]),
        ArrivalStatistics(*map(np.concatenate, zip(*(part.statistics for part in parts), strict=True))),
        [story for part in parts for story in part.stories],
        np.concatenate([part.numbers for part in parts]),
        np.concatenate(days) if len(days) == len(parts) else None,
        parts[0].vocabulary,
        parts[0].stemmer,
        [each for part in parts for each in part.languages or [""] * len(part.stories)] if tagged else None,
        np.concatenate([part.term_ranks for part in parts]) if reordered else None,
        {name: np.concatenate([part.context[name] for part in parts]) for name in parts[0].context},
    )
