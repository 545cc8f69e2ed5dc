"""Small facts about polylines, and curves turned into them."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.polylines import steps
from shapekin._base.types import Points

# Beyond this, the products of coordinates overflow.
LARGEST_NUMBER = 1e60
NOT_FINITE = "its coordinates hold NaN, infinity or a number beyond 1e60"

# A polyline stays within this share of its shape's size of the true curve. Higher shows as
# corners on a circle; lower only costs points.
FLATNESS = 5e-5
# The number of chords that keeps a circle within that share of its size.
POINTS_PER_TURN = 256

# A curve may be open if the gap between its ends is over this share of its length, and over this
# many times its longest step. Lower asks about plain polygons; higher closes profiles in silence.
OPEN_SHARE_OF_LENGTH = 1 / 5
OPEN_STEPS = 5

# Ends that are closer than this share of their curve's size are one point, and a curve that is
# narrower than the second share is a straight line. Lower is upset by rounding; higher closes a
# slit, or loses a thin strip.
SAME_POINT_SHARE = 1e-9
STRAIGHT_SHARE = 1e-6


def extent(points: Points) -> float:
    """The diagonal of the bounding box."""
    return math.hypot(*(points.max(axis=0) - points.min(axis=0)))


def ends_meet(points: Points) -> bool:
    return len(points) > 3 and math.dist(points[0], points[-1]) <= SAME_POINT_SHARE * extent(points)


def is_straight(points: Points) -> bool:
    offsets = points - points[0]
    x, y = offsets[np.abs(offsets).sum(axis=1).argmax()]
    return bool(np.abs(offsets @ (y, -x)).max() <= STRAIGHT_SHARE * (x * x + y * y))


def check_finite(coordinates: ArrayLike) -> None:
    if not (np.abs(coordinates) < LARGEST_NUMBER).all():
        raise ShapeError(NOT_FINITE)


def as_points(coordinates: ArrayLike) -> Points:
    """The checked x and y of rows that may also hold a height."""
    points = np.asarray(coordinates, np.float64)
    if points.ndim != 2 or points.shape[1] < 2:
        raise ShapeError("its coordinates are not a list of x, y pairs")
    check_finite(points[:, :2])
    return points[:, :2]


def decide_closed(curves: Sequence[Points], closed: bool | None) -> bool:
    """Whether curves are closed, in a format that does not say. `closed` is the user's word."""
    if closed is not None:
        return closed
    for points in curves:
        if len(points) > 2:
            lengths = steps(points)
            gap = math.dist(points[0], points[-1])
            if gap > OPEN_SHARE_OF_LENGTH * lengths.sum() and gap > OPEN_STEPS * lengths.max():
                raise ShapeError(
                    f"its ends are far apart ({gap / lengths.sum():.0%} of its length), and the "
                    "file does not say whether it is closed. Use ",
                    Option("closed", False, function="read"),
                    " for an open curve, or ",
                    Option("closed", True),
                    " to join them",
                )
    return True


def ellipse(centre: ArrayLike, radii: ArrayLike) -> Points:
    angles = np.linspace(0, 2 * np.pi, POINTS_PER_TURN, endpoint=False)
    points: Points = np.c_[np.cos(angles), np.sin(angles)] * np.asarray(radii) + np.asarray(centre)
    return points


def bezier(controls: Sequence[complex], size: float) -> list[complex]:
    """The points after the first on a quadratic or cubic curve, in a shape of that size."""
    if len(controls) == 3:
        a, middle, d = controls
        b, c = (a + 2 * middle) / 3, (d + 2 * middle) / 3
    else:
        a, b, c, d = controls
    bend = max(abs(a - 2 * b + c), abs(b - 2 * c + d))
    count = math.ceil(math.sqrt(0.75 * bend / (FLATNESS * max(size, bend)))) if bend else 1
    shares = [(1 - i / count, i / count) for i in range(1, count)]
    return [s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d) for s, t in shares] + [d]


def from_complex(points: Sequence[complex]) -> Points:
    return as_points(np.array(points, np.complex128).view(np.float64).reshape(-1, 2))
