"""Thin strips along a picture's border: a scanner's edge, or a line that is ruled around it."""

from dataclasses import replace
from itertools import compress

import numpy as np

from shapekin._base.types import Bools
from shapekin._tracing.contrast import Contrast, Silhouette, Trace, trace_contrast
from shapekin._tracing.options import TracingOptions

# A strip reaches at most this share of the way into the picture. A lower share keeps a scanner's
# shadow, and a higher one drops a ruler that was laid along the border.
STRIP_DEPTH = 0.025
# A strip is at least this many times as long as it is deep. A lower ratio drops cells that the
# border cuts, and a higher one keeps the scraps of a faint edge.
STRIP_ELONGATION = 8
# A row or a column is part of a strip if this share of it is above the level. A lower share crops
# a row of objects, and a higher one misses an edge that is slightly slanted.
FULL_LINE_SHARE = 0.9


def without_strips(trace: Trace, height: int, width: int) -> Trace:
    """The trace of a picture of this size without its strips, unless they are all that it has."""
    if len(trace.objects) < 2:
        return trace
    is_strip = _are_strips(trace.objects, np.array([width, height]))
    objects = list(compress(trace.objects, ~is_strip)) or trace.objects
    strips = trace.border_strips + len(trace.objects) - len(objects)
    return replace(trace, objects=objects, border_strips=strips)


def trace_inside_full_strips(contrast: Contrast, options: TracingOptions) -> Trace:
    """Trace a photo without the strips that run a whole side, which join whatever they touch.

    This is not for masks, which are often cropped tight: there such a strip is the foot of a glass.
    """
    values = contrast.values
    depths = [
        _full_strip_depth(lines, contrast.level)
        for lines in (values, values[::-1], values.T, values.T[::-1])
    ]
    if any(depths):
        top, bottom, left, right = depths
        inside = values[top : values.shape[0] - bottom, left : values.shape[1] - right]
        trace = trace_contrast(contrast._replace(values=inside), options)
        for found in trace.objects:
            for ring in found.rings:
                ring += (left * contrast.block, top * contrast.block)
        if trace.objects:
            return replace(trace, border_strips=int(np.count_nonzero(depths)))
    return trace_contrast(contrast, options)


def _full_strip_depth(lines: np.ndarray, level: float) -> int:
    """How many of the first lines are a strip. Lines that go on too deep are an object."""
    for depth in range(int(STRIP_DEPTH * len(lines)) + 1):
        if np.count_nonzero(lines[depth] > level) < FULL_LINE_SHARE * lines.shape[1]:
            return depth
    return 0


def _are_strips(objects: list[Silhouette], size: np.ndarray) -> Bools:
    outlines = [found.rings[0] for found in objects]
    starts = np.cumsum([0, *map(len, outlines[:-1])])
    points = np.concatenate(outlines)
    low = np.minimum.reduceat(points, starts) + 0.5
    high = np.maximum.reduceat(points, starts) + 0.5
    is_shallow = np.minimum(high, size - low) < STRIP_DEPTH * size
    extents = high - low
    is_long = extents[:, ::-1] > STRIP_ELONGATION * extents
    return np.asarray((is_shallow & is_long).any(axis=1))
