"""Joining loose curves end to end.

The curves' ends are numbered together: curve i starts at end 2i and finishes at end 2i + 1. So the
curve of an end is `end // 2`, and the other end of that curve is `end ^ 1`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapekin._base.types import Bools, Floats, Integers, Points
from shapekin._io.support.curves import extent

# Two ends are joined across a gap of this share of the larger curve's size. Lower leaves sloppy
# outlines open; higher closes slots and joins neighbours.
GAP_SHARE = 0.01
# The same as a share of the whole drawing, which lets short lines be joined.
DRAWING_GAP_SHARE = 0.0005
# Ends within this share of the drawing's size differ only by rounding. Lower treats rounding as a
# gap; higher confuses the two ends of a very short line.
ROUNDING = 1e-7
# An end may be joined to one of this many nearest ends. Fewer miss the partner among very short
# lines; more cost time. Where more ends than this coincide, none of them is joined.
CANDIDATES = 6
# A curve's own ends are joined only across less than this share of its size. Higher closes a short
# arc, whose ends are always near each other; lower leaves a small hole open.
OWN_GAP_SHARE = 0.25
# Unless a gap is stated, ends that lie side by side within this angle, in radians, are not joined.
# Lower joins the lines of hatching into a zigzag; higher leaves a sharp tip open.
PARALLEL_ANGLE = 0.05
# A drawing counts as at most this many times the size of its middle half. Lower narrows the gaps
# in a drawing that is detailed in one place; higher lets a stray line widen them all.
MAX_SPREAD = 20


class Chain(NamedTuple):
    points: Points
    closed: bool
    first: int  # the earliest of the curves that it was made from


def chain(curves: Sequence[Points], max_gap: float | None = None) -> list[Chain]:
    """The loops and open curves that these make, in the order of their earliest curves."""
    if not curves:
        return []
    size = _drawing_size(curves)
    loose = [Chain(points, False, index) for index, points in enumerate(curves)]
    loops: list[Chain] = []
    # A chain that has grown may bridge a wider gap, so joining is repeated until nothing changes.
    while loose:
        extents = _extents([curve.points for curve in loose])
        if max_gap is None:
            reach = np.maximum(GAP_SHARE * extents, DRAWING_GAP_SHARE * size)
        else:
            reach = np.full(len(loose), max(max_gap, ROUNDING * size))
        partners = _pair_ends(
            loose, extents, reach, ROUNDING * size, keeps_parallels_apart=max_gap is None
        )
        if not partners:
            break
        joined = _follow(loose, partners)
        loops += [curve for curve in joined if curve.closed]
        loose = [curve for curve in joined if not curve.closed]
    return sorted(loops + loose, key=lambda curve: curve.first)


def _drawing_size(curves: Sequence[Points]) -> float:
    """The size of a drawing, which a stray line far outside it does not inflate."""
    middle = np.quantile([points[0] for points in curves], [0.25, 0.75], axis=0, method="nearest")
    bulk = max(extent(middle), float(np.median(_extents(list(curves)))))
    whole = extent(np.concatenate(curves))
    return min(whole, MAX_SPREAD * bulk) if bulk else whole


def _extents(curves: list[Points]) -> Floats:
    points = np.concatenate(curves)
    starts = np.cumsum([0, *map(len, curves[:-1])])
    spans = np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)
    extents: Floats = np.hypot(*spans.T)
    return extents


def _pair_ends(
    curves: list[Chain],
    extents: Floats,
    reach: Floats,
    rounding: float,
    keeps_parallels_apart: bool,
) -> dict[int, int]:
    """Each joined end's partner. The nearest ends are paired first."""
    ends = np.array([curve.points[at] for curve in curves for at in (0, -1)])
    one, other = _near_ends(ends, rounding)
    gaps = np.hypot(*(ends[one] - ends[other]).T)
    may_loop = np.array([len(curve.points) > 3 for curve in curves])
    closes_itself = may_loop[one // 2] & (gaps < OWN_GAP_SHARE * extents[one // 2])
    allowed = gaps <= np.maximum(reach[one // 2], reach[other // 2])
    allowed &= (one // 2 != other // 2) | closes_itself
    if keeps_parallels_apart:
        inner = np.array(
            [curve.points[at % len(curve.points)] for curve in curves for at in (1, -2)]
        )
        headings = np.arctan2(*(ends - inner).T)
        are_parallel = np.cos(headings[one] - headings[other]) > np.cos(PARALLEL_ANGLE)
        allowed &= ~are_parallel | (gaps <= rounding)
    one = one[allowed]
    other = other[allowed]
    gaps = gaps[allowed]

    # Where three ends meet, the two that lie on a loop belong together.
    dangling = _dangling(len(curves), one.tolist(), other.tolist())
    leads_nowhere = dangling[one // 2] | dangling[other // 2]
    inexact = gaps > rounding
    order = np.lexsort((abs(one - other), np.where(inexact, gaps, 0), leads_nowhere, inexact))
    partners: dict[int, int] = {}
    for end, partner in zip(one[order].tolist(), other[order].tolist(), strict=True):
        if end not in partners and partner not in partners:
            partners[end] = partner
            partners[partner] = end
    return partners


def _near_ends(ends: Points, rounding: float) -> tuple[Integers, Integers]:
    """Each end with each of its nearest others, as two arrays of the ends' numbers."""
    from scipy.spatial import KDTree

    # No two lines of a star belong together, and a k-d tree is slow on points that coincide.
    cells = np.rint((ends - ends[0]) / (rounding or 1)) @ np.array([1, 1j])
    _, cell, crowds = np.unique(cells, return_inverse=True, return_counts=True)
    usable = np.flatnonzero(crowds[cell] <= CANDIDATES + 1)
    if len(usable) < 2:
        return usable[:0], usable[:0]
    count = min(CANDIDATES + 1, len(usable))
    one = np.repeat(usable, count)
    other = usable[np.ravel(KDTree(ends[usable]).query(ends[usable], count)[1])]
    return one[one != other], other[one != other]


def _dangling(count: int, ones: list[int], others: list[int]) -> Bools:
    """Which curves lead only to a free end, given the pairs of ends that could be joined."""
    near: list[set[int]] = [set() for _ in range(2 * count)]
    for one, other in zip(ones, others, strict=True):
        near[one].add(other)
        near[other].add(one)
    dangling = np.zeros(count, bool)
    free = [end for end, neighbours in enumerate(near) if not neighbours]
    while free:
        end = free.pop()
        dangling[end // 2] = True
        while near[end ^ 1]:
            other = near[end ^ 1].pop()
            near[other].discard(end ^ 1)
            if not near[other]:
                free.append(other)
    return dangling


def _follow(curves: list[Chain], partners: dict[int, int]) -> list[Chain]:
    """The chains that the paired ends make: first the open ones, from a free end, then loops."""
    chains = []
    used = set()
    free_ends = [end for end in range(2 * len(curves)) if end not in partners]
    for start in [*free_ends, *range(0, 2 * len(curves), 2)]:
        end: int | None = start
        pieces = []
        first = curves[start // 2].first
        while end is not None and end // 2 not in used:
            used.add(end // 2)
            curve = curves[end // 2]
            pieces.append(curve.points[::-1] if end % 2 else curve.points)
            first = min(first, curve.first)
            end = partners.get(end ^ 1)
        if pieces:
            points = np.concatenate(pieces)
            moves = np.ones(len(points), bool)
            moves[1:] = (points[1:] != points[:-1]).any(axis=1)
            chains.append(Chain(points[moves], end is not None, first))
    return chains
