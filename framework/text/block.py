"""Blocks: analysed stories as a method sees them, with no labels."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, offsets, read_only, spans
from tdtlab.errors import InputError, PluginError, quoted, unknown
from tdtlab.index import postings
from tdtlab.spilling import release_pages
from tdtlab.text.bags import STOPPED
from tdtlab.text.block_data import AnalysedStory, BlockData, join_block_data

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Weighting = Callable[["Block"], Floats]
"""A weight for each entry of a block, made from that entry's own story and its statistics."""


class Block:
    """Some stories, in the order of their arrival.

    Iterate over it for plain Python values, or use the flat arrays: story i has the *entries*
    `indptr[i]:indptr[i + 1]`, one for each of its distinct terms. Slicing copies nothing, and all slices
    share one inverted index.
    """

    def __init__(self, analysed: BlockData, rows: Ints | None = None) -> None:
        self._data = analysed
        self._rows = np.arange(len(analysed.stories)) if rows is None else rows
        self._first, self._end = (int(self._rows[0]), int(self._rows[-1]) + 1) if len(self._rows) else (0, 0)
        self._contiguous = self._end - self._first == len(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Block of {len(self):,} stories>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self._data, self._rows)

    def __deepcopy__(self, memo: Any) -> Block:
        return self  # it never changes

    def __getitem__(self, which: slice | Sequence[int] | np.ndarray) -> Block:
        """The stories picked by a slice, a mask or rising positions."""
        rows = self._rows[which]
        if not (isinstance(which, slice) and which.step is None) and (rows.ndim != 1 or (rows[1:] <= rows[:-1]).any()):
            raise IndexError("pick stories by a slice, a mask or rising positions; iterate to get one story")
        return Block(self._data, rows)

    def __iter__(self) -> Iterator[AnalysedStory]:
        cached = self._data.derived.setdefault(AnalysedStory, {})
        for row in self._rows.tolist():
            if row not in cached:
                cached[row] = self._data.plain_story(row)
            yield cached[row]

    @cached_property
    def indptr(self) -> Ints:
        whole = self._data.bags.indptr
        if self._contiguous:
            return read_only(whole[self._first : self._end + 1] - whole[self._first])
        return read_only(offsets(whole[self._rows + 1] - whole[self._rows]))

    @property
    def terms(self) -> Ints:
        """Each entry's term, as a number."""
        return self._by_entry(self._data.bags.terms)

    @property
    def term_order(self) -> Ints:
        """For each entry, a number that rises with the stream's first use of its term. Break ties by this."""
        return self._by_entry(self._data.term_ranks)

    @property
    def counts(self) -> Ints:
        """Each entry's count in its story."""
        return self._by_entry(self._data.bags.counts)

    @property
    def names(self) -> Bools:
        """For each entry, whether its word always has a capital in its first four characters, in any cased script."""
        return self._by_entry(self._data.bags.names)

    @property
    def df(self) -> Ints:
        """For each entry, the stories known to hold its term when its own story arrived. It can be 0."""
        return self._by_entry(self._data.statistics.df)

    @property
    def cf(self) -> Ints:
        """For each entry, the known occurrences of its term when its story arrived."""
        return self._by_entry(self._data.statistics.cf)

    @property
    def totals(self) -> Ints:
        """For each story, the stories, term occurrences and distinct terms known when it arrived."""
        return self._by_story(self._data.statistics.totals)

    @property
    def lengths(self) -> Ints:
        """Each story's number of terms, after stopping."""
        return self._by_story(self._shared(_lengths))

    @property
    def numbers(self) -> Ints:
        """Each story's position in the stream."""
        return self._by_story(self._data.numbers)

    @property
    def clock(self) -> Floats:
        """Each story's day or, on an undated stream, its number."""
        days = self.days
        return read_only(self.numbers.astype(float)) if days is None else days

    @property
    def days(self) -> Floats | None:
        """Each story's time in days since 1970, or None on an undated stream."""
        return None if self._data.days is None else self._by_story(self._data.days)

    @property
    def texts(self) -> list[str]:
        """Each story's title and text."""
        stories = (self._data.stories[row] for row in self._rows.tolist())
        return [f"{title}\n{text}" if title else text for _, title, text, _, _ in stories]

    @property
    def ids(self) -> list[str]:
        """Each story's id."""
        return [self._data.stories[row][0] for row in self._rows.tolist()]

    @property
    def languages(self) -> list[str]:
        """The language that each story names for itself. It is empty for one that is read in the method's."""
        languages = self._data.languages
        return [languages[row] for row in self._rows.tolist()] if languages else [""] * len(self)

    @property
    def titles_and_texts(self) -> list[tuple[str, str]]:
        """Each story's title, which may be empty, and its text without the title."""
        return [self._data.stories[row][1:3] for row in self._rows.tolist()]

    @property
    def has_text(self) -> bool:
        """False for a corpus of counts. With text, a story's entries are in the order in which it first uses them."""
        return self._shared(_has_text)

    def column(self, name: str) -> list[Any]:
        """Each story's value in one of the other columns of the user's file or frame."""
        stories = [self._data.stories[row] for row in self._rows.tolist()]
        for id, *_, columns in stories:
            if name not in (columns or {}):
                raise InputError(f"the story {quoted(id)} has an {unknown('column', name, columns or ())}")
        return [columns[name] for *_, columns in stories if columns]

    @property
    def stemmer(self) -> str | None:
        """The name of the Snowball stemmer that made the terms."""
        return self._data.stemmer

    @property
    def term_limit(self) -> int:
        """A size for arrays that are indexed by term. It says nothing of the vocabulary: use `totals` for that."""
        return self._shared(_term_limit)

    def stories_holding(self, terms: Ints) -> Ints:
        """For each term, how many of these stories hold it."""
        whole = len(self) == len(self._data.stories)
        df = self._shared(_document_frequencies) if whole else _document_frequencies(self)
        return df[np.minimum(terms, len(df) - 1)]

    def context(self, name: str) -> np.ndarray:
        """What the method's `Context` noted of each story under this name."""
        if name not in self._data.context:
            raise PluginError(
                "these stories were not analysed for this method. Give it to `tdtlab.analyse` or, if another method "
                "wraps it, make it a parameter of that one"
            )
        return self._by_story(self._data.context[name])

    def words(self, terms: Sequence[int] | Ints) -> list[str]:
        """How some terms are spelled."""
        return [self._data.vocabulary[term] for term in terms]

    def weights(self, weighting: Weighting) -> Floats:
        """Each entry's weight. It is computed once for all topics."""
        return self._by_entry(self._shared(weighting))

    def shared[Derived](self, derive: Callable[[Block], Derived]) -> tuple[Derived, Ints]:
        """Something derived once for all topics from a larger block, and where these stories are in that block.

        What it holds for a story must come from that story alone.
        """
        return self._shared(derive), self._rows

    def dot(self, terms: Ints, weights: Floats, weighting: Weighting) -> Floats:
        """Each story's dot product with a sparse vector, through the inverted index."""
        return self.search(postings.dot, [weighting], np.asarray(terms, np.int64), np.asarray(weights, float))

    def search(self, scorer: Callable[..., Floats], weightings: Sequence[Weighting], *query: Any) -> Floats:
        """Run `scorer(*postings, *query, first_row, end_row)`, which gives a value for each row between."""
        indexes = [self._shared(_inverted, weighting) for weighting in weightings]
        values = scorer(*indexes, *query, self._first, self._end)
        return values if self._contiguous else values[self._rows - self._first]

    def count_pairs(self, pairs: Ints) -> Ints:
        """For rows (a, b, n), how often terms a and b fall within n words: an array of pairs by stories."""
        runs = np.split(self._rows, np.flatnonzero(np.diff(self._rows) > 1) + 1)
        ranges = np.array([(run[0], run[-1] + 1) for run in runs if len(run)], np.int64).reshape(-1, 2)
        counts = np.zeros((len(pairs), len(self)), np.int32)
        postings.count_pairs(self._shared(_word_positions), pairs - np.array([STOPPED, STOPPED, 0]), ranges, counts)
        return counts

    def matrix(self, weighting: Weighting | None = None, *, columns: int | None = None) -> csr_array:
        """The counts or weights as a SciPy matrix of stories by terms. Terms past `columns` are left out."""
        from scipy.sparse import csr_array

        values = self.counts if weighting is None else self.weights(weighting)
        shape = (len(self), max(_term_limit(self), 1))
        # Some of scikit-learn's models take only 32-bit indexes.
        matrix = csr_array((values, self.terms.astype(np.int32), self.indptr.astype(np.int32)), shape, copy=True)
        matrix.resize(len(self), shape[1] if columns is None else columns)
        return matrix

    @staticmethod
    def join(blocks: Sequence[Block]) -> Block:
        """The stories of several blocks, which should follow one another. Slices of one block are not copied."""
        blocks = [block for block in blocks if len(block)] or blocks[:1]
        rows = np.concatenate([block._rows for block in blocks])
        if all(block._data is blocks[0]._data for block in blocks) and (rows[1:] > rows[:-1]).all():
            return Block(blocks[0]._data, rows)
        return Block(join_block_data([block._data.take(block._rows) for block in blocks]))

    def copy(self) -> Block:
        """These stories in arrays of their own, which hold nothing of the rest of the stream."""
        return Block(self._data.take(self._rows))

    def pieces(self) -> Iterator[tuple[int, Block]]:
        """The stories in blocks whose weights and indexes are of a bounded size, each with its first position.

        Those of a usual stream are made once and kept. Those of a very large one live only as long as a piece.
        """
        if not self._data.is_huge:
            yield 0, self
            return
        step = self._data.stories_in_a_piece
        for start in range(0, len(self), step):
            yield start, self[start : start + step].copy_if_huge()

    def copy_if_huge(self) -> Block:
        """These stories, copied out of a very large stream so that using them does not index all of it."""
        if not self._data.is_huge:
            return self
        copy = self.copy()
        release_pages()
        return copy

    def _shared[Derived](self, derive: Callable[..., Derived], *arguments: Any) -> Derived:
        """Call `derive` on the whole block that this one is a slice of, once for all its slices."""
        derived, key = self._data.derived, (derive, arguments)
        if key not in derived:
            derived[key] = derive(Block(self._data), *arguments)
        return derived[key]

    @cached_property
    def _entries(self) -> slice | Ints:
        whole = self._data.bags.indptr
        if self._contiguous:
            return slice(whole[self._first], whole[self._end])
        return spans(whole[self._rows], np.diff(self.indptr))

    def _by_entry(self, values: np.ndarray) -> np.ndarray:
        return read_only(np.asarray(values[self._entries]))

    def _by_story(self, values: np.ndarray) -> np.ndarray:
        return read_only(np.asarray(values[self._first : self._end] if self._contiguous else values[self._rows]))


def _term_limit(stories: Block) -> int:
    return int(stories.terms.max()) + 1 if len(stories.terms) else 0


def _document_frequencies(stories: Block) -> Ints:
    """How many of the stories hold each term. The last cell is 0, and stands for all higher terms."""
    return np.append(np.bincount(stories.terms), 0)


def _lengths(stories: Block) -> Ints:
    lengths = np.zeros(len(stories), np.int64)
    filled = np.diff(stories.indptr) > 0
    lengths[filled] = np.add.reduceat(stories.counts, stories.indptr[:-1][filled], dtype=np.int32)
    return lengths


def _has_text(stories: Block) -> bool:
    return any(title or text for _, title, text, _, _ in stories._data.stories)


def _inverted(stories: Block, weighting: Weighting) -> postings.Postings:
    return postings.invert(stories.indptr, stories.terms, stories.weights(weighting))


def _word_positions(stories: Block) -> postings.Postings:
    bags = stories._data.bags
    if bags.sequence is None or bags.sequence_indptr is None:
        raise ValueError('word positions are kept only for a method whose `needs` includes "word order"')
    # Shifted by one, so that stop words have a list of their own, which nobody asks for.
    return postings.invert(bags.sequence_indptr, bags.sequence - STOPPED, np.arange(len(bags.sequence), dtype=float))
