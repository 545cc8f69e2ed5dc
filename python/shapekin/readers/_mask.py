"""Masks and pictures that are already in memory."""

from numpy.typing import ArrayLike

from shapekin._errors import ShapeError
from shapekin._shape import numeric_array
from shapekin._types import Points
from shapekin.readers._labels import holds_labels
from shapekin.readers._pixels import check_layout
from shapekin.readers._silhouette import find_objects
from shapekin.readers._source import Options


def trace_mask(image: ArrayLike, options: Options) -> list[Points]:
    array = numeric_array(image)
    check_layout(array.shape)
    if options.background is None and holds_labels(array):
        raise ShapeError(
            "the array is a label image. Pass `labels == n` for one object or `labels > 0` for all"
        )
    objects = find_objects(array, options.background, options.min_area)
    return [ring for found in objects for ring in found.rings]
