"""The dev and test splits of an experiment's corpora."""

import functools
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from tdtlab.corpus.loading import read_large_corpus
from tdtlab.corpus.model import Corpus, Split, Story
from tdtlab.corpus.simulation import simulated
from tdtlab.corpus.spec import Condition
from tdtlab.corpus.times import read_period
from tdtlab.errors import InputError, some, unknown
from tdtlab.registry import DATASETS
from tdtlab.runner.planning.plan import Plan, at
from tdtlab.runner.planning.schema import SplitSpec
from tdtlab.settings.parameters import SettingError


class Splits:
    """Loads each corpus and makes each split once. `library` may hold corpora that other experiments have read."""

    def __init__(self, plan: Plan, library: dict[str, Corpus]) -> None:
        self._plan, self._library = plan, library
        self.digests: dict[str, str] = {}
        self._made = functools.cache(self._split)
        self.background = functools.cache(self._background)

    def corpus(self, name: str, state: Condition | None = None) -> Corpus:
        located = self._plan.locate(name)
        spec = self._plan.spec(located)
        has_streams = any(isinstance(path, str) and Path(path).is_dir() for path in spec.path)
        streams = state if state and has_streams else Condition()
        key = located + spec.model_dump_json() + streams.model_dump_json(exclude={"medium", "story_language"})
        if key not in self._library:
            corpus = read_large_corpus(spec, streams, located)
            renamed = located in self._plan.experiment.corpora and located != corpus.name
            self._library[key] = replace(corpus, name=located) if renamed else corpus
        corpus = self._library[key]
        if corpus.nist_rules and streams != Condition():
            located += f" ({streams.transcripts}, {streams.boundaries})"
        self.digests[located] = corpus.digest
        return corpus

    def split(self, corpus: str, name: str, state: Condition) -> Split:
        """Newswire and broadcasts are parts of one stream, so they share a split. So do the languages."""
        state = state.model_copy(update={"story_language": "all"})
        return self._made(
            corpus, name, state if state.medium == "all" else state.model_copy(update={"medium": "broadcast"})
        )

    def names(self, corpus: str) -> list[str]:
        if self._plan.experiment.splits.defined or corpus not in DATASETS:
            return [*self._plan.experiment.splits.defined, "all"]
        return list(DATASETS[corpus].splits)

    def scored_name(self, corpus: str) -> str:
        experiment = self._plan.experiment
        name = experiment.split or ("test" if "test" in self.names(corpus) and not experiment.splits.folds else "all")
        if name not in self.names(corpus):
            raise SettingError(("split",), f"{corpus} has no {name} split. Use `split: all`, or define `splits`")
        return name

    def differ_in_background(self, corpus: str, state: Condition) -> bool:
        """Whether only some of dev, test and the scored split have one, as when dev is the corpus's first period."""
        if self._plan.experiment.splits.folds:
            return False
        names = {self.scored_name(corpus), *({"dev", "test"} & set(self.names(corpus)))}
        return len({self.split(corpus, name, state).background is None for name in sorted(names)}) > 1

    def _background(self, name: str, split: Split) -> Corpus | None:
        """The corpus that a `background` or an archive names for this split."""
        if name in {"default", "none"}:
            return split.background if name == "default" else None
        background, stream = self.corpus(name), split.stream
        background.check_shares_terms(stream)
        if shared := shared_stories(background, stream):
            raise InputError(
                f"{background.name} holds stories of the stream ({some(shared, 3)}), so methods would see them early. "
                "Use earlier stories, or `statistics: whole-file` to look ahead on purpose"
            )
        return background

    def _split(self, corpus: str, name: str, state: Condition) -> Split:
        experiment, source = self._plan.experiment, corpus
        if name in experiment.splits.defined:
            source = experiment.splits.defined[name].corpus or corpus
            with at("splits", name):
                split = self._defined(corpus, experiment.splits.defined[name], state)
        elif corpus in DATASETS and not experiment.splits.defined:
            split = DATASETS[corpus].splits[name](self.corpus(corpus))
            if split.stream.name in DATASETS[corpus].companions:
                source = split.stream.name
        else:
            split = Split(self.corpus(corpus, state))
        with at("background"):
            split = replace(split, background=self.background(experiment.background, split))
        split = replace(split, level=self._level(source))
        return (
            split
            if split.stream.nist_rules
            else replace(split, stream=simulated(split.stream, state, experiment.simulation))
        )

    def _level(self, corpus: str) -> str:
        """That of the data sets that a corpus is read from, if they agree and it keeps their labels."""
        spec = self._plan.spec(self._plan.locate(corpus))
        levels = {DATASETS[path].level if isinstance(path, str) and path in DATASETS else "" for path in spec.path}
        return levels.pop() if len(levels) == 1 and not spec.judgements else ""

    def _defined(self, name: str, spec: SplitSpec, state: Condition) -> Split:
        """A period's background is all that came before it."""
        stream, background = self.corpus(spec.corpus or name, state), None
        if spec.start or spec.before:
            if not stream.dated:
                raise InputError(f"{stream.name} has no times, so it cannot be split by period")
            start, end = read_period(spec.start, spec.before)
            stream, background = (
                stream.between(start, end),
                (stream.between(None, start) or None) if start else None,
            )
            if not stream:
                raise InputError(f"{stream.name} has no stories in this period")
        topics: frozenset[str] | None = None
        for index, given in enumerate(spec.topics):
            if not (found := _topics_named(given, stream)):
                raise SettingError(("topics", index), unknown("topic", given, stream.topic_rows))
            topics = (topics or frozenset()).union(found)
        return Split(stream, background, topics, topics)


def _topics_named(given: str, stream: Corpus) -> list[str]:
    """One topic, or a range of numbered ones such as 20067-20100."""
    if given in stream.topic_rows or not (ends := re.fullmatch(r"(\d+)-(\d+)", given)):
        return [given] if given in stream.topic_rows else []
    return [topic for topic in stream.topic_rows if topic.isdecimal() and int(ends[1]) <= int(topic) <= int(ends[2])]


def shared_stories(one: Corpus, other: Corpus) -> list[str]:
    """The ids of the stories that are in both."""
    row_of = {story.id: row for row, story in enumerate(one.headers)}
    return [
        story.id
        for row, story in enumerate(other.headers)
        if story.id in row_of and _identity(one.stories[row_of[story.id]]) == _identity(other.stories[row])
    ]


def _identity(story: Story) -> Any:
    """Two files may both number their stories from 1, but LDC's ids name a story in all its transcripts."""
    return story.id if story.span else (story.id, story.text, story.title)
