"""The tracking protocol.

A topic's first stories are its training candidates, and Nt takes the last Nt of them. Every story after the
last candidate is tested, so the trials are the same for each Nt. On LDC's corpora testing starts with the next
source file, and an index file may list the training stories instead. Under `keywords` the trials are the same
again, and a topic starts from a query.
"""

import copy
import math
import multiprocessing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from tdtlab.arrays import Bools, Floats, offsets
from tdtlab.corpus.model import MEDIA, Corpus, Split
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.errors import InputError, Unsupported, some
from tdtlab.interfaces import Tracker, TrainingFit
from tdtlab.plugins import calls
from tdtlab.plugins.driving import OFF_TOPIC_STORIES, Answers, Inputs, explains, terms_behind, trained
from tdtlab.plugins.supervising import run_supervised
from tdtlab.plugins.versions import has_foreign_code
from tdtlab.scoring.cost import TDT2
from tdtlab.scoring.mistakes import Mistake
from tdtlab.scoring.output_tables import read_output_table
from tdtlab.scoring.trials import Trials
from tdtlab.settings.parameters import Parameter, SettingError
from tdtlab.spilling import spilled
from tdtlab.tasks.base import EXPLAINED_TERMS, Explanation, Task
from tdtlab.tasks.topic_keywords import KeywordSource, keyword_story, keyword_tracker, queries_for
from tdtlab.tasks.topic_splits import (
    TARGETS_NEEDED,
    Seeding,
    TopicSplit,
    judged_name,
    split_after_candidates,
    split_as_listed,
    splits_by_language,
)
from tdtlab.tasks.tracker_output import answers_in
from tdtlab.text.block import Block
from tdtlab.threads import STORIES_WORTH_THREADS, side_by_side

TEST_START = "test-start"
"""Under NIST's rules, the fact that holds the position at which each topic's test starts."""


class Tracking(Task):
    """Train on a topic's first stories, and judge every later story."""

    default_measures = ("min-cost", "cost", "precision")
    always_shown = ("nt",)
    chart_labels = ("Score", "on topic", "off topic")

    nt: int = Parameter(4, "The number of on-topic training stories. With keywords the default is 0.", at_least=0)
    keywords: KeywordSource = Parameter(
        False, "Track from queries: true for each topic's name, or a mapping or a table of topic and keywords."
    )
    off_topic: int = Parameter(OFF_TOPIC_STORIES, "The number of off-topic training stories.", at_least=0)
    candidates: int | None = Parameter(
        None,
        "Testing starts after this many of a topic's stories: by default 4, or 16 if any nt is over 4.",
        at_least=1,
    )
    draw: int | None = Parameter(
        None, "Seeds a random choice of the training stories among the candidates. `repeats` sets it.", at_least=0
    )
    languages: Literal["any", "same", "other"] = Parameter(
        "any", "same and other train a topic in each language in turn, and score it on that one or on the rest."
    )

    feedback: bool = Parameter(False, "Tell the tracker the label of each story that it accepts.")

    @property
    def decisions_feed_back(self) -> bool:
        return self.feedback

    @property
    def _usual_candidates(self) -> int:
        """A random draw needs more candidates than it takes."""
        needed = self.nt + (self.draw is not None)
        return 4 if needed <= 4 else max(needed, 16)

    def check_parameters(self) -> None:
        if self.keywords is not False and "nt" not in self._given:
            self.nt = self._given["nt"] = 0
        if self.keywords is False and not self.nt:
            raise SettingError(("nt",), "found '0', but without `keywords` it should be at least 1")
        if self.keywords is not False and self.feedback:
            raise SettingError(("keywords",), "supervised tracking starts from example stories, not from keywords")

    @classmethod
    def on_same_trials(cls, tasks: list[Self]) -> tuple[list[Self], list[str]]:
        """Start every Nt's test after as many candidates as the largest needs."""
        usual = {task._usual_candidates for task in tasks if task.candidates is None}
        if len(usual) < 2:
            return tasks, []
        note = f"For every Nt, testing starts after a topic's first {max(usual)} stories."
        return [task.fresh(candidates=task.candidates or max(usual)) for task in tasks], [note]

    def prepare(self, split: Split) -> None:
        stream = split.stream
        if self.feedback and stream.segmentation:
            raise Unsupported(
                "supervised tracking tells the labels of whole stories, which rules out automatic boundaries"
            )
        self.splits, self.notes = self._split_topics(split)
        self.topics, self.size = [topic.name for topic in self.splits], len(stream)
        self.nist_rules, self.tokenless, self.segmentation = stream.nist_rules, stream.tokenless, stream.segmentation
        shown = (stream.segments or stream).headers
        self.media = np.array([MEDIA.index(story.medium or "newswire") for story in shown], np.int8)
        self.queries = {} if self.keywords is False else queries_for(self.topics, self.keywords, stream)
        if self.queries:
            self.outside_stories = [keyword_story(topic, self.queries[topic.name], stream) for topic in self.splits]

    def _split_topics(self, split: Split) -> tuple[list[TopicSplit], list[str]]:
        """The topics that are large enough to be tracked, and notes on the rest."""
        stream, nt, off_topic = split.stream, max(self.nt, 1), self.off_topic
        candidates = self.candidates or self._usual_candidates
        if nt > candidates:
            raise InputError(f"nt is {nt}, but there are only {candidates} candidates to train on")
        if self.draw is not None and (nt == candidates or stream.listed_topics):
            raise InputError(
                f"with Nt {nt} there is no choice among {nt if stream.listed_topics else candidates} candidates to "
                "draw from. Set the condition `candidates` higher, and use no index"
            )
        if self.languages != "any" and not any(story.language for story in stream.stories):
            raise Unsupported(f"{stream.name} has no `language` column, which `languages: {self.languages}` needs")
        names = [
            name
            for name in stream.listed_topics or stream.topic_rows
            if split.tracked_topics is None or judged_name(stream, name) in split.tracked_topics
        ]
        if stream.listed_topics:
            listed = (split_as_listed(stream, name, stream.listed_topics[name], nt, off_topic) for name in names)
            made = [[topic] if topic else [] for topic in listed]
            needed = f"{nt} listed training stories"
        else:
            made = [self._splits_of(stream, name, Seeding(nt, off_topic, candidates, self.draw)) for name in names]
            needed = (
                f"{candidates} English stories and a later file"
                if stream.nist_rules
                else f"{candidates + TARGETS_NEEDED} stories"
            )
        small = [name for name, own in zip(names, made, strict=True) if not own]
        if len(small) == len(names):
            found = (
                f"{len(small):,} smaller ones. See the condition `candidates`"
                if small
                else "no labels: give stories a `topics` field"
            )
            raise Unsupported(f"tracking with Nt {self.nt} needs a topic of {needed}, but {stream.name} has {found}")
        notes = [f"not tracked, having under {needed}: {some(small)}"] if small else []
        if any(listed.variable_nt for listed in stream.listed_topics.values()):
            notes.append("Nt is V, so each topic trains on all the stories that its index lists, whatever `nt` is")
        topics = [topic for own in made for topic in own]
        return topics if self.nt else [topic._replace(on_topic=topic.on_topic[:0]) for topic in topics], notes

    def _splits_of(self, stream: Corpus, name: str, rule: Seeding) -> list[TopicSplit]:
        if self.languages != "any":
            return splits_by_language(stream, name, rule, across=self.languages == "other")
        return list(filter(None, [split_after_candidates(stream, name, rule)]))

    def parts(self, count: int) -> list[Self]:
        parts, size = [], math.ceil(len(self.splits) / count)
        for start in range(0, len(self.splits), size):
            parts.append(part := copy.copy(self))
            part.splits, part.topics = self.splits[start : start + size], self.topics[start : start + size]
        return parts

    def run(self, methods: Sequence[Tracker], inputs: Inputs) -> Iterator[Trials]:
        starts = [
            self.segmentation.first_unit(topic.start) if self.segmentation else topic.start for topic in self.splits
        ]
        if self.queries:
            return (self._run_from_keywords(method, inputs, starts) for method in methods)
        if self.feedback:
            return (self._run_with_feedback(method, inputs) for method in methods)
        return self._run_from_examples(methods, inputs, starts)

    def _run_with_feedback(self, method: Tracker, inputs: Inputs) -> Trials:
        trials = self.blank_trials()
        for number, topic in enumerate(self.splits):
            rows, cells = np.arange(topic.start, self.size), trials.of(number)
            training = inputs.training(topic.on_topic, topic.off_topic, topic.name)
            labels = np.isin(rows, topic.targets), ~np.isin(rows, topic.unscored)
            answers = run_supervised(trained(method, training), training, inputs.stream[topic.start :], *labels)
            trials.scores[cells], trials.accepted[cells] = self._on_trials(trials, number, *answers)
        return replace(trials, facts=trials.facts | self._shares([topic.start for topic in self.splits]))

    def _run_from_keywords(self, method: Tracker, inputs: Inputs, starts: list[int]) -> Trials:
        """A topic has many trackers in turn, so one run cannot serve several methods."""
        trackers = [
            keyword_tracker(method, topic, self.queries[topic.name], inputs, self.off_topic) for topic in self.splits
        ]
        answers: list[list[Answers]] = [[] for _ in trackers]
        for first, piece in inputs.shown.pieces():
            for tracker, start, own in zip(trackers, starts, answers, strict=True):
                own.append(tracker.run(piece[max(0, start - first) :]))
        trials = self.blank_trials()
        for topic, own in enumerate(answers):
            scores, accepted = (
                np.concatenate([each.scores for each in own]),
                np.concatenate([each.accepted for each in own]),
            )
            cells = trials.of(topic)
            trials.scores[cells], trials.accepted[cells] = self._on_trials(trials, topic, scores, accepted)
        return replace(trials, facts=trials.facts | self._shares(starts))

    def _run_from_examples(self, methods: Sequence[Tracker], inputs: Inputs, starts: list[int]) -> Iterator[Trials]:
        blank, shown = self.blank_trials(), [inputs.shown[start:] for start in starts]
        trackers = [inputs.trained(methods[0], topic.on_topic, topic.off_topic, topic.name) for topic in self.splits]
        every_raw = np.empty(sum(map(len, shown)))
        raw = np.split(every_raw, offsets(list(map(len, shown)))[1:-1])
        fits = [tracker.training_fit() for tracker in trackers]

        def score(first: int, piece: Block, topic: int) -> None:
            stories = piece[max(0, starts[topic] - first) :]
            raw[topic][max(0, first - starts[topic]) :][: len(stories)] = calls.raw_scores(trackers[topic], stories)

        self._for_each_piece_and_topic(score, inputs.shown, methods[0])
        facts = blank.facts | self._shares(starts) | self._training_facts(fits, raw, blank)
        for method in methods:
            # The last method writes over the raw scores, which at TDT5's size saves most of a gigabyte.
            in_place = method is methods[-1] and not self.segmentation
            scores = every_raw[: len(blank.stories)] if in_place else np.empty(len(blank.stories))
            accepted = np.empty(len(blank.stories), bool)
            for topic, tracker in enumerate(trackers):
                decided = calls.decisions(tracker.deciding_as(method), shown[topic], raw[topic])
                scores[blank.of(topic)], accepted[blank.of(topic)] = self._on_trials(blank, topic, *decided)
            yield replace(blank, scores=scores, accepted=accepted, facts=facts)

    def _for_each_piece_and_topic(
        self, work: Callable[[int, Block, int], None], stream: Block, method: Tracker | None
    ) -> None:
        """Call `work` with a piece's first position, the piece and a topic's number.

        Topics share the cores, unless worker processes already do.
        """
        is_compiled = method and method._is_compiled and not has_foreign_code(method)
        in_threads = is_compiled and len(stream) >= STORIES_WORTH_THREADS and not multiprocessing.parent_process()
        for first, piece in stream.pieces():
            list((side_by_side if in_threads else map)(partial(work, first, piece), range(len(self.splits))))

    def _on_trials(self, blank: Trials, topic: int, scores: Floats, accepted: Bools) -> tuple[Floats, Bools]:
        """A topic's answers for all that it was shown, as answers for its scored stories."""
        start, rows = self.splits[topic].start, blank.stories[blank.of(topic)]
        if self.segmentation:
            scores, accepted = self.segmentation.decisions(scores, accepted, start)
        if len(rows) < len(scores):
            scores, accepted = scores[rows - start], accepted[rows - start]
        if len(self.tokenless):  # no output can point at them, so NIST scores them as rejected
            silent = np.isin(rows, self.tokenless)
            scores, accepted = np.where(silent, NO_OUTPUT, scores), accepted & ~silent
        return scores, accepted

    def _training_facts(
        self, fits: list[TrainingFit | None], raw: Sequence[Floats], blank: Trials
    ) -> dict[str, Floats]:
        """Whether each topic's training stories were separated, and how far its threshold is from the test's best."""
        separated, bias = np.full((2, len(fits)), np.nan)
        for topic, fit in enumerate(fits):
            targets = blank.targets[blank.of(topic)]
            separated[topic] = fit.separated if fit else np.nan
            if fit and targets.any():
                scores, _ = self._on_trials(blank, topic, raw[topic], raw[topic] > 0)
                bias[topic] = fit.threshold - max(
                    TDT2.best_threshold(scores[targets], scores[~targets]), float(raw[topic].min())
                )
        return {"separated": separated, "threshold-bias": bias}

    def blank_trials(self) -> Trials:
        """The trials, with nothing scored or accepted."""
        indptr = offsets([self.size - topic.start - len(topic.unscored) for topic in self.splits])
        stories, targets = np.empty(indptr[-1], np.int32), np.zeros(indptr[-1], bool)
        for first, topic in zip(indptr, self.splits, strict=False):
            own = np.delete(np.arange(topic.start, self.size), topic.unscored - topic.start)
            stories[first : first + len(own)], targets[first + np.searchsorted(own, topic.targets)] = own, True
        nothing = np.zeros(len(stories)), np.zeros(len(stories), bool)
        facts = {TEST_START: np.array([topic.start for topic in self.splits], float)} if self.nist_rules else {}
        return Trials(self.topics, indptr, spilled(stories), targets, *nothing, facts, one_sided=self.nist_rules)

    def _shares(self, starts: list[int]) -> dict[str, Floats]:
        """For each medium, its share of the units that each topic is tested on."""
        counts = np.array([np.bincount(self.media[start:], minlength=len(MEDIA)) for start in starts])
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return {f"share-{medium.replace(' ', '-')}": shares[:, column].copy() for column, medium in enumerate(MEDIA)}

    def read_output(self, source: Any, stream: Corpus) -> Trials:
        """Rows that are not tested are allowed. With decisions every trial needs a row; without, it is a ranking."""
        table = read_output_table(source, ("topic", "story"), optional=("score", "decision", "rank"))
        return answers_in(table, self.blank_trials(), stream)

    def explain(self, method: Any, inputs: Inputs, mistakes: Mapping[str, list[Mistake]]) -> Explanation:
        """The trackers are run again, piece by piece, up to each topic's last mistake."""
        if self.queries or self.feedback:
            return super().explain(method, inputs, mistakes)
        replays = explains(method) and inputs.segments is None
        trackers = [
            inputs.trained(method, topic.on_topic, topic.off_topic, topic.name) if replays else None
            for topic in self.splits
        ]
        terms: dict[str, list[Any]] = {name: [] for name in self.topics}

        def replay(first: int, piece: Block, number: int) -> None:
            topic, tracker = self.splits[number], trackers[number]
            start, waiting = max(first, topic.start), mistakes[topic.name][len(terms[topic.name]) :]
            stories = piece[start - first :]
            rows = [each.row - start for each in waiting if each.row - start < len(stories)]
            terms[topic.name] += terms_behind(tracker, stories, rows, inputs.stream[topic.on_topic], EXPLAINED_TERMS)
            if tracker and len(rows) < len(waiting):
                calls.raw_scores(tracker, stories[max(rows, default=0) :])

        self._for_each_piece_and_topic(replay, inputs.stream, method if replays else None)
        seeds = {topic.name: topic.on_topic.tolist() for topic in self.splits}
        return Explanation("score" if replays else "shared", terms, seeds)
