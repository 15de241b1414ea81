"""The dev and test splits of an experiment's corpora."""

import functools
from dataclasses import replace

from tdtlab.corpus.loading import load_corpus
from tdtlab.corpus.model import Corpus, Split
from tdtlab.corpus.times import read_times
from tdtlab.errors import InputError, some, unknown
from tdtlab.parameters import SettingError
from tdtlab.registry import DATASETS
from tdtlab.runner.plan import Plan, at
from tdtlab.runner.schema import SplitSpec


class Splits:
    """Loads each corpus and makes each split once."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.loaded: dict[str, Corpus] = {}
        self.split = functools.cache(self._split)
        self.background = functools.cache(self._background)

    def corpus(self, name: str) -> Corpus:
        located = self._plan.locate(name)
        if located not in self.loaded:
            self.loaded[located] = self._plan.corpora.get(located) or load_corpus(located)
        return self.loaded[located]

    def names(self, corpus: str) -> list[str]:
        if self._plan.experiment.splits or corpus not in DATASETS:
            return [*self._plan.experiment.splits, "all"]
        return list(DATASETS[corpus].splits)

    def scored_name(self, corpus: str) -> str:
        name = self._plan.experiment.split or ("test" if "test" in self.names(corpus) else "all")
        if name not in self.names(corpus):
            raise SettingError(("split",), f"{corpus} has no {name} split. Use `split: all`, or define `splits`")
        return name

    def _background(self, name: str, split: Split) -> Corpus | None:
        """The corpus that a `background` or an archive names for this split."""
        if name in {"default", "none"}:
            return split.background if name == "default" else None
        background, stream = self.corpus(name), split.stream
        if (background.counts is None) != (stream.counts is None):
            raise InputError(f"{background.name} and {stream.name} share no terms: one is text and the other counts")
        if shared := shared_stories(background, stream):
            raise InputError(
                f"{background.name} holds stories of the stream ({some(shared, 3)}), so methods would see them early. "
                "Use earlier stories, or `statistics: whole-file` to look ahead on purpose"
            )
        return background

    def _split(self, corpus: str, name: str) -> Split:
        experiment = self._plan.experiment
        if name in experiment.splits:
            with at("splits", name):
                split = self._defined(corpus, experiment.splits[name])
        elif corpus in DATASETS and not experiment.splits:
            split = DATASETS[corpus].splits[name](self.corpus(corpus))
        else:
            split = Split(self.corpus(corpus))
        with at("background"):
            return replace(split, background=self.background(experiment.background, split))

    def _defined(self, name: str, spec: SplitSpec) -> Split:
        """A period's background is all that came before it."""
        stream, background = self.corpus(spec.corpus or name), None
        if spec.start or spec.before:
            if not stream.dated:
                raise InputError(f"{stream.name} has no times, so it cannot be split by period")
            start, end = (
                read_times([time], lambda _: "the period")[0] if time else None for time in (spec.start, spec.before)
            )
            stream, background = (
                stream.between(start, end),
                (stream.between(None, start) or None) if start else None,
            )
            if not stream:
                raise InputError(f"{stream.name} has no stories in this period")
        for index, topic in enumerate(spec.topics):
            if topic not in stream.topic_rows:
                raise SettingError(("topics", index), unknown("topic", topic, stream.topic_rows))
        topics = frozenset(spec.topics) or None
        return Split(stream, background, topics, topics)


def shared_stories(one: Corpus, other: Corpus) -> list[str]:
    """The ids of the stories that are in both."""
    known = {story[:3] for story in one.stories}
    return [story.id for story in other.stories if story[:3] in known]
