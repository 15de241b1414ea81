"""What live tracking and detection share: a method, and a reader for its stream."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError
from tdtlab.interfaces import Method
from tdtlab.plugins.driving import new_reader
from tdtlab.text.block import Block


class Engine:
    """Its answers depend only on the order of what it is given, not on how that is cut into pieces."""

    def __init__(self, method: Method, background: Corpus | None) -> None:
        if method.statistics == "whole-file":
            raise InputError("statistics: whole-file reads the future, so it is allowed only in experiments")
        if "background" in method.needs() and background is None:
            raise InputError(f"{method.needs()['background']} needs a --background")
        self.method: Any = method
        self.reader = new_reader(method, background)
        self.latest: datetime | None = None

    def advance_clock(self, time: datetime | None) -> None:
        """Whatever the next story's time, a method sees times that never run back, or none at all."""
        if not self.reader.stories_read or (self.latest and time and time > self.latest):
            self.latest = time

    def read(self, corpus: Corpus) -> Block:
        stories = list(corpus.stories)
        if stories:
            self.advance_clock(stories[0].time)
        for row, story in enumerate(stories):
            if self.latest and story.time and story.time > self.latest:
                self.latest = story.time
            elif story.time != self.latest:
                stories[row] = story._replace(time=self.latest)
        return self.reader.read(replace(corpus, stories=stories))
