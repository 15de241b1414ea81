"""Remakes the TREC run of the experiment `modern/trec`, with the library bm25s, which must be installed.

A topic's query is its fourth story, the one that a tracker gets at Nt 1. Its run is the best 50 of the later stories.
"""

from pathlib import Path

import bm25s
import numpy as np

import tdtlab
from tdtlab.scoring.ranking import trec_name

DEPTH = 50
OUT = Path(__file__).parents[1] / "experiments" / "modern" / "bm25.run"


def main() -> None:
    corpus = tdtlab.load_corpus("epimine")
    tokens = bm25s.tokenize([story.full_text for story in corpus.stories], return_ids=False)
    index = bm25s.BM25()
    index.index(tokens)
    with OUT.open("w", encoding="utf-8") as run:
        for topic, rows in sorted(corpus.topic_rows.items()):
            seed = rows[3]
            scores = index.get_scores(tokens[seed])
            scores = scores / scores[seed]  # so that one threshold can serve all topics
            best = seed + 1 + np.argsort(-scores[seed + 1 :], kind="stable")[:DEPTH]
            for rank, row in enumerate(best, 1):
                run.write(f"{trec_name(topic)} Q0 {corpus.stories[row].id} {rank} {scores[row]:.4f} bm25\n")


if __name__ == "__main__":
    main()
