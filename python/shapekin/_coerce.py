"""Whatever a user passes as a shape, turned into a `Shape`."""

from shapekin._shape import Shape
from shapekin._types import ShapeLike


def as_shape(value: ShapeLike) -> Shape:
    if isinstance(value, Shape):
        return value
    return Shape(value)
