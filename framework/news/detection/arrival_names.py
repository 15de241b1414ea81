"""The name that each story's event had when the story arrived."""

from bisect import bisect_right
from collections.abc import Callable

from tdtlab.news.archive import Card, StateArchive
from tdtlab.news.detection.chronicle import Chronicle
from tdtlab.news.detection.lives import Lives
from tdtlab.news.detection.names import Name, grown_name
from tdtlab.news.session import Session


class ArrivalNames:
    def __init__(self, card: Callable[[int], Card], earlier: Lives | None) -> None:
        """`earlier` has the events of the stories that came before the first call."""
        self._card, self._earlier = card, earlier
        self._originals: dict[int, list[int]] = {}
        self._latest: dict[int, Name] = {}

    def of(self, number: int, cluster: int, is_copy: bool) -> str:
        """Call it for each new story in turn. A story that was seen before may come at any time."""
        if cluster < 0:
            return ""
        earlier = self._earlier if self._earlier and cluster < self._earlier.limit else None
        if cluster not in self._originals:
            self._originals[cluster] = earlier.originals(cluster).tolist() if earlier else []
        originals, past = self._originals[cluster], earlier and earlier.pasts.get(cluster)
        if not is_copy and (not originals or number > originals[-1]):
            originals.append(number)
        first, forgotten = (past.name, past.stories) if past else (Name(), 0)
        name, size = self._latest.get(cluster, first), bisect_right(originals, number)
        if size < len(originals):
            name, originals = name if name.size <= forgotten + size else first, originals[:size]
        self._latest[cluster] = name = grown_name(name, originals, forgotten, self._card)
        return name.text


def names_in(session: Session) -> ArrivalNames:
    """For a live stream, whose stories are read back from its log. Call it before the first arrives."""
    store, language, earlier = session.store, session.engine.method.language, None
    assert store
    store.keeps_text = True
    if store.path:
        archive = StateArchive(store)
        with archive.held_by(store):
            earlier = Chronicle.of_state(archive).events
    return ArrivalNames(lambda number: Card.of(store.linked_story(number), language), earlier)
