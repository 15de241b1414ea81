"""An engine with its memory: stories that were seen get their earlier answers, and a state outlives the run."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any, ClassVar, Self

from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError
from tdtlab.messages import say, warn
from tdtlab.news.request import Request
from tdtlab.news.state.snapshot import Unsaveable
from tdtlab.news.state.store import Logged, Store, stored_story
from tdtlab.news.time.clock import WITNESSES
from tdtlab.news.time.notices import REUSED_ID, Notices
from tdtlab.news.time.timeline import Timeline
from tdtlab.plugins.files import loaded_plugins
from tdtlab.plugins.versions import classes_of, code_version, has_foreign_code
from tdtlab.stopping import on_stop

_REPLAYED_AT_ONCE = 2048
_SNAPSHOT_EVERY = 20_000
"""Log entries, and so the most that is replayed after a crash."""


class Session(ABC):
    engine_class: ClassVar[Any]

    def __init__(self, request: Request, state: Path | None, *, remember: bool = False) -> None:
        """Without a `state`, stories are remembered only if request: one file has no repeats, and is in order."""
        self._state, self._notices = state, Notices(piped=remember)
        self.seen: list[bool] = []
        """Of the stories last processed, those that an earlier run had, unless that run was cut short."""
        self._seen_count, self._said_undated = 0, False
        self.store: Store | None = None
        with ExitStack() as opened:
            if state or remember:
                self.store = opened.enter_context(closing(Store(state)))
            if self.store and state:
                opened.enter_context(on_stop(self.store.close))
            self._start(request)
            self._opened = opened.pop_all()

    @property
    def engine(self) -> Any:
        return self._timeline.engine

    def _start(self, request: Request) -> None:
        store = self.store
        stored = store.settings() if store else None
        self.method, settings = request.resolve(stored, self._state)
        self.method_name = settings["method"]
        self._version = code_version([self.method], loaded_plugins(), "tdtlab").digest if self._state else None
        self._modules = {each.__module__ for each in classes_of(self.method)}
        if store:
            store.keeps_columns = has_foreign_code(self.method)
        self._saved_at, self._is_new = 0, not stored
        if store and stored:
            self._resume(store)
            return
        self._timeline = Timeline(self.engine_class(self.method, request.background), self._replay)
        if store:
            with store.transaction():
                store.start(settings)
                past = request.background.stories if request.background and self._state else ()
                store.log_change("background", list(map(store.content_of, past)))

    def _resume(self, store: Store) -> None:
        engine, self._saved_at = store.load_snapshot(self._version, self._modules) or (None, 0)
        entries = store.log_after(self._saved_at)
        if engine is None:
            if store.position > 1:
                say(
                    f"Replaying the {store.position:,} entries of {self._state}, which has no snapshot by this version."
                )
            past = list(map(stored_story, next(entries).content))
            engine = self.engine_class(self.method, Corpus("background", past) if past else None)
        self._timeline = Timeline(engine, self._replay)
        for piece in _pieces(entries):
            if piece[0].kind == "story":
                self._arrive_again(piece)
            else:
                self._replay(self.engine, piece)
                self._timeline.changed(piece[0])

    def _arrive_again(self, entries: Sequence[Logged]) -> None:
        def answer(rows: range, timed: list[Story]) -> list[bytes]:
            answers = [entries[row].answer for row in rows]
            self._replay_stories(self.engine, timed, answers)
            return answers

        self._timeline.arrive([entry.content for entry in entries], answer)

    def _replay(self, engine: Any, entries: Sequence[Logged]) -> None:
        for piece in _pieces(entries):
            if piece[0].kind == "story":
                self._replay_stories(engine, [entry.content for entry in piece], [entry.answer for entry in piece])
            else:
                self._apply(engine, piece[0].content)

    @abstractmethod
    def _answer(self, corpus: Corpus) -> Any:
        """Process stories that are new."""

    @abstractmethod
    def _log(self, store: Store, stories: Sequence[Story], digests: Sequence[bytes], answers: Any) -> list[bytes]:
        """Record what `_answer` gave, and return each story's answer in its stored form."""

    @abstractmethod
    def _from_stored(self, answers: Sequence[bytes]) -> Any:
        """Stored answers in the form that `_answer` gives."""

    @abstractmethod
    def _replay_stories(self, engine: Any, stories: Sequence[Story], answers: Sequence[bytes]) -> None: ...

    def _apply(self, engine: Any, change: Any) -> None:
        raise NotImplementedError

    def change(self, change: Any) -> None:
        """Make a change to the engine, and log it."""
        self._apply(self.engine, change)
        self._timeline.changed(Logged("edit", change, None))
        if self.store:
            with self.store.transaction():
                self.store.log_change("edit", change)

    def check_dates(self, batch: Corpus) -> None:
        """Refuse a batch that is dated where the stream is not, or the reverse: a column was probably misread."""
        dated = self.engine.latest is not None
        if len(batch) > 1 and self.engine.reader.stories_read > 1 and batch.dated != dated:
            these, earlier = ("times", "none") if batch.dated else ("no times", "them")
            raise InputError(
                f"the stories of {batch.name} have {these}, but those in {self._state} have {earlier}. "
                "See --column time=NAME or none"
            )

    def process(self, corpus: Corpus) -> Any:
        """The answers for some stories. They are safely stored before they are returned."""
        if self.engine.reader.stories_read > WITNESSES:
            self._say_if_undated()
        store = self.store
        if store is None:
            self.seen = [False] * len(corpus)
            return self._answer(corpus)
        if corpus.counts is not None:
            raise InputError(f"{corpus.name} has only term counts, and a state keeps text")
        digests = list(map(text_digest, corpus.stories))
        earlier = [store.answer(story.id, digest) for story, digest in zip(corpus.stories, digests, strict=True)]
        fresh = [row for row, answer in enumerate(earlier) if answer is None]
        stories = [corpus.stories[row] for row in fresh]
        self._notices.add(REUSED_ID, [story.id for story in stories if store.has_id(story.id)])
        self.seen = [known is not None and known.number < store.finished for known in earlier]
        self._seen_count += sum(self.seen)
        parts: list[Any] = []
        stored: list[bytes] = []

        def answer(rows: range, timed: list[Story]) -> list[bytes]:
            parts.append(self._answer(replace(corpus, stories=timed)))
            with store.transaction():
                own = [stories[row] for row in rows]
                stored.extend(self._log(store, own, [digests[fresh[row]] for row in rows], parts[-1]))
            return stored[rows.start :]

        self._timeline.arrive(stories, answer, self._notices)
        if self._version and store.position - self._saved_at >= _SNAPSHOT_EVERY:
            self._save()
        if len(parts) == 1 and len(fresh) == len(corpus):
            return parts[0]
        remaining = iter(stored)
        return self._from_stored([next(remaining) if known is None else known.answer for known in earlier])

    def _say_if_undated(self) -> None:
        if self._is_new and not self._said_undated and self.engine.reader.stories_read and self.engine.latest is None:
            self._said_undated = True
            if setting := self.method.needs().get("times"):
                warn(f"The stories have no times, so all count as being of one day. That switches off {setting}.")

    def _sum_up(self) -> None:
        self._say_if_undated()
        self._timeline.report_unsettled(self._notices)
        self._notices.sum_up()
        if self._seen_count:
            say(
                f"{self._state} has seen {self._seen_count:,} of these stories. They keep their earlier answers, "
                "whatever has changed since. To have them answered afresh, leave the state out."
            )

    def _save(self) -> None:
        engine, later_entries = self._timeline.settled
        if self.store and self._version and (position := self.store.position - later_entries) > self._saved_at:
            try:
                self.store.save_snapshot(engine, position, self._version, self._modules)
                self._saved_at = position
            except (Unsaveable, TypeError) as error:
                self._version = None
                say(f"{self.method_name} holds {error}, which cannot be saved, so each run will replay the state.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: object, __: object) -> None:
        """After an error the engine may be ahead of the log, so no snapshot is taken."""
        with self._opened:
            self._sum_up()
            if error is None:
                self._save()
                if self.store:
                    self.store.finish()
            elif isinstance(error, InputError) and self.store and self._is_new:
                self.store.forget_if_unused()  # or a command that failed would fix the settings of the next


def text_digest(story: Story) -> bytes:
    """With the id, it tells whether a story has been seen. White space does not count."""
    return hashlib.blake2b(" ".join(story.full_text.split()).encode("utf-8", "replace"), digest_size=8).digest()


def _pieces(entries: Iterable[Logged]) -> Iterator[list[Logged]]:
    """Runs of stories, and each change alone."""
    for kind, same in groupby(entries, lambda entry: entry.kind):
        while piece := list(islice(same, _REPLAYED_AT_ONCE if kind == "story" else 1)):
            yield piece
