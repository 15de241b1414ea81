"""`detect`, `track` and `feedback`: on a batch of stories, or on each story as it arrives."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from tdtlab.errors import InputError
from tdtlab.news.detection.arrival_names import names_in
from tdtlab.news.detection.engine import DetectionEngine
from tdtlab.news.detection.events import Events
from tdtlab.news.feed import Feed
from tdtlab.news.output import detect_row, track_rows
from tdtlab.news.request import PathLike, Request
from tdtlab.news.session import Session
from tdtlab.news.tracking.editing import apply_feedback, report_waiting, set_topics
from tdtlab.news.tracking.engine import TrackingEngine
from tdtlab.news.tracking.matches import Matches
from tdtlab.news.tracking.seeds import read_seeds
from tdtlab.news.tracking.selection import Selection
from tdtlab.report.row_files import Row
from tdtlab.settings.values import as_list
from tdtlab.settings.yaml_document import Overrides


def detect(
    stories: Any,
    *,
    method: Any = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    top: int = 15,
    names: bool = False,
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
        top: How many events, or storylines if the detector gives them, the summary shows.
        names: Add to each row the name that its event had when the story arrived.
        **layout: `columns`, `dates` and `encoding`, where they are not found by themselves.

    Returns:
        The rows, which print as a summary of the events.

    >>> events = tdtlab.detect("demo", method=tdtlab.detectors.SingleLink(theta=0.15))
    >>> events.events(top=1)[0].stories
    10
    """
    request = Request(method, state, set, language, background, layout, inputs=[stories])
    with Session(DetectionEngine, request) as session:
        return Events(session.read_batch(stories), session, top, names)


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
        keywords: A mapping of topics to queries, such as `'"marsh fever" OR malaria -vaccine'`. A story whose
            headline fits always matches, one with an excluded word never does, and the tracker judges the rest.
        retire: Topics of the state to stop tracking.
        retire_seeds: The ids of seeds to take out of their topics.
        all: Give a row for the rejected stories too.
        strictness: 0 misses little, and 1 or 2 gives fewer false alarms.
        top: Keep only so many of each topic's best matches.
        explain: Add the terms behind each match, or the keywords that settled it.

    Returns:
        The rows, which print as a summary of the topics.

    >>> matches = tdtlab.track("demo", keywords={"measles": "measles"}, method=tdtlab.trackers.Cosine(threshold=0.2))
    >>> {topic for row in matches for topic in row["topics"]}
    {'measles'}
    """
    request = Request(method, state, set, language, background, layout, inputs=[stories, seeds], explain=explain)
    all_seeds = read_seeds(seeds, keywords, request.layout)
    with Session(TrackingEngine, request) as session:
        selection = Selection(session.engine.method, all, strictness, top)
        batch = session.read_batch(stories)
        set_topics(session, all_seeds, batch, as_list(retire), as_list(retire_seeds))
        matches = Matches(batch, session, selection)
        report_waiting(session)
    return matches


def detect_live(
    stories: Iterable[Any],
    *,
    method: Any = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    names: bool = False,
    **layout: Any,
) -> Generator[Row]:
    """Yield each story's row as it arrives, before the next story is read.

    A damaged line or item is reported and passed over, and raises an `InputError` after the last row.

    Args:
        stories: An iterable of dicts or named tuples, or a binary file of JSON Lines or delimited text.
        method, set, language, background, state, names, **layout: As for `detect`.

    >>> rows = tdtlab.detect_live(["Ferry aground off Skarvik", "Bakers strike", "Skarvik ferry refloated"])
    >>> [row["cluster"] for row in rows]
    [0, 1, 0]
    """
    request = Request(method, state, set, language, background, layout)
    feed = Feed(stories, request.layout)
    with Session(DetectionEngine, request, piped=True) as session:
        event_names = names_in(session) if names else None
        for story, answer in feed.answers(session):
            cluster = answer.clusters.item()
            name = event_names.of(session.numbers[-1], cluster, answer.copies.item()) if event_names else None
            storyline = None if answer.storylines is None else answer.storylines.item()
            yield detect_row(story, cluster, answer.new.item(), answer.novelty.item(), storyline, name)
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
) -> Generator[Row]:
    """Yield each story's rows as it arrives, before the next story is read.

    Args:
        stories: As for `detect_live`.
        seeds, keywords, method, set, language, background, state, retire, retire_seeds, all, strictness, explain,
            **layout: As for `track`.

    >>> news = [{"id": "a", "text": "Bakers strike"}, {"id": "b", "text": "Skarvik ferry refloated"}]
    >>> [row["id"] for row in tdtlab.track_live(news, keywords={"ferry": "Skarvik ferry"})]
    ['b']
    """
    request = Request(method, state, set, language, background, layout, inputs=[seeds], explain=explain)
    all_seeds = read_seeds(seeds, keywords, request.layout)
    feed = Feed(stories, request.layout)
    with Session(TrackingEngine, request, piped=True) as session:
        selection = Selection(session.engine.method, all, strictness)
        set_topics(session, all_seeds, None, as_list(retire), as_list(retire_seeds))
        for story, answers in feed.answers(session):
            kept, accepted = selection.apply(answers, session.engine.topics.values())
            terms = answers.terms[0]
            found = [
                (name, answers.scores.item(topic), accepted.item(topic), terms.get(name, "") if explain else None)
                for topic, name in compress(enumerate(session.engine.topics), kept[:, 0].tolist())
            ]
            yield from track_rows(story, found)
        report_waiting(session)
        feed.refuse_if_all_damaged()
    feed.finish()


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
    with Session(TrackingEngine, Request(method, state)) as session:
        apply_feedback(session, str(topic), as_list(confirm), as_list(reject))
