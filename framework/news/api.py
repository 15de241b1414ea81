"""`track`, `detect` and `feedback` on a batch of stories."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab.corpus.destinations import paths_among, refuse_replacing
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError
from tdtlab.messages import warn
from tdtlab.news.batch import Batch, background_corpus
from tdtlab.news.detection.events import Events
from tdtlab.news.detection.session import DetectionSession
from tdtlab.news.request import Request
from tdtlab.news.session import Session
from tdtlab.news.tracking.matches import Matches, Selection
from tdtlab.news.tracking.seeds import Seed, read_seeds
from tdtlab.news.tracking.session import TrackingSession
from tdtlab.plugins.driving import check_needs
from tdtlab.settings.yaml_document import Overrides
from tdtlab.text.key_terms import heaviest, shared_terms

PathLike = str | os.PathLike[str]


def detect(
    stories: Any,
    *,
    method: Any = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    top: int = 15,
    **layout: Any,
) -> Events:
    """Group stories into events.

    Args:
        stories: A file or folder, a data set's name, a pandas or Polars frame, or a list of dicts or named tuples.
        method: A detector's name, class or instance.
        set: Values for the method's parameters.
        language: For stop words and stems.
        background: Earlier news, in any form that `stories` takes, from which to learn which words are common.
        state: A file that carries the detector from one call to the next.
        top: How many events the summary shows.
        **layout: `columns`, `dates` and `encoding`, where they are not found by themselves.

    Returns:
        The rows, which print as a summary of the events.

    >>> events = tdtlab.detect("demo", method=tdtlab.detectors.SingleLink(theta=0.15))
    >>> events.events(top=1)[0].stories
    10
    """
    reading = Layout.checked(layout)
    request = Request("detect", method, set, language, background_corpus(background, reading))
    with DetectionSession(request, state_path(state, stories, background)) as session:
        batch = _batch(stories, reading, request, session)
        pieces, seen = [], []
        for piece in batch.pieces():
            pieces.append(session.process(piece))
            seen += session.seen
        totals = None
        if session.store:
            touched = np.unique(np.concatenate([piece.clusters for piece in pieces] or [[]])).astype(int).tolist()
            totals = {cluster: session.store.cluster_totals(cluster) for cluster in touched}
    inputs = paths_among(stories, background, state)
    return Events(batch, inputs, pieces, session.engine.reader.read_uncounted, totals, seen, top)


def track(
    stories: Any,
    seeds: Any = None,
    *,
    keywords: Mapping[str, str] | None = None,
    method: Any = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    retire: Sequence[str] = (),
    retire_seeds: Sequence[str] = (),
    all: bool = False,
    strictness: float = 0,
    top: int | None = None,
    explain: bool = False,
    **layout: Any,
) -> Matches:
    """Follow topics through stories.

    Args:
        stories, method, set, language, background, state, **layout: As for `detect`, but the method is a tracker.
        seeds: Rows of `topic` and `id`, or whole stories with `topics`, as a file, a frame or a list; or a mapping
            of topics to lists of ids. With a `state`, earlier topics go on until they are retired.
        keywords: A mapping of topics to a few words.
        retire: Topics of the state to stop tracking.
        retire_seeds: The ids of seeds to take out of their topics.
        all: Give a row for the rejected stories too.
        strictness: 0 misses little, and 1 or 2 gives fewer false alarms.
        top: Keep only so many of each topic's best matches.
        explain: Add the terms behind each match.

    Returns:
        The rows, which print as a summary of the topics.

    >>> matches = tdtlab.track("demo", keywords={"measles": "measles"}, method=tdtlab.trackers.Cosine(threshold=0.2))
    >>> {topic for row in matches for topic in row["topics"]}
    {'measles'}
    """
    reading = Layout.checked(layout)
    request = Request("track", method, set, language, background_corpus(background, reading))
    given = all_seeds(seeds, keywords, reading)
    with TrackingSession(request, state_path(state, stories, seeds, background)) as session:
        selection = start_selecting(session, all, strictness, top, explain)
        batch = _batch(stories, reading, request, session)
        session.set_topics(given, batch, names(retire), names(retire_seeds))

        def shared(name: str, row: int) -> str:
            story, topic = session.engine.reader.read_uncounted(batch.take([row])), session.engine.topics[name]
            weighed = heaviest(story, *shared_terms(story, topic.on_topic), 4) if topic.examples else []
            return ", ".join(word for word, _ in weighed)

        tracked = [name for name, topic in session.engine.topics.items() if not topic.retired]
        matches, done = Matches(batch, paths_among(stories, seeds, background, state), tracked, selection, shared), 0
        for piece in batch.pieces():
            matches.add(session.process(piece), done)
            done += len(piece)
        session.report_waiting()
    return matches


def feedback(
    state: PathLike, topic: str, *, confirm: Sequence[str] = (), reject: Sequence[str] = (), method: Any = None
) -> None:
    """Tell a tracker that stories it has seen are, or are not, on a topic. It is trained again with them.

    Args:
        state: The state file of `track`.
        topic: One of its topics.
        confirm: The ids of stories that are on the topic.
        reject: The ids of stories that are not.
        method: The state's tracker, as a class or an instance, if it is not registered by name.

    >>> _ = tdtlab.track("demo", keywords={"measles": "measles"}, state="news.state")
    >>> tdtlab.feedback("news.state", "measles", reject=["invented-02"])
    """
    if not Path(state).expanduser().is_file():
        raise InputError(f"there is no state {state}. `tdtlab track --state` makes one")
    if not confirm and not reject:
        raise InputError("name a story to --confirm or to --reject")
    with TrackingSession(Request("track", method), state_path(state)) as session:
        session.feedback(str(topic), names(confirm), names(reject))


def state_path(state: PathLike | None, *inputs: Any) -> Path | None:
    if state is None:
        return None
    files = [path for path in paths_among(*inputs) if not path.is_dir()]
    refuse_replacing(Path(state).expanduser(), files, f"the state {state}")
    return Path(state).expanduser()


def names(given: Sequence[Any] | str | int) -> list[str]:
    return [str(each) for each in ([given] if isinstance(given, str | int) else given)]


def all_seeds(seeds: Any, keywords: Mapping[str, str] | None, layout: Layout) -> list[Seed]:
    words = {topic: given if isinstance(given, str) else " ".join(given) for topic, given in (keywords or {}).items()}
    return read_seeds(seeds, layout) + read_seeds(words or None, layout)


def start_selecting(
    session: TrackingSession, everything: bool, strictness: float, top: int | None, explain: bool
) -> Selection:
    if not 0 <= strictness < math.inf or (top is not None and top < 1):
        raise InputError(
            f"found strictness {strictness} and top {top}, but strictness should be 0 or more, and top 1 or more"
        )
    session.explain, tracker = explain, session.engine.method
    return Selection(
        everything, tracker.threshold + strictness * tracker.strictness_step if strictness else None, top, explain
    )


def _batch(stories: Any, layout: Layout, request: Request, session: Session) -> Batch:
    batch = Batch(stories, layout)
    # A state or a pipe may tell only later whether the stream is dated, and the engine has the background.
    check_needs(session.method, batch.corpus, request.background, ignored=("times", "background"))
    if not batch.corpus:
        warn(f"There are no stories in {batch.corpus.name}.")
    session.check_dates(batch.corpus)
    return batch
