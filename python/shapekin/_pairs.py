"""Partial matches between a query and shapes that are in hand, not in an index."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapekin._align import Placement, align_hit
from shapekin._core.search import place
from shapekin._options import Comparison
from shapekin._pose import PoseLimits, framed
from shapekin._shape import Shape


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
            distance = align_hit(query, shape, comparison.limits, mirrored, placement).distance
        results.append((distance, mirrored))
    return results
