"""Checks on the arrays that users pass, and small operations that NumPy lacks."""

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base.errors import ShapeError
from shapekin._base.types import Floats, Integers


def numeric_array(values: ArrayLike) -> np.ndarray:
    """Real numbers as an array, without a copy where they already are one."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ShapeError(f"expected an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ShapeError(f"expected an array of real numbers, not of {array.dtype.name}")
    # Plain arrays and lists are let through first, since numpy.ma is slow to import.
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise ShapeError("the array has masked values. Remove or fill them first")
    return array


def point_array(points: ArrayLike) -> np.ndarray:
    """Points in any accepted layout as an (n, 2) array."""
    array = numeric_array(points)
    if array.size == 0 or array.shape[1:] == (1, 2):
        array = array.reshape(-1, 2)
    if array.shape[1:] != (2,):
        advice = ""
        if array.ndim == 2 and len(array) == 2:
            advice = ". Transpose it: points.T"
        elif array.shape[1:] == (3,):
            advice = ". Keep two columns: points[:, :2]"
        raise ShapeError(f"expected (n, 2) points, not an array of shape {array.shape}{advice}")
    return array


def summit_offsets(rows: np.ndarray, peaks: Integers) -> Floats:
    """How far beyond each peak of each cyclic row a parabola through three values is highest."""
    before, at, after = (
        np.take_along_axis(rows, (peaks + step) % rows.shape[1], axis=1).astype(np.float64)
        for step in (-1, 0, 1)
    )
    offsets: Floats = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-12)
    return offsets
