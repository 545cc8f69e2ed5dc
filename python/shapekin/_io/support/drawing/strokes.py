"""The strokes of a drawing, joined end to end and as Shapely geometries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from shapekin._base.types import Floats, Integers, Metadata, Points
from shapekin._io.support.chain import chain
from shapekin._io.support.curves import is_straight
from shapekin._io.support.nesting import Geometries, sizes
from shapekin._io.support.regions import TooManyCrossingsError, filled

# A point touches a stroke if it is within this share of the stroke's size. With less, rounding in
# the file parts lines that were drawn to meet; with more, a thin wall merges with its neighbour.
TOUCH_SHARE = 3e-4


class Origin(NamedTuple):
    """The element of the file that something was drawn by."""

    order: int
    id: str | None
    metadata: Metadata


class Stroke(NamedTuple):
    points: Points
    closed: bool
    origin: Origin
    # Whether it was put together from loose lines. Where those branch, that took a guess.
    is_joined: bool = False

    @property
    def path(self) -> Points:
        """The points as an open curve, which for a loop ends where it starts."""
        if self.closed and (self.points[0] != self.points[-1]).any():
            return np.vstack([self.points, self.points[:1]])
        return self.points

    def region(self) -> BaseGeometry:
        """What the stroke encloses, which is nothing if it is open or a scribble."""
        try:
            return filled([self.points] if self.closed else [])
        except TooManyCrossingsError:
            return shapely.Polygon()


def joined(strokes: Sequence[Stroke], max_gap: float | None) -> list[Stroke]:
    """The strokes, with the open ones joined end to end. Every closed one then encloses an area."""
    loose = [stroke for stroke in strokes if not stroke.closed]
    result = [stroke for stroke in strokes if stroke.closed]
    for points, closed, index in chain([stroke.points for stroke in loose], max_gap):
        first = loose[index]
        is_joined = first.is_joined or closed or len(points) > len(first.points)
        result.append(Stroke(points, closed, first.origin, is_joined))
    return [
        stroke._replace(closed=False) if stroke.closed and is_straight(stroke.points) else stroke
        for stroke in result
    ]


def without_repeats(strokes: Sequence[Stroke]) -> list[Stroke]:
    """The strokes, with one that was drawn twice through the same points only once."""
    distinct: dict[bytes, Stroke] = {}
    for stroke in strokes:
        # Adding zero turns -0.0 into 0.0.
        points = stroke.path + 0.0
        distinct.setdefault(min(points.tobytes(), points[::-1].tobytes()), stroke)
    return list(distinct.values())


def as_lines(curves: Sequence[Points]) -> Geometries:
    """A LineString for each curve."""
    if not len(curves):
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(curves)), [len(points) for points in curves])
    return np.asarray(shapely.linestrings(np.concatenate(curves), indices=owners))


def segments_of(curves: Sequence[Points]) -> tuple[Floats, Integers]:
    """The two ends of every segment, as an (n, 2, 2) array, and the curve that each belongs to."""
    points = np.concatenate(curves)
    owners = np.repeat(np.arange(len(curves)), [len(curve) for curve in curves])
    starts = np.flatnonzero(owners[:-1] == owners[1:])
    return np.stack([points[starts], points[starts + 1]], axis=1), owners[starts]


def touched_line(points: Points, lines: Geometries, share: float = TOUCH_SHARE) -> Integers:
    """For each point, a line that it is within `share` of that line's size of, or else -1."""
    touched = np.full(len(points), -1)
    tree = shapely.STRtree(np.asarray(shapely.points(points)))
    line, point = tree.query(lines, predicate="dwithin", distance=share * sizes(lines))
    touched[point] = line
    return touched
