"""Connected groups of shapes within a distance, without listing every pair in a group."""

import math
from dataclasses import replace

import numpy as np

from shapekin._core.graph import components
from shapekin._graph.copies import COPY_DISTANCE, Copies, are_near
from shapekin._graph.nodes import StoredNodes, groups
from shapekin._pose import PoseLimits
from shapekin._progress import progress
from shapekin._types import Flags, Integers

# Neighbours asked of every shape at first. More slow each search; fewer leave more to explore.
FIRST_COUNT = 8
# While a group is explored: the shapes asked at a time, and the neighbours asked of each. More find
# the same shapes many times over; fewer leave threads idle.
EXPLORERS, EXPLORER_COUNT = 32, 32


def duplicate_groups(nodes: StoredNodes, max_distance: float | None) -> list[list[str]]:
    labels = _copies(nodes) if max_distance is None else _within(nodes, max_distance)
    found = groups(labels, min_size=2)
    if not found:
        return []
    keys = iter(nodes.snapshot.keys(nodes.positions[np.concatenate(found)]))
    return [[next(keys) for _ in range(len(group))] for group in found]


def _is_bounded(limits: PoseLimits) -> bool:
    return min(limits.max_rotation, limits.max_scale) < math.inf


def _copies(nodes: StoredNodes) -> Integers:
    limits = nodes.comparison.limits
    if not _is_bounded(limits):
        return Copies.of(nodes).originals
    # Two copies that are turned too far apart may still be linked by one between them.
    unbounded = replace(nodes.comparison, limits=PoseLimits(limits.mirror))
    labels = np.arange(len(nodes))
    for left in groups(Copies.of(replace(nodes, comparison=unbounded)).originals, min_size=2):
        waiting: list[int] = []
        while len(left):
            if not waiting:
                waiting, left = [left[0]], left[1:]
            node = waiting.pop()
            near = are_near(nodes, node, left, COPY_DISTANCE)
            labels[left[near]] = labels[node]
            waiting += left[near].tolist()
            left = left[~near]
    return labels


def _within(nodes: StoredNodes, max_distance: float) -> Integers:
    if _is_bounded(nodes.comparison.limits):
        return _connect(nodes, max_distance)
    # Copies at a distance of exactly 0 have the same neighbours, so one speaks for all.
    copies = Copies.of(nodes, within=0.0)
    distinct = copies.distinct
    return _connect(nodes.subset(distinct), max_distance)[distinct.searchsorted(copies.originals)]


def _connect(nodes: StoredNodes, max_distance: float) -> Integers:
    everyone = np.arange(len(nodes))
    nearest = nodes.all_nearest(FIRST_COUNT, max_distance)
    pairs = [nearest.edges(everyone)[0]]
    labels = components(len(nodes), pairs[0])
    # A pair that is still unknown joins two nodes whose lists were both full.
    crowded = nearest.others[:, -1] >= 0
    with progress("Joining groups", int(np.count_nonzero(crowded))) as advance:
        while crowded.any():
            before = np.count_nonzero(crowded)
            pairs += _explore(nodes, max_distance, labels, crowded)
            advance(int(before - np.count_nonzero(crowded)))
    return components(len(nodes), np.concatenate(pairs))


def _explore(
    nodes: StoredNodes, max_distance: float, labels: Integers, unreached: Flags
) -> list[Integers]:
    """Pairs that complete the group of the first unreached node. Marks that group as reached."""
    pairs: list[Integers] = []
    waiting, found = np.empty(0, np.int64), np.array([unreached.argmax()])
    while True:
        if len(found):
            reached = np.flatnonzero(unreached & np.isin(labels, labels[found]))
            unreached[reached] = False
            waiting = np.r_[reached, waiting]
        if not len(waiting) or not unreached.any():
            return pairs
        asked, waiting = waiting[:EXPLORERS], waiting[EXPLORERS:]
        nearest = nodes.nearest(asked, EXPLORER_COUNT, max_distance, np.flatnonzero(unreached))
        pairs.append(nearest.edges(asked)[0])
        found = pairs[-1][:, 1]
        waiting = np.r_[waiting, asked[nearest.others[:, -1] >= 0]]
