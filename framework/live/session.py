"""An engine with its memory: stories that were seen get their earlier answers, and a state outlives the run."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, ClassVar, Self

from tdtlab import storage
from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError, some
from tdtlab.live.settings import Asked
from tdtlab.live.snapshot import Unsaveable
from tdtlab.live.store import Logged, Store
from tdtlab.messages import say, warn
from tdtlab.plugins import code_version, loaded_plugins, package_digest

_REPLAYED_AT_ONCE = 2048
_SNAPSHOT_EVERY = 20_000
"""Log entries, and so the most that is replayed after a crash."""


class Session(ABC):
    engine_class: ClassVar[Any]
    _said_seen = False

    def __init__(self, asked: Asked, state: Path | None, *, remember: bool = False) -> None:
        """Without a `state`, ids are remembered only if asked: one file has no repeats."""
        self._state = state
        self.store = Store(state) if state or remember else None
        try:
            self._start(asked)
        except BaseException:
            self._close_store()
            raise

    def _start(self, asked: Asked) -> None:
        store = self.store
        stored = store.settings() if store else None
        self.method, settings = asked.settle(stored, self._state)
        self.method_name = settings["method"]
        classes = [type(self.method), *self.method.helpers().values()]
        versions = [code_version(each, loaded_plugins()) for each in classes] if self._state else [None]
        self._version = storage.digest(package_digest("tdtlab"), versions) if all(versions) else None
        self._modules = {each.__module__ for each in classes}
        self._saved_at, self._is_new = 0, not stored
        if store and stored:
            self._resume(store)
            return
        self.engine = self.engine_class(self.method, asked.background)
        if store:
            with store.transaction():
                store.start(settings)
                past = asked.background.stories if asked.background and self._state else ()
                store.log_change("background", [story[:3] for story in past])

    def _resume(self, store: Store) -> None:
        self.engine, self._saved_at = store.load_snapshot(self._version, self._modules) or (None, 0)
        if self.engine is None and store.position > 1:
            say(f"Replaying the {store.position:,} entries of {self._state}, which has no snapshot by this version.")
        for kind, entries in groupby(store.log_after(self._saved_at), lambda entry: entry.kind):
            while piece := list(islice(entries, _REPLAYED_AT_ONCE if kind == "story" else 1)):
                if kind == "story":
                    self._replay(piece)
                elif kind == "background":
                    past = [Story(*story) for story in piece[0].content]
                    self.engine = self.engine_class(self.method, Corpus("background", past) if past else None)
                else:
                    self._apply(kind, piece[0].content)

    @abstractmethod
    def _answer(self, corpus: Corpus) -> Any:
        """Process stories that are new."""

    @abstractmethod
    def _log(self, store: Store, corpus: Corpus, digests: Sequence[bytes], answers: Any) -> list[bytes]:
        """Record what `_answer` gave, and return each story's answer in its stored form."""

    @abstractmethod
    def _from_stored(self, answers: Sequence[bytes]) -> Any:
        """Stored answers in the form that `_answer` gives."""

    @abstractmethod
    def _replay(self, entries: Sequence[Logged]) -> None: ...

    def _apply(self, kind: str, content: Any) -> None:
        raise NotImplementedError

    def change(self, kind: str, content: Any) -> None:
        """Make a change to the engine, and log it."""
        self._apply(kind, content)
        if self.store:
            with self.store.transaction():
                self.store.log_change(kind, content)

    def process(self, corpus: Corpus) -> Any:
        """The answers for some stories. They are safely stored before they are returned."""
        store = self.store
        if store is None:
            return self._answer(corpus)
        if corpus.counts is not None:
            raise InputError(f"{corpus.name} has only term counts, and a state keeps text")
        digests = [
            hashlib.blake2b(" ".join(story.full_text.split()).encode("utf-8", "replace"), digest_size=8).digest()
            for story in corpus.stories
        ]
        seen = [store.seen(story.id) for story in corpus.stories]
        if edited := [
            story.id
            for story, digest, known in zip(corpus.stories, digests, seen, strict=True)
            if known and known[0] != digest
        ]:
            warn(
                f"Seen before with other text, so given the earlier answer: {some(edited)}. A new id makes a new story."
            )
        fresh = [row for row, known in enumerate(seen) if not known]
        if len(corpus) > 1 and not fresh and not self._said_seen:
            self._said_seen = True
            say(f"{self._state} has seen these stories, so they get their earlier answers and are not read again.")
        stored: Iterable[bytes] = ()
        if fresh:
            new = corpus if len(fresh) == len(corpus) else corpus.take(fresh)
            answers = self._answer(new)
            with store.transaction():
                stored = self._log(store, new, [digests[row] for row in fresh], answers)
            if store.position - self._saved_at >= _SNAPSHOT_EVERY:
                self._save()
            if new is corpus:
                return answers
        remaining = iter(stored)
        return self._from_stored([known[1] if known else next(remaining) for known in seen])

    def _save(self) -> None:
        if self.store and self._version and self.store.position > self._saved_at:
            try:
                self.store.save_snapshot(self.engine, self._version, self._modules)
                self._saved_at = self.store.position
            except (Unsaveable, TypeError) as error:
                self._version = None
                say(f"{self.method_name} holds {error}, which cannot be saved, so each run will replay the state.")

    def _close_store(self) -> None:
        if self.store:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: object, __: object) -> None:
        """After an error the engine may be ahead of the log, so no snapshot is taken."""
        try:
            if error is None:
                self._save()
            elif isinstance(error, InputError) and self.store and self._is_new:
                self.store.forget_if_unused()  # or a command that failed would fix the settings of the next
        finally:
            self._close_store()
