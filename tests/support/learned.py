"""What the tests of `evidence`, `storylines` and their training share: invented streams, and a toy encoder."""

import random
import zlib
from datetime import timedelta
from itertools import accumulate, pairwise

import numpy as np

from tdtlab.corpus.model import Corpus, Story
from tdtlab.interfaces import Encoder
from tdtlab.text.analyser import Analyser
from tdtlab.text.reader import StreamReader

from helpers import START, random_texts


class ToyEncoder(Encoder):
    """Counts words by a hash of their first two letters."""

    def embed(self, texts):
        cells = ([zlib.crc32(word[:2].lower().encode()) % 8 for word in text.split()] for text in texts)
        return np.array([np.bincount(np.array(own, int), minlength=8) for own in cells], float).reshape(-1, 8)


def random_stream(seed, count, *, dated=True, topics=4, long_share=0.15):
    """Texts with names and numbers, and their days. Some have more terms than are indexed."""
    draw, texts = random.Random(seed), []
    for text in random_texts(seed, count, topics):
        words = [word.title() if word[-1] in "13" else word for word in text.split()]
        if words and draw.random() < long_share:
            words += [f"{number}th" for number in draw.sample(range(150), 60)]
        texts.append(" ".join(words))
    return texts, list(accumulate(draw.choice([0, 0.125, 0.25, 1]) for _ in texts)) if dated else None


def blocks(method, texts, days=None, cuts=(), numbered_first=""):
    """The stream, read a piece at a time. The words of `numbered_first` take the lowest term numbers."""
    reader = StreamReader(Analyser(stopping=False, stemming=False), "incremental", None, method.context())
    if numbered_first:
        reader.read_outside(Story("outside", numbered_first), -1)
    stories = [
        Story(f"s{row}", text, time=days and START + timedelta(days=days[row])) for row, text in enumerate(texts)
    ]
    bounds = sorted({0, *cuts, len(texts)})
    return [reader.read(Corpus("test", stories[start:end])) for start, end in pairwise(bounds)]


def words_backwards(texts):
    return " ".join(reversed(" ".join(texts).split()))


def invented_events(seed, count, size=6):
    """Records on events that overlap in time. Each has its own names and words, among words that all use."""
    draw, records = random.Random(seed), []
    for event in range(count):
        names, own = [f"Name{seed}x{event}x{k}" for k in range(3)], [f"word{seed}x{event}x{k}" for k in range(10)]
        for _ in range(size):
            words = names + draw.sample(own, 7) + [f"common{int(300 ** draw.random())}" for _ in range(10)]
            draw.shuffle(words)
            time = START + timedelta(days=event / 3 + 2 * draw.random())
            records.append({"time": time, "text": " ".join(words), "topics": f"e{event}"})
    records.sort(key=lambda record: record["time"])
    return [record | {"id": f"n{row}"} for row, record in enumerate(records)]
