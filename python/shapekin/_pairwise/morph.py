"""The points between two outlines that are paired row by row."""

import numpy as np

from shapekin._base.types import Floats, Points


def blend(a: Points, b: Points, transform: Floats, t: float) -> Points:
    """The outline at `t` on the way from `a` to `b`, given the similarity `transform` between them.

    The forms are blended in a common pose, and the poses are blended separately. Blending the
    points directly would make a turned copy shrink on its way.
    """
    first, second = a @ [1, 1j], b @ [1, 1j]
    centre = (1 - t) * first.mean() + t * second.mean()
    first, second = first - first.mean(), second - second.mean()
    factor = complex(*transform[:2, 0])
    if transform[0, 0] * transform[1, 1] < transform[0, 1] * transform[1, 0]:
        # No smooth motion leads to a mirror image, so the farther shape is turned over about the
        # axis that leaves the two with no rotation between them.
        axis = factor / abs(factor)
        factor = abs(factor)
        first, second = (first, axis * second.conj()) if t < 0.5 else (axis * first.conj(), second)
    between = ((1 - t) * first + t * second / factor) * factor**t + centre
    return np.column_stack([between.real, between.imag])
