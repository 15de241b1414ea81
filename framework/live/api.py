"""`track`, `detect` and `feedback` on a batch of stories."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab.corpus.destinations import paths_among, refuse_replacing
from tdtlab.corpus.spec import Layout
from tdtlab.document import Overrides
from tdtlab.errors import InputError
from tdtlab.live.detection_session import DetectionSession
from tdtlab.live.events import Events
from tdtlab.live.matches import Matches, Selection
from tdtlab.live.seeds import Seed, read_seeds
from tdtlab.live.session import Session
from tdtlab.live.settings import Asked
from tdtlab.live.sources import Batch, background_corpus
from tdtlab.live.tracking_session import TrackingSession
from tdtlab.messages import warn
from tdtlab.text.keywords import heaviest, shared_terms

PathLike = str | os.PathLike[str]


def detect(
    stories: Any,
    *,
    method: str | None = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    top: int = 15,
    **layout: Any,
) -> Events:
    """Group stories into events.

    `stories` and `background` are each a path, a data set's name, a pandas or Polars frame, or a list of dicts.
    `set` gives the method's parameters. `state` carries the detector from one call to the next. `top` is how many
    events the summary shows. `layout` may give `columns`, `dates` and `encoding`.
    """
    reading = Layout.checked(layout)
    asked = Asked("detect", method, set, language, background_corpus(background, reading))
    with DetectionSession(asked, state_path(state, stories, background)) as session:
        batch = _batch(stories, reading, asked, session)
        pieces, seen = [], []
        for piece in batch.pieces():
            pieces.append(session.process(piece))
            seen += session.seen
        totals = None
        if session.store:
            touched = np.unique(np.concatenate([piece.clusters for piece in pieces] or [[]])).astype(int).tolist()
            totals = {cluster: session.store.cluster_totals(cluster) for cluster in touched}
    inputs = paths_among(stories, background, state)
    return Events(batch, inputs, pieces, session.engine.reader.read_aside, totals, seen, top)


def track(
    stories: Any,
    seeds: Any = None,
    *,
    keywords: Mapping[str, str] | None = None,
    method: str | None = None,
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
    """Follow topics through stories. See `detect` for the arguments that they share.

    `seeds` are rows of `topic` and `id`, or whole stories with `topics`, or a mapping of topics to lists of ids.
    `keywords` maps topics to a few words. The rows are the matches, or with `all` every trial; `strictness` and
    `top` keep fewer, and `explain` adds the terms behind each. With a `state`, earlier topics go on until retired.
    """
    reading = Layout.checked(layout)
    asked = Asked("track", method, set, language, background_corpus(background, reading))
    given = all_seeds(seeds, keywords, reading)
    with TrackingSession(asked, state_path(state, stories, seeds, background)) as session:
        selection = start_selecting(session, all, strictness, top, explain)
        batch = _batch(stories, reading, asked, session)
        session.set_topics(given, batch, names(retire), names(retire_seeds))

        def shared(name: str, row: int) -> str:
            story, topic = session.engine.reader.read_aside(batch.take([row])), session.engine.topics[name]
            weighed = heaviest(story, *shared_terms(story, topic.on_topic), 4) if topic.examples else []
            return ", ".join(word for word, _ in weighed)

        tracked = [name for name, topic in session.engine.topics.items() if not topic.retired]
        matches, done = Matches(batch, paths_among(stories, seeds, background, state), tracked, selection, shared), 0
        for piece in batch.pieces():
            matches.add(session.process(piece), done)
            done += len(piece)
        session.report_waiting()
    return matches


def feedback(state: PathLike, topic: str, *, confirm: Sequence[str] = (), reject: Sequence[str] = ()) -> None:
    """Tell a tracker that stories it has seen are, or are not, on a topic. It is trained again with them."""
    if not Path(state).expanduser().is_file():
        raise InputError(f"there is no state {state}. `tdtlab track --state` makes one")
    if not confirm and not reject:
        raise InputError("name a story to --confirm or to --reject")
    with TrackingSession(Asked("track"), state_path(state)) as session:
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


def _batch(stories: Any, layout: Layout, asked: Asked, session: Session) -> Batch:
    batch = Batch(stories, layout)
    if asked.background:
        asked.background.check_shares_terms(batch.corpus)
    if not batch.corpus:
        warn(f"There are no stories in {batch.corpus.name}.")
    session.check_dates(batch.corpus)
    return batch
