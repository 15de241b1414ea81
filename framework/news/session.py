"""One run of an engine. Stories that were seen get their earlier answers, and a state outlives the run."""

from array import array
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from typing import Any, Self

from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError
from tdtlab.messages import say, warn
from tdtlab.news.batch import Batch
from tdtlab.news.engine import Engine
from tdtlab.news.request import Request
from tdtlab.news.state.store import Answered, Store
from tdtlab.news.state.stories import stored_story
from tdtlab.news.time.clock import SETTLING_STORIES
from tdtlab.news.time.notices import FORGOTTEN, REUSED_ID, Notices
from tdtlab.news.time.timeline import Timeline
from tdtlab.plugins.driving import check_needs, reads_columns
from tdtlab.plugins.files import loaded_plugins
from tdtlab.plugins.versions import classes_of, code_version
from tdtlab.stopping import on_stop

_SNAPSHOT_EVERY = 20_000
"""Log entries, and so the most that is replayed after a crash."""


class Session:
    """Gives stories to an engine, and logs them in the state.

    With no state, a `piped` stream is logged in a temporary file. A batch is not: it is in order and has no repeats.
    """

    def __init__(self, engine_class: type[Engine], request: Request, *, piped: bool = False) -> None:
        self.request = request
        self.numbers = array("q")
        """With a log, each story's number in it, or -1 if the state has forgotten it."""
        self.edits: list[dict[str, Any]] = []
        """Those of this run."""
        self._notices, self._warned_undated = Notices(piped), False
        with ExitStack() as opened:
            self.store = opened.enter_context(closing(Store(request.state))) if request.state or piped else None
            if self.store and request.state:
                opened.enter_context(on_stop(self.store.close))
            self._start(engine_class)
            self._opened = opened.pop_all()

    @property
    def engine(self) -> Any:
        return self._timeline.engine

    def _start(self, engine_class: type[Engine]) -> None:
        store, request = self.store, self.request
        stored = store.settings() if store else None
        method, settings = request.resolve(engine_class.task, stored)
        self.method_name = settings["method"]
        code = code_version([method], loaded_plugins(), "tdtlab").digest if request.state else None
        self._version = code and code + method.digest
        self._modules = {kind.__module__ for kind in classes_of(method)}
        self._saved_at, self._is_new = 0, not stored
        if store:
            store.keeps_columns = reads_columns(method)
        if store and stored:
            self._resume(store, engine_class, method)
        else:
            self._timeline = Timeline(engine_class(method, request.background), self.logged_stories, self._notices)
            if store:
                store.start(settings, request.background.stories if request.background and request.state else ())

    def _resume(self, store: Store, engine_class: type[Engine], method: Any) -> None:
        """Load the snapshot, if there is one, and replay the rest of the log."""
        engine, self._saved_at = store.load_snapshot(self._version, self._modules) or (None, 0)
        entries = store.log_after(self._saved_at)
        if engine is None:
            if store.position > 1 and not store.forgotten:  # after forgetting, a replay is routine
                say(f"Replaying the {store.position:,} entries of {store.path}, which has no snapshot by this code.")
            background = list(map(stored_story, next(entries).content))
            engine = engine_class(method, Corpus("background", background) if background else None)
        self._timeline = Timeline(engine, self.logged_stories, self._notices)
        self._timeline.restore(entries)

    def logged_stories(self, numbers: list[int]) -> list[Story]:
        return self.store.stories(numbers) if self.store else []

    def edit(self, change: dict[str, Any]) -> None:
        """Make a change to the engine, and log it."""
        self._timeline.edit(change)
        self.edits.append(change)
        if self.store:
            self.store.log_edit(change)

    def read_batch(self, stories: Any) -> Batch:
        """Read stories, and refuse them if they do not suit the method or the stream so far."""
        batch = Batch(stories, self.request.layout)
        corpus, engine = batch.corpus, self.engine
        # A state may tell only later whether the stream is dated, and the engine has checked the background.
        check_needs(engine.method, corpus, self.request.background, ignored=("times", "background"))
        if not corpus:
            warn(f"There are no stories in {corpus.name}.")
        if len(corpus) > 1 and engine.reader.stories_read > 1 and corpus.dated != (engine.latest is not None):
            these, earlier = ("times", "none") if corpus.dated else ("no times", "them")
            raise InputError(
                f"the stories of {corpus.name} have {these}, but those in {self.request.state} have {earlier}. "
                "See --column time=NAME or none"
            )
        return batch

    @property
    def dating_is_settled(self) -> bool:
        """Whether enough stories have come to tell if the stream is dated."""
        return self.engine.reader.stories_read > SETTLING_STORIES

    def process(self, corpus: Corpus) -> Any:
        """Answer some stories. The answers are stored before they are returned."""
        if self.dating_is_settled:
            self._warn_if_undated()
        store = self.store
        if store is None:
            return self._answer(corpus)
        if corpus.counts is not None:
            raise InputError(f"{corpus.name} has only term counts, and a state keeps text")
        has_id = store.has_ids([story.id for story in corpus.stories])
        earlier = list(map(self._earlier_answer, corpus.stories, has_id, strict=True))
        new_rows = [row for row, known in enumerate(earlier) if known is None]
        stories = [corpus.stories[row] for row in new_rows]
        self._notices.add(REUSED_ID, [corpus.stories[row].id for row in new_rows if has_id[row]])
        self._notices.add(
            FORGOTTEN, [corpus.stories[row].id for row, known in enumerate(earlier) if known and known.number < 0]
        )
        new_numbers = count(store.size)
        self.numbers.extend(next(new_numbers) if known is None else known.number for known in earlier)
        answers: list[Any] = []

        def answer(rows: range, timed: list[Story]) -> list[bytes]:
            answers.append(self._answer(replace(corpus, stories=timed)))
            return self.engine.log(store, [stories[row] for row in rows], answers[-1])

        stored = iter(self._timeline.arrive(stories, answer))
        if self._version and store.position - self._saved_at >= _SNAPSHOT_EVERY:
            self._save_snapshot()
        if len(answers) == 1 and len(new_rows) == len(corpus):  # the usual case needs no unpacking
            return answers[0]
        return self.engine.from_stored([next(stored) if known is None else known.answer for known in earlier])

    def _earlier_answer(self, story: Story, has_id: bool) -> Answered | None:
        """A story that the state has forgotten must not be counted again, so it gets no answer."""
        assert self.store
        if known := has_id and self.store.answer(story):
            return known
        if self.store.has_forgotten(story):
            return Answered(-1, self.engine.no_answer)
        return None

    def _answer(self, corpus: Corpus) -> Any:
        first = self.engine.reader.stories_read

        def lookup(numbers: list[int]) -> list[Story]:
            """Find stories in the log, or among those being answered, which are not logged yet."""
            logged = self.logged_stories([number for number in numbers if number < first])
            return logged + [corpus.stories[number - first] for number in numbers if number >= first]

        return self.engine.answer(corpus, lookup, self.request.explain)

    def _warn_if_undated(self) -> None:
        if self._is_new and not self._warned_undated and self.engine.reader.stories_read and self.engine.latest is None:
            self._warned_undated = True
            if setting := self.engine.method.needs().get("times"):
                warn(f"The stories have no times, so all count as being of one day. That switches off {setting}.")

    def _save_snapshot(self) -> None:
        engine, later_entries = self._timeline.settled
        if self.store and self._version and (position := self.store.position - later_entries) > self._saved_at:
            try:
                self.store.save_snapshot(engine, position, self._version, self._modules)
                self._saved_at = position
            except TypeError as error:  # `Unsaveable`, or a value that JSON cannot hold
                self._version = None
                say(f"{self.method_name} holds {error}, which cannot be saved, so each run will replay the state.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: object, __: object) -> None:
        """Sum up, and close the state. After an error the engine may be ahead of the log, so it is not saved."""
        with self._opened:
            self._warn_if_undated()
            self._notices.sum_up()
            finished = self.store.finished if self.store else 0
            if seen := sum(0 <= number < finished for number in self.numbers):
                say(
                    f"{self.request.state} has seen {seen:,} of these stories. They keep their earlier answers, "
                    "whatever has changed since. To have them answered afresh, leave the state out."
                )
            if self.store and error is None:
                self._save_snapshot()
                self.store.finish()
            elif self.store and self._is_new and isinstance(error, InputError):
                self.store.forget_if_unused()  # or a command that failed would fix the settings of the next
