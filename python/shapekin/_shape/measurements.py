"""The classic measurements of shapes, as the columns of a table."""

from collections.abc import Sequence

import numpy as np

from shapekin._base.batches import sized_batches
from shapekin._core.measure import measurements
from shapekin._shape.shape import Shape


def measure(shapes: Sequence[Shape]) -> dict[str, np.ndarray]:
    """A column for each measurement, with a row for each shape, in the shape's own units.

    - `area` is that of the pieces, less that of the holes.
    - `perimeter` is the length of all the contours, holes included.
    - `length` and `width` are the sides of the rectangle of least area around the shape.
    - `solidity` is the area over that of the convex hull.
    - `circularity` is 4 pi area / perimeter², which is 1 for a disc.
    - `pieces` and `holes` count the contours.

    Each curve of an open shape is a piece. Its area is 0, and its solidity and circularity are NaN.
    """
    batches = list(sized_batches((shape._packed for shape in shapes), len)) or [[]]
    rows = np.concatenate([measurements(batch) for batch in batches])
    area, perimeter, length, width, hull_area, pieces, holes = rows.T
    area_or_nan = np.where(area > 0, area, np.nan)
    return {
        "area": area,
        "perimeter": perimeter,
        "length": length,
        "width": width,
        "solidity": area_or_nan / hull_area,
        "circularity": 4 * np.pi * area_or_nan / perimeter**2,
        "pieces": pieces.astype(np.int64),
        "holes": holes.astype(np.int64),
    }
