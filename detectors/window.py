"""What clustering detectors remember: the stories within a window, and their clusters."""

from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import grown, read_only
from tdtlab.interfaces import Block, Detections, Detector, Floats, Ints, Need, Parameter, kernel

NONE = -1
OLDEST, STORIES, CLUSTERS, NAMES = range(4)
_STORY = np.dtype(
    [("cluster", "i8"), ("threshold", "f8"), ("time", "f8"), ("day", "f8"), ("number", "i8"), ("previous", "i8")]
)
_CLUSTER = np.dtype(
    [("name", "i8"), ("size", "i8"), ("newest", "i8"), ("thresholds", "f8"), ("times", "f8"), ("scratch", "f8")]
)


class Window(NamedTuple):
    """When the stories of a block arrive, and how far back each may look."""

    numbers: Ints
    days: Floats
    times: Floats
    most_days: float
    most_stories: float


class Pool(NamedTuple):
    """The stories of a window, and their clusters.

    Rows of `stories` and `clusters` are in order of age. The stories from `ends[OLDEST]` on are live.
    A cluster's stories are chained from `newest` through `previous`. Its `size`, `thresholds` and `times` are
    sums over the live ones. Its `name` is the number that is reported, and `scratch` is working space for a link.
    """

    stories: np.ndarray
    clusters: np.ndarray
    ends: Ints


class Moved(NamedTuple):
    """Which rows a pool kept when it dropped what had left the window."""

    stories: slice
    clusters: Ints


class WindowedDetector(Detector):
    """A detector that can forget old stories."""

    window_days: float | None = Parameter(None, "Forget stories that are more days old than this.", at_least=0)
    window_stories: int | None = Parameter(None, "Remember only this many stories.", at_least=1)

    def needs(self) -> dict[Need, str]:
        windowed: dict[Need, str] = (
            {} if self.window_days is None else {"times": "window_days (window_stories needs no times)"}
        )
        return super().needs() | windowed

    def window(self, stories: Block, times: Floats) -> Window:
        days = read_only(np.zeros(len(stories))) if stories.days is None else stories.days
        most_days = np.inf if self.window_days is None else self.window_days
        return Window(stories.numbers, days, times, most_days, float(self.window_stories or np.inf))


def blank_detections(count: int) -> Detections:
    """Arrays for a compiled loop to fill."""
    return Detections(np.empty(count, np.int64), np.empty(count))


def empty_pool() -> Pool:
    return Pool(np.zeros(0, _STORY), np.zeros(0, _CLUSTER), np.zeros(4, np.int64))


def with_room(pool: Pool, arriving: int) -> tuple[Pool, Moved | None]:
    """A pool that can take more stories. If it had to be rebuilt, the live rows have moved up."""
    oldest, end, _, names = pool.ends.tolist()
    if end + arriving <= len(pool.stories):
        return pool, None
    stories = pool.stories[oldest:end].copy()
    still_open, stories["cluster"] = np.unique(stories["cluster"], return_inverse=True)
    clusters = pool.clusters[still_open]
    for rows in (stories["previous"], clusters["newest"]):
        np.maximum(rows - oldest, NONE, out=rows)
    size, ends = 2 * len(stories) + arriving, np.array([0, len(stories), len(clusters), names])
    return Pool(grown(stories, size), grown(clusters, size), ends), Moved(slice(oldest, end), still_open)


@kernel
def has_left(earlier: Any, window: Window, story: int) -> bool:
    """Whether an earlier story is outside the window of a new one."""
    return (
        window.days[story] - earlier.day > window.most_days
        or window.numbers[story] - earlier.number > window.most_stories
    )


@kernel
def oldest_has_left(pool: Pool, window: Window, story: int) -> bool:
    return pool.ends[OLDEST] < pool.ends[STORIES] and has_left(pool.stories[pool.ends[OLDEST]], window, story)


@kernel
def retire_oldest(pool: Pool) -> int:
    """Take the oldest story out of its cluster, and return that cluster."""
    oldest = pool.stories[pool.ends[OLDEST]]
    cluster = pool.clusters[oldest.cluster]
    cluster.size -= 1
    cluster.thresholds -= oldest.threshold
    cluster.times -= oldest.time
    pool.ends[OLDEST] += 1
    return oldest.cluster


@kernel
def beats(margin: float, cluster: int, best_margin: float, best_cluster: int) -> bool:
    """Whether a cluster is better than the best so far. Ties go to the oldest cluster."""
    return margin > best_margin or (margin == best_margin and cluster < best_cluster)


@kernel
def admit(pool: Pool, window: Window, story: int, chosen: int, threshold: float) -> int:
    """Put a story in a cluster, or if that is NONE in a new one. Returns its row."""
    if chosen == NONE:
        chosen = pool.ends[CLUSTERS]
        pool.clusters[chosen].name, pool.clusters[chosen].newest = pool.ends[NAMES], NONE
        pool.ends[CLUSTERS] += 1
        pool.ends[NAMES] += 1
    row = pool.ends[STORIES]
    pool.ends[STORIES] += 1
    member, cluster = pool.stories[row], pool.clusters[chosen]
    member.cluster, member.previous, member.threshold = chosen, cluster.newest, threshold
    member.time, member.day, member.number = window.times[story], window.days[story], window.numbers[story]
    cluster.newest = row
    cluster.size += 1
    cluster.thresholds += threshold
    cluster.times += member.time
    return row
