"""Pairs of articles in seven languages, rated for how far they tell the same story."""

import csv
import io
import re
from dataclasses import replace

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.hashing import in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_file
from tdtlab.corpus.model import Corpus, LabelledPair, Split, Story

_FILE = "testing_set.csv"
_ORIGINAL_PAIR = re.compile(r"(\d+)_(\d+)")  # the file's other ids have a language's code in them
_GARBLED = re.compile("Ã|Warning: Can only detect")  # UTF-8 read as Latin-1, and a translator's complaint
_MIN_CHARACTERS = 80
_MAX_LINKED_RATING = 2  # from 1, very similar, to 4


def _convert(files: Files) -> Corpus:
    """An article that is in several pairs is one story."""
    stories: dict[str, Story] = {}
    pairs: dict[str, LabelledPair] = {}
    for row in csv.DictReader(io.StringIO(files[_FILE].decode(), newline="")):
        ids = _ORIGINAL_PAIR.fullmatch(row["pair_id"])
        texts = row["text_1"].strip(), row["text_2"].strip()
        if not ids or any(len(text) < _MIN_CHARACTERS or _GARBLED.search(text) for text in texts):
            continue
        pairs.setdefault(ids[0], LabelledPair(ids[1], ids[2], float(row["Overall"]) <= _MAX_LINKED_RATING))
        for id, text, language in zip(ids.groups(), texts, (row["lang1"], row["lang2"]), strict=True):
            stories.setdefault(id, Story(id, text, language=language))
    by_id = tuple(pairs[id] for id in sorted(pairs))
    return Corpus("semeval22-pairs", in_hashed_order(stories.values()), pairs=by_id)


def _half(corpus: Corpus, first: int, name: str) -> Split:
    """Take every other pair. The halves have topics of their own, which shows that they share no trials."""
    return Split(replace(corpus, pairs=tuple(pair._replace(topic=name) for pair in corpus.pairs[first::2])))


SEMEVAL22_PAIRS = Dataset(
    name="semeval22-pairs",
    summary="759 pairs of articles in seven languages, of which 286 are linked",
    credit="A slice of SemEval-2022 task 8, by Chen et al., rated by its annotators",
    terms="The articles are their publishers' copyright",
    limits="For link detection only, and not the task's official test set. Undated. Many texts look back-translated",
    source=github_file(
        "nowshintabassum/Multilingual-News-Article-Similarity",
        "1c450699640e863a824526e3c974afec018443ea",
        _FILE,
        "55cf33f947cc4e55a6b70a33dea6c6e5c65bc522ca57eb4b4346c52a16987c1c",
    ),
    convert=_convert,
    splits={
        "dev": lambda corpus: _half(corpus, 0, "dev pairs"),
        "test": lambda corpus: _half(corpus, 1, "test pairs"),
        "all": Split,
        "whole": Split,
    },
)
