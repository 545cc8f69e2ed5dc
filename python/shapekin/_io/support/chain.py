"""Joining loose curves end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapekin._base.types import Floats, Points
from shapekin._io.support.curves import extent

# Ends are joined across this share of the larger curve, or the second of the whole drawing.
# Lower leaves sloppy outlines open; higher closes slots and joins neighbours.
GAP_SHARE = 0.01
DRAWING_GAP_SHARE = 0.0005
# Ends within this share of the drawing differ only by rounding.
ROUNDING = 1e-7
# The ends that each end may be joined to.
CANDIDATES = 6


class Chain(NamedTuple):
    points: Points
    closed: bool
    first: int  # the earliest of the curves that it was made from


def chain(curves: Sequence[Points], max_gap: float | None = None) -> list[Chain]:
    """The loops and open curves that these make, in the order of their earliest curves."""
    if not curves:
        return []
    size = extent(np.concatenate(curves))
    loose = [Chain(points, False, index) for index, points in enumerate(curves)]
    loops: list[Chain] = []
    while loose:  # a longer chain may bridge a wider gap
        if max_gap is None:
            reach = GAP_SHARE * _extents([part.points for part in loose])
            reach = np.maximum(reach, DRAWING_GAP_SHARE * size)
        else:
            reach = np.full(len(loose), max(max_gap, ROUNDING * size))
        partners = _pair_ends(loose, reach, ROUNDING * size)
        if not partners:
            break
        joined = _follow(loose, partners)
        loops += [part for part in joined if part.closed]
        loose = [part for part in joined if not part.closed]
    return sorted(loops + loose, key=lambda part: part.first)


def _extents(curves: list[Points]) -> Floats:
    points, starts = np.concatenate(curves), np.cumsum([0, *map(len, curves[:-1])])
    spans = np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)
    extents: Floats = np.hypot(*spans.T)
    return extents


def _pair_ends(parts: list[Chain], reach: Floats, rounding: float) -> dict[int, int]:
    """Each joined end's partner, nearest first. Curve i has the ends 2i and 2i + 1."""
    from scipy.spatial import KDTree

    ends = np.array([part.points[at] for part in parts for at in (0, -1)])
    count = min(CANDIDATES + 1, len(ends))
    gaps, b = (np.ravel(found) for found in KDTree(ends).query(ends, count))
    a = np.repeat(np.arange(len(ends)), count)
    allowed = (a != b) & (gaps <= np.maximum(reach[a // 2], reach[b // 2]))
    # A short curve has its own ends close together without being a loop.
    may_loop = np.array([len(part.points) > 3 for part in parts])
    own_extent = _extents([part.points for part in parts])[a // 2]
    allowed &= (a // 2 != b // 2) | (may_loop[a // 2] & (gaps < own_extent / 4))
    a, b, gaps = a[allowed], b[allowed], gaps[allowed]

    # Where three ends meet, the two that lie on a loop belong together.
    dangling = _dangling(len(parts), a.tolist(), b.tolist())
    inexact = gaps > rounding
    order = np.lexsort((abs(a - b), gaps * inexact, dangling[a // 2] | dangling[b // 2], inexact))
    partners: dict[int, int] = {}
    for one, other in zip(a[order].tolist(), b[order].tolist(), strict=True):
        if one not in partners and other not in partners:
            partners[one], partners[other] = other, one
    return partners


def _dangling(count: int, a: list[int], b: list[int]) -> np.ndarray:
    """Which curves lead only to a free end."""
    near: list[set[int]] = [set() for _ in range(2 * count)]
    for one, other in zip(a, b, strict=True):
        near[one].add(other)
        near[other].add(one)
    dangling = np.zeros(count, bool)
    free = [end for end, others in enumerate(near) if not others]
    while free:
        end = free.pop()
        dangling[end // 2] = True
        while near[end ^ 1]:
            other = near[end ^ 1].pop()
            near[other].discard(end ^ 1)
            if not near[other]:
                free.append(other)
    return dangling


def _follow(parts: list[Chain], partners: dict[int, int]) -> list[Chain]:
    chains, used = [], set()
    free_ends = [end for end in range(2 * len(parts)) if end not in partners]
    for start in [*free_ends, *range(0, 2 * len(parts), 2)]:
        end: int | None = start
        pieces, first = [], parts[start // 2].first
        while end is not None and end // 2 not in used:
            used.add(end // 2)
            part = parts[end // 2]
            pieces.append(part.points[::-1] if end % 2 else part.points)
            first = min(first, part.first)
            end = partners.get(end ^ 1)
        if pieces:
            points = np.concatenate(pieces)
            moves = np.r_[True, (points[1:] != points[:-1]).any(axis=1)]
            chains.append(Chain(points[moves], end is not None, first))
    return chains
