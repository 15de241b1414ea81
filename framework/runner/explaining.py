"""Finding the terms behind a system's worst mistakes and its clusters, for the report page."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tdtlab import contract
from tdtlab.corpus.model import Corpus
from tdtlab.interfaces import Tracker
from tdtlab.report.entries import Details
from tdtlab.runner.jobs import Job, MethodSource
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.mistakes import worst_mistakes
from tdtlab.tasks.base import Inputs, Task
from tdtlab.tasks.tracking import Tracking, trained
from tdtlab.text.block import Block
from tdtlab.text.keywords import excerpt, heaviest, key_terms, shared_terms, typicality
from tdtlab.text.weighting import unit_tfidf

_TERMS = 6
_CLUSTERS = 60
_EXCERPT = 420


@dataclass(frozen=True)
class Explain(Job):
    parameters: dict[str, Any]
    mistakes: dict[str, list[int]]
    clusters: dict[str, list[int]]

    @classmethod
    def of(
        cls, method: MethodSource | None, task: Task, parameters: dict[str, Any], outcome: Outcome, costs: Costs
    ) -> "Explain":
        mistakes = {
            topic: sorted(misses + raised) for topic, (misses, raised) in worst_mistakes(outcome, costs).items()
        }
        clusters = {}
        if isinstance(outcome, Clustering):
            largest = np.argsort(-np.bincount(outcome.clusters[outcome.clusters >= 0]), kind="stable")[:_CLUSTERS]
            clusters = {str(cluster): np.flatnonzero(outcome.clusters == cluster).tolist() for cluster in largest}
        return cls(method, task, parameters, mistakes, clusters)

    def _perform(self, method: Any, inputs: Inputs) -> dict[str, Any]:
        stream = inputs.stream
        if not isinstance(self.task, Tracking):
            kind, seeds = "key", {}
            weighed = {row: _weighed(stream[row : row + 1].apart()) for row in set().union(*self.mistakes.values())}
            terms = {topic: [weighed[row] for row in rows] for topic, rows in self.mistakes.items()}
        else:
            seeds = {topic.name: topic.on_topic.tolist() for topic in self.task.topics}
            explains = method is not None and inputs.units is None and method.explain is not Tracker.explain
            kind = "score" if explains else "shared"
            terms = self._replayed(method, self.task, inputs) if explains else self._shared(self.task, stream)
        clusters = {
            name: {"terms": key_terms(stories), "typical": rows[int(typicality(stories).argmax())]}
            for name, rows in self.clusters.items()
            for stories in [stream[rows].apart()]
        }
        by_story = {topic: dict(zip(map(str, self.mistakes[topic]), terms[topic], strict=True)) for topic in terms}
        return {"kind": kind, "terms": by_story, "seeds": seeds, "clusters": clusters}

    def _replayed(self, method: Any, task: Tracking, inputs: Inputs) -> dict[str, list[Any]]:
        """Run the trackers again, stopping before each story: one that adapts must be asked as it then was."""
        trackers = [trained(method(**self.parameters), topic, inputs) for topic in task.topics]
        found: dict[str, list[Any]] = {topic.name: [] for topic in task.topics}
        for first, piece in inputs.stream.pieces():
            for topic, tracker in zip(task.topics, trackers, strict=True):
                done = max(0, topic.start - first)
                for row in (row - first for row in self.mistakes[topic.name] if row >= first):
                    if done < len(piece):
                        contract.raw_scores(tracker, piece[done:row])
                    if row < len(piece):
                        story = piece[row : row + 1]
                        found[topic.name].append(_rounded(story, *(tracker.explain(story) or ([], []))))
                    done = row
        return found

    def _shared(self, task: Tracking, stream: Block) -> dict[str, list[Any]]:
        return {
            topic.name: [
                _rounded(story, *shared_terms(story, stream[topic.on_topic]))
                for story in (stream[row : row + 1].apart() for row in self.mistakes[topic.name])
            ]
            for topic in task.topics
        }


def _weighed(story: Block) -> list[Any]:
    return _rounded(story, story.terms, story.weights(unit_tfidf))


def _rounded(story: Block, terms: Any, weights: Any) -> list[Any]:
    found = heaviest(story, np.asarray(terms, int), np.asarray(weights, float), _TERMS)
    return [[word, float(f"{weight:.3g}")] for word, weight in found]


def details_of(explained: dict[str, Any], stream: Corpus, with_text: bool) -> Details:
    """The result of an `Explain` job, with the beginnings of the stories that it names."""
    rows = {int(row) for by_story in explained["terms"].values() for row in by_story}
    rows |= {row for seeds in explained["seeds"].values() for row in seeds}
    rows |= {cluster["typical"] for cluster in explained["clusters"].values()}
    stories = {row: stream.stories[row] for row in sorted(rows)} if with_text else {}
    excerpts = {str(row): [excerpt(story.title, 200), excerpt(story.text, _EXCERPT)] for row, story in stories.items()}
    return Details(**explained, excerpts=excerpts)
