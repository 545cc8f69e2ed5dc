"""A hierarchy of clusters, as a list of merges."""

from typing import NamedTuple

import numpy as np

from shapekin._core.graph import components, linkage_matrix
from shapekin._graph.nodes import Nodes, groups
from shapekin._progress import progress
from shapekin._types import Floats, Integers

# Medoids are exact while their tables hold about this many cells in all. Beyond it, each is the
# medoid of a sample of at least this many, so that they cost less than the neighbour graph.
MEDOID_CELLS, MIN_MEDOID_SAMPLE = 10_000_000, 200
# Groups with no neighbours in common are joined by a table of their medoids if there are at most
# this many. More, which takes a tight bound on the pose, are joined at one height.
MAX_JOINED = 3000


class Tree(NamedTuple):
    """For each merge, a node of either side and a height. Heights never fall."""

    size: int
    pairs: Integers
    heights: Floats

    def after(self, merges: int) -> Integers:
        """For each node, the earliest in its cluster."""
        return components(self.size, self.pairs[:merges])

    def completed(self, nodes: Nodes) -> "Tree":
        """With its separate groups joined above the rest, by average linkage on their medoids."""
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import squareform

        labels = self.after(len(self.pairs))
        ends = np.unique(labels)
        if len(ends) < 2:
            return self
        pairs, heights = np.c_[ends[:-1], ends[1:]], np.ones(len(ends) - 1)
        if 2 < len(ends) <= MAX_JOINED:
            ends = np.sort(medoids(nodes, labels, np.ones(self.size)))
            merges = linkage(squareform(_finite(nodes.subset(ends).table())), "average")
            members = ends.tolist()
            for step, (a, b) in enumerate(merges[:, :2].astype(int)):
                pairs[step] = members[a], members[b]
                members.append(members[a])
            heights = merges[:, 2] / (merges[-1, 2] or 1)
        top = self.heights[-1] if len(self.heights) and self.heights[-1] else 1.0
        heights = top * (1.05 + 0.2 * heights)
        return Tree(self.size, np.r_[self.pairs, pairs], np.r_[self.heights, heights])

    def with_copies(self, nodes: Integers) -> "Tree":
        """The tree of some items, given the node of each. Those of one node merge first."""
        firsts = np.unique(nodes, return_index=True)[1]
        copies = np.flatnonzero(firsts[nodes] != np.arange(len(nodes)))
        pairs = np.r_[np.c_[firsts[nodes[copies]], copies], firsts[self.pairs]]
        return Tree(len(nodes), pairs, np.r_[np.zeros(len(copies)), self.heights])

    def linkage(self) -> Floats:
        return linkage_matrix(self.pairs, self.heights.tolist())


def medoids(nodes: Nodes, labels: Integers, weights: Floats) -> Integers:
    """For each label in order, the node with the least weighted distance to its cluster."""
    limit = max(MIN_MEDOID_SAMPLE, MEDOID_CELLS // max(len(nodes), 1))
    found, random = [], np.random.default_rng(0)
    with progress("Choosing medoids", len(nodes)) as advance:
        for members in groups(labels):
            sample = members
            if len(members) > limit:
                sample = np.sort(random.choice(members, limit, replace=False))
            if len(sample) > 2:
                found.append(
                    sample[(_finite(nodes.subset(sample).table()) @ weights[sample]).argmin()]
                )
            else:
                found.append(sample[weights[sample].argmax()])
            advance(len(members))
    return np.array(found, np.int64)


def _finite(table: Floats) -> Floats:
    """Pairs that a bound rules out count as twice as far as the farthest."""
    held = np.isfinite(table)
    return np.where(held, table, 2 * table.max(where=held, initial=0) or 1)
