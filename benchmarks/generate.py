"""A seeded stream of made-up news, with a vocabulary that keeps growing and events that come in bursts.

python benchmarks/generate.py OUT.jsonl STORIES [WORDS_PER_STORY]
"""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import orjson

_SYLLABLES = [onset + vowel for onset in "bdfgklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "ar", "on", "el")]
_STOP_WORDS = "the of to and a in that is for on said was with he it as at by".split()  # noqa: SIM905
_VOCABULARY = 2_000_000
_STORIES_A_DAY = 2000
_STORIES_AN_EVENT = 25
_EVENT_WORDS = 30
_AT_ONCE = 5000


def _spellings() -> np.ndarray:
    digits = np.arange(len(_SYLLABLES), len(_SYLLABLES) + _VOCABULARY)
    words, syllables = np.full(_VOCABULARY, "", object), np.array(_SYLLABLES, object)
    while digits.any():
        words, digits = (
            np.where(digits > 0, words + syllables[digits % len(syllables)], words),
            digits // len(syllables),
        )
    return np.concatenate([np.array(_STOP_WORDS, object), words])


def generate(path: Path, stories: int, words: int = 500, labelled_events: int = 0, seed: int = 0) -> None:
    """Word ranks follow a Zipf-Mandelbrot law. An event has names of its own, and its stories thin out over days."""
    random, spellings = np.random.default_rng(seed), _spellings()
    events = max(1, stories // _STORIES_AN_EVENT)
    sizes = random.pareto(1.5, events) + 0.2
    event_of = random.choice(events, stories, p=sizes / sizes.sum())
    starts = random.uniform(0, stories / _STORIES_A_DAY, events)
    days = starts[event_of] + random.exponential(min(2.0, stories / _STORIES_A_DAY / 5), stories)
    order = np.argsort(days)
    own_words = random.integers(2000, 300_000, (events, _EVENT_WORDS))
    names = np.array([word.title() for word in spellings[:300_000]], object)
    labelled = set(np.argsort(-np.bincount(event_of, minlength=events))[:labelled_events].tolist())
    lengths = np.maximum(3, random.lognormal(np.log(words) - 0.125, 0.5, stories).astype(int))
    with path.open("wb") as file:
        for first in range(0, stories, _AT_ONCE):
            rows = order[first : first + _AT_ONCE]
            event = np.repeat(event_of[rows], lengths[rows])
            ranks = len(_STOP_WORDS) + np.minimum(600 * random.pareto(0.95, len(event)), _VOCABULARY - 1).astype(int)
            kind = random.random(len(event))
            text = spellings[np.where(kind < 0.42, random.integers(len(_STOP_WORDS), size=len(event)), ranks)]
            topical = kind > (0.9 if words > 50 else 0.7)
            text[topical] = names[own_words[event[topical], (random.zipf(1.4, topical.sum()) - 1) % _EVENT_WORDS]]
            for row, tokens in zip(rows.tolist(), np.split(text, np.cumsum(lengths[rows])[:-1]), strict=True):
                time = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=int(days[row] * 86_400))
                topics = {"topics": [f"event-{event_of[row]}"]} if event_of[row] in labelled else {}
                record = {"id": f"g{row}", "time": time, "text": " ".join(tokens.tolist())} | topics
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    generate(Path(sys.argv[1]), *map(int, sys.argv[2:]))
