from collections.abc import Sequence

from shapekin._base.types import Floats, Points

__all__ = ["holes", "measurements"]

def measurements(shapes: Sequence[bytes]) -> Floats:
    """A row for each packed shape: area, perimeter, length, width, hull area, pieces and holes."""

def holes(rings: Sequence[Points]) -> list[bool]:
    """Whether each ring lies inside an odd number of the others. Each must have some length."""
