"""A toy detector with storylines, whose answers a test can work out from the stories' numbers."""

import tdtlab


class Nested(tdtlab.Detector):
    """Events of `size` consecutive stories, dealt out to the storylines in turn. Its labels count down."""

    size: int = tdtlab.Parameter(2, "Stories in an event.")
    storylines: int = tdtlab.Parameter(2, "How many storylines there are.")

    def detect(self, stories):
        events = stories.numbers // self.size
        return 9000 - events, [0.0] * len(stories), 50 - events % self.storylines
