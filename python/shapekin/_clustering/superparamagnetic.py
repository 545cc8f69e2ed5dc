"""Superparamagnetic clustering (Blatt, Wiseman and Domany), as Gdalyahu and Weinshall use it.

Each node is a spin, coupled to its neighbours. As the magnet warms, the groups whose spins still
move together split into ever finer ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from shapekin._base.progress import progress
from shapekin._base.types import Floats, Integers
from shapekin._clustering.tree import Tree
from shapekin._core.graph import PottsModel, components
from shapekin._search.graph.nodes import NeighborLists

# Two nodes are coupled if each is among this many of the other's nearest (the paper's K).
MUTUAL_NEIGHBORS = 10
# Couplings are relative to the mean edge and degree, so these suit any matrix. Wider steps skip
# levels; the time goes up in step with their number.
TEMPERATURES = np.arange(1, 41) / 200
# A sweep updates every spin once. The first sweeps are dropped while the magnet settles, and the
# rest are measured. Fewer of either make the levels depend on the seed.
BURN_IN_SWEEPS = 500
MEASURED_SWEEPS = 2000
# The edges times the sweeps in one call to Rust. With more, the progress bar stalls; with fewer,
# setting up each call begins to count.
EDGES_PER_STEP = 1_000_000
# Spins that agree more often than this are in one cluster. Few edges are anywhere near it.
MIN_CORRELATION = 0.5
# Like a single node, a splinter this small stays with the larger cluster that it agrees with most,
# if more often than this. Otherwise fringes fall off before two similar classes part. A larger size
# or a weaker tie swallows small classes.
MAX_SPLINTER = 3
MIN_SPLINTER_TIE = 0.1
# A cluster counts towards a stable level if it has this many nodes, and this share of the largest.
MIN_CLUSTER = 2
MIN_CLUSTER_SHARE = 0.1


class Couplings(NamedTuple):
    edges: Integers
    lengths: Floats
    strengths: Floats  # the paper's J

    @classmethod
    def of(cls, nearest: NeighborLists) -> "Couplings":
        """Between mutual neighbours, and along a minimum spanning tree."""
        size = len(nearest.others)
        pairs, lengths = nearest.edges(np.arange(size))
        is_close = np.nonzero(nearest.others >= 0)[1] < MUTUAL_NEIGHBORS
        nodes, neighbors = pairs[is_close].T
        mutual = np.zeros(len(pairs), bool)
        mutual[is_close] = (nodes == nearest.others[neighbors, :MUTUAL_NEIGHBORS].T).any(axis=0)
        chosen = mutual & (pairs[:, 0] < pairs[:, 1])
        # The bits of a length sort as it does, and the number below them breaks ties. A stable
        # argsort gives the same order, but is slow enough to delay Ctrl-C.
        keys = lengths.view(np.int32).astype(np.int64) << 32 | np.arange(len(lengths))
        spanning = _spanning(size, pairs, np.sort(keys) & 0xFFFFFFFF)
        chosen[spanning[~mutual[spanning]]] = True
        edges = pairs[chosen]
        chosen_lengths = lengths[chosen].astype(np.float64)
        if not len(edges):
            return cls(edges, chosen_lengths, chosen_lengths)
        relative = chosen_lengths / (chosen_lengths.mean() or 1)
        return cls(edges, chosen_lengths, np.exp(-(relative**2) / 2) / (2 * len(edges) / size))


class Levels(NamedTuple):
    """The clusters at each temperature, and the tree that they make."""

    temperatures: Floats
    labels: Integers  # a row for each temperature; each cluster lies within one of the row before
    tree: Tree

    def stable_count(self) -> int:
        """The number of sizeable clusters that lasts through the most temperatures."""
        counts = []
        for labels in self.labels[1:]:
            sizes = np.bincount(labels)
            sizeable = sizes[sizes >= max(MIN_CLUSTER, MIN_CLUSTER_SHARE * sizes.max())]
            if len(sizeable) > 1 and 2 * sizeable.sum() > len(labels):
                counts.append(len(sizeable))
        return int(np.bincount(counts).argmax()) if counts else 1

    def partition(self, count: int, tree: Tree) -> Integers:
        """The largest clusters of the level at which the least of them is largest.

        Other nodes join the one that they were last part of. `tree` is the completed tree.
        """
        size = tree.size
        sizes = [np.bincount(labels, minlength=size) for labels in self.labels]
        least = [np.partition(row, size - count)[size - count] for row in sizes]
        level = int(np.argmax(least))
        if not least[level]:
            return tree.labels_after(size - count)
        cores = np.argsort(-sizes[level], kind="stable")[:count]
        # With the cores tied together first, a spanning tree leaves out each merge of two of them.
        pairs = np.r_[np.c_[np.full(count, size), cores], tree.pairs]
        kept = _spanning(size + 1, pairs, np.arange(len(pairs)))
        return components(size, pairs[kept[kept >= count]])


def temperature_levels(nearest: NeighborLists, seed: int) -> Levels:
    size = len(nearest.others)
    (edges, lengths, strengths) = Couplings.of(nearest)
    magnet = PottsModel(size, edges, strengths.tolist(), TEMPERATURES.tolist(), seed)
    step = max(1, EDGES_PER_STEP // max(len(edges), 1))
    with progress("Clustering", BURN_IN_SWEEPS + MEASURED_SWEEPS, "sweeps") as advance:
        for sweeps, measure in [(BURN_IN_SWEEPS, False), (MEASURED_SWEEPS, True)]:
            for done in range(0, sweeps, step):
                magnet.sweep(min(step, sweeps - done), measure)
                advance(min(step, sweeps - done))

    rows = [np.zeros(size, np.int64)]
    # For each edge: the levels that keep it, and its correlation at the first that does not.
    survived, last = np.zeros(len(edges)), np.zeros(len(edges))
    for level in range(len(TEMPERATURES)):
        correlations = magnet.correlations(level)
        within = np.equal(*rows[-1][edges.T])
        if not np.any(correlations[within] > MIN_CORRELATION):
            last[within] = correlations[within]
            break
        order = np.lexsort((lengths, -correlations))
        order = order[within[order]]
        rows.append(_clusters(size, edges[order], correlations[order]))
        survived += np.equal(*rows[-1][edges.T])
        last[within] = correlations[within]

    temperatures = np.r_[0, TEMPERATURES[: len(rows) - 1]]
    heights = (len(rows) - survived - 0.99 * last) * TEMPERATURES[0]
    merges = _spanning(size, edges, np.argsort(heights, kind="stable"))
    return Levels(temperatures, np.array(rows), Tree(size, edges[merges], heights[merges]))


def _clusters(size: int, edges: Integers, correlations: NDArray[np.float32]) -> Integers:
    """From edges in order of falling correlation: the cores, each with its fringe."""
    held = correlations > MIN_CORRELATION
    held[np.unique(edges, return_index=True)[1] // 2] = True  # each node's best
    pieces = components(size, edges[held])
    sizes = np.bincount(pieces)
    between = np.flatnonzero(np.not_equal(*pieces[edges.T]) & (correlations > MIN_SPLINTER_TIE))
    ends = pieces[edges[between]].ravel()
    best = np.unique(ends, return_index=True)[1]
    own, other = sizes[ends[best]], sizes[ends[best ^ 1]]
    held[between[best[(own <= MAX_SPLINTER) & (2 * own <= other)] // 2]] = True
    return components(size, edges[held])


def _spanning(size: int, pairs: Integers, order: Integers) -> Integers:
    """Which pairs, taken in this order, join two groups. None may repeat in one direction."""
    ranks = np.arange(1.0, len(order) + 1)
    graph = coo_array((ranks, tuple(pairs[order].T.astype(np.int32))), shape=(size, size))
    return order[np.sort(minimum_spanning_tree(graph).data).astype(np.int64) - 1]
