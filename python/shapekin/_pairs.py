"""Partial matches between a query and shapes that are in hand, not in an index."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapekin._align import Alignment, Placement, align_hit
from shapekin._core.search import place
from shapekin._options import Comparison
from shapekin._pose import PoseLimits, framed
from shapekin._shape import Shape

# The syntactic distance for leaving all of a piece unmatched, beside residuals in its radii.
# Lower makes a piece near to every shape that shares a short stretch with it.
UNMATCHED = 0.25


class Fit(NamedTuple):
    """The default stands for a shape on which no pose is within the limits."""

    distance: float = math.inf
    mirrored: bool = False
    placement: Placement | None = None


def fits(query: Shape, shapes: Sequence[Shape], limits: PoseLimits) -> list[Fit]:
    """How a partial search lays the query on each shape."""
    return [
        Fit() if one is None else Fit(one[0], one[1], Placement(0, one[2], np.array(one[3])))
        for one in place(framed(query), [framed(shape) for shape in shapes], limits)
    ]


def partial_distances(
    query: Shape, shapes: Sequence[Shape], comparison: Comparison
) -> list[tuple[float, bool]]:
    """The distance to each shape by the comparison's method, and whether it is mirrored."""
    results = []
    for shape, (distance, mirrored, placement) in zip(
        shapes, fits(query, shapes, comparison.limits), strict=True
    ):
        if placement is not None and comparison.method == "syntactic":
            distance = _piece_distance(
                align_hit(query, shape, comparison.limits, mirrored, placement)
            )
        results.append((distance, mirrored))
    return results


def _piece_distance(alignment: Alignment) -> float:
    """The residual dissimilarity, without the charge for what the larger shape has besides."""
    inliers = alignment.inliers
    spread = alignment.points_b[inliers].var(axis=0).sum()
    residual = math.sqrt(np.mean(alignment.residuals[inliers] ** 2) / spread) if spread else 1.0
    return residual + UNMATCHED * max(0.0, 1 - max(alignment.coverage))
