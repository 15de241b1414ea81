"""Stories that arrive one at a time, from a pipe or an iterable."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from tdtlab.corpus.formats.pipes import STANDARD_INPUT, piped_records
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.reading import Reading, unused_columns
from tdtlab.corpus.records import Located, given_records
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.stories import StoryMaker, content_digest, derived_id
from tdtlab.corpus.times import day_first, read_times
from tdtlab.errors import InputError
from tdtlab.messages import counted, warn
from tdtlab.news.session import Session

_MOST_DAMAGED_AT_START = 20
"""So many before any readable story mean a wrong option, and reading on would use the feed up."""


class Feed:
    """Reads a pipe or an iterable. What is damaged is reported at once, and is an error only at the end."""

    def __init__(self, stories: Any, layout: Layout) -> None:
        self._stories, self._layout = stories, layout
        self._first_problem: InputError | None = None
        self._problems = self._answered = 0
        self._reading, self._make = Reading(), StoryMaker(layout, keep_columns=True)
        self._span: tuple[datetime, datetime] | None = None

    def answers(self, session: Session) -> Iterator[tuple[Story, Any]]:
        """Yield each story with the session's answer."""
        unchecked = []
        for located, story in self._read():
            answer = session.process(Corpus("stream", [story]))
            self._answered += 1
            if story.time:
                first, last = self._span or (story.time, story.time)
                self._span = min(first, story.time), max(last, story.time)
            unchecked.append((located, story.time is not None))
            if session.dating_is_settled:
                self._check_times(unchecked, session)
                unchecked.clear()
            yield story, answer
        self._check_times(unchecked, session)

    def _read(self) -> Iterator[tuple[Located, Story]]:
        """Make a story of each record, with no wait for the next. A date must therefore be readable by itself."""
        layout = self._layout
        if hasattr(self._stories, "readline"):
            records = piped_records(self._stories, layout, self._reading, self._skip)
        else:
            self._reading.formats["in memory"], records = None, given_records(self._stories, "stories", self._skip)
        columns_checked = False
        for located in records:
            try:
                story = self._make(located)
                if not columns_checked:
                    self._make.check_columns(str(located))
                    for notice in unused_columns(self._make):  # now, since a pipe may never end
                        warn(f"{located}: {notice}.")
                    columns_checked = True
                time = None
                if story.time is not None:
                    (time,) = read_times([story.time], lambda _: str(located), day_first(layout), alone=True)  # noqa: B023
            except InputError as error:
                self._skip(error)
            else:
                id = story.id or derived_id(content_digest(story), time, Counter())
                yield located, story._replace(id=id, time=time)

    def _check_times(self, stories: list[tuple[Located, bool]], session: Session) -> None:
        """Report the dated stories of an undated stream, or the reverse."""
        for located, dated in stories:
            if dated != (session.engine.latest is not None):
                has, others = ("a time", "none") if dated else ("no time", "one")
                problem = InputError(f"{located}: the story has {has}, but the others have {others}")
                self._report(problem, "Answered in its turn")

    def refuse_if_all_damaged(self) -> None:
        """Raise if nothing could be read. Call it inside the session, so that a new state forgets its settings."""
        if self._first_problem and not self._answered:
            raise self._first_problem

    def finish(self) -> None:
        """Say what was read, and raise if anything was damaged. Call it once the session has saved the state."""
        if self._answered:
            name = STANDARD_INPUT if hasattr(self._stories, "readline") else "stories"
            self._reading.tell(name, self._answered, self._span, self._make)
        if self._first_problem:
            raise InputError(
                f"{counted(self._problems, 'line or item was', 'lines or items were')} damaged, and "
                f"{counted(self._answered, 'story was', 'stories were')} answered. The first: {self._first_problem}"
            )
        if not self._answered:
            warn("The input held no stories.")

    def _skip(self, problem: InputError) -> None:
        self._report(problem, "Skipped")
        if not self._answered and self._problems >= _MOST_DAMAGED_AT_START:
            raise InputError(
                f"none of the first {self._problems} lines or items could be read. The first: {self._first_problem}"
            )

    def _report(self, problem: InputError, outcome: str) -> None:
        warn(f"{outcome}: {problem}")
        self._first_problem = self._first_problem or problem
        self._problems += 1
