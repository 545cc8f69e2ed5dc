"""Masks and pictures that are already in memory."""

from numpy.typing import ArrayLike

from shapekin._base.arrays import numeric_array
from shapekin._base.errors import ShapeError
from shapekin._base.types import Points
from shapekin._tracing.background import Background
from shapekin._tracing.labels import holds_labels
from shapekin._tracing.pixels import check_layout
from shapekin._tracing.silhouettes import check_tracing_options, find_objects


def trace_mask(
    image: ArrayLike, background: Background | None, min_area: float | None
) -> list[Points]:
    check_tracing_options(background, min_area)
    array = numeric_array(image)
    check_layout(array.shape)
    if background is None and holds_labels(array):
        raise ShapeError(
            "the array is a label image. Pass `labels == n` for one object or `labels > 0` for all"
        )
    objects = find_objects(array, background, min_area)
    return [ring for found in objects for ring in found.rings]
