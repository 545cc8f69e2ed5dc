"""Connected groups of shapes within a distance, without listing every pair in a group."""

import math
from dataclasses import replace

import numpy as np

from shapekin._base.progress import progress
from shapekin._base.types import Bools, Integers
from shapekin._core.graph import components
from shapekin._search.graph.copies import COPY_DISTANCE, Copies, are_near
from shapekin._search.graph.nodes import StoredNodes, nodes_by_label
from shapekin._shape.pose import PoseLimits

# The neighbours that are found for every shape at first. More slow each search; fewer leave more
# groups to expand.
FIRST_NEIGHBORS = 8
# A group is expanded by searching from this many of its shapes at a time, for this many neighbours
# each. Larger numbers find the same shapes many times over; smaller ones leave threads idle.
QUERIES_PER_STEP = 32
NEIGHBORS_PER_STEP = 32


def duplicate_groups(nodes: StoredNodes, max_distance: float | None) -> list[list[str]]:
    labels = _label_copies(nodes) if max_distance is None else _label_within(nodes, max_distance)
    found = nodes_by_label(labels, min_size=2)
    if not found:
        return []
    keys = iter(nodes.snapshot.keys(nodes.positions[np.concatenate(found)]))
    return [[next(keys) for _ in range(len(group))] for group in found]


def _is_bounded(limits: PoseLimits) -> bool:
    return min(limits.max_rotation, limits.max_scale) < math.inf


def _label_copies(nodes: StoredNodes) -> Integers:
    """A label for each node, which it shares with its copies."""
    limits = nodes.comparison.limits
    if not _is_bounded(limits):
        return Copies.of(nodes).originals
    # Two copies that are turned too far apart may still be linked by one between them.
    unbounded = replace(nodes.comparison, limits=PoseLimits(limits.mirror))
    labels = np.arange(len(nodes))
    for left in nodes_by_label(
        Copies.of(replace(nodes, comparison=unbounded)).originals, min_size=2
    ):
        waiting: list[int] = []
        while len(left):
            if not waiting:
                waiting = [left[0]]
                left = left[1:]
            node = waiting.pop()
            near = are_near(nodes, node, left, COPY_DISTANCE)
            labels[left[near]] = labels[node]
            waiting += left[near].tolist()
            left = left[~near]
    return labels


def _label_within(nodes: StoredNodes, max_distance: float) -> Integers:
    """A label for each node, which it shares with every node within `max_distance`."""
    if _is_bounded(nodes.comparison.limits):
        return _connected_components(nodes, max_distance)
    # Copies at a distance of exactly 0 have the same neighbours, so only the originals are
    # searched.
    copies = Copies.of(nodes, within=0.0)
    distinct = copies.distinct
    return _connected_components(nodes.subset(distinct), max_distance)[
        distinct.searchsorted(copies.originals)
    ]


def _connected_components(nodes: StoredNodes, max_distance: float) -> Integers:
    everyone = np.arange(len(nodes))
    nearest = nodes.all_nearest(FIRST_NEIGHBORS, max_distance)
    pairs = [nearest.edges(everyone)[0]]
    labels = components(len(nodes), pairs[0])
    # A pair that is still unknown joins two nodes whose lists were both full.
    crowded = nearest.others[:, -1] >= 0
    with progress("Joining groups", int(np.count_nonzero(crowded))) as advance:
        while crowded.any():
            before = np.count_nonzero(crowded)
            pairs += _expand_group(nodes, max_distance, labels, crowded)
            advance(int(before - np.count_nonzero(crowded)))
    return components(len(nodes), np.concatenate(pairs))


def _expand_group(
    nodes: StoredNodes, max_distance: float, labels: Integers, unreached: Bools
) -> list[Integers]:
    """Pairs that complete the group of the first unreached node. Marks that group as reached."""
    pairs: list[Integers] = []
    waiting = np.empty(0, np.int64)
    found = np.array([unreached.argmax()])
    while True:
        if len(found):
            reached = np.flatnonzero(unreached & np.isin(labels, labels[found]))
            unreached[reached] = False
            waiting = np.r_[reached, waiting]
        if not len(waiting) or not unreached.any():
            return pairs
        asked, waiting = waiting[:QUERIES_PER_STEP], waiting[QUERIES_PER_STEP:]
        nearest = nodes.nearest(asked, NEIGHBORS_PER_STEP, max_distance, np.flatnonzero(unreached))
        pairs.append(nearest.edges(asked)[0])
        found = pairs[-1][:, 1]
        waiting = np.r_[waiting, asked[nearest.others[:, -1] >= 0]]
