"""The sizes that LDC and the papers give for the corpora, to set beside what was read."""

from collections.abc import Iterator
from datetime import UTC, datetime

from tdtlab.corpus.model import Corpus

_ENGLISH = ("newswire", "broadcast")
_SIZES = (
    ("TDT1", (1994, 7), (1995, 7), (), "about 16,000 (LDC)"),
    ("TDT2", (1998, 1), (1998, 7), (), "about 61,000 (Lo and Gauvain)"),
    ("TDT2, May and June, English", (1998, 5), (1998, 7), _ENGLISH, "22,445 (Papka et al.)"),
    ("TDT3, English newswire", (1998, 10), (1999, 1), ("newswire",), "about 15,000 (Lo and Gauvain)"),
    ("TDT3, English broadcasts", (1998, 10), (1999, 1), ("broadcast",), "about 24,000 (Lo and Gauvain)"),
    ("TDT3, Mandarin newswire", (1998, 10), (1999, 1), ("translated newswire",), "about 9,300 (Lo and Gauvain)"),
    ("TDT3, Mandarin broadcasts", (1998, 10), (1999, 1), ("translated broadcast",), "about 4,800 (Lo and Gauvain)"),
    ("TDT5", (2003, 4), (2003, 10), (), "407,503 (LDC)"),
)


def published_sizes(corpus: Corpus) -> Iterator[str]:
    """Yield a sentence for each known part of the corpus, with the count of stories read and the published one."""
    for name, start, end, media, published in _SIZES:
        period = corpus.between(datetime(*start, 1, tzinfo=UTC), datetime(*end, 1, tzinfo=UTC))
        if stories := [story for story in period.stories if not media or story.medium in media]:
            news = sum(story.news for story in stories)
            yield f"{name}: {len(stories):,} read, {news:,} of them news; published: {published}."
