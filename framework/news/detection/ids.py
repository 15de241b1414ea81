"""The public ids of clusters and storylines, which stay the same from run to run whatever a detector calls them."""

from tdtlab.interfaces import UNCLUSTERED


class ClusterIds:
    """Maps a detector's labels to public ids. While it counts 0, 1, 2... as the ids do, nothing needs to be kept."""

    def __init__(self) -> None:
        self._next = 0
        self._same_below = 0
        self._others: dict[int, int] = {}

    def public(self, label: int) -> tuple[int, bool]:
        """Return a label's id, and whether that is new."""
        if label < self._same_below or label in self._others:
            return self._others.get(label, label), False
        self.adopt(label, self._next)
        return self._next - 1, True

    def reserve(self, count: int) -> None:
        """Give no new label one of the first ids."""
        self._next = max(self._next, count)

    def adopt(self, label: int, public: int) -> None:
        """Give a label an id, unless it has one."""
        self._next = max(self._next, public + 1)
        if label < self._same_below or label in self._others or public == UNCLUSTERED:
            return
        if label == public == self._same_below:
            self._same_below += 1
        else:
            self._others[label] = public


class StorylineIds:
    """Numbers storylines as clusters are numbered, and keeps each cluster in the storyline that it was logged in."""

    def __init__(self) -> None:
        self._ids = ClusterIds()
        self._logged: dict[int, int] = {}
        """The storylines of the clusters that a replay would put elsewhere. One that has none yet is UNCLUSTERED."""

    def public(self, label: int, cluster: int) -> int:
        """Return the storyline's id for a story, given the detector's label for it and its cluster's id."""
        if cluster not in self._logged:
            return self._ids.public(label)[0]
        if self._logged[cluster] == UNCLUSTERED:
            self._logged[cluster] = self._ids.public(label)[0]
        return self._logged[cluster]

    def reserve(self, count: int) -> None:
        self._ids.reserve(count)

    def adopt(self, label: int, cluster: int, public: int) -> None:
        """Take note of a replayed story, which was logged with the ids `cluster` and `public`."""
        self._ids.adopt(label, public)
        if cluster == UNCLUSTERED:
            return
        if public == UNCLUSTERED:
            self._logged.setdefault(cluster, UNCLUSTERED)
        elif cluster in self._logged or self._ids.public(label)[0] != public:
            self._logged[cluster] = public
