"""Examples for the detector's network: the events that it weighed, and what joining each would have gained."""

import numpy as np

from tdtlab.corpus.model import Corpus
from tdtlab.detectors.storylines.detector import Storylines
from tdtlab.interfaces import Block, Floats, Ints, kernel
from tdtlab.plugins.driving import prepared


def labels_of(corpus: Corpus) -> Ints:
    """A number for each story's one topic, or -1."""
    numbers: dict[str, int] = {}
    topics = (story.cluster_topics for story in corpus.stories)
    return np.array([numbers.setdefault(own[0], len(numbers)) if len(own) == 1 else -1 for own in topics], np.int64)


def event_examples(detector: Storylines, stream: Block, labels: Ints) -> tuple[Floats, Floats]:
    """Run the detector, and return the evidence and the true gain of each candidate that can be judged."""
    choices = prepared(detector, None).choose_events(stream)
    gains = true_gains(choices.events, choices.candidates, labels)
    known = ~np.isnan(gains)
    return choices.evidence[known], gains[known]


@kernel
def true_gains(events: Ints, candidates: Ints, labels: Ints) -> Floats:
    """How much more the stories so far would have of BCubed precision plus recall, summed, if a story joined a
    candidate than if it opened an event. It is NaN where there is no label to tell.
    """
    gains = np.full(candidates.shape, np.nan)
    counts = np.zeros((events.max() + 1, labels.max() + 1), np.int32)
    sizes, squares, label_sizes = np.zeros(len(counts)), np.zeros(len(counts)), np.zeros(counts.shape[1])
    for story, label in enumerate(labels):
        if label < 0:
            continue
        for k, event in enumerate(candidates[story]):
            if event >= 0 and sizes[event]:
                same, size = counts[event, label], sizes[event]
                precision = (squares[event] + 2 * same + 1) / (size + 1) - squares[event] / size - 1
                gains[story, k] = precision + 2 * same / (label_sizes[label] + 1)
        event = events[story]
        squares[event] += 2 * counts[event, label] + 1
        counts[event, label] += 1
        sizes[event] += 1
        label_sizes[label] += 1
    return gains
