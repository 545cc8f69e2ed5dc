"""Each stored shape's nearest neighbours, kept up to date as shapes come and go."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._graph.cache import kept
from shapekin._graph.nodes import Nearest, StoredNodes, find
from shapekin._types import Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Lists are longer than needed by this share, so that a removal seldom calls for a new search.
SPARE_SHARE = 1 / 8
# A shape that joins a large collection is offered to this many times as many shapes as it lists,
# and to at least this many. Fewer miss outliers that would list it; more make adding slower.
OFFER_RATIO, MIN_OFFERS = 3, 64


class Neighbors(NamedTuple):
    rows: Integers
    others: NDArray[np.int32]
    distances: NDArray[np.float32]
    reach: NDArray[np.float32]  # each list holds every node nearer than this

    @classmethod
    def of(cls, nodes: StoredNodes, count: int, purpose: str) -> "Neighbors":
        settings = (purpose, count, nodes.comparison)
        return kept(nodes.snapshot, cls, settings, lambda old: cls.updated(old, nodes, count))

    @classmethod
    def updated(cls, old: "Neighbors | None", nodes: StoredNodes, count: int) -> "Neighbors":
        """Lists of at least `count` for these nodes, with as little searching as `old` allows."""
        width = count + int(SPARE_SHARE * count)
        if old is not None and np.array_equal(old.rows, nodes.rows):
            return old
        added = np.flatnonzero(find(nodes.rows, old.rows) < 0) if old else np.arange(len(nodes))
        if old is None or OFFER_RATIO * len(added) >= len(nodes):
            others, distances = nodes.all_nearest(width)
            return cls(nodes.rows, others, distances, distances[:, -1].copy())

        new = old._renumbered(nodes.rows)
        if len(added):
            offers = len(nodes) if nodes.is_exact else max(OFFER_RATIO * width, MIN_OFFERS)
            wide = nodes.nearest(added, max(offers, width))
            new._accept(*wide.edges(added))
            new._fill(added, wide)
        short = np.flatnonzero((new.others[:, count - 1] < 0) & np.isfinite(new.reach))
        if len(short):
            new._fill(short, nodes.nearest(short, width))
        return new

    def first(self, count: int) -> Nearest:
        return Nearest(self.others, self.distances).first(count)

    def _renumbered(self, rows: Integers) -> "Neighbors":
        """The same lists for other rows: without those that went, and blank for those that came."""
        numbers = np.append(find(self.rows, rows), -1).astype(np.int32)
        sources = find(rows, self.rows)
        others = numbers[self.others[sources]]
        others[sources < 0] = -1
        distances = self.distances[sources]
        distances[others < 0] = np.inf
        holed = np.flatnonzero(((others[:, :-1] < 0) & (others[:, 1:] >= 0)).any(axis=1))
        order = np.argsort(others[holed] < 0, axis=1, kind="stable")
        for array in (others, distances):
            array[holed] = np.take_along_axis(array[holed], order, axis=1)
        return Neighbors(rows, others, distances, np.where(sources < 0, 0, self.reach[sources]))

    def _fill(self, nodes: Integers, nearest: Nearest) -> None:
        width = self.others.shape[1]
        self.others[nodes] = nearest.others[:, :width]
        self.distances[nodes] = nearest.distances[:, :width]
        self.reach[nodes] = self.distances[nodes, -1]

    def _accept(self, pairs: Integers, distances: NDArray[np.float32]) -> None:
        """Put the first node of each pair in the list of the second, if it is near enough."""
        near = distances < self.reach[pairs[:, 1]]
        touched = np.unique(pairs[near, 1])
        held, held_distances = Nearest(self.others[touched], self.distances[touched]).edges(touched)
        owners, others = np.r_[held, pairs[near, ::-1]].T
        distances = np.r_[held_distances, distances[near]]
        order = np.lexsort((others, distances, owners))
        ranks = np.arange(len(order)) - owners[order].searchsorted(owners[order])
        order, ranks = (array[ranks < self.others.shape[1]] for array in (order, ranks))
        self.others[owners[order], ranks] = others[order]
        self.distances[owners[order], ranks] = distances[order]
        self.reach[touched] = np.minimum(self.reach[touched], self.distances[touched, -1])


def neighbor_matrix(nodes: StoredNodes, count: int) -> "csr_matrix[np.float64]":
    """Row by row: the shape itself at a stored 0, and then its nearest in order."""
    from scipy.sparse import csr_matrix

    size = len(nodes)
    count = max(1, min(count, size - 1))
    nearest = Neighbors.of(nodes, count, "all").first(count)
    columns = np.c_[np.arange(size), nearest.others]
    distances, held = np.c_[np.zeros(size), nearest.distances], columns >= 0
    starts = np.r_[0, np.cumsum(held.sum(axis=1))]
    return csr_matrix((distances[held], columns[held], starts), shape=(size, size))
