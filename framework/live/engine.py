"""What live tracking and detection share: a method, a reader, and the rules of time."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError
from tdtlab.interfaces import Method
from tdtlab.messages import warn
from tdtlab.text.analysis import Analyser
from tdtlab.text.block import Block
from tdtlab.text.reader import StreamReader, analyser_settings, statistics_of


class Engine:
    """Its answers depend only on the order of what it is given, not on how that is cut into pieces."""

    def __init__(self, method: Method, background: Corpus | None) -> None:
        if method.statistics == "whole-file":
            raise InputError("statistics: whole-file reads the future, so it is allowed only in experiments")
        if "background" in method.needs() and background is None:
            raise InputError(f"{method.needs()['background']} needs a --background")
        self.method: Any = method
        analyser = Analyser(**analyser_settings(method))
        self.reader = StreamReader(analyser, statistics_of(method, background), background, method.context())
        self.latest: datetime | None = None

    def read(self, corpus: Corpus) -> Block:
        """A late story is taken as arriving at the latest time so far, so that the clock never runs back."""
        if not self.reader.stories_read and not corpus.dated and "times" in self.method.needs():
            setting = self.method.needs()["times"]
            warn(f"The stories have no times, so all count as being of one day. That switches off {setting}.")
        stories = list(corpus.stories)
        for row, story in enumerate(stories):
            if (self.reader.stories_read or row) and (story.time is None) != (self.latest is None):
                has, earlier = ("has a time", "had none") if story.time else ("has no time", "had one")
                raise InputError(
                    f"the story {story.id} {has}, but earlier ones {earlier}. See --column time=NAME or none"
                )
            if story.time and self.latest and story.time < self.latest:
                stories[row] = story._replace(time=self.latest)
            self.latest = stories[row].time
        return self.reader.read(replace(corpus, stories=stories))
