"""Joining the curves of a specimen into its outline."""

import math

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.polylines import steps
from shapekin._base.types import Points
from shapekin._io.support.chain import chain

# Two ends are joined, or an end and a landmark, across this many steps between points. Less leaves
# an unevenly digitised outline open; more joins curves that only come near each other.
REACH_STEPS = 1.5
# A landmark within this many steps of an end is that end, clicked again. With less, a careless
# click adds a kink; with more, a corner is cut off.
SAME_POINT_STEPS = 0.3


def joined(curves: list[Points], landmarks: Points) -> list[Points]:
    """An outline is often digitised as several curves, each ending about where the next starts."""
    lengths = np.concatenate([steps(points) for points in curves])
    if not len(lengths):
        return curves
    extended = _with_landmarks(curves, landmarks)
    if len(curves) == 1:
        # A curve that starts on a landmark and comes round to it again needs no further point.
        return extended if len(extended[0]) == len(curves[0]) + 2 else curves
    return [part.points for part in chain(extended, REACH_STEPS * float(np.median(lengths)))]


def _with_landmarks(curves: list[Points], landmarks: Points) -> list[Points]:
    """Semilandmarks lie between fixed landmarks, which their curves do not repeat."""
    if not len(landmarks):
        return curves
    from scipy.spatial import KDTree

    tree = KDTree(landmarks)

    def next_landmark(last: Points, before: Points) -> Points:
        """The landmark that is one more step along the curve, as an array of one point or none."""
        step = math.dist(last, before)
        distance, _ = tree.query(last)
        landmark = landmarks[tree.query(2 * last - before)[1]]
        is_ahead = (landmark - last) @ (last - before) > 0
        is_near = math.dist(landmark, last) <= REACH_STEPS * step
        is_next = distance > SAME_POINT_STEPS * step and is_ahead and is_near
        return np.array([landmark]) if is_next else np.empty((0, 2))

    return [
        np.concatenate([next_landmark(*points[:2]), points, next_landmark(*points[:-3:-1])])
        if len(points) > 1
        else points
        for points in curves
    ]


def check_each_is_a_loop(curves: list[Points]) -> None:
    """Several curves that did not join may be parts of one outline, so none is closed unasked."""
    for points in curves:
        if len(points) < 3 or math.dist(points[0], points[-1]) > REACH_STEPS * steps(points).max():
            raise ShapeError(
                f"its curves do not join into an outline, and make {len(curves)} pieces. Use ",
                Option("closed", False, function="read"),
                " for open curves, or ",
                Option("closed", True),
                " to close each",
            )
