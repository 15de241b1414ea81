"""The words that the report page shows with a system's worst mistakes and its largest clusters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tdtlab.corpus.model import Corpus, Story
from tdtlab.interfaces import Method
from tdtlab.plugins.driving import analyse
from tdtlab.results.entries import Details, Entry, Stream
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.mistakes import Mistake, merged_clusters, worst_mistakes
from tdtlab.tasks.base import Explanation, heaviest_terms
from tdtlab.text.block import Block
from tdtlab.text.key_terms import excerpt, key_terms, typicality

_CLUSTERS = 60


class Highlights(NamedTuple):
    """The parts of an outcome that are put into words."""

    mistakes: dict[str, list[Mistake]]
    """Each topic's worst, in the order of the stream."""
    clusters: dict[str, list[int]]
    """The stories of the largest ones."""
    merged: Sequence[int] = ()
    """The stories that stand for the topics in merged clusters."""

    @classmethod
    def of(cls, outcome: Outcome, costs: Costs) -> Highlights:
        worst = worst_mistakes(outcome, costs).items()
        mistakes = {topic: sorted(misses + false_alarms) for topic, (misses, false_alarms) in worst}
        if not isinstance(outcome, Clustering):
            return cls(mistakes, {})
        largest = np.argsort(-np.bincount(outcome.clusters[outcome.clusters >= 0]), kind="stable")[:_CLUSTERS]
        merged = [row for parts in merged_clusters(outcome).values() for part in parts for row in part.rows]
        return cls(mistakes, {str(each): np.flatnonzero(outcome.clusters == each).tolist() for each in largest}, merged)

    def in_words(self, explanation: Explanation, stream: Block) -> dict[str, Any]:
        """The fields of `Details` but the excerpts, and the `merged` stories, as plain data."""
        terms = {
            topic: {
                mistake.key: [[word, float(f"{weight:.3g}")] for word, weight in words]
                for mistake, words in zip(self.mistakes[topic], own, strict=True)
            }
            for topic, own in explanation.terms.items()
        }
        clusters = {}
        for name, rows in self.clusters.items():
            stories = stream[rows].copy_if_huge()
            clusters[name] = {"terms": key_terms(stories), "typical": rows[int(typicality(stories).argmax())]}
        return {
            "kind": explanation.kind,
            "terms": terms,
            "seeds": explanation.seeds,
            "clusters": clusters,
            "merged": self.merged,
        }


def with_excerpts(words: dict[str, Any], stories: Sequence[Story] | None) -> Details:
    """The result of `in_words`, with the beginnings of the stories that it names, if their text may be shown."""
    words = dict(words)
    rows = set(words.pop("merged"))
    rows |= {int(row) for by_story in words["terms"].values() for key in by_story for row in key.split()}
    rows |= {row for seeds in words["seeds"].values() for row in seeds}
    rows |= {cluster["typical"] for cluster in words["clusters"].values()}
    shown = {row: stories[row] for row in sorted(rows)} if stories else {}
    excerpts = {str(row): [excerpt(story.title, 200), excerpt(story.text, 420)] for row, story in shown.items()}
    return Details(**words, excerpts=excerpts)


def with_details[Results: Scoreboard](
    results: Results, analyses: dict[tuple[str, str], Block] | None = None
) -> Results:
    """The results, where entries that were not explained get what their stories' text alone can tell.

    Results on the same corpora may share `analyses`, so that each stream is analysed once.
    """
    blocks = {} if analyses is None else analyses

    def analysed(stream: Stream, language: str) -> Block:
        if (key := (stream.digest, language)) not in blocks:
            blocks[key] = analyse(Corpus(stream.name, stream.stories or ()), Method(language=language))
        return blocks[key]

    def described(entry: Entry) -> Entry:
        language = entry.parameters.get("language", "english")
        # Folds that chose differently leave a list. The page shows the first fold's run.
        block = analysed(entry.stream, language[0] if isinstance(language, list) else language)
        highlights = Highlights.of(entry.outcome, results.costs)
        words = highlights.in_words(heaviest_terms(block, highlights.mistakes), block)
        return replace(entry, details=with_excerpts(words, entry.stream.stories))

    entries = [described(entry) if entry.stream.stories and not entry.details else entry for entry in results.entries]
    # A copy would compute every test of significance again.
    return results if entries == results.entries else replace(results, entries=entries)
