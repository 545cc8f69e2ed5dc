"""Masks and pictures that are already in memory."""

from numpy.typing import ArrayLike

from shapekin._errors import ShapeError
from shapekin._shape import numeric_array
from shapekin._types import Points
from shapekin.readers._silhouette import Background, check_options, check_size, find_objects


def trace_mask(
    image: ArrayLike, background: Background | None, min_area: float | None
) -> list[Points]:
    check_options(background, min_area)
    array = numeric_array(image)
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise ShapeError(
            "expected a picture of (height, width) or (height, width, 1 to 4 channels), "
            f"not an array of shape {array.shape}"
        )
    check_size(*array.shape[:2])
    return [ring for found in find_objects(array, background, min_area) for ring in found.rings]
