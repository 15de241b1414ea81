"""Link detection: do two stories share a topic?

A tracker judges a pair by training on the earlier story and scoring the later one.
"""

import copy
import copyreg
import io
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from tdtlab.corpus.model import Corpus, Split
from tdtlab.errors import InputError, Unsupported, quoted
from tdtlab.interfaces import Tracker
from tdtlab.plugins import calls
from tdtlab.plugins.driving import OFF_TOPIC_STORIES, Inputs, explains, terms_behind
from tdtlab.scoring.mistakes import Mistake
from tdtlab.scoring.output_tables import read_output_table
from tdtlab.scoring.trials import Trials
from tdtlab.settings.parameters import Parameter
from tdtlab.tasks.base import EXPLAINED_TERMS, Explanation, Task
from tdtlab.tasks.link_pairs import listed_pairs, sampled_pairs
from tdtlab.text.block import Block


def _path_or_rows(given: Any) -> Any:
    if isinstance(given, str):
        return None if given.casefold() == "none" else Path(given)
    return list(given) if isinstance(given, Iterator) else given


class Link(Task):
    """Judge pairs of stories, which come from a table or the corpus, or are sampled from the labels."""

    chart_labels = ("Score", "same topic", "different topics")

    pairs: Annotated[Any, BeforeValidator(_path_or_rows)] = Parameter(
        None,
        "A table of story1, story2, truth and perhaps topic, or NIST's link key. With none, a data set's own pairs are "
        "used, or else pairs are sampled.",
    )
    targets: int = Parameter(100, "The most pairs on one topic that are sampled for each topic.", at_least=1)
    non_targets: int = Parameter(500, "The most pairs on different topics that are sampled for each.", at_least=1)
    seed: int = Parameter(0, "Seeds the sampling.", at_least=0)
    off_topic: int = Parameter(
        OFF_TOPIC_STORIES,
        "How many stories before the earlier one, whatever their topics, it is set against.",
        at_least=0,
    )

    def prepare(self, split: Split) -> None:
        if split.stream.segmentation:
            raise Unsupported("link detection pairs whole stories, which rules out automatic boundaries")
        given = (list(split.stream.pairs) or None) if self.pairs is None else self.pairs
        if given is None:
            pairs = list(sampled_pairs(split, self.targets, self.non_targets, self.seed))
        else:
            pairs, self.notes = listed_pairs(given, split)
        if len({pair.linked for pair in pairs}) < 2:
            raise Unsupported(
                f"link detection needs both linked and unlinked pairs, but this split of {split.stream.name} has "
                f"{len(pairs):,} pairs of one kind. Give stories a `topics` field, or the task its `pairs`"
            )
        topics, earlier, later, linked = zip(*pairs, strict=True)
        unanswered = np.zeros(len(pairs))
        self.blank = Trials.from_columns(topics, later, linked, unanswered, unanswered, paired=earlier)
        self.topics = self.blank.topics

    def run(self, methods: Sequence[Tracker], inputs: Inputs) -> Iterator[Trials]:
        blank, by_earlier = self.blank, defaultdict(list)
        for trial, earlier in enumerate(blank.by_trial["paired"].tolist()):
            by_earlier[earlier].append(trial)
        shape = len(methods), len(blank.stories)
        scores, accepted = np.zeros(shape), np.zeros(shape, bool)
        for earlier, trials in by_earlier.items():
            later, of_trial = np.unique(blank.stories[trials], return_inverse=True)
            answers = _judged(self._trained(methods[0], inputs, earlier), inputs.stream[later].copy_if_huge(), methods)
            scores[:, trials], accepted[:, trials] = answers[:, 0, of_trial], answers[:, 1, of_trial]
        return (replace(blank, scores=own, accepted=decided) for own, decided in zip(scores, accepted, strict=True))

    def _trained(self, method: Tracker, inputs: Inputs, earlier: int) -> Tracker:
        """The topic's name would give the answer away, so the tracker is not told it."""
        return inputs.trained(method, slice(earlier, earlier + 1), slice(max(0, earlier - self.off_topic), earlier))

    def read_output(self, source: Any, stream: Corpus) -> Trials:
        """A pair's stories may come in either order. Further pairs are ignored."""
        table = read_output_table(source, ("story1", "story2", "score"), optional=["topic", "decision"])
        positions = zip(table.positions("story1", stream), table.positions("story2", stream), strict=True)
        given = [(min(pair), max(pair)) for pair in positions]
        wanted = list(zip(self.blank.by_trial["paired"].tolist(), self.blank.stories.tolist(), strict=True))

        def in_words(pair: tuple[int, int]) -> str:
            return " with ".join(quoted(stream.stories[row].id) for row in pair)

        answers = list(zip(table.values["score"], table.values.get("decision", [True] * len(given)), strict=True))
        scored, first_answer = set(wanted), dict(zip(reversed(given), reversed(answers), strict=True))
        for row, pair in enumerate(given):
            if pair in scored and answers[row] != first_answer[pair]:
                raise InputError(f"{table.where(row)}: {in_words(pair)} has another answer earlier. Give it only one")
        return table.answering(self.blank, given, wanted, in_words)

    def explain(self, method: Any, inputs: Inputs, mistakes: Mapping[str, list[Mistake]]) -> Explanation:
        def terms(mistake: Any) -> list[tuple[str, float]]:
            tracker = self._trained(method, inputs, mistake.paired) if explains(method) else None
            earlier, later = (inputs.stream[row : row + 1].copy_if_huge() for row in (mistake.paired, mistake.row))
            return next(terms_behind(tracker, later, [0], earlier, EXPLAINED_TERMS))

        found = {topic: list(map(terms, own)) for topic, own in mistakes.items()}
        return Explanation("score" if explains(method) else "shared", found)


def _judged(trained: Tracker, stories: Block, methods: Sequence[Tracker]) -> np.ndarray:
    """For each method, a row of scores and one of decisions, each as if the tracker had seen no other story.

    One pass will do if it leaves the tracker unchanged. One that adapts needs a copy for each story.
    """

    def answers(tracker: Tracker, block: Block) -> np.ndarray:
        raw = calls.raw_scores(tracker, block)
        return np.array([calls.decisions(tracker.deciding_as(method), block, raw) for method in methods], float)

    tracker = copy.deepcopy(trained)
    before = _state(tracker)
    together = answers(tracker, stories)
    if before and before == _state(tracker):
        return together
    return np.concatenate(
        [answers(copy.deepcopy(trained), stories[row : row + 1]) for row in range(len(stories))], axis=2
    )


def _state(tracker: Tracker) -> bytes | None:
    """All that a tracker holds, if that can be told. A block never changes, so its identity stands for it."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dispatch_table = copyreg.dispatch_table | {Block: lambda block: (int, (id(block),))}
    try:
        pickler.dump(vars(tracker))
    except pickle.PicklingError, TypeError, AttributeError:
        return None
    return file.getvalue()
