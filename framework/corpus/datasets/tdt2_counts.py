"""Stories of LDC's TDT2 corpus, as term counts with no words or dates."""

import io

import numpy as np

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.sources import Files, github_file
from tdtlab.corpus.datasets.splitting import whole
from tdtlab.corpus.model import Corpus, Split, Story, sha256

_BACKGROUND_STORIES = 2_000


def _convert(files: Files) -> Corpus:
    from scipy.io import loadmat
    from scipy.sparse import csr_array

    stored = loadmat(io.BytesIO(files["TDT2_all.mat"]), spmatrix=False)
    topics = stored["gnd"].ravel()
    order = sorted(range(len(topics)), key=lambda row: sha256(str(row)))  # the file is sorted by topic
    stories = [Story(sha256(str(row))[:10], topics=(f"{topics[row]:02}",)) for row in order]
    counts = csr_array(stored["fea"], dtype=np.int32)[order]
    counts.sort_indices()
    return Corpus(
        "tdt2-counts",
        stories,
        counts,
        caveat="the order is synthetic, and costs are not comparable with NIST's",
    )


def _split(corpus: Corpus, *remainders: int) -> Split:
    topics = frozenset(topic for topic in corpus.topic_rows if int(topic) % 2 in remainders)
    background, stream = (
        corpus.take(range(_BACKGROUND_STORIES)),
        corpus.take(range(_BACKGROUND_STORIES, len(corpus))),
    )
    return Split(stream, background, topics, topics)


TDT2_COUNTS = Dataset(
    name="tdt2-counts",
    summary="10,212 TDT2 stories on 96 topics, as term counts",
    credit="Prepared by Deng Cai from LDC's TDT2 corpus, labelled by LDC's annotators",
    terms="No licence stated",
    limits="No words, dates or off-topic stories. The order is synthetic, so costs are not comparable with "
    "NIST's, and the set says nothing about time",
    source=github_file(
        "hiroyuki-kasai/NMFLibrary",
        "ed44132dfe1b5495df685006b42259f0bd16bea3",
        "applications/document_clustering/TDT2_all.mat",
        "fc7c23e270159fc98b2e1fc05bbcd9f9fbb62d6d4084f2cb9f170e064cc70612",
    ),
    convert=_convert,
    splits={
        "dev": lambda corpus: _split(corpus, 1),
        "test": lambda corpus: _split(corpus, 0),
        "all": lambda corpus: _split(corpus, 0, 1),
        "whole": whole,
    },
    level="storyline",
)
