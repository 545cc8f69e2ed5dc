"""The neighbour graph of the distinct stored shapes.

Copies share one node. They would otherwise fill one another's lists, and cut their class apart.
"""

from weakref import WeakKeyDictionary

import numpy as np

from shapekin._base.lazy import lazy_property
from shapekin._base.types import Bools, Integers
from shapekin._core.graph import Graph
from shapekin._search.graph.copies import Copies
from shapekin._search.graph.neighbors import CachedNeighbors
from shapekin._search.graph.nodes import StoredNodes
from shapekin._search.options import ComparisonOptions
from shapekin._store.snapshot import Snapshot

# The neighbours listed for each node. The graph scales distances by the local density, and a
# shorter list misses the neighbours that only then rank high. The time to build grows in step with
# it.
NEIGHBORS = 48
# Graphs that stay ready for one snapshot, at about 1 KB a shape each.
MAX_GRAPHS = 4


class ShapeGraph:
    def __init__(self, positions: Integers, copies: Copies, neighbors: CachedNeighbors) -> None:
        self.positions = positions
        self._copies = copies
        self._neighbors = neighbors
        distinct = copies.distinct
        self.originals = positions[distinct]  # the position of each node
        self.nodes = distinct.searchsorted(copies.originals)  # the node at each of `positions`
        self.nearest = neighbors.first(NEIGHBORS)

    @staticmethod
    def of(snapshot: Snapshot, comparison: ComparisonOptions) -> "ShapeGraph":
        """The graph of the shapes that pass `where`."""
        graphs = _READY.setdefault(snapshot, {})
        if (graph := graphs.get(comparison)) is None:
            positions = np.flatnonzero(snapshot.select(comparison.where))
            nodes = StoredNodes(snapshot, positions, comparison)
            copies = Copies.of(nodes)
            neighbors = CachedNeighbors.of(nodes.subset(copies.distinct), NEIGHBORS, "distinct")
            if len(graphs) >= MAX_GRAPHS:
                graphs.clear()
            graph = graphs[comparison] = ShapeGraph(positions, copies, neighbors)
        return graph

    def among(
        self, snapshot: Snapshot, selected: Bools, comparison: ComparisonOptions
    ) -> "ShapeGraph":
        """The graph as it would be if only the selected shapes had been stored."""
        positions = self.positions[selected[self.positions]]
        if len(positions) == len(self.positions):
            return self
        nodes = StoredNodes(snapshot, positions, comparison)
        copies = Copies.updated(self._copies, nodes)
        neighbors = CachedNeighbors.updated(
            self._neighbors, nodes.subset(copies.distinct), NEIGHBORS
        )
        return ShapeGraph(positions, copies, neighbors)

    @lazy_property
    def core(self) -> Graph:
        return Graph(*self.nearest)

    def nodes_at(self, positions: Integers) -> Integers:
        return self.nodes[self.positions.searchsorted(positions)]

    def positions_of(self, node: int) -> Integers:
        """Of a node's original and its copies."""
        positions, starts = self._by_node
        return positions[starts[node] : starts[node + 1]]

    @lazy_property
    def _by_node(self) -> tuple[Integers, Integers]:
        order = np.argsort(self.nodes, kind="stable")
        return self.positions[order], np.r_[0, np.cumsum(np.bincount(self.nodes))]


_READY: WeakKeyDictionary[Snapshot, dict[ComparisonOptions, ShapeGraph]] = WeakKeyDictionary()
