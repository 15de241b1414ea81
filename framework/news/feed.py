"""Stories that arrive one at a time, from a pipe or an iterable."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from tdtlab.corpus.columns import check_named_columns
from tdtlab.corpus.formats.choosing import piped_records
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.records import Located, StoryMaker, content_digest, day_first, derived_id, given_records
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import read_times
from tdtlab.errors import InputError, Report
from tdtlab.messages import warn
from tdtlab.news.output import counted
from tdtlab.news.session import Session
from tdtlab.news.time.clock import WITNESSES

_MOST_DAMAGED_AT_START = 20
"""So many before any sound story mean a wrong option, and reading on would use the feed up."""


def _arriving(records: Iterable[Located], layout: Layout, report: Report) -> Iterator[tuple[Located, Story]]:
    """A story of each record, with no wait for the next. A date must therefore be readable by itself."""
    make, checked = StoryMaker(layout, keep_columns=True), False
    for located in records:
        try:
            story = make(located)
            if not checked:
                check_named_columns(make.columns_seen, layout, str(located))
                checked = True
            time = None
            if story.time is not None:
                (time,) = read_times([story.time], lambda _: str(located), day_first(layout), alone=True)  # noqa: B023
        except InputError as error:
            report(error)
        else:
            yield located, story._replace(id=story.id or derived_id(content_digest(story), time, Counter()), time=time)


class Feed:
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
            records = given_records(self._stories, "stories", self._skip)
        for located, story in _arriving(records, self._layout, self._skip):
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
