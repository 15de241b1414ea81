"""`track` and `detect` on stories as they arrive: each is answered before the next is read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from tdtlab.corpus.formats.choosing import piped_records
from tdtlab.corpus.loading import given_records
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.spec import Layout
from tdtlab.document import Overrides
from tdtlab.live.api import PathLike, all_seeds, names, start_selecting, state_path
from tdtlab.live.detection_session import DetectionSession
from tdtlab.live.rows import Row, detect_row, track_row
from tdtlab.live.settings import Asked
from tdtlab.live.sources import arriving, background_corpus
from tdtlab.live.tracking_session import TrackingSession


def detect_live(
    stories: Iterable[Any],
    *,
    method: str | None = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    **layout: Any,
) -> Iterator[Row]:
    """Yield each story's row as it arrives, from an iterable of dicts or a binary file. See `detect`."""
    reading = Layout.checked(layout)
    asked = Asked("detect", method, set, language, background_corpus(background, reading))
    with DetectionSession(asked, state_path(state), remember=True) as session:
        for story in _arriving(stories, reading):
            clusters, new, novelty, *_ = session.process(Corpus("stream", [story]))
            yield detect_row(story, int(clusters[0]), bool(new[0]), float(novelty[0]))


def track_live(
    stories: Iterable[Any],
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
    explain: bool = False,
    **layout: Any,
) -> Iterator[Row]:
    """Yield each story's rows as it arrives, from an iterable of dicts or a binary file. See `track`."""
    reading = Layout.checked(layout)
    asked = Asked("track", method, set, language, background_corpus(background, reading))
    given = all_seeds(seeds, keywords, reading)
    with TrackingSession(asked, state_path(state), remember=True) as session:
        selection = start_selecting(session, all, strictness, None, explain)
        session.set_topics(given, None, names(retire), names(retire_seeds))
        for story in _arriving(stories, reading):
            for scored in session.process(Corpus("stream", [story])):
                decision = bool(selection.accepted(scored)[0])
                if decision or all:
                    terms = scored.terms.get(0, "") if explain else None
                    yield track_row(story, scored.topic, float(scored.scores[0]), decision, terms)
        session.report_waiting()


def _arriving(stories: Any, layout: Layout) -> Iterator[Story]:
    return arriving(
        piped_records(stories, layout) if hasattr(stories, "readline") else given_records(stories, "stories"), layout
    )
