"""Things to relate all with all: stored shapes, or the rows of a user's matrix."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapekin._finder import Finder
from shapekin._options import Comparison, Request, Search
from shapekin._progress import paced, progress
from shapekin._store.snapshot import Snapshot
from shapekin._table import distance_table
from shapekin._types import Floats, Integers

# Up to this many shapes, each is compared with each. Beyond it a shortlist is much faster.
MAX_EXACT = 2000
# Cells of a table that are ranked at a time. More take more memory.
CELLS_PER_STEP = 1 << 20


class Nearest(NamedTuple):
    """A row for each query: nearest first, ties in order of node, padded with -1 and infinity."""

    others: NDArray[np.int32]
    distances: NDArray[np.float32]

    @classmethod
    def blank(cls, queries: int, count: int) -> "Nearest":
        size = (queries, count)
        return cls(np.full(size, -1, np.int32), np.full(size, np.inf, np.float32))

    @classmethod
    def in_table(cls, table: Floats, count: int) -> "Nearest":
        """Each row's nearest other rows."""
        size, nearest = len(table), cls.blank(len(table), count)
        count = min(count, size)
        step = max(1, CELLS_PER_STEP // max(size, 1))
        for start in range(0, size, step):
            rows = slice(start, start + step)
            block = np.abs(table[rows], dtype=np.float32)
            np.fill_diagonal(block[:, start:], np.inf)
            # The bits of a distance sort as it does, and the column below them breaks ties.
            keys = block.view(np.int32).astype(np.int64) << 32 | np.arange(size)
            columns = np.sort(np.partition(keys, count - 1)[:, :count]) & 0xFFFFFFFF
            nearest.others[rows, :count] = columns
            nearest.distances[rows, :count] = np.take_along_axis(block, columns, axis=1)
        nearest.others[np.isinf(nearest.distances)] = -1
        return nearest

    def first(self, count: int) -> "Nearest":
        return Nearest(self.others[:, :count], self.distances[:, :count])

    def edges(self, queries: Integers) -> tuple[Integers, NDArray[np.float32]]:
        """The pairs of a query and a neighbour, and their distances."""
        rows, ranks = np.nonzero(self.others >= 0)
        return np.c_[queries[rows], self.others[rows, ranks]], self.distances[rows, ranks]


@dataclass(frozen=True)
class MatrixNodes:
    matrix: Floats

    def __len__(self) -> int:
        return len(self.matrix)

    def subset(self, nodes: Integers) -> "MatrixNodes":
        return MatrixNodes(self.matrix[np.ix_(nodes, nodes)])

    def table(self) -> Floats:
        return self.matrix

    def all_nearest(self, count: int) -> Nearest:
        return Nearest.in_table(self.matrix, count)


@dataclass(frozen=True)
class StoredNodes:
    snapshot: Snapshot
    positions: Integers  # ascending
    comparison: Comparison

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def rows(self) -> Integers:
        return self.snapshot.rows[self.positions]

    @property
    def is_exact(self) -> bool:
        return len(self) <= MAX_EXACT

    def subset(self, nodes: Integers) -> "StoredNodes":
        return replace(self, positions=self.positions[nodes])

    def table(self) -> Floats:
        return distance_table(self.snapshot, self.positions, self.comparison)

    def all_nearest(self, count: int, max_distance: float = math.inf) -> Nearest:
        """Each node's nearest others."""
        if not self.is_exact:
            return self.nearest(np.arange(len(self)), count, max_distance)
        table = self.table()
        table[table > max_distance] = np.inf
        return Nearest.in_table(table, count)

    def nearest(
        self,
        queries: Integers,
        count: int,
        max_distance: float = math.inf,
        among: Integers | None = None,
    ) -> Nearest:
        """The nearest others of these nodes, among some or all."""
        allowed = np.zeros(len(self.snapshot.alive), bool)
        allowed[self.positions if among is None else self.positions[among]] = True
        request = Request(count + 1, max_distance, self.is_exact, self.comparison.limits, allowed)
        nearest = Nearest.blank(len(queries), count)
        with progress("Finding neighbours", len(queries)) as advance:
            for batch in paced(range(len(queries))):
                own = self.positions[queries[batch]]
                found, distances = self._search(own, request)
                # A shape need not be its own first hit: earlier copies come before it.
                order = np.argsort(found == own[:, None], axis=1, kind="stable")[:, :count]
                found = np.take_along_axis(found, order, axis=1)
                nearest.others[batch] = np.where(found < 0, -1, self.positions.searchsorted(found))
                nearest.distances[batch] = np.take_along_axis(distances, order, axis=1)
                advance(len(batch))
        return nearest

    def _search(self, own: Integers, request: Request) -> tuple[Integers, NDArray[np.float32]]:
        if self.comparison.method == "context":
            return self.snapshot.collection.nearest_to_stored(own.tolist(), request)
        search = Search.checked(
            request.wanted, exact=request.exact, max_distance=request.max_distance
        )
        search = replace(search, comparison=self.comparison)
        finder = Finder(self.snapshot, search, request.allowed, partial=False)
        positions, distances = Nearest.blank(len(own), request.wanted)
        for row, found in enumerate(finder.nearest(self.snapshot.shapes(own))):
            positions[row, : len(found)] = [one.position for one in found]
            distances[row, : len(found)] = [one.distance for one in found]
        return positions.astype(np.int64), distances


Nodes = MatrixNodes | StoredNodes


def find(values: Integers, among: Integers) -> Integers:
    """Where each value is in an ascending array, or -1."""
    places = among.searchsorted(values)
    return np.where(np.append(among, -1)[places] == values, places, -1)


def groups(labels: Integers, min_size: int = 1) -> list[Integers]:
    """The nodes of each label that has enough, in order of label and then of node."""
    nodes = np.flatnonzero(np.bincount(labels)[labels] >= min_size)
    nodes = nodes[np.argsort(labels[nodes], kind="stable")]
    return np.split(nodes, np.flatnonzero(np.diff(labels[nodes])) + 1) if len(nodes) else []
