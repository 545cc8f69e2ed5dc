"""A mask or picture in memory, traced as one shape."""

from numpy.typing import ArrayLike

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Points
from shapekin._tracing.labels import holds_labels
from shapekin._tracing.options import TracingOptions
from shapekin._tracing.pixels import picture_array
from shapekin._tracing.silhouettes import find_objects


def trace_mask(image: ArrayLike, options: TracingOptions) -> list[Points]:
    """The rings of all the objects."""
    array = picture_array(image)
    if options.background is None and options.threshold is None and holds_labels(array):
        raise ShapeError(
            "the array is a label image. Pass `labels == n` for one object or `labels > 0` for "
            "all, or use ",
            Option("labels", True, function="read"),
            " for one shape per label",
        )
    return [ring for found in find_objects(array, options).objects for ring in found.rings]
