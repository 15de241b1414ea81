"""Simulated broadcast conditions, for corpora that have only clean text.

Runs of consecutive stories are programmes, and some programmes count as broadcasts. Only those get recognition
errors and automatic boundaries. The results measure this noise model, and not any real recogniser.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from tdtlab.arrays import Floats, Ints, offsets
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.segmentation import Segmentation
from tdtlab.corpus.spec import Condition, Simulation
from tdtlab.errors import Unsupported

_WORD = re.compile(r"\w+(?:['’]\w+)?")
_NAME_CAPITALS = 0.9  # a name is a word that is capitalised in more than this share of its uses
_NAME_RISK = 2.0
_ERROR_KINDS = (0.6, 0.85)  # cumulative shares of substitutions and deletions; the rest are insertions


def simulated(corpus: Corpus, condition: Condition, settings: Simulation) -> Corpus:
    """Apply a condition's simulated recognition errors and automatic boundaries to a corpus."""
    if condition.transcripts != "asr" and condition.boundaries == "reference" and condition.medium == "all":
        return corpus
    if corpus.counts is not None:
        raise Unsupported(f"{corpus.name} has only term counts, which rules out simulated broadcasts")
    programmes, speech, cuts = map(np.random.default_rng, np.random.SeedSequence(settings.seed).spawn(3))
    aired = (programmes.random(len(corpus)) < settings.broadcast_share)[np.arange(len(corpus)) // settings.programme]
    stories = [
        story._replace(medium="broadcast" if on_air else "newswire")
        for story, on_air in zip(corpus.stories, aired, strict=True)
    ]
    if condition.transcripts == "asr":
        rows = np.flatnonzero(aired).tolist()
        heard = recognised([stories[row].full_text for row in rows], settings.word_error_rate, speech)
        for row, text in zip(rows, heard, strict=True):
            stories[row] = stories[row]._replace(title="", text=text)
    corpus = replace(corpus, stories=stories, simulated=True)
    return _segmented(corpus, settings, cuts) if condition.boundaries == "automatic" else corpus


def recognised(texts: Sequence[str], word_error_rate: float, random: np.random.Generator) -> list[str]:
    """Simulate speech recognition, in lower case. A word's risk of error grows with its rarity, and doubles for a name.

    A wrong word is drawn by frequency from the commoner words, as a recogniser's vocabulary favours them.
    """
    spoken = [_WORD.findall(text) for text in texts]
    written = [word for words in spoken for word in words]
    if not written:
        return [""] * len(texts)
    lowered = [word.lower() for word in written]
    counts = Counter(lowered)
    capitalised = Counter(word.lower() for word in written if word[0].isupper())
    vocabulary = {word: number for number, word in enumerate(counts)}
    words, frequency = np.array([vocabulary[word] for word in lowered]), np.array(list(counts.values()))
    is_name = np.array([capitalised[word] > _NAME_CAPITALS * count for word, count in counts.items()])
    risk = (np.log((len(words) + 1) / frequency) ** 2 * np.where(is_name, _NAME_RISK, 1))[words]
    wrong = random.random(len(words)) < _scaled_to_mean(risk, word_error_rate)
    kind = np.where(wrong, np.searchsorted(_ERROR_KINDS, random.random(len(words))), -1)
    weights = np.sqrt(frequency) * (frequency >= np.median(frequency))
    other = random.choice(len(frequency), len(words), p=weights / weights.sum())

    substituted, deleted, inserted = kind == 0, kind == 1, kind == 2
    heard = np.stack([np.where(substituted, other, words), other], axis=1)
    kept = np.stack([~deleted, inserted], axis=1)
    spelling, bounds = np.array(list(vocabulary), object), offsets(list(map(len, spoken)))
    return [" ".join(spelling[heard[start:end][kept[start:end]]]) for start, end in pairwise(bounds)]


def _scaled_to_mean(risk: Floats, mean: float) -> Floats:
    from scipy.optimize import brentq

    return np.minimum(1, risk * brentq(lambda scale: np.minimum(1, risk * scale).mean() - mean, 0, 1 / risk.min()))


def _segmented(corpus: Corpus, settings: Simulation, random: np.random.Generator) -> Corpus:
    """Join each broadcast's stories and cut them again. A unit has the time of the last story that it touches."""
    words = [story.full_text.split() or [""] for story in corpus.stories]
    bounds = offsets(list(map(len, words)))
    units: list[Story] = []
    edges = [0]
    for _, group in groupby(range(len(corpus)), lambda row: row // settings.programme):
        rows = list(group)
        true_edges = bounds[rows[0] : rows[-1] + 2]
        if corpus.stories[rows[0]].medium != "broadcast":
            units += [corpus.stories[row]._replace(topics=(), main_topic="", brief=()) for row in rows]
            edges += true_edges[1:].tolist()
            continue
        joined = [word for row in rows for word in words[row]]
        for end in _automatic_edges(true_edges, settings, random):
            last = corpus.stories[int(np.searchsorted(bounds, end)) - 1]
            text = " ".join(joined[edges[-1] - true_edges[0] : end - true_edges[0]])
            units.append(Story(f"segment-{len(units)}", text, time=last.time, medium="broadcast"))
            edges.append(end)
    story_spans, unit_spans = (np.stack([cuts[:-1], cuts[1:]], axis=1) for cuts in (bounds, np.array(edges)))
    segmentation = Segmentation.of(story_spans.astype(float), unit_spans.astype(float))
    return replace(corpus, segments=Corpus(corpus.name, units), segmentation=segmentation)


def _automatic_edges(true_edges: Ints, settings: Simulation, random: np.random.Generator) -> list[int]:
    start, end, inner = true_edges[0], true_edges[-1], true_edges[1:-1]
    detected = inner[random.random(len(inner)) >= settings.missed_boundaries]
    shifted = detected + np.rint(
        random.normal(0, settings.boundary_shift * np.median(np.diff(true_edges)), len(detected))
    )
    false = random.integers(start, end, random.poisson(settings.false_boundaries * (len(inner) + 1)))
    cuts = np.unique(np.concatenate([shifted.astype(int), false]))
    return [*cuts[(cuts > start) & (cuts < end)].tolist(), int(end)]
