"""The speed baseline: tracking and detection as a researcher would write them with scikit-learn.

It does less than we do (no stemming, idf taken from the whole file), so the comparison favours it.

    python baseline.py analyse|track|detect STORIES.jsonl [THRESHOLD]
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

TOPICS = 100
BLOCK = 128
WINDOW = 2000


def track(vectors: Any, threshold: float) -> np.ndarray:
    """Cosine of every story to each of the first TOPICS stories."""
    return (vectors @ vectors[:TOPICS].T).toarray() >= threshold


def detect(vectors: Any, threshold: float) -> np.ndarray:
    """Each story joins its nearest neighbour among about WINDOW earlier ones, or opens a cluster."""
    clusters = np.arange(vectors.shape[0])
    for start in range(0, len(clusters), BLOCK):
        first = max(0, start - WINDOW)
        block = (vectors[first : start + BLOCK] @ vectors[start : start + BLOCK].T).T.toarray()
        for story, row in enumerate(block, start):
            earlier = row[: story - first]
            if earlier.size and earlier.max() >= threshold:
                clusters[story] = clusters[first + earlier.argmax()]
    return clusters


def main(task: str, path: str, threshold: str = "0.3") -> None:
    began = time.perf_counter()
    with Path(path).open(encoding="utf-8") as lines:
        texts = [f"{s.get('title', '')} {s['text']}" for s in map(json.loads, lines)]
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32).fit_transform(texts)
    if task != "analyse":
        {"track": track, "detect": detect}[task](vectors, float(threshold))
    print(json.dumps({"task": task, "stories": len(texts), "seconds": round(time.perf_counter() - began, 3)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
