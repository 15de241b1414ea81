"""`track` and `detect` on stories as they arrive: each is answered before the next is read."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import Any

from tdtlab.corpus.spec import Layout
from tdtlab.news.api import PathLike, all_seeds, names, start_selecting, state_path
from tdtlab.news.batch import background_corpus
from tdtlab.news.detection.session import DetectionSession
from tdtlab.news.feed import Feed
from tdtlab.news.request import Request
from tdtlab.news.rows import detect_row, track_row
from tdtlab.news.tracking.session import TrackingSession
from tdtlab.report.row_files import Row
from tdtlab.settings.yaml_document import Overrides


def detect_live(
    stories: Iterable[Any],
    *,
    method: Any = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    **layout: Any,
) -> Generator[Row, None, None]:
    """Yield each story's row as it arrives, before the next story is read.

    A damaged line or item is reported and passed over, and raises an `InputError` after the last row.

    Args:
        stories: An iterable of dicts or named tuples, or a binary file of JSON Lines or delimited text.
        method, set, language, background, state, **layout: As for `detect`.

    >>> rows = tdtlab.detect_live(["Ferry aground off Skarvik", "Bakers strike", "Skarvik ferry refloated"])
    >>> [row["cluster"] for row in rows]
    [0, 1, 0]
    """
    reading = Layout.checked(layout)
    request = Request("detect", method, set, language, background_corpus(background, reading))
    feed = Feed(stories, reading)
    with DetectionSession(request, state_path(state, background), remember=True) as session:
        for story, (clusters, new, novelty, *_) in feed.answers(session):
            yield detect_row(story, int(clusters[0]), bool(new[0]), float(novelty[0]))
        feed.refuse_if_all_damaged()
    feed.finish()


def track_live(
    stories: Iterable[Any],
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
    explain: bool = False,
    **layout: Any,
) -> Generator[Row, None, None]:
    """Yield each story's rows as it arrives, before the next story is read.

    Args:
        stories: As for `detect_live`.
        seeds, keywords, method, set, language, background, state, retire, retire_seeds, all, strictness, explain,
            **layout: As for `track`.

    >>> news = [{"id": "a", "text": "Bakers strike"}, {"id": "b", "text": "Skarvik ferry refloated"}]
    >>> [row["id"] for row in tdtlab.track_live(news, keywords={"ferry": "Skarvik ferry"})]
    ['b']
    """
    reading = Layout.checked(layout)
    request = Request("track", method, set, language, background_corpus(background, reading))
    given = all_seeds(seeds, keywords, reading)
    feed = Feed(stories, reading)
    with TrackingSession(request, state_path(state, seeds, background), remember=True) as session:
        selection = start_selecting(session, all, strictness, None, explain)
        session.set_topics(given, None, names(retire), names(retire_seeds))
        for story, answers in feed.answers(session):
            for scored in answers:
                decision = bool(selection.accepted(scored)[0])
                if decision or all:
                    terms = scored.terms.get(0, "") if explain else None
                    yield track_row(story, scored.topic, float(scored.scores[0]), decision, terms)
        session.report_waiting()
        feed.refuse_if_all_damaged()
    feed.finish()
