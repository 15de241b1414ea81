"""Trials as ranked lists, in the terms of TREC's scorer."""

import re
from collections.abc import Sequence
from urllib.parse import quote

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Measure, Measurement, ScoredStream
from tdtlab.scoring.trials import Trials


def trec_name(name: str) -> str:
    """A topic's or a story's name as a field of a TREC file, in which white space must be written as in a URL."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def document_names(trials: Trials, ids: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct documents in order of name, and the position of each trial's. A pair is named FIRST|SECOND."""
    pairs = trials.stories if trials.paired is None else trials.paired.astype(np.int64) * len(ids) + trials.stories
    distinct, which = np.unique(pairs, return_inverse=True)
    names = [
        trec_name(ids[each] if trials.paired is None else f"{ids[each // len(ids)]}|{ids[each % len(ids)]}")
        for each in distinct.tolist()
    ]
    order = sorted(range(len(names)), key=names.__getitem__)
    return [names[each] for each in order], np.argsort(order)[which]


def ranked(trials: Trials, topic: int, documents: Ints) -> Ints:
    """A topic's answered trials, the best first.

    As in trec_eval, scores count in single precision, and of equal scores the later name comes first.
    """
    own = np.arange(trials.indptr[topic], trials.indptr[topic + 1])
    own = own[trials.scores[own] > NO_OUTPUT]
    return own[np.lexsort((documents[own], trials.scores[own].astype(np.float32)))[::-1]]


def _mean_average_precision(trials: Trials, costs: Costs, stream: ScoredStream) -> Measurement:
    _, documents = document_names(trials, stream.ids)
    precisions = np.full(len(trials.topics), np.nan)
    for topic, targets in enumerate(trials.errors().targets.tolist()):
        ranks = 1 + np.flatnonzero(trials.targets[ranked(trials, topic, documents)])
        if targets:
            precisions[topic] = (np.arange(1, len(ranks) + 1) / ranks).sum() / targets
    return Measurement.mean(trials.topics, precisions)


MAP = Measure("mean average precision", _mean_average_precision, Trials, "higher", 3, needs_stream=True)
