"""The argument of `transfer`, which an alignment and a correspondence share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from shapekin._shape import numeric_array, point_array
from shapekin._types import Points


def transfer_with(carry: Callable[[Points], Points], points: ArrayLike) -> Points:
    """Check a user's points and pass them to `carry`. A lone (x, y) gives a lone partner."""
    array = numeric_array(points)
    if array.shape == (2,):
        partner: Points = transfer_with(carry, array[None])[0]
        return partner
    return carry((array if array.shape[1:] == (2,) else point_array(array)).astype(np.float64))
