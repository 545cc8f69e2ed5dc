"""Average linkage on the affinities of the neighbour graph, and the choice of a cut.

No one measure suits both small classes and large ones. The silhouette finds small classes, but
also cuts a large one into patches of the size that a walk covers. So its cut is taken first, and
then patches are joined again where they touch broadly and the cut has parted nearest neighbours.
"""

import numpy as np

from shapekin._core.graph import Affinities, Graph, Profiles, components
from shapekin._graph.nodes import Nearest
from shapekin._graph.tree import JOINED_SAMPLE, Tree
from shapekin._progress import paced, progress
from shapekin._types import Flags, Floats, Integers

# A merge's height is 1 minus this power of its mean affinity, which spreads out the last merges.
HEIGHT_POWER = 0.25
# Cuts tried at each of two ever finer passes. Fewer miss the best; each reads the whole graph.
CUTS_PER_PASS = 16
# A cluster of n is worth this times the root of n - 1, against the affinity that is cut to keep
# it apart, in units of a node's mean total. Higher splits large classes; lower joins them.
CLUSTER_WORTH = 0.3
# Clusters are mere patches if the share of their nodes' few nearest that lie in other clusters is
# over this times their silhouette. Lower joins small classes that are alike; higher leaves large
# ones in patches.
PATCH_LEAK, FEW_NEAREST = 0.25, 3
# The whole graph has a say in that, as if by this many nodes. Fewer take a few similar small
# classes for patches; more overlook one large class among many small ones.
GRAPH_SAY = 400
# Patches of a class are linked by this many nearest. Fewer leave patches; more join small classes.
LINKING_NEAREST = 8
# Below this mean affinity the graph says little, and distances decide the merges above the cut.
# Higher ignores links between the parts of a class; lower lets a few stray edges join classes.
MIN_AFFINITY = 0.01


def linkage_tree(nearest: Nearest) -> tuple[Tree, int]:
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
    coarse = tree.after(_least_contact(sizes, contacts * size / (2 * contacts.sum()), fine))

    first, second = _patchworks(nearest, affinities, tree.after(fine), coarse)[pairs.T]
    tree, cut = _lowered(tree, (first == second) & (first >= 0), fine)

    supported = int(tree.heights.searchsorted(1 - MIN_AFFINITY**HEIGHT_POWER))
    kept = max(cut, supported, size - JOINED_SAMPLE)
    return Tree(size, tree.pairs[:kept], tree.heights[:kept]), cut


def _affinities(graph: Graph, size: int) -> Affinities:
    profiles = Profiles(graph)
    with progress("Clustering", size) as advance:
        for batch in paced(range(0, size, 16)):
            profiles.extend(16 * len(batch))
            advance(min(batch[-1] + 16, size) - batch[0])
    return profiles.affinities()


def _best_silhouette(tree: Tree, affinities: Affinities) -> int:
    """The number of merges after which the mean silhouette is greatest."""
    fewest = max(2, tree.size - len(tree.pairs))
    low, high = fewest, max(fewest, tree.size - 1)
    for _ in range(2):
        counts = np.unique(np.geomspace(low, high, CUTS_PER_PASS).round().astype(int))
        means = [affinities.silhouettes(tree.after(tree.size - count)).mean() for count in counts]
        best = int(np.argmax(means))
        low, high = counts[max(best - 1, 0)], counts[min(best + 1, len(counts) - 1)]
    return int(tree.size - counts[best])


def _patchworks(
    nearest: Nearest, affinities: Affinities, fine: Integers, coarse: Integers
) -> Integers:
    """Labels for the nodes whose fine clusters are patches of one class, and -1 for the rest."""
    everyone = np.arange(len(fine))
    links = nearest.first(LINKING_NEAREST).edges(everyone)[0]
    links = np.r_[np.c_[everyone, fine], links[np.equal(*coarse[links.T])]]
    labels = components(len(fine), links)
    evidence = _leaks(nearest, fine) - PATCH_LEAK * affinities.silhouettes(fine)
    is_patchwork = np.bincount(labels, evidence) + GRAPH_SAY * evidence.mean() > 0
    return np.where(is_patchwork[labels], labels, -1)


def _leaks(nearest: Nearest, labels: Integers) -> Floats:
    """The share of each node's few nearest that its cluster has room for, but does not hold."""
    room = np.minimum(np.bincount(labels)[labels] - 1, FEW_NEAREST)
    others = nearest.others[:, :FEW_NEAREST]
    counted = (others >= 0) & (np.arange(FEW_NEAREST) < room[:, None])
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


def _lowered(tree: Tree, joined: Flags, cut: int) -> tuple[Tree, int]:
    """Bring some subtrees down below a cut, so that one height gives the clusters chosen."""
    if not joined[cut:].any():
        return tree, cut
    heights = tree.heights.copy()
    heights[joined] *= 0.999 * heights[cut] / heights[joined].max()
    order = np.argsort(heights, kind="stable")
    return Tree(tree.size, tree.pairs[order], heights[order]), cut + int(joined[cut:].sum())
