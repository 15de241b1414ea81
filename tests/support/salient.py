"""What the tests of `contrast` and `nearest-event` share: texts with names, and their vectors in dense NumPy."""

import numpy as np

from tdtlab.text.analyser import Analyser
from tdtlab.text.reader import StreamReader

import reference
from helpers import corpus, random_texts


def with_names(seed, count):
    return [
        " ".join(word.title() if word[-1] in "13" else word for word in text.split())
        for text in random_texts(seed, count)
    ]


def plain_vectors(texts, name_weight):
    seen = reference.see([text.lower() for text in texts], incremental=True)
    vectors, names = np.zeros((2, len(texts), len(seen[0].order)))
    for row, story in enumerate(seen):
        for word, count in story.counts.items():
            name, column = word not in texts[row].split(), story.order[word]
            repeats = (story.cf[word] + 1) / (story.df[word] + 1)
            vectors[row, column] = (
                (1 + np.log(count)) * story.idf(word) ** 1.2 * repeats**0.4 * (1 + name_weight * name)
            )
            names[row, column] = name
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    decay = np.tril(0.5 ** (np.subtract.outer(*[np.arange(len(texts))] * 2) / 300), -1)
    return vectors, names, (decay * (vectors @ vectors.T)).sum(axis=1) / (decay.sum(axis=1) + 5)


def stream_for(method, texts):
    return StreamReader(Analyser(stopping=False, stemming=False), "incremental", None, method.context()).read(
        corpus(texts)
    )
