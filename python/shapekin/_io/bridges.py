"""Outlines in an array whose pieces are linked by a line there and back.

An array holds one polygon, so tools such as YOLO link an object's pieces and holes in this way. The
line covers nothing, but as part of the outline it would outweigh the pieces in a comparison.
"""

import math

import numpy as np

from shapekin._base.types import Points
from shapekin._core.shape import repeated_points
from shapekin._shape.shape import Shape

# A doubled edge is a bridge if it is over this many times as long as the median edge. Lower would
# split the outline of a mask at a neck one pixel wide, whose diagonal edges are 1.41 long; higher
# leaves longer bridges in the outline.
BRIDGE_LENGTH = 1.5

# Distinct points all but never have the same x + pi * y, and numbers sort faster than pairs do.
PROJECTION = np.array([1, math.pi])


def without_bridges(shape: Shape) -> Shape:
    """The pieces and holes of a shape of one contour, if they are bridged."""
    # Both ends of a bridge are visited twice. Nearly every outline is let through by that test.
    if repeated_points(shape._packed) < 2 or not _has_bridge(shape.points):
        return shape
    from shapekin._io.support.regions import region_rings

    rings = region_rings([shape.contours])
    return Shape.from_contours(rings) if len(rings) > 1 else shape


def _has_bridge(points: Points) -> bool:
    places = points @ PROJECTION
    edges = places + 1j * np.roll(places, -1)
    is_doubled = np.isin(edges, edges.imag + 1j * edges.real)
    lengths = np.hypot(*np.diff(points, axis=0, append=points[:1]).T)
    return bool((lengths[is_doubled] > BRIDGE_LENGTH * np.median(lengths[lengths > 0])).any())
