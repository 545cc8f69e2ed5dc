"""Each stored shape's nearest neighbours, kept up to date as shapes come and go."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._base.types import Integers
from shapekin._search.graph.cache import cached_state
from shapekin._search.graph.nodes import NeighborLists, StoredNodes, places_in

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Lists are longer than needed by this share, so that a removal seldom calls for a new search.
SPARE_SHARE = 1 / 8
# A new shape may belong in other shapes' lists. In a large collection it is offered only to its own
# nearest: this many times the length of a list, and at least this many. Fewer offers miss outliers
# that would list it; more make adding slower.
OFFER_RATIO = 3
MIN_OFFERS = 64


class CachedNeighbors(NamedTuple):
    """Each node's list of neighbours, with what is needed to bring the lists up to date."""

    rows: Integers
    others: NDArray[np.int32]
    distances: NDArray[np.float32]
    radii: NDArray[np.float32]  # each list holds every node nearer than this

    @classmethod
    def of(cls, nodes: StoredNodes, count: int, purpose: str) -> "CachedNeighbors":
        settings = (purpose, count, nodes.comparison)
        return cached_state(
            nodes.snapshot, cls, settings, lambda old: cls.updated(old, nodes, count)
        )

    @classmethod
    def updated(
        cls, old: "CachedNeighbors | None", nodes: StoredNodes, count: int
    ) -> "CachedNeighbors":
        """Lists of at least `count` for these nodes, with as little searching as `old` allows."""
        width = count + int(SPARE_SHARE * count)
        if old is not None and np.array_equal(old.rows, nodes.rows):
            return old
        added = (
            np.flatnonzero(places_in(nodes.rows, old.rows) < 0) if old else np.arange(len(nodes))
        )
        if old is None or OFFER_RATIO * len(added) >= len(nodes):
            others, distances = nodes.all_nearest(width)
            return cls(nodes.rows, others, distances, distances[:, -1].copy())

        new = old._renumbered(nodes.rows)
        if len(added):
            offers = len(nodes) if nodes.is_exact else max(OFFER_RATIO * width, MIN_OFFERS)
            wide = nodes.nearest(added, max(offers, width))
            new._accept(*wide.edges(added))
            new._fill(added, wide)
        short = np.flatnonzero((new.others[:, count - 1] < 0) & np.isfinite(new.radii))
        if len(short):
            new._fill(short, nodes.nearest(short, width))
        return new

    def first(self, count: int) -> NeighborLists:
        return NeighborLists(self.others, self.distances).first(count)

    def _renumbered(self, rows: Integers) -> "CachedNeighbors":
        """The lists for other rows: without the removed shapes, and blank for the added ones."""
        numbers = np.append(places_in(self.rows, rows), -1).astype(np.int32)
        sources = places_in(rows, self.rows)
        others = numbers[self.others[sources]]
        others[sources < 0] = -1
        distances = self.distances[sources]
        distances[others < 0] = np.inf
        with_gaps = np.flatnonzero(((others[:, :-1] < 0) & (others[:, 1:] >= 0)).any(axis=1))
        order = np.argsort(others[with_gaps] < 0, axis=1, kind="stable")
        for array in (others, distances):
            array[with_gaps] = np.take_along_axis(array[with_gaps], order, axis=1)
        return CachedNeighbors(
            rows, others, distances, np.where(sources < 0, 0, self.radii[sources])
        )

    def _fill(self, nodes: Integers, nearest: NeighborLists) -> None:
        width = self.others.shape[1]
        self.others[nodes] = nearest.others[:, :width]
        self.distances[nodes] = nearest.distances[:, :width]
        self.radii[nodes] = self.distances[nodes, -1]

    def _accept(self, pairs: Integers, distances: NDArray[np.float32]) -> None:
        """Put the first node of each pair in the list of the second, if it is near enough."""
        near = distances < self.radii[pairs[:, 1]]
        touched = np.unique(pairs[near, 1])
        held, held_distances = NeighborLists(self.others[touched], self.distances[touched]).edges(
            touched
        )
        owners, others = np.r_[held, pairs[near, ::-1]].T
        distances = np.r_[held_distances, distances[near]]
        order = np.lexsort((others, distances, owners))
        ranks = np.arange(len(order)) - owners[order].searchsorted(owners[order])
        order, ranks = (array[ranks < self.others.shape[1]] for array in (order, ranks))
        self.others[owners[order], ranks] = others[order]
        self.distances[owners[order], ranks] = distances[order]
        self.radii[touched] = np.minimum(self.radii[touched], self.distances[touched, -1])


def neighbor_matrix(nodes: StoredNodes, count: int) -> "csr_matrix[np.float64]":
    """Each row holds the shape itself, as an explicit 0, and then its neighbours in order."""
    from scipy.sparse import csr_matrix

    size = len(nodes)
    count = max(1, min(count, size - 1))
    nearest = CachedNeighbors.of(nodes, count, "all").first(count)
    columns = np.c_[np.arange(size), nearest.others]
    distances = np.c_[np.zeros(size), nearest.distances]
    held = columns >= 0
    starts = np.r_[0, np.cumsum(held.sum(axis=1))]
    return csr_matrix((distances[held], columns[held], starts), shape=(size, size))
