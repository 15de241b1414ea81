"""From text to integer terms: words, stopping, stemming and counting."""

from collections.abc import Iterable, Iterator
from itertools import batched, chain, compress, groupby

import numpy as np

from tdtlab.arrays import Bools, Ints, grown, offsets
from tdtlab.compiled import kernel
from tdtlab.corpus.model import Corpus, Story
from tdtlab.text.bags import STOPPED, Bags, join_bags
from tdtlab.text.languages import language_named
from tdtlab.text.names import linking_terms
from tdtlab.text.scanner import Scanner
from tdtlab.text.words import capitalised, caseless, stemmer_name, stems_of, stop_words, written_words_and_breaks

_BATCH_BYTES = 1 << 20  # a batch and its working arrays stay in the processor's cache
_JOINED_AT_ONCE = 128  # batches. Freed small arrays stay with the process, so few should be alive at once
_SCANNER_BYTES = 1 << 26  # unspaced scripts make a chunk of each sentence, so the scanner is renewed


class Analyser:
    """Turns texts into bags of terms. Terms are numbered as they first appear, so later texts change none.

    >>> analyser = Analyser()
    >>> bags = analyser.analyse(["The floods flooded Orléans"])
    >>> analyser.vocabulary, bags.counts.tolist()
    (['flood', 'orléan'], [2, 1])
    """

    def __init__(
        self, *, stopping: bool = True, stemming: bool = True, language: str = "english", word_order: bool = False
    ) -> None:
        self.vocabulary: list[str] = []
        self.stemmer = stemmer_name(language) if stemming else None
        self._language, self._stopping, self._stemming, self._word_order = language, stopping, stemming, word_order
        self._stems = Scanner()
        self._tally = np.zeros(1, np.int64)
        self._lexicons: dict[str, _Lexicon] = {}

    def analyse(self, texts: Iterable[str], language: str = "") -> Bags:
        """`language` is the one that the texts name for themselves, if they do."""
        bags = (self._analyse_batch(batch, language) for batch in _batches(texts))
        return join_bags(list(map(join_bags, batched(bags, _JOINED_AT_ONCE, strict=False))))

    def bags(self, corpus: Corpus) -> Bags:
        """Analyse a corpus. One that comes as counts keeps its columns as terms."""
        counts = corpus.counts
        if counts is None:
            runs = groupby(corpus.stories, self.own_language) if self.languages(corpus) else [("", corpus.stories)]
            return join_bags([self.analyse((story.full_text for story in run), language) for language, run in runs])
        self.vocabulary.extend(f"#{column}" for column in range(len(self.vocabulary), counts.shape[1]))
        return Bags(
            counts.indptr.astype(np.int64),
            counts.indices.astype(np.uint32),
            counts.data.astype(np.int32),
            names=np.zeros(counts.nnz, bool),
        )

    def own_language(self, story: Story) -> str:
        """The language that a story names, or nothing if that makes no difference to its terms."""
        language = language_named(story.language)
        return "" if language == self._language == "english" else language

    def languages(self, corpus: Corpus) -> list[str] | None:
        """Each story's `own_language`, unless none has one."""
        languages = [self.own_language(story) if story.language else "" for story in corpus.headers]
        return languages if any(languages) else None

    def _analyse_batch(self, texts: list[bytes], language: str) -> Bags:
        if language not in self._lexicons or self._lexicons[language].scanner.size > _SCANNER_BYTES:
            self._lexicons[language] = _Lexicon()
        lexicon = self._lexicons[language]
        chunks, starts, new_chunks = lexicon.scanner.scan(texts)
        if new_chunks:
            self._learn(lexicon, new_chunks, language)
        counted = written = _expand_chunks(chunks, starts, lexicon.indptr, lexicon.terms)
        if _links_names(language):
            is_link = _expand_chunks(chunks, starts, lexicon.indptr, lexicon.links)[1] > 1
            is_capitalised = counted[1] & 1 > 0
            counted, written = _only(counted, ~is_link | is_capitalised), _only(written, ~is_link)
        bags = Bags(*_count(*counted, self._tally))
        return bags._replace(sequence_indptr=written[0], sequence=written[1] >> 1) if self._word_order else bags

    def _learn(self, lexicon: _Lexicon, chunks: list[bytes], language: str) -> None:
        """Record the terms of each new chunk."""
        words, capitals, sizes = _words_of(chunks)
        stopped = stop_words(language or self._language) if self._stopping else frozenset()
        is_kept = ~np.fromiter(map(stopped.__contains__, words), bool, len(words))
        kept = words[is_kept].tolist()
        stems = stems_of(kept, stemmer_name(language or self._language) if self._stemming else None)
        if not all(stems):  # Porter's rules leave nothing of "s"
            stems = [stem or word for stem, word in zip(stems, kept, strict=True)]
        ends, is_link = np.cumsum(sizes), np.zeros(len(words), bool)
        if _links_names(language):  # each word is followed by its linking terms
            linked = [[stem, *linking_terms(stem)] for stem in stems]
            stems, spans = list(chain.from_iterable(linked)), np.ones(len(words), int)
            spans[is_kept] = list(map(len, linked))
            is_kept, capitals, starts = is_kept.repeat(spans), capitals.repeat(spans), offsets(spans)
            ends, is_link = starts[ends], ~np.isin(np.arange(starts[-1]), starts)
        # A stem is one chunk, so a second scanner numbers them, and faster than a dictionary would.
        numbers, _, new_stems = self._stems.scan([" ".join(stems).encode()])
        terms = np.full(len(is_kept), STOPPED, np.int32)
        terms[is_kept] = numbers >> 1
        self.vocabulary += map(bytes.decode, new_stems)
        self._tally = grown(self._tally, len(self.vocabulary) + 1)
        lexicon.add(ends, 2 * terms + capitals, 2 * is_link if _links_names(language) else None)


class _Lexicon:
    """The chunks that one language has had. Chunk c has the `terms` from `indptr[c]` to `indptr[c + 1]`.

    Each is twice the term's number, plus 1 if its spelling has a capital. `links` is 2 for a linking term.
    """

    def __init__(self) -> None:
        self.scanner, self._count = Scanner(), 0
        self.indptr, self.terms, self.links = np.zeros(1, np.uint32), np.zeros(1, np.int32), np.zeros(1, np.int32)

    def add(self, ends: Ints, terms: Ints, links: Ints | None) -> None:
        first, used = self._count, int(self.indptr[self._count])
        self._count += len(ends)
        self.indptr = grown(self.indptr, self._count + 1)
        self.indptr[first + 1 : self._count + 1] = used + ends
        self.terms = grown(self.terms, used + len(terms))
        self.terms[used : used + len(terms)] = terms
        if links is not None:
            self.links = grown(self.links, used + len(terms))
            self.links[used : used + len(terms)] = links


def _links_names(language: str) -> bool:
    """English is what the others are linked to. Pairs of Chinese characters are no names."""
    return language not in {"", "english", "chinese", "japanese"}


def _only(rows: tuple[Ints, Ints], kept: Bools) -> tuple[Ints, Ints]:
    indptr, sequence = rows
    return offsets(kept)[indptr], sequence[kept]


def _words_of(chunks: list[bytes]) -> tuple[np.ndarray, Bools, Ints]:
    """The words of all chunks in turn, which of them the spellings capitalise, and how many each chunk has.

    An ASCII chunk is already a word in lower case, so only the others need the slow Unicode rules.
    """
    is_ascii = np.fromiter(map(bytes.isascii, chunks), bool, len(chunks))
    others = b"\n".join([*compress(chunks, (~is_ascii).tolist()), b""]).decode("utf-8", "surrogatepass")
    found = np.array(written_words_and_breaks(others), object)
    is_break = found == "\n"
    written = found[~is_break].tolist()

    sizes = np.ones(len(chunks), np.int64)
    sizes[~is_ascii] = np.diff(np.flatnonzero(is_break), prepend=-1) - 1
    from_ascii = np.repeat(is_ascii, sizes)
    words, capitals = np.empty(len(from_ascii), object), np.zeros(len(from_ascii), bool)
    words[from_ascii] = b" ".join(compress(chunks, is_ascii.tolist())).decode().split()
    words[~from_ascii] = caseless(" ".join(written)).split()
    capitals[~from_ascii] = capitalised(written)
    return words, capitals, sizes


def _batches(texts: Iterable[str]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for text in texts:
        batch.append(text.encode("utf-8", "surrogatepass"))
        size += len(batch[-1])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


@kernel
def _expand_chunks(chunks: Ints, starts: Ints, chunk_indptr: Ints, chunk_terms: Ints) -> tuple[Ints, Ints]:
    """Replace each chunk by its terms. As for chunks, each is twice its number, plus 1 if it is capitalised."""
    one, size = np.uint32(1), 0
    for chunk in chunks:
        size += int(chunk_indptr[(chunk >> one) + one] - chunk_indptr[chunk >> one])
    indptr, sequence = np.zeros(len(starts), np.int64), np.empty(size, np.int32)
    written = np.uint64(0)
    for story in range(len(starts) - 1):
        for chunk in chunks[starts[story] : starts[story + 1]]:
            position, end = np.uint64(chunk_indptr[chunk >> one]), chunk_indptr[(chunk >> one) + one]
            while position < end:
                sequence[written] = chunk_terms[position] | (chunk & one)
                written += one
                position += one
        indptr[story + 1] = written
    return indptr, sequence


@kernel
def _count(sequence_indptr: Ints, sequence: Ints, tally: Ints) -> tuple[Ints, Ints, Ints, Bools]:
    """Count each story's terms, and mark as names those that are always capitalised.

    `tally` is zeroed working space, with cell 0 for stop words and cell t + 1 for term t. A cell's low 32 bits count
    the term's occurrences, and its high bits the capitalised ones.
    """
    indptr, terms = np.zeros(len(sequence_indptr), np.int64), np.empty(len(sequence) + 1, np.uint32)
    counts, names = np.empty(len(sequence), np.int32), np.empty(len(sequence), np.bool_)
    written = np.uint64(0)
    for story in range(len(indptr) - 1):
        tally[0] = 1  # so that no stop word is ever seen for the first time
        for marked in sequence[sequence_indptr[story] : sequence_indptr[story + 1]]:
            cell = np.uint64((marked >> 1) - STOPPED)
            terms[written] = marked >> 1
            written += np.uint64(tally[cell] == 0)
            tally[cell] += 1 + ((marked & 1) << 32)
        indptr[story + 1] = written
        for entry in range(indptr[story], indptr[story + 1]):
            counts[entry] = tally[terms[entry] + 1] & 0xFFFFFFFF
            names[entry] = tally[terms[entry] + 1] >> 32 == counts[entry]
            tally[terms[entry] + 1] = 0
    return indptr, terms[:written].copy(), counts[:written].copy(), names[:written].copy()
