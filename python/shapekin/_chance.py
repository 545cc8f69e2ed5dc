"""The reference shapes that say what counts as chance."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from shapekin._shape import Shape

if TYPE_CHECKING:
    from shapekin._correspond import ChanceModel


class Reference:
    """A user's shapes, or the built-in set if there are none."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        self.shapes = [Shape._restore(points, None, {}, None, None) for points in packed]

    @cached_property
    def parts(self) -> "ChanceModel":
        from shapekin._correspond import ChanceModel

        return ChanceModel(self.shapes or None)
