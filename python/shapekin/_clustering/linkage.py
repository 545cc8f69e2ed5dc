"""Average linkage on the affinities of the neighbour graph, and the choice of a cut.

The *affinity* of two nodes is high if short random walks from both reach the same nodes. A *cut* is
the number of merges after which the clusters are read off.

No one measure of a cut suits both small classes and large ones. The silhouette coefficient finds
small classes, but it also cuts a large class into *patches* of the size that a walk covers. So its
cut is taken first. Then patches are joined again where they touch broadly, and where the cut has
parted nearest neighbours.
"""

import numpy as np

from shapekin._base.batches import timed_batches
from shapekin._base.progress import progress
from shapekin._base.types import Bools, Floats, Integers
from shapekin._clustering.tree import JOINED_SAMPLE, Tree
from shapekin._core.graph import Affinities, Graph, Profiles, components
from shapekin._search.graph.nodes import NeighborLists

# A merge's height is 1 minus this power of its mean affinity, which spreads out the last merges.
HEIGHT_POWER = 0.25
# The cuts that are tried in each of two passes, the second finer than the first. Fewer miss the
# best cut; each one reads the whole graph.
CUTS_PER_PASS = 16
# Keeping apart a cluster of n nodes is worth this times the root of n - 1. It costs the affinity
# that is cut, in units of a node's mean total affinity. A higher worth splits large classes; a
# lower one joins them.
CLUSTER_WORTH = 0.3
# A node's *leak* is the share of this many of its nearest neighbours that lie in other clusters.
LEAK_NEIGHBORS = 3
# Clusters are mere patches if their leak is over this times their silhouette. A lower ratio joins
# small classes that are alike; a higher one leaves large classes in patches.
PATCH_LEAK = 0.25
# The mean over the whole graph is a prior in that test, and weighs as much as this many nodes. A
# lower weight takes a few similar small classes for patches; a higher one overlooks a large class
# among many small ones.
PRIOR_WEIGHT = 400
# The patches of one class are linked through this many nearest neighbours. Fewer leave patches
# apart; more join small classes.
LINKING_NEIGHBORS = 8
# Below this mean affinity the graph says little, and distances decide the merges above the cut. A
# higher value ignores links between the parts of a class; a lower one lets stray edges join
# classes.
MIN_AFFINITY = 0.01
# The walks that make one item of a timed batch.
WALKS_PER_STEP = 16


def linkage_tree(nearest: NeighborLists) -> tuple[Tree, int]:
    """The merges that the graph supports, and how many of them make the best cut."""
    size = len(nearest.others)
    affinities = _affinities(Graph(*nearest), size)
    pairs, sizes, contacts = affinities.average_linkage()
    if not len(pairs):
        return Tree(size, pairs, contacts), 0
    heights = np.maximum.accumulate(1 - (contacts / sizes.prod(axis=1)) ** HEIGHT_POWER)
    # Only copies merge at 0.
    tree = Tree(size, pairs, np.maximum(heights, np.finfo(np.float32).eps))
    fine = _best_silhouette(tree, affinities)
    coarse = tree.labels_after(_least_contact(sizes, contacts * size / (2 * contacts.sum()), fine))

    first, second = _patched_classes(nearest, affinities, tree.labels_after(fine), coarse)[pairs.T]
    tree, cut = _lowered(tree, (first == second) & (first >= 0), fine)

    supported = int(tree.heights.searchsorted(1 - MIN_AFFINITY**HEIGHT_POWER))
    kept = max(cut, supported, size - JOINED_SAMPLE)
    return Tree(size, tree.pairs[:kept], tree.heights[:kept]), cut


def _affinities(graph: Graph, size: int) -> Affinities:
    profiles = Profiles(graph)
    with progress("Clustering", size) as advance:
        for batch in timed_batches(range(0, size, WALKS_PER_STEP)):
            profiles.extend(WALKS_PER_STEP * len(batch))
            advance(min(batch[-1] + WALKS_PER_STEP, size) - batch[0])
    return profiles.affinities()


def _best_silhouette(tree: Tree, affinities: Affinities) -> int:
    """The number of merges after which the mean silhouette is greatest."""
    fewest = max(2, tree.size - len(tree.pairs))
    low = fewest
    high = max(fewest, tree.size - 1)
    for _ in range(2):
        counts = np.unique(np.geomspace(low, high, CUTS_PER_PASS).round().astype(int))
        means = [
            affinities.silhouettes(tree.labels_after(tree.size - count)).mean() for count in counts
        ]
        best = int(np.argmax(means))
        low, high = counts[max(best - 1, 0)], counts[min(best + 1, len(counts) - 1)]
    return int(tree.size - counts[best])


def _patched_classes(
    nearest: NeighborLists, affinities: Affinities, fine: Integers, coarse: Integers
) -> Integers:
    """Labels for the nodes whose fine clusters are patches of one class, and -1 for the rest."""
    everyone = np.arange(len(fine))
    links = nearest.first(LINKING_NEIGHBORS).edges(everyone)[0]
    links = np.r_[np.c_[everyone, fine], links[np.equal(*coarse[links.T])]]
    labels = components(len(fine), links)
    evidence = _leaks(nearest, fine) - PATCH_LEAK * affinities.silhouettes(fine)
    is_in_patches = np.bincount(labels, evidence) + PRIOR_WEIGHT * evidence.mean() > 0
    return np.where(is_in_patches[labels], labels, -1)


def _leaks(nearest: NeighborLists, labels: Integers) -> Floats:
    """The share of each node's nearest that its cluster has room for, but does not hold."""
    room = np.minimum(np.bincount(labels)[labels] - 1, LEAK_NEIGHBORS)
    others = nearest.others[:, :LEAK_NEIGHBORS]
    counted = (others >= 0) & (np.arange(LEAK_NEIGHBORS) < room[:, None])
    leaks: Floats = (counted & (labels[others] != labels[:, None])).sum(axis=1) / room.clip(1)
    return leaks


def _least_contact(sizes: Integers, contacts: Floats, at_least: int) -> int:
    """The number of merges after which the clusters' worth most exceeds the contact between them.

    The border of a patch in a smooth spread of shapes grows at least as the root of its size, so a
    cut pays only where the graph narrows.
    """
    lost_worth = np.sqrt(sizes - 1).sum(axis=1) - np.sqrt(sizes.sum(axis=1) - 1)
    gains = (contacts - CLUSTER_WORTH * lost_worth)[at_least:]
    return at_least + int(np.argmax(np.r_[0, np.cumsum(gains)]))


def _lowered(tree: Tree, joined: Bools, cut: int) -> tuple[Tree, int]:
    """Bring some subtrees down below a cut, so that one height gives the clusters chosen."""
    if not joined[cut:].any():
        return tree, cut
    heights = tree.heights.copy()
    heights[joined] *= 0.999 * heights[cut] / heights[joined].max()
    order = np.argsort(heights, kind="stable")
    return Tree(tree.size, tree.pairs[order], heights[order]), cut + int(joined[cut:].sum())
