"""The detection and first-story protocols. Both show a detector the whole stream, once, with no deferral."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, offsets
from tdtlab.corpus.model import Corpus, Split
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.errors import InputError, Unsupported, some
from tdtlab.interfaces import UNCLUSTERED, Detections, Detector, Parameter
from tdtlab.plugins import calls
from tdtlab.plugins.driving import Inputs, prepared
from tdtlab.scoring.clustering import UNSCORED, Clustering, numbered_labels
from tdtlab.scoring.output_tables import numbered, read_output_table
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.base import Task

_STORIES_AT_ONCE = 2_000_000  # summed over the detectors that run together
# NIST's first-story output answers for the whole stream, so on LDC's corpora these facts have a value for each story.
EVERY_NOVELTY, EVERY_DECISION = "every-novelty", "every-decision"


class _WholeStream(Task):
    """Shows a detector every story. A subclass says which answers are scored."""

    interface = Detector
    chart_labels = ("Novelty", "first story of a topic", "later story")
    output_columns: ClassVar[tuple[str, ...]]
    """Those that another tool's output must have."""
    scores_storylines = False

    def prepare(self, split: Split) -> None:
        stream = split.stream
        self.blank, self.notes = self.unanswered(split)
        self.topics = self.blank.topics
        self.nist_rules, self.tokenless, self.segmentation = stream.nist_rules, stream.tokenless, stream.segmentation

    @abstractmethod
    def unanswered(self, split: Split) -> tuple[Any, list[str]]:
        """The outcome with its labels but no answers, and notes on what is not scored."""

    @abstractmethod
    def outcome(self, found: Detections, new: Bools | None = None) -> Any:
        """The outcome of some answers. `new` marks the first stories, if the clusters do not tell them."""

    def run(self, methods: Sequence[Detector], inputs: Inputs) -> Iterator[Any]:
        at_once = max(1, _STORIES_AT_ONCE // len(inputs.shown))
        for start in range(0, len(methods), at_once):
            detectors = [prepared(method, inputs.background) for method in methods[start : start + at_once]]
            pieces = [calls.detect_together(detectors, piece) for _, piece in inputs.shown.pieces()]
            for detector, found in zip(detectors, zip(*pieces, strict=True), strict=True):
                yield self._mapped_to_stories(calls.joined_detections(detector, found))

    def read_output(self, source: Any, stream: Corpus) -> Any:
        optional = ("novelty", "storyline") if self.scores_storylines else ("novelty",)
        table = read_output_table(source, self.output_columns, optional=optional)
        rows = np.argsort(table.positions("story", stream))
        if len(rows) < len(stream):
            given = set(table.values["story"])
            missing = [story.id for story in stream.stories if story.id not in given]
            raise InputError(f"{table.source.name} has no row for the stories {some(missing)}")
        novelty = np.array(table.values.get("novelty") or np.zeros(len(rows)))
        clusters = numbered(table.values["cluster"])[1][rows]
        storylines = numbered(table.values["storyline"])[1][rows] if "storyline" in table.values else None
        return self.outcome(Detections(clusters, novelty[rows], storylines))

    def _mapped_to_stories(self, found: Detections) -> Any:
        """The outcome of answers for what was shown, which may have been segments."""
        novelty, new = found.novelty.copy(), calls.opens_cluster(found.clusters)
        if self.segmentation:
            novelty, new = self.segmentation.decisions(novelty, new)
        novelty[self.tokenless], new[self.tokenless] = NO_OUTPUT, False
        clusters = self._groups_of_stories(found.clusters, found.novelty)
        storylines = None if found.storylines is None else self._groups_of_stories(found.storylines, found.novelty)
        return self.outcome(Detections(clusters, novelty, storylines), new)

    def _groups_of_stories(self, groups: Ints, novelty: Floats) -> Ints:
        """Each story's cluster or storyline, from those of what was shown."""
        if self.segmentation:
            groups = self.segmentation.clusters(groups, -novelty, groups != UNCLUSTERED)
        groups = groups.copy()
        groups[self.tokenless] = UNCLUSTERED
        return groups


class Detection(_WholeStream):
    """Each topic is mapped to the cluster that suits it best."""

    outcome_type = Clustering
    default_measures = ("cost", "bcubed-f1", "pairwise-f1", "nmi", "clusters")
    output_columns = ("story", "cluster")

    level: Literal["auto", "event", "storyline"] = Parameter(
        "auto",
        "Score the clusters (event), or the storylines of a detector that has them. auto follows a named data set's "
        "level, and is otherwise event.",
    )

    def prepare(self, split: Split) -> None:
        super().prepare(split)
        self.scores_storylines = (split.level if self.level == "auto" else self.level) == "storyline"

    def unanswered(self, split: Split) -> tuple[Clustering, list[str]]:
        stories = split.stream.stories
        topics, labels = numbered_labels([story.cluster_topics for story in stories])
        labels[[not story.news or bool(story.brief) for story in stories]] = UNSCORED
        in_split = np.array(
            [split.clustered_topics is None or topic in split.clustered_topics for topic in topics], bool
        )
        blank = Clustering(topics, in_split, labels, np.full(len(labels), UNCLUSTERED), np.zeros(len(labels)))
        _require(blank.topics, split.stream, "")
        left_out = np.count_nonzero(labels == UNSCORED)
        notes = [f"as at NIST, {left_out:,} stories on several topics, brief on one, or not news are not scored"]
        return blank, notes if left_out else []

    def outcome(self, found: Detections, new: Bools | None = None) -> Clustering:
        """Clusters are numbered again in the order of their first stories."""
        groups, level = found.clusters, None
        if self.scores_storylines and found.storylines is not None:
            groups, level = found.storylines, "storyline"
        clustered = groups != UNCLUSTERED
        _, first_rows, which = np.unique(groups[clustered], return_index=True, return_inverse=True)
        clusters = np.full(len(clustered), UNCLUSTERED)
        clusters[clustered] = first_rows.argsort().argsort()[which]
        return replace(self.blank, clusters=clusters, novelty=found.novelty, level=level)


class FirstStory(_WholeStream):
    """A topic's first story is its one target, and its later stories are its non-targets."""

    output_columns = ("story", "cluster", "novelty")

    def unanswered(self, split: Split) -> tuple[Trials, list[str]]:
        old = {
            topic for story in (split.background.stories if split.background else ()) for topic in story.cluster_topics
        }
        trials: dict[str, list[tuple[int, bool]]] = {}
        for row, story in enumerate(split.stream.stories):
            first = {topic not in trials and topic not in old for topic in story.cluster_topics}
            for topic in story.cluster_topics:
                # NIST discards a story that is the first of one topic and late for another.
                trials.setdefault(topic, []).extend([(row, True in first)] if len(first) == 1 else [])
        in_split = [
            topic
            for topic in sorted(trials.keys() - old)
            if trials[topic] and (split.clustered_topics is None or topic in split.clustered_topics)
        ]
        repeated = [topic for topic in in_split if len(trials[topic]) >= 2]
        _require(repeated, split.stream, " that the background lacks")
        # A topic of one story has no cost of its own, but NIST counts it in the story-weighted rates.
        topics = in_split if split.stream.nist_rules else repeated
        rows, targets = np.array([trial for topic in topics for trial in trials[topic]], np.int32).T
        indptr = offsets([len(trials[topic]) for topic in topics])
        blank = Trials(topics, indptr, rows, targets.astype(bool), np.zeros(len(rows)), np.zeros(len(rows), bool))
        known = len(trials.keys() & old)
        return blank, [f"{known:,} topics that began in the background are not scored"] if known else []

    def outcome(self, found: Detections, new: Bools | None = None) -> Trials:
        rows = self.blank.stories
        new = calls.opens_cluster(found.clusters) if new is None else new
        facts: dict[str, Any] = {EVERY_NOVELTY: found.novelty, EVERY_DECISION: new} if self.nist_rules else {}
        return replace(self.blank, scores=found.novelty[rows], accepted=new[rows], facts=facts)


def _require(topics: Sequence[str], stream: Corpus, which: str) -> None:
    if not topics:
        advice = "" if stream.topic_rows else ": give stories a `topics` field"
        raise Unsupported(f"scoring a detector needs a topic of two stories{which}, but {stream.name} has none{advice}")
