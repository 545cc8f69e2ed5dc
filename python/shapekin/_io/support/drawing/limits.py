"""The limits on a drawing, whose groups and blocks can expand to far more than the file holds."""

from typing import NamedTuple

from shapekin._base.errors import ShapeError
from shapekin._shape.shape import MAX_VERTICES

# The depth of groups or blocks within one another. Real drawings stay under 20, and much more than
# this would overflow the stack.
MAX_NESTING = 100
# The elements of a drawing, counting each time that one is used. More would take minutes to read.
MAX_ELEMENTS = 1_000_000


class Expansion(NamedTuple):
    """The size of a group or block once every reference in it is replaced by a copy."""

    depth: int = 0
    elements: int = 0
    points: int = 0

    def checked(self) -> "Expansion":
        if self.depth > MAX_NESTING:
            raise ShapeError(
                f"its nesting is deeper than the limit of {MAX_NESTING}, "
                "or something contains itself"
            )
        if self.elements > MAX_ELEMENTS:
            raise ShapeError(f"it expands to more elements than the limit of {MAX_ELEMENTS:,}")
        if self.points > MAX_VERTICES:
            raise too_many_points()
        return self


def too_many_points() -> ShapeError:
    return ShapeError(f"it expands to more points than the limit of {MAX_VERTICES:,}")
