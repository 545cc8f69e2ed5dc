"""Annotations that are masks, whole or as run lengths, traced as rings.

A mask in an annotation is the object beyond doubt. So every piece and hole is kept, however small,
as it is in a polygon, unless the user sets `min_area`.
"""

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.types import Bools, Floats, Integers, Points
from shapekin._io.support.options import ReadOptions
from shapekin._tracing.pixels import check_size
from shapekin._tracing.silhouettes import trace_region

# Where a pixel's centre lies in the formats that measure from the picture's corner.
PIXEL_CENTRE = 0.5


def check_mask_size(height: float, width: float) -> None:
    if not all(side >= 0 and side % 1 == 0 for side in (height, width)):
        raise ShapeError(f"its mask cannot be {width:g} x {height:g} pixels")
    # An empty mask must not let its other side grow without limit.
    check_size(max(int(height), 1), max(int(width), 1))


def trace_pixels(mask: Bools, options: ReadOptions) -> list[Points]:
    """The rings of a mask, with the centres of its pixels at whole numbers."""
    return trace_region(mask, options.min_area or 0)


def trace_run_lengths(
    lengths: Floats | Integers, height: float, width: float, options: ReadOptions
) -> list[Points]:
    """The rings of a mask whose runs go along the rows, background and object in turn."""
    check_mask_size(height, width)
    are_counts = lengths.ndim == 1 and ((lengths >= 0) & (lengths % 1 == 0)).all()
    if not are_counts or lengths.sum(dtype=np.float64) != height * width:
        raise ShapeError("its run lengths do not add up to the size of its mask")
    ends = np.cumsum(lengths, dtype=np.int64)
    stops = ends[1::2]
    return trace_runs(ends[::2][: len(stops)], stops, int(width), options)


def trace_runs(starts: Integers, stops: Integers, width: int, options: ReadOptions) -> list[Points]:
    """The rings of the object's runs, measured from the mask's corner.

    The pixels are numbered along the rows, and the runs are in order. Only the object's bounding
    box is unpacked, so that a small object in a large picture costs little.
    """
    is_run = stops > starts
    starts, lengths = starts[is_run], (stops - starts)[is_run]
    if not len(starts):
        return []
    rows, columns = np.divmod(starts, width)
    left, right = columns.min(), (columns + lengths).max()
    if right > width:  # A run goes on in the next row.
        left = 0
        right = width
    box_width = right - left
    box_starts = (rows - rows[0]) * box_width + columns - left

    # The places where background and object take turns, from the box's first pixel to its last.
    changes = np.zeros(2 * len(starts) + 2, np.int64)
    changes[1:-1:2] = box_starts
    changes[2:-1:2] = box_starts + lengths
    changes[-1] = changes[-2] + -changes[-2] % box_width
    is_object = np.arange(len(changes) - 1) % 2 == 1
    box = np.repeat(is_object, changes[1:] - changes[:-1]).reshape(-1, box_width)
    corner = np.array([left, rows[0]]) + PIXEL_CENTRE
    return [ring + corner for ring in trace_pixels(box, options)]
