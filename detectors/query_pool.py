"""The earlier stories of UMass's detectors: their queries, thresholds and clusters, within a window."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Floats, Ints, grown
from tdtlab.compiled import kernel
from tdtlab.detectors.inverted_index import add_postings, match
from tdtlab.detectors.lists import Lists
from tdtlab.interfaces import Detections
from tdtlab.text.queries import StoryQueries

NONE = -1
UNRELATED_NOVELTY = 1.0
"""The novelty of a story that shares no term with any query, and the highest of all."""

_QUERY = np.dtype(
    [
        ("cluster", "i8"),
        ("threshold", "f8"),
        ("time", "f8"),
        ("day", "f8"),
        ("number", "i8"),
        ("previous", "i8"),
    ]
)
_CLUSTER = np.dtype(
    [
        ("name", "i8"),
        ("size", "i8"),
        ("newest", "i8"),
        ("thresholds", "f8"),
        ("times", "f8"),
        ("scratch", "f8"),
    ]
)
OLDEST, QUERIES, CLUSTERS, NAMES = range(4)


class Arrivals(NamedTuple):
    """The stories of a block, and the parameters that say how they are treated."""

    indptr: Ints
    terms: Ints
    evidence: Floats
    queries: StoryQueries
    numbers: Ints
    days: Floats
    times: Floats
    theta: float
    beta: float
    window_days: float
    window_stories: float


class Pool(NamedTuple):
    """Rows of `queries` and `clusters` are in order of age. Those queries from `ends[OLDEST]` on are live.

    A cluster's queries are chained from `newest` through `previous`. Its `size`, `thresholds` and `times`
    are sums over the live ones.
    """

    queries: np.ndarray
    clusters: np.ndarray
    evidence: Floats
    """Each query's evidence on the current story."""
    matched: Ints
    ends: Ints


def empty_pool() -> Pool:
    return Pool(np.zeros(0, _QUERY), np.zeros(0, _CLUSTER), np.zeros(0), np.zeros(1, np.uint32), np.zeros(4, np.int64))


def compacted(pool: Pool, index: Lists, stories: int) -> Pool:
    """A pool that can take more stories. What has left the window is dropped, and the rows move up."""
    oldest, end, _, names = pool.ends
    queries = pool.queries[oldest:end].copy()
    open_clusters, queries["cluster"] = np.unique(queries["cluster"], return_inverse=True)
    clusters = pool.clusters[open_clusters]
    for rows in (queries["previous"], clusters["newest"], index.items):
        np.maximum(rows - int(oldest), NONE, out=rows)
    size = 2 * len(queries) + stories
    ends = np.array([0, len(queries), len(clusters), names])
    return Pool(grown(queries, size), grown(clusters, size), np.zeros(size), np.zeros(size + 1, np.uint32), ends)


@kernel
def compare(pool: Pool, index: Lists, arrivals: Arrivals, story: int) -> Ints:
    """Move the window up to a story and score the live queries on it. Returns those that share a term."""
    while retire_oldest(pool, arrivals, story) != NONE:
        pass
    entries = slice(arrivals.indptr[story], arrivals.indptr[story + 1])
    terms, values = arrivals.terms[entries], arrivals.evidence[entries]
    return match(index, terms, values, pool.ends[OLDEST], pool.ends[QUERIES], pool.evidence, pool.matched)


@kernel
def retire_oldest(pool: Pool, arrivals: Arrivals, story: int) -> int:
    """If the oldest query is outside the story's window, take it out of its cluster and return that."""
    if pool.ends[OLDEST] == pool.ends[QUERIES]:
        return NONE
    query = pool.queries[pool.ends[OLDEST]]
    if (
        arrivals.days[story] - query.day <= arrivals.window_days
        and arrivals.numbers[story] - query.number <= arrivals.window_stories
    ):
        return NONE
    cluster = pool.clusters[query.cluster]
    cluster.size -= 1
    cluster.thresholds -= query.threshold
    cluster.times -= query.time
    pool.ends[OLDEST] += 1
    return query.cluster


@kernel
def beats(margin: float, cluster: int, best_margin: float, best_cluster: int) -> bool:
    """Ties go to the oldest cluster."""
    return margin > best_margin or (margin == best_margin and cluster < best_cluster)


@kernel
def place_story(
    pool: Pool, arrivals: Arrivals, story: int, matched: Ints, best: tuple[int, float], found: Detections
) -> int:
    """Put a story in the best cluster if its margin is positive, or else in a new one. Returns its row."""
    evidence = pool.evidence
    for earlier in matched:
        evidence[earlier] = 0
    chosen, margin = best
    if margin <= 0:
        chosen = pool.ends[CLUSTERS]
        pool.clusters[chosen].name, pool.clusters[chosen].newest = pool.ends[NAMES], NONE
        pool.ends[CLUSTERS] += 1
        pool.ends[NAMES] += 1
    row = pool.ends[QUERIES]
    pool.ends[QUERIES] += 1
    query, cluster = pool.queries[row], pool.clusters[chosen]
    query.cluster, query.previous = chosen, cluster.newest
    query.threshold = arrivals.theta * arrivals.queries.self_evidence[story]
    query.time, query.day, query.number = arrivals.times[story], arrivals.days[story], arrivals.numbers[story]
    cluster.newest = row
    cluster.size += 1
    cluster.thresholds += query.threshold
    cluster.times += query.time
    found.clusters[story], found.novelty[story] = cluster.name, min(-margin, UNRELATED_NOVELTY)
    return row


@kernel
def index_story(pool: Pool, index: Lists, arrivals: Arrivals, story: int, row: int) -> Lists:
    queries = arrivals.queries
    entries = slice(queries.indptr[story], queries.indptr[story + 1])
    return add_postings(index, row, queries.terms[entries], queries.weights[entries], pool.ends[OLDEST])
