"""Detection as stories arrive."""

from tdtlab.corpus.model import Corpus
from tdtlab.interfaces import UNCLUSTERED, Detections, Detector
from tdtlab.news.engine import Engine
from tdtlab.plugins import calls
from tdtlab.plugins.driving import prepared
from tdtlab.text.block import Block


class ClusterNames:
    """Public ids for a detector's own. While it counts 0, 1, 2... as we do, nothing needs to be kept."""

    def __init__(self) -> None:
        self._next = 0
        self._same_below = 0
        self._others: dict[int, int] = {}

    def public(self, own: int) -> tuple[int, bool]:
        """The id, and whether it is new."""
        if own < self._same_below or own in self._others:
            return self._others.get(own, own), False
        self.adopt(own, self._next)
        return self._next - 1, True

    def adopt(self, own: int, public: int) -> None:
        self._next = max(self._next, public + 1)
        if own < self._same_below or own in self._others or public == UNCLUSTERED:
            return
        if own == public == self._same_below:
            self._same_below += 1
        else:
            self._others[own] = public


class DetectionEngine(Engine):
    def __init__(self, method: Detector, background: Corpus | None) -> None:
        super().__init__(method, background)
        self.names = ClusterNames()
        self.detector = prepared(method, self.reader.background)

    def process(self, corpus: Corpus) -> tuple[Detections, Block]:
        """The detector's own answers, and the stories as it saw them."""
        stories = self.read(corpus)
        return calls.run_detector(self.detector, stories), stories
