"""The syntactic distance between many shapes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shapekin._align import DEFAULTS
from shapekin._core.syntactic import Outlines
from shapekin._pose import PoseLimits
from shapekin._progress import progress
from shapekin._shape import Shape
from shapekin._types import Floats

# Shapes for each call into Rust. More delay Ctrl-C; fewer leave threads idle.
CHUNK = 1024


def distances_from(
    query: Shape, others: Sequence[Shape], limits: PoseLimits
) -> tuple[Floats, NDArray[np.bool_]]:
    """The distance that `align` gives from `query` to each shape, and whether it mirrors."""
    distances, mirrored = np.empty(len(others)), np.empty(len(others), bool)
    outlines = Outlines(DEFAULTS)
    outlines.extend([query._packed])
    with progress("Aligning", len(others)) as advance:
        for start in range(0, len(others), CHUNK):
            stop = min(start + CHUNK, len(others))
            chunk = [others[i] for i in range(start, stop)]
            outlines.truncate(1)
            outlines.extend([shape._packed for shape in chunk])
            found = outlines.distances(0, 1, _limits_from(query, chunk, limits))
            distances[start:stop], mirrored[start:stop] = found
            advance(len(chunk))
    return distances, mirrored


def distance_table(shapes: Sequence[Shape], limits: PoseLimits) -> Floats:
    """The square, symmetric table of the distances that `align` gives."""
    shapes, count = list(shapes), len(shapes)
    table = np.zeros((count, count))
    outlines = Outlines(DEFAULTS)
    with progress("Aligning", count * (count - 1) // 2, "pairs") as advance:
        for start in range(0, count, CHUNK):
            outlines.extend([shape._packed for shape in shapes[start : start + CHUNK]])
        for row, shape in enumerate(shapes):
            for start in range(row + 1, count, CHUNK):
                columns = slice(start, start + CHUNK)
                found, _ = outlines.distances(
                    row, start, _limits_from(shape, shapes[columns], limits)
                )
                table[row, columns] = table[columns, row] = found
                advance(len(found))
    return table


def _limits_from(query: Shape, others: Sequence[Shape], limits: PoseLimits) -> list[PoseLimits]:
    """The limits between `query` and each shape, worked out once for each axis and unit."""
    kinds = [(shape._y_axis, shape._units) for shape in others]
    between = {
        kind: limits.between(query, shape)
        for kind, shape in dict(zip(kinds, others, strict=True)).items()
    }
    return [between[kind] for kind in kinds]
