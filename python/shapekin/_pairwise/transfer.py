"""The check on the argument of `transfer`, which alignments and correspondences share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from shapekin._base.arrays import numeric_array, point_array
from shapekin._base.types import Points


def checked_transfer(transfer: Callable[[Points], Points], points: ArrayLike) -> Points:
    """Check a user's points and pass them to `transfer`. A lone (x, y) gives a lone partner."""
    array = numeric_array(points)
    if array.shape == (2,):
        partner: Points = checked_transfer(transfer, array[None])[0]
        return partner
    return transfer((array if array.shape[1:] == (2,) else point_array(array)).astype(np.float64))
