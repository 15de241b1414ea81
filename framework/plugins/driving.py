"""Getting a method ready for a stream: the same steps for experiments, the news commands and the checks."""

import copy
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from tdtlab.arrays import Bools, Floats
from tdtlab.corpus.loading import load_corpus
from tdtlab.corpus.model import Corpus
from tdtlab.errors import Unsupported
from tdtlab.interfaces import Detector, Method, Need, Tracker, Training
from tdtlab.plugins import calls
from tdtlab.plugins.versions import has_foreign_code
from tdtlab.settings.configurable import instance_of
from tdtlab.text.analyser import Analyser
from tdtlab.text.block import Block
from tdtlab.text.key_terms import heaviest, shared_terms
from tdtlab.text.queries.parts import Reading
from tdtlab.text.reader import StatisticsKind, StreamReader

OFF_TOPIC_STORIES = 1000
"""How many of the latest other stories a tracker is trained against."""


class Inputs(NamedTuple):
    """The analysed text that a task runs a method on. Story i of `stream` is story i of the split's stream."""

    stream: Block
    background: Block | None = None
    archive: Block | None = None
    """Past stories that a tracker may search, which are the background unless it names others."""
    segments: Block | None = None
    """The stream as automatic boundaries cut it."""
    outside: Mapping[str, Block] = {}
    """The task's `outside_stories`, by their ids."""

    @property
    def shown(self) -> Block:
        """What a method is shown: the segments if there are any, and otherwise the stories."""
        return self.stream if self.segments is None else self.segments

    def trained(self, tracker: Tracker, on_topic: Any, off_topic: Any = slice(0), topic: str = "") -> Tracker:
        """A new tracker like the one given, trained on the stories at some rising positions of the stream."""
        return trained(tracker, self.training(on_topic, off_topic, topic))

    def training(self, on_topic: Any, off_topic: Any, topic: str) -> Training:
        examples = self.stream[on_topic].copy_if_huge(), self.stream[off_topic].copy_if_huge()
        return Training(*examples, self.background, self.archive, topic)


def trained[Kind: Tracker](tracker: Kind, training: Training) -> Kind:
    """A new tracker like the one given, trained."""
    new = tracker.fresh()
    new.train(training)
    return new


def prepared[Kind: Detector](detector: Kind, background: Block | None) -> Kind:
    """A new detector like the one given, ready for its first story."""
    new = detector.fresh()
    new.prepare(background)
    return new


def analyse(stories: Any, method: Any = None, *, background: Any = None, **options: Any) -> Block:
    """Turn stories into a block, on which `train`, `score` and `detect` can be tried by hand.

    Slice the one block for training and testing: terms are numbered anew at each call.

    Args:
        stories: Anything that `load_corpus` takes.
        method: The tracker or detector that the block is for, as a name, a class or an instance. It sets the
            language, the statistics and any context. The default is plain English analysis.
        background: Earlier stories to take term statistics from.
        **options: Those of `load_corpus`.

    >>> stories = tdtlab.analyse(["The floods flooded Varn", "Varn dries out"])
    >>> [dict(story.counts) for story in stories]
    [{'flood': 2, 'varn': 1}, {'varn': 1, 'dri': 1}]
    """
    chosen = instance_of(Method, Method if method is None else method)
    stream, past = load_corpus(stories, **options), None if background is None else load_corpus(background)
    check_needs(chosen, stream, past)
    return new_reader(chosen, past, with_columns=True).read(stream)


def check_needs(method: Method, stream: Corpus, background: Corpus | None, ignored: Container[Need] = ()) -> None:
    """Raise `Unsupported` if the data lacks something that the method needs."""
    has_text = stream.counts is None
    lacks = {
        "times": "" if stream.dated else "has no times",
        "text": "" if has_text else "has only term counts",
        "word order": "" if has_text else "has only term counts, with no word positions",
        "background": "" if background else "has no background",
    }
    for need, setting in method.needs().items():
        if lacks.get(need) and need not in ignored:
            raise Unsupported(f"{stream.name} {lacks[need]}, which rules out {setting}")
    if not has_text and not (method.stopping and method.stemming):
        raise Unsupported(f"{stream.name} has only term counts, so stopping and stemming cannot be changed")
    if background:
        background.check_shares_terms(stream)


def analyser_settings(method: Method) -> dict[str, Any]:
    own = {"stopping": method.stopping, "stemming": method.stemming, "language": method.language}
    return own | {"word_order": "word order" in method.needs()}


def reading_of(method: Method) -> Reading:
    """How queries must be read to agree with the method's terms."""
    return Reading.of(method.language, stopping=method.stopping, stemming=method.stemming)


def statistics_of(method: Method, background: Corpus | None) -> StatisticsKind:
    """The method's `statistics`, with `auto` settled."""
    if method.statistics == "fixed" and background is None:
        raise Unsupported("fixed statistics need a background, and there is none")
    usual: StatisticsKind = "incremental" if background is None else "fixed"
    return usual if method.statistics == "auto" else method.statistics


def reads_columns(method: Method) -> bool:
    """Few built-ins read a story's other columns, so for the rest they are not carried."""
    return has_foreign_code(method) or "columns" in method.needs()


def new_reader(
    method: Method,
    background: Corpus | None,
    statistics: StatisticsKind | None = None,
    analyser: Analyser | None = None,
    *,
    with_columns: bool = False,
) -> StreamReader:
    """A reader of the method's stream."""
    return StreamReader(
        analyser or Analyser(**analyser_settings(method)),
        statistics or statistics_of(method, background),
        background,
        method.context(),
        with_columns=with_columns or reads_columns(method),
    )


def explains(tracker: Tracker | None) -> TypeGuard[Tracker]:
    """Whether a tracker can say which terms made a score."""
    return tracker is not None and type(tracker).explain is not Tracker.explain


def terms_behind(
    tracker: Tracker | None, stories: Block, rows: Iterable[int], on_topic: Block, count: int
) -> Iterator[list[tuple[str, float]]]:
    """For each of some rising rows, the words that added most to its score, or else those it shares with the seeds.

    The tracker scores the stories before each row, since one that adapts must be asked as it then was.
    """
    scored = 0
    for row in rows:
        story, weighed = stories[row : row + 1], None
        if explains(tracker):
            calls.raw_scores(tracker, stories[scored:row])
            scored, weighed = row, tracker.explain(story)
        terms, weights = weighed or shared_terms(story, on_topic)
        yield heaviest(story, np.asarray(terms, int), np.asarray(weights, float), count)


class Answers(NamedTuple):
    """A topic's answers for some stories."""

    scores: Floats
    accepted: Bools
    reasons: dict[int, str]
    """What a user is told of some stories, by their positions."""


def answered(tracker: Tracker, stories: Block, on_topic: Block, explained_terms: int) -> Answers:
    """Run a tracker on the next stories, and name up to `explained_terms` words behind each match."""
    before = copy.deepcopy(tracker) if explained_terms and explains(tracker) else None
    scores, accepted = calls.run_tracker(tracker, stories)
    rows = np.flatnonzero(accepted).tolist() if explained_terms else []
    weighted = terms_behind(before, stories, rows, on_topic, explained_terms)
    reasons = {row: ", ".join(word for word, _ in words) for row, words in zip(rows, weighted, strict=True)}
    return Answers(scores, accepted, reasons)
