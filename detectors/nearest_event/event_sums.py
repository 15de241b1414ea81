"""Each event's summed vectors, in an inverted index. Stories are added to the sums, and taken out again exactly."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import grown
from tdtlab.index.growing_index import END, START, Lists, with_space
from tdtlab.interfaces import Floats, Ints, kernel
from tdtlab.models.salience import Vectors
from tdtlab.text.weighting import dense_dot

_STRETCH = 32  # postings that are compared at once


class Centroids(NamedTuple):
    """The sums of each cluster's vectors and of its embeddings, and the squared length of each sum."""

    postings: Lists
    embeddings: Floats
    squares: Floats

    def moved(self, kept: Ints, size: int, dimensions: int) -> Centroids:
        """The same centroids after the clusters `kept` have moved up to the first rows."""
        new_row = np.zeros(len(self.squares) + 1, np.int32)
        new_row[kept] = np.arange(len(kept))
        np.take(new_row, self.postings.items, out=self.postings.items, mode="clip")
        embeddings = self.embeddings[kept].reshape(len(kept), dimensions)
        return Centroids(self.postings, grown(embeddings, size), grown(self.squares[kept], size))


@kernel
def add_story(centroids: Centroids, cluster: int, members: Vectors, embeddings: Floats, row: int) -> Centroids:
    terms = members.terms[members.indptr[row] : members.indptr[row + 1]]
    centroids = Centroids(with_space(centroids.postings, terms, 1, 0), centroids.embeddings, centroids.squares)
    update_sums(centroids, cluster, members, embeddings, row, 1.0)
    return centroids


@kernel
def update_sums(
    centroids: Centroids, cluster: int, members: Vectors, embeddings: Floats, row: int, sign: float
) -> None:
    """Add a story to a cluster's sums, or with a `sign` of -1 take it out.

    A cluster's posting is looked for from the end of its list and left there, so a busy one is found at once.
    """
    (segments, clusters, sums, _), (indptr, terms, weights, _) = centroids.postings, members
    is_new, growth = centroids.squares[cluster, 0] == 0, 0.0
    for entry in range(indptr[row], indptr[row + 1]):
        start, last = segments[terms[entry], START], segments[terms[entry], END] - 1
        posting = start - 1 if is_new else _find(clusters, start, last, cluster)
        before = 0.0
        if posting < start:
            last += 1
        else:
            before = sums[posting]
            clusters[posting], sums[posting] = clusters[last], sums[last]
        after = before + sign * weights[entry]
        clusters[last], sums[last] = cluster, after
        segments[terms[entry], END] = last + (after > 0)
        growth += after * after - before * before
    centroids.squares[cluster, 0] += growth
    summed = centroids.embeddings[cluster]
    if len(summed):
        for k in range(len(summed)):
            summed[k] += sign * embeddings[row, k]
        centroids.squares[cluster, 1] = dense_dot(summed, summed)


@kernel
def _find(clusters: Ints, start: int, last: int, cluster: int) -> int:
    """The position of the cluster's posting, or one before `start`. Comparing by stretches vectorises."""
    wanted = np.int32(cluster)
    while last - start >= _STRETCH:
        hits = np.int32(0)
        for k in range(_STRETCH):
            hits |= np.int32(clusters[np.uint64(last - (_STRETCH - 1) + k)] == wanted)
        if hits:
            break
        last -= _STRETCH
    while last >= start and clusters[np.uint64(last)] != wanted:
        last -= 1
    return last
