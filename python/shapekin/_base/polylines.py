"""Measuring and resampling a sequence of points that are joined by straight lines."""

import numpy as np

from shapekin._base.types import Floats, Points


def steps(points: Points) -> Floats:
    """The distance from each point to the next."""
    lengths: Floats = np.hypot(*(points[1:] - points[:-1]).T)
    return lengths


def length(points: Points) -> float:
    """The length from the first point to the last, with no edge to close the curve."""
    return float(steps(points).sum())


def points_along(points: Points, closed: bool, shares: Floats) -> Points:
    """The places that lie at these shares of a curve's length, from 0 at its start to 1."""
    path = np.vstack([points, points[:1]]) if closed else points
    along = np.r_[0, np.cumsum(steps(path))]
    return np.column_stack([np.interp(shares * along[-1], along, axis) for axis in path.T])


def evenly_spaced(points: Points, closed: bool, count: int) -> Points:
    """`count` places at equal steps along a curve. On a closed one, the last repeats the first."""
    return points_along(points, closed, np.linspace(0, 1, count))


def transformed(points: Points, matrix: Floats) -> Points:
    """The points under a 3x3 matrix that acts on columns (x, y, 1)."""
    moved: Points = points @ matrix[:2, :2].T + matrix[:2, 2]
    return moved
