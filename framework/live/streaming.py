"""`track` and `detect` on stories as they arrive: each is answered before the next is read."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tdtlab.corpus.formats.pipes import piped_records
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.document import Overrides
from tdtlab.errors import InputError
from tdtlab.live.api import PathLike, all_seeds, names, start_selecting, state_path
from tdtlab.live.clock import WITNESSES
from tdtlab.live.detection_session import DetectionSession
from tdtlab.live.output import counted
from tdtlab.live.rows import Row, detect_row, track_row
from tdtlab.live.session import Session
from tdtlab.live.settings import Asked
from tdtlab.live.sources import arriving, background_corpus, storable_records
from tdtlab.live.tracking_session import TrackingSession
from tdtlab.messages import warn

_MOST_DAMAGED_AT_START = 20
"""So many before any sound story mean a wrong option, and reading on would use the feed up."""


def detect_live(
    stories: Iterable[Any],
    *,
    method: str | None = None,
    set: Overrides = (),
    language: str | None = None,
    background: Any = None,
    state: PathLike | None = None,
    **layout: Any,
) -> Generator[Row, None, None]:
    """Yield each story's row as it arrives, from an iterable of dicts or a binary file. See `detect`.

    A damaged line or item is reported and passed over, and raises an `InputError` after the last row.
    """
    reading = Layout.checked(layout)
    asked = Asked("detect", method, set, language, background_corpus(background, reading))
    feed = _Feed(stories, reading)
    with DetectionSession(asked, state_path(state, background), remember=True) as session:
        for story, (clusters, new, novelty, *_) in feed.answers(session):
            yield detect_row(story, int(clusters[0]), bool(new[0]), float(novelty[0]))
        feed.refuse_if_all_damaged()
    feed.finish()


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
) -> Generator[Row, None, None]:
    """Yield each story's rows as it arrives. See `track` and `detect_live`."""
    reading = Layout.checked(layout)
    asked = Asked("track", method, set, language, background_corpus(background, reading))
    given = all_seeds(seeds, keywords, reading)
    feed = _Feed(stories, reading)
    with TrackingSession(asked, state_path(state, seeds, background), remember=True) as session:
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


class _Feed:
    """The stories of a pipe or an iterable. What is damaged is reported at once, and is an error only at the end."""

    def __init__(self, stories: Any, layout: Layout) -> None:
        self._stories, self._layout = stories, layout
        self._first_problem: InputError | None = None
        self._problems = self._sound = 0
        self._unchecked: list[tuple[Located, bool]] = []
        """Where the latest stories stood, and whether they have times."""

    def answers(self, session: Session) -> Iterator[tuple[Story, Any]]:
        if hasattr(self._stories, "readline"):
            records = piped_records(self._stories, self._layout, self._skip)
        else:
            records = storable_records(self._stories, "stories", self._skip)
        for located, story in arriving(records, self._layout, self._skip):
            answer = session.process(Corpus("stream", [story]))
            self._sound += 1
            self._unchecked.append((located, story.time is not None))
            if session.engine.reader.stories_read > WITNESSES:  # until then it is not settled whether it is dated
                self._check_times(session)
            yield story, answer
        self._check_times(session)

    def _check_times(self, session: Session) -> None:
        for place, dated in self._unchecked:
            if dated != (session.engine.latest is not None):
                has, others = ("a time", "none") if dated else ("no time", "one")
                problem = InputError(f"{place}: the story has {has}, but the others have {others}")
                self._report(problem, "Answered in its turn")
        self._unchecked.clear()

    def refuse_if_all_damaged(self) -> None:
        """Inside the session, so that a new state does not keep the settings of a command that did nothing."""
        if self._first_problem and not self._sound:
            raise self._first_problem

    def finish(self) -> None:
        if self._first_problem:
            raise InputError(
                f"{counted(self._problems, 'line or item was', 'lines or items were')} damaged, and "
                f"{counted(self._sound, 'story was', 'stories were')} answered. The first: {self._first_problem}"
            )
        if not self._sound:
            warn("The input held no stories.")

    def _skip(self, problem: InputError) -> None:
        self._report(problem, "Skipped")
        if not self._sound and self._problems >= _MOST_DAMAGED_AT_START:
            raise InputError(
                f"none of the first {self._problems} lines or items could be read. The first: {self._first_problem}"
            )

    def _report(self, problem: InputError, outcome: str) -> None:
        warn(f"{outcome}: {problem}")
        self._first_problem, self._problems = self._first_problem or problem, self._problems + 1
