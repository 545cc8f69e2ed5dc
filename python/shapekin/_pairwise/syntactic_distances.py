"""The distance that `align` gives, for many pairs at a time."""

from collections.abc import Sequence

import numpy as np

from shapekin._base.progress import progress
from shapekin._base.types import Bools, Floats
from shapekin._core.syntactic import Outlines
from shapekin._pairwise.edit_parameters import DEFAULTS
from shapekin._shape.pose import PoseLimits
from shapekin._shape.shape import Shape

# Shapes for each call into Rust. More make the progress bar stall; fewer leave threads idle.
SHAPES_PER_CALL = 1024


def syntactic_distances(
    query: Shape, others: Sequence[Shape], limits: PoseLimits
) -> tuple[Floats, Bools]:
    """The distance that `align` gives from `query` to each shape, and whether it mirrors."""
    distances, mirrored = np.empty(len(others)), np.empty(len(others), bool)
    outlines = Outlines(DEFAULTS)
    outlines.extend([query._packed])
    with progress("Aligning", len(others)) as advance:
        for start in range(0, len(others), SHAPES_PER_CALL):
            stop = min(start + SHAPES_PER_CALL, len(others))
            chunk = [others[i] for i in range(start, stop)]
            outlines.truncate(1)
            outlines.extend([shape._packed for shape in chunk])
            found = outlines.distances(0, 1, _limits_from(query, chunk, limits))
            distances[start:stop], mirrored[start:stop] = found
            advance(len(chunk))
    return distances, mirrored


def syntactic_matrix(shapes: Sequence[Shape], limits: PoseLimits) -> Floats:
    """The square, symmetric matrix of the distances that `align` gives."""
    shapes, count = list(shapes), len(shapes)
    matrix = np.zeros((count, count))
    outlines = Outlines(DEFAULTS)
    with progress("Aligning", count * (count - 1) // 2, "pairs") as advance:
        for start in range(0, count, SHAPES_PER_CALL):
            outlines.extend([shape._packed for shape in shapes[start : start + SHAPES_PER_CALL]])
        for row, shape in enumerate(shapes):
            for start in range(row + 1, count, SHAPES_PER_CALL):
                columns = slice(start, start + SHAPES_PER_CALL)
                found, _ = outlines.distances(
                    row, start, _limits_from(shape, shapes[columns], limits)
                )
                matrix[row, columns] = matrix[columns, row] = found
                advance(len(found))
    return matrix


def _limits_from(query: Shape, others: Sequence[Shape], limits: PoseLimits) -> list[PoseLimits]:
    """The limits between `query` and each shape, worked out once for each axis and unit."""
    kinds = [(shape._y_axis, shape._units) for shape in others]
    between = {
        kind: limits.between(query, shape)
        for kind, shape in dict(zip(kinds, others, strict=True)).items()
    }
    return [between[kind] for kind in kinds]
